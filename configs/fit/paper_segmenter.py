# The paper's segmenter, with its schedule laid over thousandths of the time that `fit` has.
_base_ = ["../leaf/deeplabv3plus_dense_sp.py"]

train_cfg = dict(_delete_=True, type="TimedTrainLoop", seconds=600)
param_scheduler = [dict(type="PolyLR", power=0.9, eta_min=0.0001, end=1000, by_epoch=False)]
