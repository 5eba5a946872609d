"""Soles under a skin's feet."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from actioncap.geometry.transforms import Z

if TYPE_CHECKING:
    from actioncap.body.skin import Skin

# Metres above the bare sole: the skin below the first goes down with the shoe, and that above the second stays.
WELT = (0.008, 0.02)


def shod(skin: "Skin", shoe: float) -> "Skin":
    """With soles that are `shoe` metres thick. In the bind pose the feet are level, and nothing is lower."""
    heights = skin.vertices[:, 2] - skin.vertices[:, 2].min()
    return replace(skin, vertices=skin.vertices - np.outer(np.interp(heights, WELT, (shoe, 0)), Z))
