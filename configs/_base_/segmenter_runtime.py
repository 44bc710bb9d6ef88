_base_ = ["runtime.py"]

default_scope = "mmseg"
default_hooks = dict(
    classes=dict(type="ClassesFromDataHook"),
    layout=dict(type="ChannelsLastHook"),
    logger=dict(type="LoggerHook", interval=10),
    checkpoint=dict(type="CheckpointHook", interval=1, max_keep_ckpts=2, save_best="mIoU"),
    model_folder=dict(type="ModelFolderHook", key="mIoU"),
    visualization=dict(type="SegVisualizationHook"),
)
visualizer = dict(
    type="SegLocalVisualizer", name="visualizer", vis_backends=[dict(type="LocalVisBackend")]
)
