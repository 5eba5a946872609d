"""What every source yields, a file or a device alike. Metres, seconds and radians, in the scene's frame."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from actioncap.body.hand import Hand, Side
from actioncap.recording.readings import Bends


class HandState(NamedTuple):
    wrist: np.ndarray  # (4, 4)
    angles: np.ndarray  # (22,)


@dataclass(frozen=True, eq=False)
class Frame:
    """One instant. Whatever was not tracked then is left out."""

    time: float
    hands: Mapping[Side, HandState]
    objects: Mapping[str, np.ndarray] = field(default_factory=dict)  # poses (4, 4)
    points: Mapping[str, np.ndarray] = field(default_factory=dict)  # places (3,) on the body
    raw: np.ndarray | None = None  # a file's row as it came
    head: np.ndarray | None = None  # (4, 4) between the eyes, with X forward and Z up
    gloves: Mapping[Side, Bends] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Recording:
    hands: Mapping[Side, Hand]  # fitted to the person; live, each is set just before the first frame that needs it
    tracked_objects: frozenset[str]
    frames: Iterable[Frame]  # in order of time, and to be read once
    raw_columns: tuple[str, ...] = ()
    # The digits of each hand that the tracker does not see. Their angles are the posture model's guess.
    untracked_digits: Mapping[Side, tuple[str, ...]] = field(default_factory=dict)
    placed_by: str = ""  # what to check if the hands miss the scene, for a source that has settings of its own


class HandSeries(NamedTuple):
    """One hand in all the frames that have it."""

    times: np.ndarray  # (n,)
    wrists: np.ndarray  # (n, 4, 4)
    angles: np.ndarray  # (n, 22)
    untracked_digits: tuple[str, ...] = ()
