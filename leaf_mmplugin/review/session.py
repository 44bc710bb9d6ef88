"""One open result: what the page reads from it, and the changes that it makes.

The page names a photo by its place in the list, never by a path. Doubtful photos come first.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from leaf_mmplugin.core.errors import InputError, UsageError
from leaf_mmplugin.core.notes import urgency
from leaf_mmplugin.core.segmentation import Box
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.inference.sam import Sam
from leaf_mmplugin.report.overlay import LONG_SIDE, draw_overlay
from leaf_mmplugin.results.review import Conflict, Listed, PhotoState, Review
from leaf_mmplugin.review.actions import Action, Context, Edited, View
from leaf_mmplugin.review.clicks.ahead import Clickers
from leaf_mmplugin.review.outlines import describe, guides
from leaf_mmplugin.review.pictures import encoded, photo_under, window_of
from leaf_mmplugin.review.refresher import Refresher

__all__ = ["Decision", "Session"]

Json = dict[str, Any]
Decision = Callable[[dict[str, int]], list[Listed]]
"""One of `Review`'s, which takes the revision of each photo by its name."""

_PHOTOS_KEPT = 5
_CHANGED_ELSEWHERE = "The photo was changed in another tab, and is now shown as it is saved."


@dataclass
class _Open:
    state: PhotoState | None = None
    photo: Photo | None = None
    lock: threading.RLock = field(default_factory=threading.RLock)


@dataclass
class _LastEdit:
    """What is needed to replace a click's answer by the next one."""

    photo: int
    revision: int
    answers: Callable[[], Iterator[Edited]]
    remaining: Iterator[Edited]


