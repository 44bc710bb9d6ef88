# It ends at the input size that it runs at.
_base_ = ["segmenter_2.py"]

steps = 900
train_cfg = dict(max_iters=steps, val_interval=steps)
param_scheduler = [
    dict(type="LinearLR", start_factor=0.05, end=30, by_epoch=False),
    dict(type="PolyLR", power=1, begin=steps // 4, end=steps, by_epoch=False),
]
train_dataloader = dict(batch_size=8, dataset=dict(size=(256, 192)))
val_dataloader = dict(dataset=dict(indices=40))
