"""The record of a control's values under a hand, which stays short however long the hand stays."""

import numpy as np

from actioncap.capture.strokes import History, play_of, strokes
from actioncap.scene.model import SceneObject

# So many entries are kept at each end of a standstill, and a log with so many is to be told and begun anew.
KEPT, MOST = 100, 1500


class Logbook:
    def __init__(self, part: SceneObject) -> None:
        self._part = part
        self.entries: list[tuple[float, np.ndarray]] = []  # times, and the joints' values

    @property
    def is_full(self) -> bool:
        return len(self.entries) > MOST

    def add(self, time: float, values: np.ndarray) -> None:
        entries = self.entries
        entries.append((time, values))
        if len(entries) % KEPT == 0 and len(entries) >= 3 * KEPT:
            wandered = np.ptp(History.of(entries[-3 * KEPT :]).values, axis=0)
            if (wandered < play_of(self._part) / 2).all():
                del entries[-2 * KEPT : -KEPT]

    def tear_off(self) -> History:
        """Take the older part out: up to where the last stroke set off, unless that was long ago."""
        history, cut = History.of(self.entries), len(self.entries) - KEPT
        for stroke in strokes(self._part, history):
            at_its_start = (history.times <= stroke.start) & (history.values == stroke.values[0]).all(axis=1)
            if len(self.entries) // 3 < (start := int(np.flatnonzero(at_its_start)[-1])) < len(self.entries) - KEPT:
                cut = start
        self.entries = [(self.entries[cut][0], history.values[cut]), *self.entries[cut + 1 :]]
        return History(history.times[: cut + 1], history.values[: cut + 1])
