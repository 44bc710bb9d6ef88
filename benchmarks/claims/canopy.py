# A plan for `leafseg benchmark`: the canopy paper's Table 7, with few steps.
models = [
    "deeplabv3plus_mobilenetv2",
    "thelr547v1",
    "deeplabv3plus_inceptionresnetv2",
    "deeplabv3plus_xception",
    "configs/canopy/deeplabv3plus_resnet50.py",
]
baseline = "thelr547v1"
seeds = 1
iters = 400
# An update after every batch of 13, as a hundred updates of 52 would be too few.
options = {"optim_wrapper.accumulative_counts": 1, "env_cfg.cudnn_benchmark": False}
