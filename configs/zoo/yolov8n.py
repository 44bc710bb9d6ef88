# The detector of `leafseg benchmark` on a budget. It starts from the starter model's detector,
# because a few steps from scratch would find too few leaves.
_base_ = [
    "../_base_/datasets/leaf_boxes.py",
    "../_base_/schedules/detector_adamw_100e.py",
    "../_base_/detector_runtime.py",
]

model = dict(type="YOLOv8Detector", scale="n", num_classes=1, norm_momentum=0.1)
load_from = "starter"
train_dataloader = dict(batch_size=8, dataset=dict(size=(320, 320), pipeline=_base_.plain_pipeline))
optim_wrapper = dict(type="MixedPrecisionOptimWrapper", optimizer=dict(lr=0.001))
