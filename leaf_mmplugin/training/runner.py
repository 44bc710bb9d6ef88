"""Building a Runner, and fetching the weights that its model starts from."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any
from unittest.mock import patch
from urllib.error import URLError

import torch
from mmengine.config import Config
from mmengine.device import get_device
from mmengine.dist import master_only
from mmengine.fileio import join_path
from mmengine.logging import MMLogger
from mmengine.registry import RUNNERS
from mmengine.runner import BaseLoop, Runner

from leaf_mmplugin.compat import safe_checkpoints
from leaf_mmplugin.core.devices import fault_of
from leaf_mmplugin.core.errors import LeafError, UsageError
from leaf_mmplugin.core.idle_warnings import without_idle_warnings
from leaf_mmplugin.models.stored import build_network
from leaf_mmplugin.storage.atomic import atomic_file

__all__ = ["DownloadError", "fetch_starting_weights", "open_runner", "training_on"]


class DownloadError(LeafError):
    """Starting weights cannot be fetched."""


class _TrainRunner(Runner):
    """Writes into the work directory through `atomic_file`, and so under its ledger."""

    @master_only
    def dump_config(self) -> None:
        source = Path(self.cfg.filename or f"{self.timestamp}.py")
        path = Path(self.work_dir, source.name)
        if path.resolve() != source.resolve():
            with atomic_file(path) as draft:
                self.cfg.dump(draft)

    def save_checkpoint(self, out_dir: str, filename: str, *args: Any, **kwargs: Any) -> None:
        super().save_checkpoint(out_dir, filename, *args, **kwargs)
        if self.rank == 0 and not filename.startswith("best_"):
            # CheckpointHook is about to write the same line there, but not through the ledger.
            with atomic_file(Path(self.work_dir, "last_checkpoint")) as draft:
                draft.write_text(join_path(out_dir, filename))


class _TestRunner(Runner):
    def dump_config(self) -> None:
        """The config in the work directory stays the training's. The log has the test's."""


@contextmanager
def open_runner(cfg: Config, trains: bool = True) -> Iterator[Runner]:
    """A Runner whose log is closed afterwards, as Windows cannot move or delete an open file."""
    if fault := fault_of(get_device()):
        raise UsageError(
            f"The installed PyTorch cannot use this GPU ({fault}). Install a build that supports "
            "it, or set CUDA_VISIBLE_DEVICES=-1 to use the CPU."
        )
    # MMEngine shares its logger, message hub and visualizer among Runners that name them alike.
    name = f"{Path(cfg.work_dir).name}_{uuid.uuid4().hex[:6]}"
    cfg.setdefault("experiment_name", name)
    if cfg.get("visualizer"):
        cfg.visualizer.name = name
    with _explained_downloads(), safe_checkpoints(), without_idle_warnings():
        ours = _TrainRunner if trains else _TestRunner
        runner = RUNNERS.build(cfg) if "runner_type" in cfg else ours.from_cfg(cfg)
    try:
        with safe_checkpoints(), without_idle_warnings():
            yield runner
    finally:
        _stop_loaders(runner)
        for handler in list(runner.logger.handlers):
            runner.logger.removeHandler(handler)
            handler.close()


def _stop_loaders(runner: Runner) -> None:
    """The garbage collector would close their queues first, and then wait 5 s for each worker."""
    for loop in (runner._train_loop, runner._val_loop, runner._test_loop):
        if isinstance(loop, BaseLoop):
            vars(loop).pop("dataloader_iterator", None)
            vars(loop.dataloader).update(_iterator=None)


@contextmanager
def training_on(device: str) -> Iterator[None]:
    """MMEngine picks one device for the whole process when it is imported, and has no option."""
    kind = torch.device(device).type
    with (
        patch("mmengine.device.utils.DEVICE", kind),
        torch.cuda.device(device) if kind == "cuda" else nullcontext(),
    ):
        yield


def fetch_starting_weights(model: Mapping[str, Any]) -> None:
    """Download a segmenter's ImageNet weights now, so that no training waits on a failure."""
    MMLogger.get_instance(uuid.uuid4().hex, log_level="ERROR")  # or every tensor gets a line
    with _explained_downloads(), safe_checkpoints(), without_idle_warnings():
        build_network(model, "segmenter").init_weights()


@contextmanager
def _explained_downloads() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if isinstance(error, URLError) or type(error).__module__.startswith(("hugging", "httpx")):
            raise DownloadError(
                "The backbone's ImageNet weights cannot be downloaded. Go online once, or train "
                "without them: `fit --no-pretrained`, or `train --cfg-options "
                "model.backbone.pretrained=False`."
            ) from error
        raise
