"""Tracks one or two hands through a stream of depth images, and finds them again when they are lost. Seconds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from actioncap.body.hand import SIDES, Hand, Side
from actioncap.recording.frames import HandState
from actioncap.sources.depth.camera import Shot, View
from actioncap.sources.depth.fitting import Fitter, Locks
from actioncap.sources.depth.following import Scope, Sighting
from actioncap.sources.depth.limbs import Limb, limbs_in

# A fit says nothing about a time this much later.
FORGOTTEN_AFTER = 0.3
# Effort is counted in starts, not by the clock, so that a recording gives the same result on any computer. A search
# earns so many a second and saves up to so many. It spends so many on a limb, and takes place when it can try two.
EARNED, SAVED, PER_LIMB = 300.0, 128.0, 24
# Other starts for each hand in each frame; and in each second, where frames are few.
TRIES, TRIES_A_SECOND, MOST_TRIES = 10, 500.0, 24
# A hand that seems well tracked is begun anew this often with so many starts, every other time as its mirror image.
CHALLENGED_EVERY, CHALLENGE = 0.2, 8
# A hand is taken for the other side's if that leaves only this share of the error.
MIRRORED = 0.75
# A limb that ends this many metres from a tracked hand is that hand.
TAKEN = 0.04


@dataclass
class _Track:
    sighting: Sighting
    time: float
    trusted: float  # when its fit last passed
    challenged: float
    challenges: int = 0
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(3))


class DepthTracker:
    def __init__(self, hand: Hand, sides: Sequence[Side], locks: Locks | None = None, effort: float = 1.0) -> None:
        """`hand` gives the size of both. `effort` scales the other hypotheses that a tracked hand gets."""
        self._effort = effort
        self._fitters = {side: Fitter(Hand(side, hand.bases, hand.bones), locks) for side in SIDES}
        self.hands = {side: self._fitters[side].hand for side in sides}
        self._tracks: dict[Side, _Track] = {}
        self._time, self._credit, self._turn = -np.inf, 0.0, 0
        self._random = np.random.default_rng(0)

    def track(self, time: float, views: Sequence[View]) -> Mapping[Side, HandState]:
        """The hands that it is sure of, in the scene."""
        if time <= self._time:  # a camera's clock starts again when it does
            self._tracks, self._time = {}, -np.inf
        self._credit, self._time = min(self._credit + EARNED * (time - self._time), SAVED), time
        self._tracks = {side: each for side, each in self._tracks.items() if time - each.trusted < FORGOTTEN_AFTER}
        self._views, self._shot = views, Shot.of(views)
        for side in list(self._tracks):
            self._follow(side, self._tracks[side])
        for side in list(self._sure()):
            self._challenge(side)
        if len(self._sure()) < len(self.hands) and self._credit >= 2 * PER_LIMB:
            self._search()
        return {side: track.sighting.fit.state for side, track in self._sure().items()}

    def _sure(self) -> dict[Side, _Track]:
        return {side: track for side, track in self._tracks.items() if track.trusted == self._time}

    def _scope(self, side: Side, beside: Mapping[Side, _Track]) -> Scope:
        others = [track.sighting.fit.bones for other, track in beside.items() if other != side]
        return Scope(self._fitters[side], self._views, self._shot, others, self._random)

    def _follow(self, side: Side, track: _Track) -> None:
        last, step = track.sighting, self._time - track.time
        tries = int(self._effort * np.clip(TRIES_A_SECOND * step, TRIES, MOST_TRIES))
        if seen := self._scope(side, self._tracks).follow(last.fit, track.velocity, step, tries):
            if seen.continues(last) and track.trusted == track.time:
                track.velocity, track.trusted = (seen.fit.wrist - last.fit.wrist)[:3, 3] / step, self._time
            else:
                track.velocity, track.challenged = np.zeros(3), -np.inf
                track.trusted = self._time if seen.signs.suffice_to_begin else track.trusted
            track.sighting, track.time = seen, self._time

    def _challenge(self, side: Side) -> None:
        track = self._tracks.get(side)
        if track is None or not self._effort or (self._time - track.challenged) * self._effort < CHALLENGED_EVERY:
            return
        track.challenged, track.challenges = self._time, track.challenges + 1
        if track.challenges % 2:
            rival = self._scope(side, {}).begin_anew(track.sighting, CHALLENGE)
            if rival.fit.error < 0.9 * track.sighting.fit.error and rival.signs.suffice_to_keep:
                track.sighting = rival
        elif self._is_mirrored(side, track.sighting, MIRRORED):
            del self._tracks[side]

    def _is_mirrored(self, side: Side, seen: Sighting, share: float) -> bool:
        other = SIDES[1 - SIDES.index(side)]
        return self._scope(other, {}).begin_anew(seen, CHALLENGE).fit.error < share * seen.fit.error

    def _search(self) -> None:
        """The nearest limb is always tried, and the others take turns."""
        limbs = limbs_in(self._views)
        self._turn += 1
        turn = 1 + self._turn % max(len(limbs) - 1, 1)
        self._credit -= CHALLENGE  # finding the limbs costs about as much
        for limb in limbs[:1] + limbs[turn:] + limbs[1:turn]:
            if self._credit > 0 and not self._is_taken(limb):
                self._try(limb)

    def _is_taken(self, limb: Limb) -> bool:
        bones = (track.sighting.fit.bones for track in self._sure().values())
        return any(np.linalg.norm(places - limb.end, axis=1).min() < TAKEN for places in bones)

    def _try(self, limb: Limb) -> None:
        sure, found = self._sure(), {}
        for side in self.hands:
            if side not in sure:
                self._credit -= PER_LIMB
                if (seen := self._scope(side, sure).find(limb, PER_LIMB)) and seen.signs.suffice_to_begin:
                    found[side] = seen
        if found:
            side = min(found, key=lambda side: found[side].misfit)
            if len(found) > 1 or not self._is_mirrored(side, found[side], MIRRORED):
                self._tracks[side] = _Track(found[side], self._time, self._time, self._time)
