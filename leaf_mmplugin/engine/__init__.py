"""Loops, hooks and optimizer wrappers, registered with MMEngine for both libraries."""

import leaf_mmplugin.compat  # noqa: F401  (MMSeg and MMDet do not import without it)
from leaf_mmplugin.engine.distributed import GatherResultsHook, LeafDataParallel, SharedBuffersHook
from leaf_mmplugin.engine.hooks.checkpoints import ClassesFromDataHook
from leaf_mmplugin.engine.hooks.epochs import EpochClockHook
from leaf_mmplugin.engine.hooks.gpu import CudaGraphHook, LaggingRuntimeInfoHook, QueuedBatchHook
from leaf_mmplugin.engine.hooks.model_folder import ModelFolderHook
from leaf_mmplugin.engine.hooks.safety import SingleSampleHook, StopOnNaNHook
from leaf_mmplugin.engine.hooks.speed import ChannelsLastHook, FreezeHook, KeepMemoryHook
from leaf_mmplugin.engine.loops.resuming import QuickResumeTrainLoop
from leaf_mmplugin.engine.loops.timed import TimedTrainLoop
from leaf_mmplugin.engine.loops.whole_photo import WholePhotoTestLoop, WholePhotoValLoop
from leaf_mmplugin.engine.optim import MixedPrecisionOptimWrapper

__all__ = [
    "ChannelsLastHook",
    "ClassesFromDataHook",
    "CudaGraphHook",
    "EpochClockHook",
    "FreezeHook",
    "GatherResultsHook",
    "KeepMemoryHook",
    "LaggingRuntimeInfoHook",
    "LeafDataParallel",
    "MixedPrecisionOptimWrapper",
    "ModelFolderHook",
    "QueuedBatchHook",
    "QuickResumeTrainLoop",
    "SharedBuffersHook",
    "SingleSampleHook",
    "StopOnNaNHook",
    "TimedTrainLoop",
    "WholePhotoTestLoop",
    "WholePhotoValLoop",
]
