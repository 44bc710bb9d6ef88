# The head for leaves goes on from the first with --start-from. It sees more compound leaves, whose
# leaflets it would otherwise part, and more rosettes, whose leaves it must.
_base_ = ["head.py"]

# The data set lists the views in the order of KINDS in recipes/starter/make_views.py.
compound, rosettes = list(range(8170, 8770)), [*range(5020, 6570), *range(8770, 9320)]
train_dataloader = dict(dataset=dict(indices=[*range(11850), *4 * compound, *rosettes]))
del compound, rosettes

steps = 1000
train_cfg = dict(max_iters=steps, val_interval=steps)
optim_wrapper = dict(optimizer=dict(lr=0.001))
param_scheduler = [
    dict(type="LinearLR", start_factor=0.05, end=20, by_epoch=False),
    dict(type="PolyLR", power=1, begin=20, end=steps, by_epoch=False),
]
