_base_ = ["segmenter.py"]

model = dict(backbone=dict(type="ThelR547v1"), decode_head=dict(type="ThelR547Head"))
