# Trains on crops around single leaves, and scores whole photos at their own size.
data_root = "{{$LEAFSEG_DATA:data/leaf}}"

train_pipeline = [
    dict(type="RandomView", reflect=True),  # loads a small cached copy, and rotates and crops it
    dict(type="RandomFlip", prob=0.5),
    dict(type="PhotoMetricDistortion", hue_delta=5),  # the hue tells species and lesions
    dict(type="PackSegInputs"),
]
# These two serve a model of whole photos, and MMSeg's inference_model. A model of crops is scored
# through the pipeline of `leafseg predict`.
test_pipeline = [
    dict(type="LoadPhoto"),
    dict(type="ResizeToInput", scale=(512, 512)),  # follows train_dataloader.dataset.size
    dict(type="LoadAnnotations"),
    dict(type="PackSegInputs"),
]
tta_pipeline = [
    *test_pipeline[:2],
    dict(
        type="TestTimeAug",
        transforms=[
            [dict(type="RandomFlip", prob=0.0), dict(type="RandomFlip", prob=1.0)],
            [dict(type="LoadAnnotations")],
            [dict(type="PackSegInputs")],
        ],
    ),
]
# Validation, test and predict all follow this. None means on for a model of crops, and off for a
# model of whole photos, which then gives MMSeg's own masks and scores.
postprocess = dict(one_species_per_leaf=None, drop_specks=None)

train_dataloader = dict(
    batch_size=8,
    num_workers=8,
    persistent_workers=True,
    sampler=dict(type="DefaultSampler", shuffle=True),
    dataset=dict(
        type="LeafCropDataset",
        data_root=data_root,
        split="train",
        size=512,  # the long side; the short side follows the data, unless you give both
        margin=0.1,
        pipeline=train_pipeline,
    ),
)
photos = dict(type="LeafVOCDataset", data_root=data_root, pipeline=test_pipeline, test_mode=True)
scoring = dict(batch_size=1, num_workers=4, sampler=dict(type="DefaultSampler", shuffle=False))
val_dataloader = dict(scoring, dataset=dict(photos, split="val"))
test_dataloader = dict(scoring, dataset=dict(photos, split="test"))
val_evaluator = [dict(type="BFScoreMetric")]
test_evaluator = dict(type="BFScoreMetric", leaf_scores=True)
del photos, scoring
