# A baseline of the canopy paper. timm cannot dilate this backbone, so its output stride is 32,
# and the halved rates span the same pixels.
_base_ = ["deeplabv3plus_mobilenetv2.py"]

model = dict(
    backbone=dict(model_name="inception_resnet_v2.tf_in1k", output_stride=32),
    decode_head=dict(in_channels=1536, c1_in_channels=192, dilations=(1, 3, 6, 9)),
)
