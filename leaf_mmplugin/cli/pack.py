from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from leaf_mmplugin.cli.model_options import Detector


def command(
    segmenter: Annotated[Path, Argument(help="The segmenter's work directory.")],
    out: Annotated[Path, Option(help="The model folder to write.")],
    detector: Detector = None,
    data: Annotated[
        Path | None,
        Option(help="Add int8 copies, which are faster, if they score as well on this."),
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier model.")] = False,
) -> None:
    """Join stages that were trained apart into one model folder."""
    from leaf_mmplugin.apis import pack

    print(f"Wrote {pack(segmenter, out=out, detector=detector, data=data, overwrite=overwrite)}.")
