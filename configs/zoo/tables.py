# What `leafseg benchmark` does by default: Tables 2 and 3 of the leaf paper, in full.
models = [
    "fcn_resnet50",
    "lraspp_mobilenetv3",
    "pspnet_mobilenetv2",
    "unet_resnet50",
    "deeplabv3_resnet50",
    "deeplabv3plus_resnet50",
    "deeplabv3plus_aspp",
    "deeplabv3plus_dense",
    "deeplabv3plus_sp",
    "deeplabv3plus_dense_sp",
]
size = (512, 512)
minutes = None  # each segmenter trains for 200 epochs, and YOLOv8m for 150
seeds = 3
