from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option


def command(
    data: Annotated[Path, Argument(help="A data set, as `leafseg convert` writes it.")],
    out: Annotated[
        Path, Option(help="The folder for the runs and tables. Finished runs in it are kept.")
    ],
    models: Annotated[
        list[str] | None,
        Option(
            "--model",
            help="A config file, or a name in our zoo or MMSeg's. Repeat it for each model.",
        ),
    ] = None,
    iters: Annotated[
        int | None,
        Option(help="The steps of each training. By default each config runs its own schedule."),
    ] = None,
    minutes: Annotated[
        float | None, Option(help="The time for each training, in place of --iters.")
    ] = None,
    seeds: Annotated[int | None, Option(min=1, help="How often to train each model.")] = None,
    size: Annotated[
        tuple[int, int] | None,
        Option(
            metavar="WIDTH HEIGHT",
            help="The segmenters' input size in pixels. By default each keeps its own.",
        ),
    ] = None,
    detector: Annotated[
        str | None,
        Option(
            metavar="WORK_DIR|FILE.pt|CONFIG|none",
            help="The detector that all models share. By default a YOLOv8 is trained.",
        ),
    ] = None,
    baseline: Annotated[
        str | None,
        Option(help="The model that the others are set against. By default it is the first."),
    ] = None,
    plan: Annotated[
        Path | None,
        Option(help="A config that holds these settings. The default is configs/zoo/tables.py."),
    ] = None,
    pretrained: Annotated[bool, Option(help="Begin with each model's ImageNet weights.")] = True,
    jobs: Annotated[int, Option(min=1, help="How many trainings run side by side.")] = 1,
    timing: Annotated[
        bool,
        Option(help="Time a step and a photo at the end. Turn it off on a busy computer."),
    ] = True,
) -> None:
    """Train several segmenters on one budget, with and without a detector, and compare them."""
    from leaf_mmplugin.apis import benchmark

    done = benchmark(
        data,
        out=out,
        plan=plan,
        models=models or (),
        iters=iters,
        minutes=minutes,
        seeds=seeds,
        size=size,
        detector=detector,
        baseline=baseline,
        pretrained=pretrained,
        jobs=jobs,
        timing=timing,
    )
    print(f"{done.markdown}\nThese tables are in {out / 'results.md'}.")
    if done.failures:
        raise Exit(1)
