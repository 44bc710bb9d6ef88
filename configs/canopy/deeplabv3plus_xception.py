# A baseline of the canopy paper. timm can dilate only DeepLab's aligned Xception, so this takes
# the one nearest in size to the original.
_base_ = ["deeplabv3plus_mobilenetv2.py"]

model = dict(
    backbone=dict(model_name="xception41.tf_in1k"),
    decode_head=dict(in_channels=2048, c1_in_channels=256),
)
