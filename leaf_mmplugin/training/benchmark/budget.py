"""A config's schedule, with its warm-up and its hooks, laid over another length of training."""

import math
from dataclasses import dataclass
from typing import Any

from mmengine.config import Config
from mmengine.registry import DATASETS, DefaultScope

from leaf_mmplugin.core.errors import UsageError

__all__ = ["Budget", "is_steered_by_validation", "lay_over"]

_TICKS = 1000  # what TimedTrainLoop's schedulers count up to
_NEVER = 10**9
_STEPS_BETWEEN_CHECKPOINTS = 2000
_SHORTEST_PHASE = 2  # a warm-up of one step would stay at its starting rate for good
_LENGTHS = ("T_max", "step_size", "total_steps", "milestones", "periods")


@dataclass(frozen=True)
class Budget:
    """With neither, each config runs its own schedule."""

    iters: int | None = None
    minutes: float | None = None

    def __post_init__(self) -> None:
        if self.iters is not None and self.minutes is not None:
            raise UsageError("Give either --iters or --minutes.")
        if self.iters is not None and self.iters < 1:
            raise UsageError(f"--iters {self.iters}: give a number of steps above zero.")
        if self.minutes is not None and not 0 < self.minutes < math.inf:
            raise UsageError(f"--minutes {self.minutes}: give a time above zero.")

    def __str__(self) -> str:
        if self.iters:
            return f"{self.iters} steps"
        return f"{self.minutes:g} min" if self.minutes else "each config's own schedule"


def is_steered_by_validation(cfg: Config) -> bool:
    parts = repr([cfg.get(name) for name in ("param_scheduler", "custom_hooks", "default_hooks")])
    return "ReduceOnPlateau" in parts or "EarlyStopping" in parts


def lay_over(cfg: Config, budget: Budget) -> list[str]:
    """Make a completed config train for `budget`, and validate at its end. Returns the changes."""
    loop, hooks, steered = cfg.train_cfg, cfg.default_hooks, is_steered_by_validation(cfg)
    epochs, timed = loop.get("max_epochs"), "seconds" in loop
    length = epochs or (_TICKS if timed else loop.max_iters)
    if hooks.get("checkpoint"):
        hooks.checkpoint.pop("save_best", None)
    if budget == Budget():
        if timed:
            loop.validate_at = [1]
            hooks.update(param_scheduler=None, checkpoint=None)
            _count_steps(cfg)
        elif not steered:
            loop.update(val_begin=1, val_interval=length, dynamic_intervals=None)
        return []

    steps = budget.iters or _TICKS
    if budget.minutes:
        if steered:
            raise UsageError("Validation steers this config's training. Use --iters for it.")
        seconds = 60 * budget.minutes
        cfg.train_cfg = dict(
            type="TimedTrainLoop", seconds=seconds, validate_at=[1], from_first_step=True
        )
        hooks.update(param_scheduler=None, checkpoint=None)
    else:
        every = math.ceil(loop.get("val_interval", 1) * steps / length) if steered else steps
        cfg.train_cfg = dict(type="QuickResumeTrainLoop", max_iters=steps, val_interval=every)
        hooks.param_scheduler = hooks.get("param_scheduler") or dict(type="ParamSchedulerHook")
        hooks.checkpoint = dict(
            type="CheckpointHook",
            by_epoch=False,
            interval=_STEPS_BETWEEN_CHECKPOINTS,
            max_keep_ckpts=1,
            save_last=False,
        )
    _count_steps(cfg)
    _scale_schedulers(cfg, steps, length, by_epoch=bool(epochs))
    custom = cfg.get("custom_hooks") or []
    for hook in custom:
        if hook.get("begin_iter"):  # EMAHook's
            share = hook.begin_iter / (length * _steps_an_epoch(cfg) if epochs else length)
            hook.begin_iter = round(share * budget.iters) if budget.iters else 0
    if epochs and custom:
        types = [str(getattr(one.type, "__name__", one.type)).rpartition(".")[2] for one in custom]
        clock = dict(type="EpochClockHook", epochs=epochs, types=types)
        cfg.custom_hooks = [*custom, dict(clock, seconds=cfg.train_cfg.get("seconds"))]
    written = f"{loop.seconds:g} s" if timed else f"{length} {'epochs' if epochs else 'steps'}"
    return [f"Its schedule of {written} is scaled to the budget."]


def _count_steps(cfg: Config) -> None:
    cfg.log_processor = dict(cfg.get("log_processor") or {}, by_epoch=False)
    sampler = cfg.train_dataloader.get("sampler") or {}
    if sampler.get("type", "DefaultSampler") == "DefaultSampler":
        shuffle = sampler.get("shuffle", True)
        cfg.train_dataloader.sampler = dict(type="InfiniteSampler", shuffle=shuffle)


def _scale_schedulers(cfg: Config, steps: int, length: int, by_epoch: bool) -> None:
    given = cfg.get("param_scheduler") or []
    phases: list[tuple[Any, float, float]] = []
    schedulers: list[Any] = [given] if isinstance(given, dict) else given
    for scheduler in schedulers:
        if "ReduceOnPlateau" in str(scheduler.type):  # it counts validations
            scheduler.setdefault("end", _NEVER)
            continue
        total: float = length
        if scheduler.get("by_epoch", True) != by_epoch:
            total *= _steps_an_epoch(cfg) ** (1 if by_epoch else -1)
        factor = steps / total
        for key in set(_LENGTHS) & set(scheduler):
            scheduler[key] = _scaled(scheduler[key], factor)
        if "Exponential" in str(scheduler.type):
            scheduler.gamma **= 1 / factor
        scheduler.pop("convert_to_iter_based", None)
        scheduler.by_epoch = False
        begin, end = scheduler.get("begin", 0), scheduler.get("end", total)
        phases.append((scheduler, round(begin * factor, 6), round(end * factor, 6)))
    placed, last = {0.0: 0}, 0
    for moment in sorted({moment for _, *moments in phases for moment in moments} - {0}):
        placed[moment] = last = max(round(moment), last + _SHORTEST_PHASE)
    for scheduler, begin, end in phases:
        scheduler.update(begin=placed[begin], end=placed[end])


def _scaled(length: Any, factor: float) -> Any:
    if isinstance(length, list | tuple):
        return [_scaled(one, factor) for one in length]
    return length and math.ceil(round(length * factor, 6))


def _steps_an_epoch(cfg: Config) -> int:
    loader = cfg.train_dataloader
    with DefaultScope.overwrite_default_scope(cfg.default_scope):
        return math.ceil(len(DATASETS.build(loader.dataset)) / loader.get("batch_size", 1))
