"""Times the real command in Chromium, from a key or a click until its effect is drawn."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright
from timing import LEAFSEG

from leaf_mmplugin.apis import measure
from leaf_mmplugin.core.morphology import depth_in
from leaf_mmplugin.deploy.large import load_sam
from leaf_mmplugin.formats.masks.png import write_mask
from leaf_mmplugin.results.folder import ResultFolder
from leaf_mmplugin.sample.surfaces import draw_table

SIZE, PHOTOS, MANY = (4000, 3000), 8, 10_000
SECONDS_ON_A_PHOTO = 0.7
QUIET = "disable-quic no-first-run disable-background-networking disable-component-update"
# From the last key or release of a button, until the frame after the scene was drawn anew.
STOPWATCH = """() => { window.lap = new Promise((done) => {
    const scene = document.querySelector("#scene"), before = scene.dataset.drawn;
    let start;
    for (const type of ["keydown", "pointerup"]) {
        addEventListener(type, (event) => { start = event.timeStamp; }, { capture: true });
    }
    new MutationObserver(() => {
        if (scene.dataset.drawn !== before) setTimeout(() => done(performance.now() - start));
    }).observe(scene, { attributes: true });
}); }"""
POINTER_LAG = """() => {
    window.lags = [];
    addEventListener("pointermove", ({ timeStamp }) => requestAnimationFrame(
        () => setTimeout(() => lags.push(performance.now() - timeStamp))
    ));
}"""
TO_WINDOW = """async (point) => {
    const [x, y] = (await import("./viewport.js")).toStage(point);
    const { left, top } = document.querySelector("#stage").getBoundingClientRect();
    return [x + left, y + top];
}"""

Times = dict[str, list[float]]


def make_result(folder: Path, on_soil: bool) -> tuple[Path, list[list[float]]]:
    """12 MP photos of six leaves, of which the masks lack three. Gives a point in each of those."""
    table, rng = draw_table("white", 0), np.random.default_rng(0)
    if on_soil:
        soil = rng.integers((70, 40, 10), (170, 110, 90), (220, 300, 3), np.uint8)
        bare = table.objects == 0
        table.rgb[bare] = cv2.resize(soil, table.objects.shape[::-1])[bare]
    rgb = cv2.add(cv2.resize(table.rgb, SIZE), rng.integers(0, 8, (*SIZE[::-1], 3), np.uint8))
    mask = cv2.resize((table.objects > 3).view(np.uint8), SIZE)
    (folder / "photos").mkdir(parents=True)
    Image.fromarray(rgb).save(folder / "photos" / "0.jpg", quality=92)
    write_mask(folder / "masks" / "0.png", mask)
    for number in range(1, PHOTOS):
        for part, suffix in (("photos", "jpg"), ("masks", "png")):
            shutil.copy(folder / part / f"0.{suffix}", folder / part / f"{number}.{suffix}")
    out = measure(folder / "masks", photos=folder / "photos", out=folder / "out").out
    middles = [cv2.minMaxLoc(depth_in(table.objects == number))[3] for number in (1, 2, 3)]
    return out, (np.array(middles) * SIZE / table.objects.shape[::-1]).tolist()


def multiplied(out: Path) -> Path:
    """A result beside this one, that holds its first photo under 10,000 names."""
    small, large = ResultFolder(out), ResultFolder(out.with_name("many"))
    entry, names = next(small.entries()), [f"plot_{number:05}" for number in range(MANY)]
    for part in ("masks", "objects", "overlays"):
        (large.root / part).mkdir(parents=True)
        for name in names:
            os.link(small.file(part, entry.name), large.file(part, name))
    large.write_index(small.header(), (replace(entry, name=name) for name in names))
    return large.root


@contextmanager
def reviewing(out: Path, browser: Browser) -> Iterator[tuple[Page, float]]:
    """Also gives the milliseconds from starting the command until the thumbnails show."""
    page = browser.new_page(viewport={"width": 1440, "height": 800})
    start, command = time.perf_counter(), [*LEAFSEG, "review", str(out), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            page.goto(server.stdout.readline().decode().strip())
            page.wait_for_selector("#accept-visible:enabled")
            yield page, 1000 * (time.perf_counter() - start)
        finally:
            page.close()
            server.kill()


def timed(page: Page, act: Callable[[], object]) -> float:
    page.evaluate(STOPWATCH)
    act()
    return float(page.evaluate("Promise.race([lap, new Promise((_, no) => setTimeout(no, 6e4))])"))


def time_editing(page: Page, missed: list[list[float]], name: str, times: Times) -> None:
    def note(what: str, *milliseconds: float) -> None:
        times.setdefault(what, []).extend(milliseconds)

    press = page.keyboard.press
    with page.expect_response("**/api/prepare*", timeout=120_000):
        note("A photo opens from its thumbnail", timed(page, partial(press, "Enter")))
    places = [page.evaluate(TO_WINDOW, point) for point in missed]
    for _ in range(2):
        page.wait_for_timeout(1500)
        for x, y in places:
            note(
                f"A click is outlined and saved, {name}",
                timed(page, partial(page.mouse.click, x, y)),
            )
            page.wait_for_timeout(300)
        with page.expect_response("**/api/prepare*"):
            note("The next photo shows", timed(page, partial(press, "Enter")))

    press("b")
    page.evaluate(POINTER_LAG)
    for x, y in places:
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 80, y + 60, steps=30)
        note("A stroke is measured and saved", timed(page, page.mouse.up))
    note("The brush follows the pointer", *page.evaluate("lags"))
    for _ in range(PHOTOS - 3):
        page.wait_for_timeout(1000 * SECONDS_ON_A_PHOTO)
        note("The next photo shows", timed(page, partial(press, "Enter")))


def print_timings(scratch: Path) -> None:
    load_sam()  # so that its download and conversion are not timed
    times: Times = {}
    with sync_playwright() as playwright:
        flags = [f"--{flag}" for flag in QUIET.split()]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for on_soil, name in ((False, "by colour"), (True, "by SAM")):
            out, missed = make_result(scratch / name, on_soil)
            many = multiplied(out) if on_soil else None
            with reviewing(out, browser) as (page, _):
                time_editing(page, missed, name, times)
        for _ in range(3):
            assert many
            with reviewing(many, browser) as (_, opening):
                times.setdefault(f"{MANY:,} photos open, from the command's start", []).append(
                    opening
                )
    print(f"12 MP photos of six leaves, with {SECONDS_ON_A_PHOTO} s or more spent on each\n")
    print("| What | Median, ms | Slowest, ms | Tries |\n| --- | --- | --- | --- |")
    for what, some in sorted(times.items()):
        print(f"| {what} | {np.median(some):.0f} | {max(some):.0f} | {len(some)} |")
