# A plan for `leafseg benchmark`: the leaf paper's Table 2, with a small input and few steps.
variants = [
    "deeplabv3plus_aspp",
    "deeplabv3plus_dense_sp",
    "deeplabv3plus_dense",
    "deeplabv3plus_sp",
]
baselines = [
    "deeplabv3_resnet50",
    "deeplabv3plus_resnet50",
    "fcn_resnet50",
    "unet_resnet50",
    "pspnet_mobilenetv2",
    "lraspp_mobilenetv3",
]
models = variants + baselines
seeds = 3
seeds_of = dict.fromkeys(baselines, 1)
iters = 1000
size = (160, 160)
options = {"env_cfg.cudnn_benchmark": False}  # its trials cost more than short trainings gain
