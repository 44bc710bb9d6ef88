custom_imports = dict(imports=["leaf_mmplugin.register"])
env_cfg = dict(cudnn_benchmark=True, dist_cfg=dict(backend="nccl"))
model_wrapper_cfg = dict(type="LeafDataParallel")
default_hooks = dict(
    classes=dict(type="ClassesFromDataHook"),
    layout=dict(type="ChannelsLastHook"),
    memory=dict(type="KeepMemoryHook"),
    buffers=dict(type="SharedBuffersHook"),
    finite=dict(type="StopOnNaNHook"),
    logger=dict(type="LoggerHook", interval=10),
    checkpoint=dict(type="CheckpointHook", interval=1, max_keep_ckpts=2),
)
randomness = dict(seed=0)
log_level = "INFO"
load_from = None
resume = False
