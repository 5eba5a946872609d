"""A depth file as a stream of frames."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from actioncap.body.hand import Hand, Side
from actioncap.errors import InputError
from actioncap.recording.frames import Frame, Recording
from actioncap.sources.depth.camera import Camera
from actioncap.sources.depth.cloud import FURTHEST, NEAREST
from actioncap.sources.depth.fitting import scattered
from actioncap.sources.depth.measuring import Measurement, consensus, measurements
from actioncap.sources.depth.reel import Reel
from actioncap.sources.depth.sequence import DepthFile
from actioncap.sources.depth.tracker import DepthTracker

log = logging.getLogger(__name__)
# The hand is measured in so many frames, looked for among so many. Other intrinsics are tried on the last number.
MEASURED, SEARCHED, DIAGNOSED = 12, 100, 4
# What other cameras count in, in metres, and the factors between the focal lengths of one camera's resolutions.
USUAL_UNITS, FOCAL_SLIPS = (0.001, 0.000125, 0.0001, 0.00025, 0.0002), (2.0, 0.5, 1.5, 2 / 3)
# A hand that shows this many m² is too distinct to be anything else.
OPEN_HAND = 0.008
# A hand found in less than this share of the frames is in doubt, as is one whose length varies by this factor.
SELDOM, UNSTEADY = 0.3, 1.2


def depth_recording(file: DepthFile) -> Recording:
    """Measure the hand. The frames are then tracked as they are asked for."""
    reel, subject = Reel(file), file.subject
    tracker = DepthTracker(_measured(file, reel), subject.sides, subject.locks)

    def frames() -> Iterator[Frame]:
        counts = dict.fromkeys(subject.sides, 0)
        for index, time in enumerate(reel.times.tolist()):
            hands = tracker.track(time, reel.views(index))
            counts |= {side: counts[side] + 1 for side in hands}
            yield Frame(time, hands)
        if not any(counts.values()):
            raise InputError(f"no {' or '.join(counts)} hand is ever tracked; check hands and locked", file.where)
        for side, count in counts.items():
            log.info("The %s hand is tracked in %d of %d frames.", side, count, len(reel.times))

    locked = dict.fromkeys(subject.sides, subject.locked_digits)
    return Recording(tracker.hands, frozenset(), frames(), (), locked, "each <Camera>'s position and rotation")


def _measured(file: DepthFile, reel: Reel) -> Hand:
    sides = file.subject.sides
    found = list(islice(_measurements(reel, sides, SEARCHED), MEASURED))
    share = len(found) / min(len(reel.times), SEARCHED)
    # With wrong intrinsics, a hand is now and then fitted to something else, and mostly as a fist.
    short, long = np.percentile([each.length for each in found] or [0.0], [25, 75])
    never_open = all(each.area < OPEN_HAND for each in found)
    doubtful = never_open or (len(found) < MEASURED and share < SELDOM) or long > UNSTEADY * short
    if doubtful and (guess := _better_intrinsics(reel, sides)):
        message = f"no hand is found for sure, but one would be if {guess}; check depthUnit and focalLength"
        raise InputError(message, file.where)
    if not found or (share < SELDOM / 10 and found[0].area < OPEN_HAND):
        raise InputError(_why_no_hand(reel, sides), file.where)
    hand = consensus(found, file.subject.length, file.where)
    log.info("The hand is %.0f mm long.", 1000 * hand.length)
    return hand


def _measurements(
    reel: Reel, sides: Sequence[Side], frames: int, cameras: list[Camera] | None = None
) -> Iterator[Measurement]:
    random = np.random.default_rng(0)
    for index in scattered(len(reel.times))[:frames]:
        yield from measurements(reel.views(index, cameras), sides, random)


def _better_intrinsics(reel: Reel, sides: Sequence[Side]) -> str | None:
    """A wrong unit and a wrong focal length both change the hand's size, so the best guess at each is named."""
    first = reel.cameras[0]
    units = {
        f"one count were {1000 * unit:g} mm": [replace(camera, unit=unit) for camera in reel.cameras]
        for unit in USUAL_UNITS
        if not np.isclose(unit, first.unit)
    }
    lenses = {
        f"the focal length were {slip * first.focal[0]:.0f}": [
            replace(camera, focal=(slip * camera.focal[0], slip * camera.focal[1])) for camera in reel.cameras
        ]
        for slip in FOCAL_SLIPS
    }
    scores = {
        guess: sum(
            found.area > OPEN_HAND and found.is_usual for found in _measurements(reel, sides, DIAGNOSED, cameras)
        )
        for guess, cameras in (units | lenses).items()
    }
    best = sorted((max(kind, key=scores.__getitem__) for kind in (units, lenses)), key=lambda guess: -scores[guess])
    enough = max(min(2, len(reel.times)), scores[best[0]] - 1)
    return ", or if ".join(guess for guess in best if scores[guess] >= enough) or None


def _why_no_hand(reel: Reel, sides: Sequence[Side]) -> str:
    readings = np.concatenate([reel.views(i)[0].image.ravel() for i in scattered(len(reel.times))[:DIAGNOSED]])
    if not readings.any():
        return "no hand is found: the frames have no readings"
    nearest = np.percentile(readings[readings > 0], 1) * reel.cameras[0].unit
    if not NEAREST < nearest < FURTHEST:
        return f"no hand is found: the nearest thing is {nearest:.2g} m from the camera; check depthUnit"
    return (
        f"no {' or '.join(sides)} hand is found. It must be seen whole, clear of other things or with a background,"
        " and the intrinsics must be this camera's"
    )
