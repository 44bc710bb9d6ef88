_base_ = ["runtime.py"]

default_scope = "mmdet"
default_hooks = dict(
    model_folder=dict(type="ModelFolderHook", key="mAP50-95"),
    visualization=dict(type="DetVisualizationHook"),
)
visualizer = dict(
    type="DetLocalVisualizer", name="visualizer", vis_backends=[dict(type="LocalVisBackend")]
)
