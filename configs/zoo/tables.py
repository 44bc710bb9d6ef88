# What `leafseg benchmark` does by default: Tables 2 and 3 of the leaf paper, in full.
models = [
    "deeplabv3plus_aspp",
    "fcn_resnet50",
    "lraspp_mobilenetv3",
    "pspnet_mobilenetv2",
    "unet_resnet50",
    "deeplabv3_resnet50",
    "deeplabv3plus_resnet50",
    "deeplabv3plus_dense",
    "deeplabv3plus_sp",
    "deeplabv3plus_dense_sp",
]
baseline = None  # the model that the others are set against; None takes the first
size = None  # the input's width and height; None keeps each config's own
iters = minutes = None  # each segmenter trains for its 200 epochs, and YOLOv8m for 150
seeds = 3
seeds_of = dict()  # another number of seeds for single models, by name
detector = None  # YOLOv8m, or YOLOv8n on a budget
detector_iters = None  # its steps, where they differ from the segmenters' budget
options = dict()  # as --cfg-options, for every segmenter
