"""What a tape measure round the suit would read. Metres."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from actioncap.body.anthropometry import Sex
from actioncap.body.humanoid import hip_height
from actioncap.body.template import LIMB_SPANS, TRUNK_BONES, Template, template
from actioncap.geometry.transforms import Z

# Where the tape goes. On the trunk: the measurement that gives its height. On a limb: its bones, and how far down.
_TRUNK_TAPES = {
    "chestcircumference": "chestheight",
    "waistcircumference": "waistheightomphalion",
    "buttockcircumference": "buttockheight",
}
_LIMB_TAPES = {
    "thighcircumference": (("r_hip",), 0.33),
    "calfcircumference": (("r_knee",), 0.3),
    "bicepscircumferenceflexed": (("r_shoulder", "r_upperarm_twist"), 0.55),
}
RELAXED_BICEPS = 0.94
GIRTHS = (*_TRUNK_TAPES, *_LIMB_TAPES)
# A taut tape is as long as the mean width of what it goes round, times pi (Cauchy). This many widths are taken.
_TURNS = np.linspace(0, np.pi, 48, endpoint=False)
_ACROSS = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])


class Taped(NamedTuple):
    """The part of the suit that any tape may cross."""

    mesh: Template
    edges: list[np.ndarray]  # (2, e) for each of the GIRTHS


@cache
def taped_part(sex: Sex) -> Taped:
    source = template(sex)
    edges = np.unique(np.sort(source.faces["suit"][:, [0, 1, 1, 2]].reshape(-1, 2)), axis=0)
    bones = [(*TRUNK_BONES, "r_hip", "l_hip")] * len(_TRUNK_TAPES) + [bones for bones, _ in _LIMB_TAPES.values()]
    owned = [edges[np.isin(source.bones, own)[source.influences[edges, 0]].all(axis=1)].T for own in bones]
    used = np.unique(np.hstack(owned))
    return Taped(source.part(used), [np.searchsorted(used, own) for own in owned])


class Tapes:
    """The `GIRTHS` of one body, whose joints have the poses `bind`."""

    def __init__(self, taped: Taped, bind: Mapping[str, np.ndarray], measurements: Mapping[str, float]) -> None:
        self.wanted = np.array([measurements[name] * (RELAXED_BICEPS if "biceps" in name else 1) for name in GIRTHS])
        self._edges = taped.edges
        self._planes = [(Z * (measurements[at] - hip_height(measurements)), np.eye(3)) for at in _TRUNK_TAPES.values()]
        for (bone, *_), share in _LIMB_TAPES.values():
            start, end = bind[bone], bind[f"r_{LIMB_SPANS[bone[2:]][1]}"]
            self._planes.append(((1 - share) * start[:3, 3] + share * end[:3, 3], start[:3, :3]))

    def girths(self, vertices: np.ndarray) -> np.ndarray:
        """From the taped part's vertices (v, 3)."""
        girths = np.empty(len(GIRTHS))
        for i, (edges, (origin, axes)) in enumerate(zip(self._edges, self._planes, strict=True)):
            heights = vertices @ axes[:, 2] - origin @ axes[:, 2]
            first, second = heights.take(edges)
            start, end = edges.compress(first * second < 0, axis=1)
            shares = (heights[start] / (heights[start] - heights[end]))[:, None]
            across = _ACROSS @ axes[:, :2].T @ (vertices[start] * (1 - shares) + vertices[end] * shares).T
            girths[i] = (across.max(axis=1) - across.min(axis=1)).sum() * np.pi / len(_ACROSS)
        return girths
