# MobileNetV2 with ImageNet weights from timm.
_base_ = ["segmenter.py"]

model = dict(
    backbone=dict(type="TIMMBackbone", model_name="mobilenetv2_100.ra_in1k", pretrained=True),
)
