# The paper's detector. For another size, set model.scale to n, s, l or x.
_base_ = [
    "../_base_/datasets/leaf_boxes.py",
    "../_base_/schedules/yolo_150e.py",
    "../_base_/detector_runtime.py",
]

model = dict(type="YOLOv8Detector", scale="m", num_classes=1)  # the count comes from the data
custom_hooks = [
    dict(type="EMAHook", ema_type="ExpMomentumEMA", momentum=0.0001, update_buffers=True),
    dict(type="PipelineSwitchHook", switch_epoch=140, switch_pipeline=_base_.plain_pipeline),
]
