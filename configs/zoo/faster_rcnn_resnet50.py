# Stage one without Ultralytics.
_base_ = [
    "mmdet::_base_/models/faster-rcnn_r50_fpn.py",
    "../_base_/datasets/leaf_boxes.py",
    "../_base_/schedules/detector_adamw_100e.py",
    "../_base_/detector_runtime.py",
]

model = dict(
    backbone=dict(
        _delete_=True,
        type="mmseg.TIMMBackbone",  # MMDet has no wrapper for timm
        model_name="resnet50.a1_in1k",
        pretrained=True,
        out_indices=(1, 2, 3, 4),
    ),
)
train_dataloader = dict(batch_size=4)
optim_wrapper = dict(optimizer=dict(lr=0.0001))
