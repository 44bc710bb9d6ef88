# A baseline of the canopy paper.
_base_ = ["deeplabv3plus_mobilenetv2.py"]

model = dict(
    backbone=dict(model_name="resnet50.a1_in1k"),
    decode_head=dict(in_channels=2048, c1_in_channels=256),
)
