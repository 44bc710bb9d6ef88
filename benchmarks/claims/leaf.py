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
iters = 1200
detector_iters = 400
size = (160, 160)
options = {
    # In so few steps the paper's SGD leaves plain DeepLabv3+ below an mIoU of 90.
    "optim_wrapper.optimizer": dict(_delete_=True, type="AdamW", lr=0.001, fused=True),
    "env_cfg.cudnn_benchmark": False,  # its trials cost more than short trainings gain
}
