"""What `predict` and `measure` share: their options, and what they print at the end."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Option

if TYPE_CHECKING:
    from leaf_mmplugin.results.recording import Outcome

_SCALE, _THERMAL, _MORE = "Real units", "Temperature", "More output"

Out = Annotated[Path, Option(help="The folder to write.")]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace an earlier result in --out. A review is never lost.")
]

Dpi = Annotated[
    str | None,
    Option(
        metavar="NUMBER|header",
        help="The dots per inch that you scanned at, or `header` for each file's own.",
        rich_help_panel=_SCALE,
    ),
]
PxPerCm = Annotated[float | None, Option(help="Pixels per cm.", rich_help_panel=_SCALE)]
Marker = Annotated[
    Literal["red", "dots", "aruco"] | None,
    Option(
        help="What each photo holds: a red square, four dark dots that make a square, "
        "or the ArUco markers of `leafseg sheet`.",
        rich_help_panel=_SCALE,
    ),
]
MarkerCm = Annotated[
    float | None,
    Option(help="The marker's side; for dots, from centre to centre.", rich_help_panel=_SCALE),
]

Thermal = Annotated[
    Path | None,
    Option(help="FLIR JPEG, TIFF or CSV: a file, or a folder.", rich_help_panel=_THERMAL),
]
Emissivity = Annotated[float | None, Option(help="Of the leaves.", rich_help_panel=_THERMAL)]
DistanceM = Annotated[float | None, Option(help="Camera to leaves.", rich_help_panel=_THERMAL)]
AirC = Annotated[float | None, Option(help="Air temperature.", rich_help_panel=_THERMAL)]
ReflectedC = Annotated[
    float | None, Option(help="Reflected apparent temperature.", rich_help_panel=_THERMAL)
]
HumidityPct = Annotated[float | None, Option(help="Relative humidity.", rich_help_panel=_THERMAL)]
KelvinStep = Annotated[
    float | None,
    Option(
        help="The kelvin that one count stands for, such as 0.04, in a file that does not say.",
        rich_help_panel=_THERMAL,
    ),
]
WetC = Annotated[
    str | None,
    Option(
        metavar="NUMBER|COLUMN",
        help="A wet reference's temperature, or its column of --metadata, for cwsi.",
        rich_help_panel=_THERMAL,
    ),
]
DryC = Annotated[
    str | None,
    Option(metavar="NUMBER|COLUMN", help="The same for a dry reference.", rich_help_panel=_THERMAL),
]

Metadata = Annotated[
    Path | None, Option(help="A CSV or .xlsx sheet, joined by file name.", rich_help_panel=_MORE)
]
GroupBy = Annotated[
    str | None,
    Option(
        metavar="COLUMN,...",
        help="Write groups.csv, by columns of --metadata or by folder, class or image.",
        rich_help_panel=_MORE,
    ),
]
Mass = Annotated[
    str | None,
    Option(
        metavar="COLUMN",
        help="The column of --metadata with the leaves' mass, for specific leaf area. "
        "It is in grams, unless its heading names mg or kg.",
        rich_help_panel=_MORE,
    ),
]
Truth = Annotated[
    Path | None, Option(help="True masks, to report the agreement with.", rich_help_panel=_MORE)
]
Labelme = Annotated[
    bool, Option("--labelme", help="Also write LabelMe files to correct.", rich_help_panel=_MORE)
]


def print_outcome(outcome: "Outcome") -> None:
    print(f"Photos: {outcome.photos}. Rows in {outcome.out / 'leaves.csv'}: {outcome.leaves}.")
    if outcome.has_no_scale:
        print("Sizes are in pixels. For cm, give --dpi, --px-per-cm or --marker.")
    if outcome.groups:
        print(f"Groups in {outcome.out / 'groups.csv'}: {len(outcome.groups)}.")
    if lacking := sum(row.get("sla_cm2_per_g", 0) is None for row in outcome.groups):
        print(f"Groups without a specific leaf area: {lacking}. Their notes give the cause.")
    if outcome.doubts:
        doubts = ", ".join(f"{doubt} ({count})" for doubt, count in outcome.doubts.most_common())
        print(f"Photos to look at: {doubts}.")
    for trait, figures in outcome.agreement["traits"].items() if outcome.agreement else ():
        r2 = "undefined" if figures["r2"] is None else f"{figures['r2']:.4f}"
        print(f"{trait} against the truth: R2 {r2}, bias {figures['bias']:+.6g}, n {figures['n']}")
    print(f"Report: {outcome.report}")
    if outcome.failures:
        print(f"Failed: {len(outcome.failures)}, listed in {outcome.out / 'images.csv'}.")
        raise typer.Exit(1)
