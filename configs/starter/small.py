# What stands in for the head where DINOv2 cannot be downloaded: the same views, classes and loss.
_base_ = ["head.py"]

model = dict(
    backbone=dict(
        _delete_=True,
        type="TIMMBackbone",
        model_name="resnet10t",
        pretrained=False,
        stem_type="deep",
        stem_width=8,
        channels=(24, 48, 96, 128),
        out_indices=(0, 1, 2, 3, 4),
    ),
    decode_head=dict(
        type="SlimHead", in_channels=(16, 24, 48, 96, 128), widths=(16, 24, 32, 48, 64)
    ),
)

steps = 4000
train_dataloader = dict(batch_size=4)
train_cfg = dict(max_iters=steps, val_interval=steps)
optim_wrapper = dict(optimizer=dict(lr=0.003, weight_decay=0.02))
param_scheduler = [
    dict(type="LinearLR", start_factor=0.05, end=50, by_epoch=False),
    dict(type="PolyLR", power=1, begin=steps // 3, end=steps, by_epoch=False),
]
