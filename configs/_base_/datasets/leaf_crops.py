# Trains on crops around single leaves, and scores whole photos at their own size.
data_root = "{{$LEAFSEG_DATA:data/leaf}}"

train_dataloader = dict(
    batch_size=8,
    num_workers=4,
    persistent_workers=True,
    sampler=dict(type="DefaultSampler", shuffle=True),
    dataset=dict(
        type="LeafCropDataset",
        data_root=data_root,
        split="train",
        size=(512, 512),
        margin=0.1,
        pipeline=[
            dict(type="RandomView"),
            dict(type="RandomFlip", prob=0.5),
            dict(type="PhotoMetricDistortion", hue_delta=5),  # the hue tells species and lesions
            dict(type="PackSegInputs"),
        ],
    ),
)
photos = dict(type="LeafVOCDataset", data_root=data_root, pipeline=[dict(type="PackWholePhoto")])
scoring = dict(batch_size=1, num_workers=4, sampler=dict(type="DefaultSampler", shuffle=False))
val_dataloader = dict(scoring, dataset=dict(photos, split="val", test_mode=True))
test_dataloader = dict(scoring, dataset=dict(photos, split="test", test_mode=True))
val_cfg = dict(type="WholePhotoValLoop")
test_cfg = dict(type="WholePhotoTestLoop")
val_evaluator = [dict(type="BFScoreMetric")]
test_evaluator = [dict(type="BFScoreMetric"), dict(type="LeafMetric")]
del photos, scoring
