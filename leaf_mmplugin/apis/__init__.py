"""What Python users call. Each name loads on first use, so that light jobs never import torch."""

from importlib import import_module
from typing import Any

_MODULES = {
    "LeafInferencer": "inferencer",
    "benchmark": "benchmarking",
    "check": "checking",
    "convert": "conversion",
    "demo": "demonstration",
    "explain": "explaining",
    "export": "exporting",
    "fit": "fitting",
    "load_config": "configuration",
    "measure": "measuring",
    "pack": "packing",
    "predict": "prediction",
    "score": "scoring",
    "test": "testing",
    "train": "training",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
