"""Prepares photos for clicks before they are clicked, on one thread of its own."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial

from leaf_mmplugin.core.errors import LeafError, UsageError
from leaf_mmplugin.core.morphology import Region
from leaf_mmplugin.core.segmentation import Box
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.inference.geometry import pad_box
from leaf_mmplugin.inference.sam import Sam
from leaf_mmplugin.review.clicks.clicker import Clicker
from leaf_mmplugin.review.clicks.sam import SamClicker
from leaf_mmplugin.review.clicks.surface import SurfaceClicker
from leaf_mmplugin.review.strokes import Point

__all__ = ["Clickers"]

_PHOTOS_KEPT, _WINDOWS_KEPT = 3, 3
_RIM = 0.15  # around the view, as a share of its side
_SMALLEST_WINDOW = 200
_WORTH_A_WINDOW = 0.4  # of the area of the finest one so far
_PATIENCE = 10  # seconds
_NOT_YET = "SAM is being downloaded and converted, which happens once. Click again in a minute."


@dataclass
class _Prepared:
    bounds: Box
    whole: Clicker
    zooms: bool
    windows: list[tuple[Box, Clicker]] = field(default_factory=list)

    def finest(self, *boxes: Box | None) -> tuple[Box, Clicker]:
        """Of the windows that hold all these boxes."""
        fitting = [
            (window, clicker)
            for window, clicker in self.windows
            if all(_holds(window, box or self.bounds) for box in boxes)
        ]
        return min(fitting, key=lambda one: _area(one[0]), default=(self.bounds, self.whole))


class Clickers:
    """A photo on a clearly plain surface is answered by colour, and any other by SAM.

    SAM sees few pixels, so it also encodes the part that the page has zoomed in on. Photos are
    named by the numbers that `photo_of` takes, and a view lies within its photo.
    """

    def __init__(self, photo_of: Callable[[int], Photo], load_sam: Callable[[], Sam]) -> None:
        self._photo_of, self._load_sam = photo_of, load_sam
        self._sam: Future[Sam] | None = None
        self._prepared: OrderedDict[int, _Prepared] = OrderedDict()
        self._worker = ThreadPoolExecutor(1, "clicks")
        self._waiting: list[Future[_Prepared]] = []
        self._lock = threading.Lock()

    def prepare(self, photo: int, view: Box | None, ahead: Sequence[int] = ()) -> None:
        """Returns when this photo can be clicked, or when another one is wanted instead."""
        with self._lock:
            for earlier in self._waiting:
                earlier.cancel()
            wanted = [(photo, None), (photo, view), *((one, None) for one in ahead)]
            self._waiting = [self._worker.submit(self._prepare, *one) for one in wanted]
            first = self._waiting[0]
        if photo not in self._prepared:
            with suppress(CancelledError):
                first.result()

    def get(self, photo: int, view: Box | None = None, leaf: Box | None = None) -> Clicker:
        prepared = self._prepared.get(photo) or self._worker.submit(self._prepare, photo).result()
        return prepared.finest(view, leaf or view)[1]

    def close(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)

    def _prepare(self, photo: int, view: Box | None = None) -> _Prepared:
        if photo not in self._prepared:
            self._prepared[photo] = self._whole(self._photo_of(photo))
            if len(self._prepared) > _PHOTOS_KEPT:
                self._prepared.popitem(last=False)
        self._prepared.move_to_end(photo)
        prepared = self._prepared[photo]
        if view and prepared.zooms:
            rim = max(_RIM, (_SMALLEST_WINDOW / _area(view) ** 0.5 - 1) / 2)
            window = pad_box(view, rim, prepared.bounds)
            if _area(window) < _WORTH_A_WINDOW * _area(prepared.finest(view)[0]):
                closer = window, self._by_sam(self._photo_of(photo), window)
                prepared.windows = [closer, *prepared.windows][:_WINDOWS_KEPT]
        return prepared

    def _whole(self, photo: Photo) -> _Prepared:
        bounds = 0, 0, photo.width, photo.height
        by_colour, by_sam = SurfaceClicker.of(photo), partial(self._by_sam, photo, bounds)
        if by_colour is None:
            return _Prepared(bounds, by_sam(), zooms=True)
        if not by_colour.is_clear:
            with suppress(UsageError):
                return _Prepared(bounds, _InTurn(by_sam(), lambda: by_colour), zooms=True)
        return _Prepared(bounds, _InTurn(by_colour, cache(by_sam)), zooms=False)

    def _by_sam(self, photo: Photo, window: Box) -> Clicker:
        with self._lock:
            self._sam = self._sam or _in_background(self._load_sam)
        if not wait([self._sam], _PATIENCE).done:
            raise UsageError(_NOT_YET)
        try:
            sam = self._sam.result()
        except LeafError as error:
            raise UsageError(
                f"Clicks on this photo need SAM, but the brush works. {error}"
            ) from None
        view = sam.encode(photo, window)
        view.masks([(*window[:2], True)])  # the decoder is compiled at its first use
        return SamClicker(view, (photo.height, photo.width))


@dataclass(frozen=True)
class _InTurn:
    """The second's answers follow, if it can be had.

    Where the first sees nothing, the click may be a stray one, and only a missing part is sought.
    """

    first: Clicker
    second: Callable[[], Clicker]

    def leaves_at(self, point: Point) -> Iterator[Region]:
        return self._both(lambda clicker: clicker.leaves_at(point))

    def parts_to_add(self, leaf: Region, point: Point) -> Iterator[Region]:
        return self._both(lambda clicker: clicker.parts_to_add(leaf, point), insists=True)

    def parts_to_remove(self, leaf: Region, point: Point) -> Iterator[Region]:
        return self._both(lambda clicker: clicker.parts_to_remove(leaf, point))

    def _both(
        self, ask: Callable[[Clicker], Iterator[Region]], insists: bool = False
    ) -> Iterator[Region]:
        answered = False
        for answer in ask(self.first):
            answered = True
            yield answer
        if answered or insists:
            with suppress(UsageError):
                yield from ask(self.second())


def _in_background(load: Callable[[], Sam]) -> Future[Sam]:
    """Not in a pool, whose threads would keep the command from ending during a download."""
    loaded: Future[Sam] = Future()

    def run() -> None:
        try:
            loaded.set_result(load())
        except Exception as error:
            loaded.set_exception(error)

    threading.Thread(target=run, name="SAM", daemon=True).start()
    return loaded


def _area(box: Box) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])


def _holds(outer: Box, inner: Box) -> bool:
    return all(outer[side] <= inner[side] and inner[side + 2] <= outer[side + 2] for side in (0, 1))
