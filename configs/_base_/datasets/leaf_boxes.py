# Boxes taken from the masks, with Ultralytics' augmentation in MMDet's transforms.
data_root = "{{$LEAFSEG_DATA:data/leaf}}"
size = (640, 640)
grey = dict(img=(114, 114, 114))

last_steps = [
    dict(type="RandomCrop", crop_size=size, allow_negative_crop=True),
    dict(type="FilterAnnotations", min_gt_bbox_wh=(2, 2), keep_empty=False),
    dict(type="YOLOXHSVRandomAug"),
    dict(type="RandomFlip", prob=0.5),
    dict(type="Pad", size=size, pad_val=grey),
    dict(type="PackDetInputs"),
]
mosaic_pipeline = [
    dict(type="LoadCanvas", pad=False),
    dict(type="CachedMosaic", img_scale=size, pad_val=114),
    dict(type="RandomResize", scale=(1280, 1280), ratio_range=(0.5, 1.5), keep_ratio=True),
    *last_steps,
]
plain_pipeline = [
    dict(type="LoadCanvas", pad=False),
    dict(type="RandomResize", scale=size, ratio_range=(0.5, 1.5), keep_ratio=True),
    *last_steps,
]
test_pipeline = [
    dict(type="LoadCanvas"),
    dict(
        type="PackDetInputs",
        meta_keys=("img_id", "img_path", "ori_shape", "img_shape", "scale_factor", "instances"),
    ),
]

dataset = dict(type="LeafBoxDataset", data_root=data_root, size=size, per_species=False)
train_dataloader = dict(
    batch_size=32,
    num_workers=8,
    persistent_workers=True,
    sampler=dict(type="DefaultSampler", shuffle=True),
    dataset=dict(dataset, split="train", pipeline=mosaic_pipeline),
)
scoring = dict(batch_size=8, num_workers=4, sampler=dict(type="DefaultSampler", shuffle=False))
val_dataloader = dict(scoring, dataset=dict(dataset, split="val", pipeline=test_pipeline))
test_dataloader = dict(scoring, dataset=dict(dataset, split="test", pipeline=test_pipeline))
val_cfg = dict(type="ValLoop")
test_cfg = dict(type="TestLoop")
val_evaluator = dict(type="LeafBoxMetric")
test_evaluator = dict(type="LeafBoxMetric")
del dataset, grey, last_steps, scoring
