"""Where the configs that come with the package lie."""

from pathlib import Path

__all__ = ["CONFIG_PREFIX", "shipped_config"]

CONFIG_PREFIX = "leaf_mmplugin::"


def shipped_config(name: str) -> Path:
    """A config such as "leaf/yolov8m.py": inside an installed package, beside it in a checkout."""
    package = Path(__file__).parent
    return (package if (package / "configs").is_dir() else package.parent) / "configs" / name
