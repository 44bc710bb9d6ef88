"""Gathers the subcommands and turns a user's mistake into a message and an exit code."""

import errno
import io
import sys
from importlib import import_module

import typer

from leaf_mmplugin.core.allocator import keep_freed_memory
from leaf_mmplugin.core.errors import LeafError, explained_imports
from leaf_mmplugin.core.idle_warnings import without_idle_warnings
from leaf_mmplugin.core.progress import say

__all__ = ["main"]

_COMMANDS = {
    "From photos to measurements": ["predict", "review", "measure", "sheet"],
    "From labelled photos to a model": ["demo", "convert", "check", "fit"],
    "For researchers": ["train", "test", "pack", "score", "explain", "benchmark", "export"],
}
_OWN_PARSER = dict(allow_extra_args=True, ignore_unknown_options=True, help_option_names=[])


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows is not UTF-8
    keep_freed_memory()
    try:
        with explained_imports(), without_idle_warnings():
            _app()(arguments, prog_name="leafseg")
    except LeafError as error:
        say(f"Error: {error}")
        sys.exit(error.exit_code)
    except OSError as error:  # a full disk, a folder without write permission
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        say(f"Error: {error}" + ". Earlier results are unharmed. Make room and run again." * full)
        sys.exit(1)


def _app() -> typer.Typer:
    app = typer.Typer(
        help="Find, outline and measure plant leaves.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for panel, names in _COMMANDS.items():
        for name in names:
            settings = _OWN_PARSER if name in ("train", "test") else None
            register = app.command(name, context_settings=settings, rich_help_panel=panel)
            register(import_module(f"leaf_mmplugin.cli.{name}").command)
    return app
