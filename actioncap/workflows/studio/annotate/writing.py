"""Values as an `.xso` spells them."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from actioncap.scene.actuator import Joint
from actioncap.xmlio import Node, numbers
from actioncap.xmlio.source import Source, Written

# Lengths are written to this many metres or finer, since a button's whole travel may be a millimetre.
LENGTH_STEP = 1e-5


def lengths_text(metres: np.ndarray | float, node: Node) -> str:
    return numbers(metres / node.metres_per_unit, int(np.ceil(np.log10(node.metres_per_unit / LENGTH_STEP) - 1e-9)))


def direction_text(direction: np.ndarray) -> str:
    return numbers(direction, 4)


def values_text(values: Iterable[float], joints: Sequence[Joint], node: Node) -> str:
    """From metres and radians."""
    pairs = zip(values, joints, strict=True)
    return " ".join(numbers(np.degrees(at), 2) if joint.angular else lengths_text(at, node) for at, joint in pairs)


def without(source: Source, gone: Written) -> Source:
    """The comments that were inside the element take its place."""
    if comments := re.findall(r"<!--.*?-->", source.text[gone.start : gone.end], re.DOTALL):
        source = source.insert(gone.index, "\n".join(comments))
    return source.remove(gone.index)
