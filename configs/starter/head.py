# The starter's head on DINOv2. Its views were augmented when they were made, so they are the same
# in each epoch, and DINOv2 runs on each of them once.
_base_ = [
    "../_base_/models/segmenter.py",
    "../_base_/datasets/leaf_crops.py",
    "../_base_/schedules/timed_adamw.py",
    "../_base_/schedules/segmenter_hooks.py",
    "../_base_/segmenter_runtime.py",
]

model = dict(
    backbone=dict(
        type="DINOv2", shrink=252 / 448, feature_cache="{{$LEAFSEG_FEATURES:work_dirs/features}}"
    ),
    decode_head=dict(
        type="TokenPyramidHead",
        # The classes are those of recipes/starter/make_views.py.
        loss_decode=dict(
            _delete_=True,
            type="ClassGroupLoss",
            groups=[(1, 2, 3, 4, 5), (2, 3, 4, 5), (3, 5), (4, 5)],  # plant, leaf, rim, main leaf
            vague=[(6, (1, 2, 3, 4, 5)), (7, (0, 1)), (8, (0, 1, 2, 3))],
            dice_weights=[0.3, 0.3, 0.6, 0.15],
            rare=[2],
        ),
    ),
)
train_pipeline = [
    dict(type="RandomView", degrees=0, quarter_turns=False, jitter=0, label_stride=2),
    dict(type="PackSegInputs"),
]
train_dataloader = dict(
    batch_size=8,
    num_workers=0,
    persistent_workers=False,
    dataset=dict(size=(448, 448), margin=None, pipeline=train_pipeline),
)
# Vague labels have no mIoU.
val_cfg = val_dataloader = val_evaluator = test_cfg = test_dataloader = test_evaluator = None
postprocess = dict(one_species_per_leaf=False, drop_specks=False)

steps = 6000
train_cfg = dict(_delete_=True, type="IterBasedTrainLoop", max_iters=steps, val_interval=steps)
optim_wrapper = dict(optimizer=dict(lr=0.003, weight_decay=0.05))
param_scheduler = [
    dict(type="LinearLR", start_factor=0.05, end=50, by_epoch=False),
    dict(type="PolyLR", power=1, begin=50, end=steps, by_epoch=False),
]
default_hooks = dict(logger=dict(interval=100), checkpoint=dict(interval=500))
