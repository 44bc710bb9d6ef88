# The canopy paper's network and recipe.
_base_ = [
    "../_base_/models/segmenter.py",
    "../_base_/datasets/canopy_240.py",
    "../_base_/schedules/canopy_30e.py",
    "../_base_/segmenter_runtime.py",
]

model = dict(backbone=dict(type="ThelR547v1"), decode_head=dict(type="ThelR547Head"))
