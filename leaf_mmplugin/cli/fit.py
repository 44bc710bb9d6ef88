from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from leaf_mmplugin.report.score_table import score_line, score_table


def command(
    data: Annotated[
        Path, Argument(help="A data set from `leafseg convert`, or a reviewed result.")
    ],
    out: Annotated[Path, Option(help="The model folder to write.")],
    minutes: Annotated[float, Option(help="How long the whole training may take.")] = 10,
    recipe: Annotated[
        Literal["auto", "fast", "main-leaf", "species", "canopy", "paper"],
        Option(
            help="What to train. `auto` chooses from the data and the time. `fast` finds and "
            "outlines each leaf, `main-leaf` outlines the one leaf that a photo is of, `species` "
            "only names the starter's leaves, `canopy` tells cover, and `paper` is the leaf "
            "paper's and needs a GPU."
        ),
    ] = "auto",
    start_from: Annotated[
        Path | None,
        Option(help="Start from this model or YOLOv8 .pt file. Its classes may differ."),
    ] = None,
    pretrained: Annotated[bool, Option(help="Download weights to start from.")] = True,
    device: Annotated[
        str | None,
        Option(
            help="Train on cpu, cuda, cuda:1 or mps. The default is a CUDA GPU, or else the CPU."
        ),
    ] = None,
    seed: Annotated[
        int, Option(min=0, help="The seed for the order of the photos and all else that is random.")
    ] = 0,
    resume: Annotated[bool, Option("--resume", help="Go on with a fit that was stopped.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier model.")] = False,
) -> None:
    """Train a model on your own data set or reviewed photos, in the time that you give it."""
    from leaf_mmplugin.apis import fit

    fitted = fit(
        data,
        out=out,
        minutes=minutes,
        recipe=recipe,
        start_from=start_from,
        pretrained=pretrained,
        device=device,
        seed=seed,
        overwrite=overwrite,
        resume=resume,
    )
    if "detector" in fitted.scores:
        photos = "its training photos" if fitted.cross_validated else "validation"
        print(f"The detector on {photos}: {score_line(fitted.scores['detector'])}")
    if fitted.interval:
        scores, (low, high) = fitted.scores["segmenter"], fitted.interval
        how = "by cross-validation on" if fitted.cross_validated else "on the validation's"
        print(score_table(scores | dict(classes=fitted.classes)))
        print(
            f"The mIoU is {scores['mIoU']:.1f} {how} {fitted.photos} photos. On others like "
            f"them, expect {low:.1f} to {high:.1f} (95% interval)."
        )
        if fitted.cross_validated and fitted.recipe != "species":
            print("Each fold learnt briefly from half the photos, so the model is likely better.")
    for warning in fitted.warnings:
        print(f"Warning: {warning}")
    use = f"Use it with `leafseg predict PHOTOS --model {out} --out RESULTS`."
    print(f"Wrote {out}. {use if fitted.recommended else 'It is not recommended; see above.'}")
