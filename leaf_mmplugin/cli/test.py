from typer import Context

from leaf_mmplugin.cli.runner_options import parse, runner_parser
from leaf_mmplugin.report.score_table import score_line


def command(context: Context) -> None:
    """Score a trained network on whole photos, with MMSeg's flags."""
    parser = runner_parser("test", command.__doc__)
    parser.add_argument("checkpoint", help="a checkpoint, a work directory or a model folder")
    parser.add_argument("--detector", metavar="WORK_DIR|FILE.pt|none", help="stage one")
    parser.add_argument("--split", choices=["train", "val", "test"], help="test, else val")
    parser.add_argument("--out", help="where to write the predicted masks")
    parser.add_argument("--show", action="store_true", help="show each result")
    parser.add_argument("--show-dir", help="where to write pictures of the results")
    parser.add_argument("--wait-time", type=float, default=2, help="seconds to show each for")
    parser.add_argument("--tta", action="store_true", help="average over each crop's mirror image")
    parser.add_argument(
        "--import",
        dest="imports",
        action="append",
        default=[],
        metavar="MODULE",
        help="registers your own components",
    )
    flags = parse(parser, context.args)
    from leaf_mmplugin.apis import test

    print(score_line(test(**flags)))
