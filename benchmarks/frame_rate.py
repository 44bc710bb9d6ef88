"""Frames a second of a one-stage model, one frame at a time: PyTorch eager and the fast path.

    python benchmarks/frame_rate.py MODEL [--data DATA [--other DATA]] [--side 240] [--device cuda]

Each frame goes the whole way from an RGB array to a mask.
"""

import argparse
import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from leaf_mmplugin.deploy.int8 import add_int8
from leaf_mmplugin.deploy.int8_marks import marks_of
from leaf_mmplugin.deploy.loading import Runtime, load_pipeline
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.model_folder import read_model, write_model
from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.inference.pipeline import Pipeline
from leaf_mmplugin.measure.scores import Scores
from leaf_mmplugin.sample.scenes import draw_scene

TURNS, FRAMES_A_TURN = 5, 15  # the first turn warms up
FORMS = [("PyTorch eager", None), ("Fast path", None), ("int8", False), ("Narrowed int8", True)]


def frames_a_second(pipelines: list[Pipeline], side: int) -> list[float]:
    """They take turns, a few frames each, so that a busy moment slows them alike."""
    frames = [draw_scene(seed, (side, side)).rgb for seed in range(FRAMES_A_TURN)]
    seconds: list[list[float]] = [[] for _ in pipelines]
    for _ in range(TURNS):
        for pipeline, times in zip(pipelines, seconds, strict=True):
            for frame in frames:
                start = time.perf_counter()
                pipeline([Photo(frame)])
                times.append(time.perf_counter() - start)
    return [1 / statistics.median(times[FRAMES_A_TURN:]) for times in seconds]


def miou(pipeline: Pipeline, data: VocFolder) -> float:
    scores = Scores(pipeline.classes)
    for mark in marks_of(pipeline, data.samples("val")):
        scores.add(mark.comparison)
    return scores.summary()["mIoU"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--side", type=int, default=240, help="of the frames and of the input")
    parser.add_argument("--data", type=Path, help="try int8 on this, as `leafseg pack` does")
    parser.add_argument("--other", type=Path, nargs="*", default=[], help="more data to score on")
    parser.add_argument("--device", default="cpu")
    flags = parser.parse_args()
    sets = [VocFolder(one) for one in filter(None, [flags.data, *flags.other])]
    model, size = read_model(flags.model), (flags.side, flags.side)
    model.stages["segmenter"] = replace(model.stages["segmenter"], size=size, test_pipeline=None)
    pipelines: dict[str, Pipeline] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for title, narrows in FORMS if flags.data else FORMS[:2]:
            write_model(folder := Path(scratch) / title, model)
            if narrows is not None:
                add_int8(folder, sets[0], narrows)
            runtime: Runtime = "auto" if pipelines else "pytorch"
            pipelines[title] = load_pipeline(folder, runtime=runtime, device=flags.device)
        rates = frames_a_second(list(pipelines.values()), flags.side)
        print("| Runtime | Frames a second | Ratio | mIoU |\n| --- | --- | --- | --- |")
        for (title, pipeline), rate in zip(pipelines.items(), rates, strict=True):
            scores = ", ".join(f"{miou(pipeline, data):.2f}" for data in sets)
            print(f"| {title} | {rate:.1f} | {rate / rates[0]:.2f} | {scores} |", flush=True)


if __name__ == "__main__":
    main()
