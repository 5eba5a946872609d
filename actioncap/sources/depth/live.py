"""A live camera's images as readings."""

import logging
from dataclasses import replace

import numpy as np

from actioncap.body.hand import STANDARD_HAND
from actioncap.errors import InputError
from actioncap.recording.readings import Reading
from actioncap.sources.depth.camera import Camera, View
from actioncap.sources.depth.measuring import Measurement, consensus, measurements
from actioncap.sources.depth.subject import Subject
from actioncap.sources.depth.tracker import DepthTracker

log = logging.getLogger(__name__)
# So many images make the background, after so many in which the camera's exposure settles.
BACKGROUND, SETTLING = 9, 15
# The hand is measured in so many images, at least so many seconds apart.
MEASURED, APART = 5, 0.1


class LiveTracker:
    """Learns the background if asked to, then measures the first hand that it sees, and then tracks."""

    def __init__(self, subject: Subject, background: bool) -> None:
        self._subject, self._random = subject, np.random.default_rng(0)
        self._empty: list[np.ndarray] | None = [] if background else None
        self._background: np.ndarray | None = None
        self._found: list[Measurement] = []
        self._tracker: DepthTracker | None = None
        self._measured_at = -np.inf
        _warm_up()

    def reading(self, time: float, camera: Camera, image: np.ndarray) -> Reading:
        if self._empty is not None:
            self._learn(self._empty, image)
            return Reading(time)
        views = [View.of(replace(camera, background=self._background), image)]
        if self._tracker is None:
            self._measure(time, views)
            return Reading(time)
        states = self._tracker.track(time, views)
        return Reading(time, keypoints={side: self._tracker.hands[side].keypoints(*states[side]) for side in states})

    def _learn(self, images: list[np.ndarray], image: np.ndarray) -> None:
        images.append(image.copy())
        if len(images) == SETTLING + BACKGROUND:
            self._background, self._empty = np.sort(images[SETTLING:], axis=0)[BACKGROUND // 2], None
            log.info("The background is learned. Show the camera an open hand.")

    def _measure(self, time: float, views: list[View]) -> None:
        if abs(time - self._measured_at) < APART:
            return
        self._measured_at = time
        self._found += measurements(views, self._subject.sides, self._random)
        if len(self._found) >= MEASURED:
            try:
                hand = consensus(self._found, self._subject.length)
            except InputError as error:
                log.warning("%s. Measuring again.", error)
                self._found = []
                return
            self._tracker = DepthTracker(hand, self._subject.sides, self._subject.locks)
            log.info("The hand is %.0f mm long.", 1000 * hand.length)


def _warm_up() -> None:
    """Search a made-up limb, so that whatever must be compiled is before the first image comes."""
    image = np.zeros((120, 160), np.uint16)
    image[50:68, 40:120] = 500
    DepthTracker(STANDARD_HAND, ["right"]).track(0.0, [View.of(Camera((120.0, 120.0), (80.0, 60.0)), image)])
