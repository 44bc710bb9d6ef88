# A baseline of the leaf paper. MMSeg has no U-Net on ResNet-50 to inherit from.
_base_ = ["../_base_/models/timm_segmenter.py", "../_base_/leaf_recipe.py"]

model = dict(
    backbone=dict(model_name="resnet50.a1_in1k"),
    decode_head=dict(
        type="UNetHead", in_channels=(64, 256, 512, 1024, 2048), widths=(32, 64, 128, 256)
    ),
)
