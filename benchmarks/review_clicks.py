"""A simulated person corrects `predict --find main-leaf` through the review server.

They click in the middle of the largest error, until the IoU is above 0.9. Where the wrong leaf or
none is outlined, that is a plain click; otherwise it adds or removes a part. Every click counts,
also one that does not help. They never undo, draw, or ask for another outline.
"""

from pathlib import Path

import httpx
import numpy as np

from leaf_mmplugin.apis import predict
from leaf_mmplugin.core.morphology import depth_in
from leaf_mmplugin.formats.masks.codes import read_codes
from leaf_mmplugin.review.serving import serving

GOOD, MOST_CLICKS = 0.9, 5


def iou(one: np.ndarray, other: np.ndarray) -> float:
    return int((one & other).sum()) / max(1, int((one | other).sum()))


def next_click(found: np.ndarray, truth: np.ndarray) -> dict[str, object]:
    missing, extra = depth_in(truth & ~found), depth_in(found & ~truth)
    is_elsewhere = np.count_nonzero(found & truth) < 0.25 * np.count_nonzero(truth)
    kind = "add" if is_elsewhere else "include" if missing.max() > extra.max() else "exclude"
    row, column = np.unravel_index((extra if kind == "exclude" else missing).argmax(), truth.shape)
    return dict(kind=kind, point=[column + 0.5, row + 0.5])


def correct(out: Path, truths: dict[str, Path]) -> list[list[float]]:
    """For each photo, its IoU at first and after each click."""
    courses = []
    with serving(out) as served, httpx.Client(trust_env=False, timeout=120) as http:
        for photo in http.get(f"{served.address}api/result").json()["photos"]:
            truth = read_codes(truths[photo["name"]]).codes > 0
            state = served.review.load(photo["name"])
            course = [iou(state.found.mask > 0, truth)]
            while course[-1] <= GOOD and len(course) <= MOST_CLICKS:
                action = next_click(state.found.mask > 0, truth)
                request = dict(photo=photo["id"], revision=state.revision, action=action)
                answer = http.post(f"{served.address}api/edit", json=request)
                if "SAM" in answer.json().get("error", ""):
                    raise SystemExit(answer.json()["error"])
                state = served.review.current(state)
                course.append(iou(state.found.mask > 0, truth))
            courses.append(course)
    return courses


def print_clicks(medplant: Path, split: str, every: int, scratch: Path) -> None:
    photos, truths = scratch / "medplant", {}
    photos.mkdir()
    for number, path in enumerate(sorted((medplant / "photos" / split).glob("*/*"))[::every]):
        (photos / f"{number}{path.suffix}").write_bytes(path.read_bytes())
        truths[str(number)] = medplant / "masks" / split / path.parent.name / f"{path.stem}.png"
    courses = correct(predict([photos], out=scratch / "clicked", find="main-leaf").out, truths)
    print(f"\nSimulated clicks on {len(courses)} photos of medplant {split}\n")
    print(f"| Most clicks on a photo | Photos above IoU {GOOD} | Mean IoU | Mean clicks a photo |")
    print("| --- | --- | --- | --- |")
    for most in range(MOST_CLICKS + 1):
        reached = np.array([course[: most + 1][-1] for course in courses])
        clicks = np.mean([min(most, len(course) - 1) for course in courses])
        print(f"| {most} | {np.mean(reached > GOOD):.1%} | {reached.mean():.3f} | {clicks:.2f} |")
