# The head for `--find plants` goes on from the other with --start-from, mostly on fields. Fine
# grass gets too little of a head that also has to learn rims.
_base_ = ["head.py"]

model = dict(
    decode_head=dict(loss_decode=dict(groups=[(1, 2, 3, 4, 5)], dice_weights=[0.4], rare=[]))
)
# The data set lists the views in the order of KINDS in recipes/starter/make_views.py.
fields, plants = list(range(11850, 13700)), list(range(4370, 7120))
train_dataloader = dict(dataset=dict(indices=3 * fields + plants + list(range(0, 11850, 9))))
del fields, plants

steps = 1200
train_cfg = dict(max_iters=steps, val_interval=steps)
optim_wrapper = dict(optimizer=dict(lr=0.002))
param_scheduler = [
    dict(type="LinearLR", start_factor=0.05, end=20, by_epoch=False),
    dict(type="PolyLR", power=1, begin=20, end=steps, by_epoch=False),
]
