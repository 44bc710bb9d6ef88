import os
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from leaf_mmplugin.cli import measure_options as shared
from leaf_mmplugin.cli.model_options import Detector, Imports


def command(
    photos: Annotated[
        list[Path], Argument(help="Photos, scans (also as PDF), thermal files, or folders of them.")
    ],
    out: shared.Out,
    model: Annotated[
        Path | None,
        Option(help="A trained model, for species or lesions. Leaves and plants need none."),
    ] = None,
    find: Annotated[
        Literal["leaves", "main-leaf", "plants"] | None,
        Option(
            help="Every leaf, the one leaf that the photo is of, or the plants as cover.",
            show_default="leaves; plants for thermal files",
        ),
    ] = None,
    background: Annotated[
        Literal["auto", "plain", "natural"],
        Option(help="plain: colour outlines every leaf. natural: SAM does. auto: leaf by leaf."),
    ] = "auto",
    overwrite: shared.Overwrite = False,
    resume: Annotated[bool, Option("--resume", help="Go on with a job that was stopped.")] = False,
    detector: Detector = None,
    device: Annotated[str | None, Option(help="cpu or cuda; a GPU if there is one.")] = None,
    runtime: Annotated[
        Literal["auto", "openvino", "pytorch"], Option(help="pytorch is the fp32 reference.")
    ] = "auto",
    imports: Imports = None,
    dpi: shared.Dpi = None,
    px_per_cm: shared.PxPerCm = None,
    marker: shared.Marker = None,
    marker_cm: shared.MarkerCm = None,
    thermal: shared.Thermal = None,
    emissivity: shared.Emissivity = None,
    distance_m: shared.DistanceM = None,
    air_c: shared.AirC = None,
    reflected_c: shared.ReflectedC = None,
    humidity_pct: shared.HumidityPct = None,
    kelvin_step: shared.KelvinStep = None,
    wet_c: shared.WetC = None,
    dry_c: shared.DryC = None,
    metadata: shared.Metadata = None,
    group_by: shared.GroupBy = None,
    mass: shared.Mass = None,
    truth: shared.Truth = None,
    labelme: shared.Labelme = False,
) -> None:
    """Find and measure the leaves in photos: masks, leaves.csv and a report."""
    from leaf_mmplugin.apis import predict

    outcome = predict(
        photos,
        model=model,
        find=find,
        background=background,
        out=out,
        overwrite=overwrite,
        resume=resume,
        shared="TORCHELASTIC_RUN_ID" in os.environ,  # started by torchrun
        detector=detector,
        device=device,
        runtime=runtime,
        imports=imports or (),
        dpi=dpi,
        px_per_cm=px_per_cm,
        marker=marker,
        marker_cm=marker_cm,
        thermal=thermal,
        emissivity=emissivity,
        distance_m=distance_m,
        air_c=air_c,
        reflected_c=reflected_c,
        humidity_pct=humidity_pct,
        kelvin_step=kelvin_step,
        wet_c=wet_c,
        dry_c=dry_c,
        metadata=metadata,
        group_by=group_by,
        mass=mass,
        truth=truth,
        labelme=labelme,
    )
    if outcome:
        shared.print_outcome(outcome)
