"""Where a two-stage model's time goes on a data set's val photos.

    python benchmarks/stage_times.py MODEL DATA

One photo at a time, from the file to its mask in memory. int8 is forced here, whatever it loses.
"""

import sys
import tempfile
import time
from pathlib import Path

from leaf_mmplugin.core.sampling import spread
from leaf_mmplugin.deploy.int8 import Watched, network_of, with_networks
from leaf_mmplugin.deploy.loading import converted, load_pipeline
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.model_folder import Role, read_model
from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.inference.pipeline import Pipeline
from leaf_mmplugin.inference.runtimes import Network
from leaf_mmplugin.inference.runtimes.openvino import OpenVinoNetwork, quantise
from leaf_mmplugin.measure.scores import Scores, compare

ROLES: tuple[Role, Role] = ("detector", "segmenter")


def print_row(title: str, pipeline: Pipeline, data: VocFolder) -> dict[Role, Watched]:
    samples, scores, total = data.samples("val"), Scores(pipeline.classes), 0.0
    pipeline([Photo(samples[0].photo)])  # compiles the networks
    watched = {role: Watched(network_of(pipeline, role)) for role in ROLES}
    pipeline = with_networks(pipeline, dict(watched))
    for sample in samples:
        start = time.perf_counter()
        (found,) = pipeline([Photo(sample.photo)])
        total += time.perf_counter() - start
        scores.add(compare(found.mask, sample.read_labels()[0], len(pipeline.classes)))
    seconds = [sum(network.seconds) for network in watched.values()]
    cells = [f"{1000 * part / len(samples):.0f}" for part in (*seconds, total - sum(seconds))]
    cells.append(f"{len(watched['segmenter'].inputs) / len(samples):.1f}")
    cells += [f"{scores.summary()[name]:.2f}" for name in ("mIoU", "mBF")]
    print(f"| {title} | {' | '.join(cells)} |", flush=True)
    return watched


def main(model: Path, data: VocFolder, scratch: Path) -> None:
    print("| Networks | Detector, ms | Segmenter, ms | The rest, ms | Crops a photo | mIoU | mBF |")
    print("| --- " * 7 + "|")
    pipeline, stages = load_pipeline(model, runtime="openvino"), read_model(model).stages
    networks: dict[Role, Network] = {}
    for role, watched in print_row("Without int8", pipeline, data).items():
        source = converted(stages[role], role, required=True)
        assert source is not None
        (scratch / role).mkdir()
        quantise(source, spread(watched.inputs, 16), scratch / role)
        networks[role] = OpenVinoNetwork(scratch / role)
    print_row("Both in int8", with_networks(pipeline, networks), data)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), VocFolder(Path(sys.argv[2])), Path(folder))
