"""Keeps the best network so far in the work directory, in the form that `predict` opens."""

from pathlib import Path

from mmengine.dist import master_only
from mmengine.hooks import Hook
from mmengine.registry import HOOKS
from mmengine.runner import Runner

from leaf_mmplugin.engine.classes_from_data import bare_model
from leaf_mmplugin.engine.run_facts import classes_of, data_of, role_of, view_of
from leaf_mmplugin.formats.model_folder import Model, Stage, weights_path, write_model
from leaf_mmplugin.models.stored import save_weights, without_starting_weights

__all__ = ["BEST_METRICS", "ModelFolderHook"]

BEST_METRICS = "model_folder_metrics"
"""The key, in the Runner's message hub, of the stored network's validation scores."""


@HOOKS.register_module()
class ModelFolderHook(Hook):
    """Stores the network with the highest `key` on validation, or the last if none was run."""

    priority = "HIGH"  # before EMAHook swaps the averaged weights out again

    def __init__(self, key: str) -> None:
        self.key = key
        self._training = False

    def before_train(self, runner: Runner) -> None:
        self._training = True

    def after_val_epoch(self, runner: Runner, metrics: dict[str, float]) -> None:
        best = runner.message_hub.get_info(BEST_METRICS)  # the hub is resumed with the run
        if self._training and (best is None or not metrics[self.key] < best[self.key]):
            runner.message_hub.update_info(BEST_METRICS, dict(metrics))
            _store(runner, metrics.get("threshold", Stage.threshold))

    def after_train(self, runner: Runner) -> None:
        self._training = False
        if runner.message_hub.get_info(BEST_METRICS) is None:
            _store(runner, Stage.threshold)


@master_only
def _store(runner: Runner, threshold: float) -> None:
    cfg, folder = runner.cfg, Path(runner.work_dir)
    role, kind = role_of(cfg), data_of(cfg).kind
    view, weights = view_of(cfg, kind), weights_path(folder, role)
    save_weights(bare_model(runner), weights)
    stage = Stage(without_starting_weights(cfg.model), weights, view.size, view.margin, threshold)
    write_model(folder, Model(classes_of(cfg), kind, {role: stage}))
