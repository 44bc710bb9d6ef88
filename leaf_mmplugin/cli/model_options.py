"""The options of the commands that open a model."""

from typing import Annotated

from typer import Option

Detector = Annotated[
    str | None, Option(metavar="WORK_DIR|FILE.pt|none", help="In place of the model's own.")
]
Imports = Annotated[
    list[str] | None, Option("--import", metavar="MODULE", help="Registers your own components.")
]
