# The paper's segmenter: DeepLabv3+ with DenseASPP and strip pooling.
_base_ = [
    "../_base_/models/timm_segmenter.py",
    "../_base_/datasets/leaf_crops.py",
    "../_base_/schedules/leaf_200e.py",
    "../_base_/segmenter_runtime.py",
]

model = dict(
    backbone=dict(output_stride=16, out_indices=(1, 4)),
    decode_head=dict(
        type="DenseSPHead",
        in_channels=320,
        c1_in_channels=24,
        channels=256,
        pyramid="dense",
        strip_pooling=True,
    ),
)
