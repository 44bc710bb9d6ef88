# MMSeg's own DeepLabv3+ head.
_base_ = ["timm_segmenter.py"]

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
