# It ends with many long leaves. At the small size it learnt to find them on its finest grid, whose
# boxes cannot be longer than 240 px.
_base_ = ["detector_5.py"]

steps = 300
train_cfg = dict(max_iters=steps, val_interval=steps)
param_scheduler = [
    dict(type="LinearLR", start_factor=0.05, end=20, by_epoch=False),
    dict(type="PolyLR", power=1, end=steps, by_epoch=False),
]
# The data set lists the views in the order of KINDS in recipes/starter/make_views.py.
scenes, detached = list(range(0, 11850, 7)), list(range(4020, 4370))
train_pipeline = _base_.train_pipeline
train_pipeline[1]["scaling_ratio_range"] = (0.8, 1.25)
train_dataloader = dict(dataset=dict(indices=scenes + 2 * detached, pipeline=train_pipeline))
del scenes, detached
