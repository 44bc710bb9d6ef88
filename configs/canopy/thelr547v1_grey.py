# One input channel, for grey and thermal pictures.
_base_ = ["thelr547v1.py"]

model = dict(data_preprocessor=dict(mean=[114], std=[58]), backbone=dict(in_channels=1))
grey = dict(type="RGB2Gray", out_channels=1, weights=(1 / 3, 1 / 3, 1 / 3))
train_dataloader = dict(dataset=dict(pipeline=[*_base_.aug1, grey, dict(type="PackSegInputs")]))