class Session:
    def __init__(self, review: Review, load_sam: Callable[[], Sam]) -> None:
        self.review = review
        self.names = [one.name for one in sorted(review.photos(), key=_urgency)]
        self._places = {name: place for place, name in enumerate(self.names)}
        self._open: OrderedDict[int, _Open] = OrderedDict()
        self._opening, self._writing = threading.Lock(), threading.Lock()
        self._redrawn: set[int] = set()
        self._last_edit: _LastEdit | None = None
        self._version, self._versions = 0, count(1)
        self._clickers = Clickers(self._whole_photo, load_sam)
        self._refresher = Refresher(self._refresh)
        if review.is_pending and not review.read_only:
            self._refresher.soon()

    def close(self) -> None:
        self._clickers.close()
        self._refresher.close()

    def result(self) -> Json:
        review, version = self.review, self._version
        photos = sorted(map(self._listed, review.photos()), key=lambda one: one["id"])
        return dict(
            title=review.root.resolve().name,
            folder=str(review.root),
            one_leaf=review.main_leaf,
            read_only=review.read_only,
            version=version,
            photos=photos,
            **self._classes(),
        )

    def status(self, photo: int | None) -> Json:
        return dict(
            version=self._version,
            is_pending=self.review.is_pending,
            trouble=self._refresher.trouble,
            photo=None if photo is None else self._listed(self.review.listed(self.names[photo])),
        )

    def photo(self, photo: int) -> Json:
        """A photo that cannot be opened has a `problem` instead of a `drawing`."""
        listed = self._listed(self.review.listed(self.names[photo]))
        try:
            state = self._state(photo)
        except InputError as error:
            return dict(listed=listed, problem=str(error), drawing=None)
        classes = self._classes()
        drawing = describe(state, classes["body"] if classes["kind"] == "parts" else None)
        listed["revision"] = state.revision  # so that an edit is always made on what was seen
        return dict(listed=listed, problem=None, drawing=drawing)

    def guides(self, photo: int, leaf: int) -> Json:
        return guides(self._state(photo), leaf)

    def picture(self, photo: int, view: View | None, long_side: int) -> tuple[bytes, str]:
        with self._opened(photo).lock:
            picture = self._picture(photo)
            rgb = window_of(picture, _box(view, picture.width, picture.height), long_side)
        return encoded(rgb)

    def thumbnail(self, photo: int) -> tuple[bytes, str]:
        name = self.names[photo]
        if self.review.is_pending and (
            photo in self._redrawn or self.review.listed(name).corrected
        ):
            with self._opened(photo).lock:
                found, picture = self._state(photo).found, self._picture(photo)
                pixels = picture.pixels(LONG_SIDE / max(found.mask.shape))
            return encoded(draw_overlay(pixels, found.mask, found.objects))
        return self._own_file(self.review.overlay(name)), "image/jpeg"

    def workbook(self) -> bytes:
        """With every change that is saved, for a browser that is on another computer."""
        self.review.refresh()
        return self._own_file(self.review.root / "results.xlsx")

    def temperatures(self, photo: int) -> bytes:
        celsius = self._state(photo).celsius
        return b"" if celsius is None else celsius.astype("<f4").tobytes()

    def prepare(self, photo: int, view: View | None, ahead: Sequence[int]) -> None:
        height, width = self._state(photo).found.mask.shape
        self._clickers.prepare(photo, _box(view, width, height), ahead)

    def edit(self, photo: int, revision: int, action: Action) -> Json:
        state = self._state_at(photo, revision)
        height, width = state.found.mask.shape
        context = Context(
            state,
            list(self.review.classes),
            self.review.kind,
            self._classes()["by_class"],
            self.review.main_leaf,
            self.review.add_class,
            lambda view, leaf: self._clickers.get(photo, _box(view, width, height), leaf),
        )
        answers = action.answers(context)
        edited = next(answers)
        with self._writing:
            self._save(photo, state, edited)
            again = partial(action.answers, context)
            self._last_edit = _LastEdit(photo, self._state(photo).revision, again, answers)
        return self._written([], photo) | dict(leaf=edited.leaf)

    def another(self, photo: int, revision: int) -> Json:
        """The last click's next answer and, after its last one, the first again."""
        state = self._state_at(photo, revision)
        with self._writing:
            last = self._last_edit
            if last is None or (last.photo, last.revision) != (photo, revision):
                raise UsageError("Click on the photo first.")
            if (edited := next(last.remaining, None)) is None:
                last.remaining = last.answers()
                edited = next(last.remaining)
            self._save(photo, state, edited, "That click has no other outline.")
            last.revision = self._state(photo).revision
        return self._written([], photo) | dict(leaf=edited.leaf)

    def decide(self, decision: Decision, revisions: dict[int, int], shown: int | None) -> Json:
        """`shown` is the photo whose new drawing the page needs."""
        named = {self.names[photo]: revision for photo, revision in revisions.items()}
        with self._writing:
            changed = decision(named)
        if shown is not None:
            self._redrawn.add(shown)
        return self._written(changed, shown)

    def _save(
        self, photo: int, state: PhotoState, edited: Edited, idle: str = "That changed nothing."
    ) -> None:
        masks, found = edited.masks, state.found
        same = [(masks.objects, found.objects), (masks.mask, found.mask)]
        measured = self.review.measure(
            state, mask=masks.mask, objects=masks.objects, marks=masks.marks
        )
        if measured.leaves == state.leaves and all(np.array_equal(*pair) for pair in same):
            raise UsageError(idle)
        opened = self._opened(photo)
        with opened.lock:
            opened.state = self.review.save(measured)
        self._redrawn.add(photo)

    def _written(self, changed: list[Listed], shown: int | None) -> Json:
        self._version = version = next(self._versions)
        self._refresher.soon()
        return dict(
            version=version,
            changed=list(map(self._listed, changed)),
            photo=None if shown is None else self.photo(shown),
            **self._classes(),
        )

    def _own_file(self, path: Path) -> bytes:
        """A result may come from someone else, and a link in it may lead anywhere."""
        if not (path.resolve().is_relative_to(self.review.root.resolve()) and path.is_file()):
            raise InputError(f"{path}: the result holds no such file.")
        return path.read_bytes()

    def _refresh(self) -> None:
        self.review.refresh()
        self._version = next(self._versions)

    def _classes(self) -> Json:
        classes, kind = self.review.classes, self.review.kind
        return dict(
            classes=classes,
            kind=kind,
            by_class=kind == "cover" and not self.review.per_plant,
            body=classes.index("leaf") if "leaf" in classes else 1,
        )

    def _listed(self, listed: Listed) -> Json:
        return vars(listed) | dict(id=self._places[listed.name])

    def _opened(self, photo: int) -> _Open:
        with self._opening:
            opened = self._open.setdefault(photo, _Open())
            self._open.move_to_end(photo)
            if len(self._open) > _PHOTOS_KEPT:
                self._open.popitem(last=False)
            return opened

    def _state(self, photo: int) -> PhotoState:
        opened, name = self._opened(photo), self.names[photo]
        with opened.lock:
            if opened.state is None:
                opened.state = self.review.load(name)
            else:
                opened.state = self.review.current(opened.state)
            return opened.state

    def _state_at(self, photo: int, revision: int) -> PhotoState:
        state = self._state(photo)
        if state.revision != revision:
            raise Conflict(_CHANGED_ELSEWHERE)
        return state

    def _picture(self, photo: int) -> Photo:
        opened = self._opened(photo)
        with opened.lock:
            opened.photo = opened.photo or photo_under(self._state(photo))
            return opened.photo

    def _whole_photo(self, photo: int) -> Photo:
        """Decoded under the lock, after which a `Photo` no longer changes and may be shared."""
        with self._opened(photo).lock:
            picture = self._picture(photo)
            picture.pixels()
        return picture


def _urgency(listed: Listed) -> int:
    return urgency([] if listed.reviewed or listed.excluded else listed.notes)


def _box(view: View | None, width: int, height: int) -> Box:
    """In whole pixels, within the photo and never empty."""
    left, top, right, bottom = view or (0, 0, width, height)
    left, top = min(max(int(left), 0), width - 1), min(max(int(top), 0), height - 1)
    return left, top, min(max(int(right), left + 1), width), min(max(int(bottom), top + 1), height)
