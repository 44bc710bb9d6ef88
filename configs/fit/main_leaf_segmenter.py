# `leafseg fit --recipe main-leaf`: one network on whole photos, each of which is of one leaf.
_base_ = ["fast_segmenter.py"]

model = dict(
    # Choosing among leaves takes a view of the whole photo, which its five stages have.
    backbone=dict(model_name="mobilenetv3_large_100.ra_in1k", out_indices=(0, 1, 2, 3, 4)),
    decode_head=dict(
        in_channels=(16, 24, 40, 112, 960),
        widths=(16, 32, 48, 96, 96),
        sampler=dict(type="EdgePixelSampler"),
    ),
    # Prediction averages each photo with its mirror image, and keeps the one main region.
    test_cfg=dict(mirror=True, main_leaf=True),
)
train_pipeline = [
    dict(type="RandomView", reflect=True, label_stride=2),
    *_base_.train_pipeline[1:],
]
train_dataloader = dict(batch_size=8, dataset=dict(margin=None, pipeline=train_pipeline))
custom_hooks = []
