# DenseASPP without strip pooling.
_base_ = ["deeplabv3plus_dense_sp.py"]

model = dict(decode_head=dict(strip_pooling=False))
