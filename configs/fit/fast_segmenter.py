# Stage two of `leafseg fit`, which fits the input size to the shape of the leaves.
_base_ = [
    "../_base_/models/timm_segmenter.py",
    "../_base_/datasets/leaf_crops.py",
    "../_base_/schedules/timed_adamw.py",
    "../_base_/schedules/segmenter_hooks.py",
    "../_base_/segmenter_runtime.py",
]

model = dict(
    # Its first three stages: on a CPU they learn more in a minute than all of MobileNetV2.
    backbone=dict(model_name="resnet18.a1_in1k", out_indices=(0, 1, 2, 3)),
    decode_head=dict(
        type="SlimHead",
        in_channels=(64, 64, 128, 256),
        widths=(16, 32, 48, 96),
        dropout_ratio=0,
        loss_decode=[dict(type="CrossEntropyLoss", avg_non_ignore=True), dict(type="SoftIoULoss")],
    ),
)
train_pipeline = [
    dict(type="RandomView", degrees=8, jitter=0.05, rare_focus=0.5, label_stride=2),
    dict(type="RandomFlip", prob=0.5),
    dict(
        type="PhotoMetricDistortion",
        brightness_delta=16,
        contrast_range=(0.8, 1.2),
        saturation_range=(0.8, 1.2),
        hue_delta=2,
    ),
    dict(type="PackSegInputs"),
]
train_dataloader = dict(
    batch_size=4,
    dataset=dict(
        size=(512, 512),
        margin=0.06,
        pipeline=train_pipeline,
    ),
)
# Also without a detector, photos are padded as in training, and their masks are post-processed.
val_dataloader = test_dataloader = dict(dataset=dict(pipeline=[dict(type="PackWholePhoto")]))
postprocess = dict(one_species_per_leaf=True, drop_specks=True)
# The last layer starts near zero, and would take hundreds of steps to predict a rare class at all.
rates = dict(backbone=dict(lr_mult=0.3), conv_seg=dict(lr_mult=10))
optim_wrapper = dict(paramwise_cfg=dict(custom_keys=rates))
del rates
custom_hooks = [
    dict(
        type="FreezeHook",
        prefixes=[f"backbone.timm_model.{layer}" for layer in ("conv1", "bn1", "layer1")],
    ),
]
