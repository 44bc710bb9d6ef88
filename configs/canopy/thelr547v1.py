# The canopy paper's network and recipe.
_base_ = [
    "../_base_/models/thelr547v1.py",
    "../_base_/datasets/canopy_240.py",
    "../_base_/schedules/canopy_30e.py",
    "../_base_/segmenter_runtime.py",
]
