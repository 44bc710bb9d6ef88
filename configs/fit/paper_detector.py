# The paper's detector, with its schedule laid over thousandths of the time that `fit` has.
_base_ = ["../leaf/yolov8m.py"]

train_cfg = dict(_delete_=True, type="TimedTrainLoop", seconds=600)
param_scheduler = [
    dict(type="LinearLR", start_factor=0.01, end=20, by_epoch=False),
    dict(type="PolyLR", power=1, eta_min=0.0001, end=1000, by_epoch=False),
]
