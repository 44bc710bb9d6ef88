"""Where the configs and the model that come with the package lie."""

from os import PathLike
from pathlib import Path

__all__ = ["CONFIG_PREFIX", "STARTER", "model_path", "shipped_config"]

CONFIG_PREFIX = "leaf_mmplugin::"
STARTER = Path(__file__).with_name("starter")


def model_path(model: str | PathLike[str]) -> Path:
    """The name "starter" gives the model in this package, unless the user has one so named."""
    path = Path(model)
    return STARTER if path == Path("starter") and not (path / "model.json").exists() else path


def shipped_config(name: str) -> Path:
    """A config such as "leaf/yolov8m.py": inside an installed package, beside it in a checkout."""
    package = Path(__file__).parent
    return (package if (package / "configs").is_dir() else package.parent) / "configs" / name
