"""Which cells are plant: the network knows what things are, and colour knows where they end."""

from dataclasses import dataclass

import cv2
import numpy as np

from leaf_mmplugin.core.morphology import grown, opened, shrunk
from leaf_mmplugin.inference.finding.colours import Colours, colour_codes, fit_colours
from leaf_mmplugin.inference.finding.survey import Sight

__all__ = ["DECISIVE", "Settled", "settle"]

DECISIVE = 2.0
"""The odds at which a colour tells."""

_EXAMPLE = 1.0  # the odds from which the network's word makes a cell an example
_NEARBY = 24  # pixels of the network's input: the ground that matters is that beside the plants
_MOST_SAY = -4.5, 4.0  # the network's odds are cut off here, so that a clear colour outvotes them
_ROUNDS = 2
_LEAST_INNER = 0.15  # with less, a plant is all edge, and its blends must do as examples
_SURE = 2.5
_FINEST_SEEN = 2.5  # the radius, in pixels of its input, of what the network does not overlook
_FINAL_SAY = 15


@dataclass(frozen=True)
class Settled:
    mask: np.ndarray
    codes: np.ndarray
    by_colour: np.ndarray
    """The log odds of each cell's colour alone."""
    by_place: np.ndarray
    """The network's odds as they count beside those."""
    overruled: np.ndarray
    """Where colour says the opposite of a network that is sure, in a patch that it cannot miss."""
    colours: Colours


def settle(sight: Sight, samples: np.ndarray | None = None) -> Settled:
    """Colours are learnt from the cells, or from `samples`: one of the photo's pixels for each.
    Colour is then to decide the photo's own pixels, with no edge after it to part the blends.

    The first examples are the network's, and the second those that colour has then mended.
    """
    odds, codes = sight.maps.plant, colour_codes(sight.rgb)
    least, reach = np.clip(odds.max() / 2, 0, _EXAMPLE), 2 * round(_NEARBY * sight.grain) + 1
    nearby = cv2.boxFilter((odds > least).view(np.uint8), -1, (reach, reach), normalize=False) > 0
    examples, by_place = codes if samples is None else colour_codes(samples), odds.clip(*_MOST_SAY)
    both = odds
    for _ in range(_ROUNDS):
        plant = both > least
        if samples is not None and (inner := shrunk(plant)).sum() > _LEAST_INNER * plant.sum():
            plant = inner
        colours = fit_colours(examples, plant, nearby & (both < -_EXAMPLE), samples is not None)
        both = by_place + (by_colour := colours.odds(codes))

    mask, says_plant = both > 0, odds > 0
    disputed = (np.abs(odds) > _SURE) & ((by_colour > 0) != says_plant)
    radius = max(2, round(_FINEST_SEEN * sight.grain))
    overruled = opened(disputed, radius)
    if overruled.any():
        patches = grown(overruled, 2 * radius) & (np.abs(odds) > _EXAMPLE)
        by_place[patches] = _FINAL_SAY * np.sign(odds[patches])
        mask[patches] = says_plant[patches]
        overruled &= np.abs(by_colour) > DECISIVE
    if sight.shown is not None:
        mask &= sight.shown
    return Settled(mask, codes, by_colour, by_place, overruled, colours)
