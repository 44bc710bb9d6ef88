# The paper's baseline: ASPP alone.
_base_ = ["deeplabv3plus_dense_sp.py"]

model = dict(decode_head=dict(pyramid="aspp", strip_pooling=False))
