"""Loops, hooks and optimizer wrappers, registered with MMEngine for both libraries."""

import leaf_mmplugin.compat  # noqa: F401  (MMSeg and MMDet do not import without it)
from leaf_mmplugin.engine.classes_from_data import ClassesFromDataHook
from leaf_mmplugin.engine.distributed import LeafDataParallel, SharedBuffersHook
from leaf_mmplugin.engine.finite import StopOnNaNHook
from leaf_mmplugin.engine.freezing import FreezeHook
from leaf_mmplugin.engine.memory import KeepMemoryHook
from leaf_mmplugin.engine.model_folder_hook import ModelFolderHook
from leaf_mmplugin.engine.precision import ChannelsLastHook, MixedPrecisionOptimWrapper
from leaf_mmplugin.engine.resuming import QuickResumeTrainLoop
from leaf_mmplugin.engine.timed_loop import TimedTrainLoop
from leaf_mmplugin.engine.whole_photo_loops import WholePhotoTestLoop, WholePhotoValLoop

__all__ = [
    "ChannelsLastHook",
    "ClassesFromDataHook",
    "FreezeHook",
    "KeepMemoryHook",
    "LeafDataParallel",
    "MixedPrecisionOptimWrapper",
    "ModelFolderHook",
    "QuickResumeTrainLoop",
    "SharedBuffersHook",
    "StopOnNaNHook",
    "TimedTrainLoop",
    "WholePhotoTestLoop",
    "WholePhotoValLoop",
]
