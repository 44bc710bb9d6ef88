"""MMSeg's flags that `train` and `test` share."""

import os
from argparse import ArgumentParser, Namespace
from typing import Any

__all__ = ["parse", "runner_parser"]


def runner_parser(command: str, description: str | None) -> ArgumentParser:
    """argparse, because `--cfg-options` takes any number of values, which Typer cannot."""
    from mmengine.config import DictAction

    parser = ArgumentParser(f"leafseg {command}", description=description)
    parser.add_argument("config", help="a config file, or a shipped one such as leaf/yolov8m.py")
    parser.add_argument("--data", help="the data set, as `leafseg convert` writes it")
    parser.add_argument("--work-dir", help="where to keep logs and checkpoints")
    parser.add_argument(
        "--cfg-options",
        dest="options",
        nargs="+",
        action=DictAction,
        metavar="KEY=VALUE",
        help="override settings of the config",
    )
    parser.add_argument("--launcher", choices=["none", "pytorch", "slurm", "mpi"], default="none")
    parser.add_argument("--local_rank", "--local-rank", type=int, default=0)
    return parser


def parse(parser: ArgumentParser, arguments: list[str]) -> dict[str, Any]:
    """The flags as keyword arguments."""
    flags: Namespace = parser.parse_args(arguments)
    os.environ.setdefault("LOCAL_RANK", str(vars(flags).pop("local_rank")))
    return vars(flags)
