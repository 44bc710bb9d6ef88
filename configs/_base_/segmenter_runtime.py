_base_ = ["runtime.py"]

default_scope = "mmseg"
default_hooks = dict(
    model_folder=dict(type="ModelFolderHook", key="mIoU"),
    visualization=dict(type="SegVisualizationHook"),
)
visualizer = dict(
    type="SegLocalVisualizer", name="visualizer", vis_backends=[dict(type="LocalVisBackend")]
)
