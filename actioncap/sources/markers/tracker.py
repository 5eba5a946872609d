"""Fits a hand to labelled markers, but leaves it untracked where no hand can explain them."""

import logging

import numpy as np

from actioncap.body.hand import Hand
from actioncap.recording.frames import HandState
from actioncap.sources.hand_tracker import Attachments, HandTracker
from actioncap.sources.markermap import HandMarkers
from actioncap.sources.markers.cloud import spread_over

log = logging.getLogger(__name__)
# A marker this far from the fitted hand, in metres, has a wrong label. One that always is has a wrong place in the map.
WORST_MISS = 0.03
# With the back of the hand out of view, it takes this many markers to tell how the hand is turned.
FEWEST_WITHOUT_BACK = 5
FRAMES_CHECKED = 16


class MarkerTracker(HandTracker):
    def __init__(self, hand: Hand, attachments: Attachments, markers: HandMarkers, sample: np.ndarray) -> None:
        """`sample` (frames, markers, 3) shows how well the markers usually fit."""
        super().__init__(hand, attachments)
        self._attachments, self._markers, self._warned = attachments, markers, False
        misses = [self._misses(self.fit(seen)[0], seen) for seen in spread_over(sample, FRAMES_CHECKED)]
        usual = np.median(misses, axis=0)
        self._worst = np.maximum(WORST_MISS, 2 * usual)
        if usual.max() > WORST_MISS:
            name, where, _ = markers.markers[usual.argmax()]
            advice = "check the map's side, and what each marker is on"
            log.warning("%s: '%s' is %.0f mm from the fitted hand; %s", where, name, 1000 * usual.max(), advice)

    def track(self, time: float, seen: np.ndarray) -> HandState | None:
        in_view, back = ~np.isnan(seen[:, 0]), len(self._markers.back)
        if back and not in_view[:back].any() and in_view.sum() < FEWEST_WITHOUT_BACK:
            return None
        last, state = self._last, super().track(time, seen)
        if state is None or (self._misses(state, seen) <= self._worst).all():
            return state
        if not self._warned:
            advice = "`actioncap markers label` mends swapped labels"
            log.warning(
                "no %s hand fits its markers at %.2f s, so such frames are not tracked; %s",
                self.hand.side,
                time,
                advice,
            )
        self._last, self._warned = last, True
        return None

    def _misses(self, state: HandState, seen: np.ndarray) -> np.ndarray:
        """Zero for a marker that is not seen."""
        offsets = self._attachments.places(self.hand, *state) - seen
        return np.fmax(np.sqrt(np.vecdot(offsets, offsets)), 0)
