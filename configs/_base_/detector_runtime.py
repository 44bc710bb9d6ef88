_base_ = ["runtime.py"]

default_scope = "mmdet"
default_hooks = dict(
    classes=dict(type="ClassesFromDataHook"),
    layout=dict(type="ChannelsLastHook"),
    logger=dict(type="LoggerHook", interval=10),
    checkpoint=dict(
        type="CheckpointHook", interval=1, max_keep_ckpts=2, save_best="mAP50-95", rule="greater"
    ),
    model_folder=dict(type="ModelFolderHook", key="mAP50-95"),
    visualization=dict(type="DetVisualizationHook"),
)
visualizer = dict(
    type="DetLocalVisualizer", name="visualizer", vis_backends=[dict(type="LocalVisBackend")]
)
