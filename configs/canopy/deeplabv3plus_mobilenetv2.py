# A baseline of the canopy paper: MMSeg's DeepLabv3+ under ThelR547v1's recipe.
_base_ = [
    "../_base_/models/timm_segmenter.py",
    "../_base_/datasets/canopy_240.py",
    "../_base_/schedules/canopy_30e.py",
    "../_base_/segmenter_runtime.py",
]

model = dict(
    backbone=dict(output_stride=16, out_indices=(1, 4)),
    decode_head=dict(
        type="DepthwiseSeparableASPPHead",
        in_channels=320,
        c1_in_channels=24,
        c1_channels=48,
        channels=256,
        dilations=(1, 6, 12, 18),
    ),
)
train_dataloader = dict(drop_last=True)  # its image pooling cannot train on a batch of one
