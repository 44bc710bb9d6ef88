"""Gathers the subcommands and turns a user's mistake into a message and an exit code."""

import pkgutil
import sys
from importlib import import_module

import typer

from leaf_mmplugin import cli
from leaf_mmplugin.errors import LeafError
from leaf_mmplugin.progress import say

__all__ = ["main"]

_OWN_PARSER = dict(allow_extra_args=True, ignore_unknown_options=True, help_option_names=[])


def main(arguments: list[str] | None = None) -> None:
    app = typer.Typer(
        help="Find, outline and measure plant leaves.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    app.callback()(lambda: None)
    for found in pkgutil.iter_modules(cli.__path__):
        module = import_module(f"{cli.__name__}.{found.name}")
        if hasattr(module, "command"):
            settings = _OWN_PARSER if found.name in ("train", "test") else None
            app.command(found.name, context_settings=settings)(module.command)
    try:
        app(arguments, prog_name="leafseg")
    except LeafError as error:
        say(f"Error: {error}")
        sys.exit(error.exit_code)
    except OSError as error:  # a full disk, a folder without write permission
        say(f"Error: {error}")
        sys.exit(1)
