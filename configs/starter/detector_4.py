# It then trains for longer at the small input size again.
_base_ = ["detector_1.py"]

steps = 1800
train_cfg = dict(max_iters=steps, val_interval=steps)
param_scheduler = [
    dict(type="LinearLR", start_factor=0.05, end=50, by_epoch=False),
    dict(type="PolyLR", power=1, begin=steps // 2, end=steps, eta_min=0.0005, by_epoch=False),
]
