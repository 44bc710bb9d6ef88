"""Where networks run, and how many threads call them."""

from dataclasses import dataclass
from typing import Literal

from leaf_mmplugin.core.devices import choose_device
from leaf_mmplugin.core.errors import UsageError
from leaf_mmplugin.core.parallel import core_count

__all__ = ["Placement", "Runtime", "place"]

Runtime = Literal["auto", "openvino", "pytorch"]

_MOST_WORKERS = 16  # each holds a photo and its masks


@dataclass(frozen=True)
class Placement:
    device: str
    runtime: Runtime
    workers: int
    callers: int
    """How many threads get cores of their own for a network."""

    @property
    def is_openvino(self) -> bool:
        return self.device == "cpu" and self.runtime != "pytorch"

    @property
    def half(self) -> bool:
        return self.device.startswith("cuda") and self.runtime == "auto"


def place(device: str | None = None, runtime: Runtime = "auto", many: bool = False) -> Placement:
    """With `many`, each worker runs the networks on its own cores; else they take turns on all."""
    if runtime == "openvino" and device not in (None, "cpu"):
        raise UsageError("OpenVINO runs on the CPU only. Leave out --device or --runtime.")
    device = "cpu" if runtime == "openvino" else choose_device(device)
    workers = min(core_count(), _MOST_WORKERS)
    return Placement(device, runtime, workers, workers if many else 1)
