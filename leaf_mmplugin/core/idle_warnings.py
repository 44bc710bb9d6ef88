"""Warnings that MMSeg and timm give on every run, and that a user can do nothing about."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

__all__ = ["without_idle_warnings"]

_MESSAGES = (
    "``build_loss`` would be deprecated",
    "Default ``avg_non_ignore`` is False",
    "``build_pixel_sampler`` would be deprecated",
    "pkg_resources is deprecated",
    "The draw is False",
    "For binary segmentation, we suggest",
)


@contextmanager
def without_idle_warnings() -> Iterator[None]:
    def is_useful(record: logging.LogRecord) -> bool:
        return not record.getMessage().startswith("Unexpected keys")  # those of the classifier

    timm_log = logging.getLogger("timm.models._builder")
    timm_log.addFilter(is_useful)
    try:
        with warnings.catch_warnings():
            for message in _MESSAGES:
                warnings.filterwarnings("ignore", message)
            yield
    finally:
        timm_log.removeFilter(is_useful)
