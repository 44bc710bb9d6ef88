custom_imports = dict(imports=["leaf_mmplugin.register"])
env_cfg = dict(cudnn_benchmark=True, dist_cfg=dict(backend="nccl"))
model_wrapper_cfg = dict(type="LeafDataParallel")
# These join default_hooks. They stand apart because MMSeg's schedules define default_hooks, and
# two bases of a config may not define the same name.
plugin_hooks = dict(
    runtime_info=dict(type="LaggingRuntimeInfoHook"),
    queue=dict(type="QueuedBatchHook"),
    graphs=dict(type="CudaGraphHook"),
    layout=dict(type="ChannelsLastHook"),
    memory=dict(type="KeepMemoryHook"),
    buffers=dict(type="SharedBuffersHook"),
    finite=dict(type="StopOnNaNHook"),
)
randomness = dict(seed=0)
log_level = "INFO"
load_from = None
resume = False
