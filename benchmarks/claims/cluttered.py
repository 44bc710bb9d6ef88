# A plan for `leafseg benchmark`: the leaf paper's method against plain DeepLabv3+.
_base_ = ["leaf.py"]

models = ["deeplabv3plus_aspp", "deeplabv3plus_dense_sp"]
