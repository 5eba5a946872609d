"""Simulated people in gloves, before and after `calibrate`. The CyberGlove's ranges are those of two real ones."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from actioncap.body.hand import ANGLE_NAMES, DIGITS, SIDES, Hand
from actioncap.models.postures import posture_model
from actioncap.recording.readings import Glove
from actioncap.sources.devices.cyberglove import CYBERGLOVE_18, CYBERGLOVE_22
from actioncap.sources.devices.fifth_dimension import GLOVE_5
from actioncap.sources.gloves.calibration import Calibration
from actioncap.sources.gloves.guide import Guide
from actioncap.sources.live.setup import DeviceSetup, Setup
from actioncap.workflows.live.calibrating import Plan
from benchmarks.figure import Figure, at_most, baseline
from benchmarks.gloved import Person, Sitting, tip_gap

PEOPLE, POSTURES, TOUCHES = 20, 200, 10
# The sensor, by its place on the wire, of each line of the published files.
WIRE = [21, 20, 3, 0, 1, 2, 4, 10, 5, 6, 7, 19, 8, 9, 11, 14, 12, 13, 15, 18, 16, 17]
_FLEXIONS = [i for i, name in enumerate(ANGLE_NAMES) if name.endswith("flexion") and not name.startswith("thumb")]
_AIMS = [ANGLE_NAMES.index(f"{finger}1_spread") for finger in DIGITS[1:]]
MEASURES = (
    "finger flexion (degrees RMS)",
    "angle between fingers (degrees RMS)",
    "thumb (degrees RMS)",
    "fingertip gap in a touch (mm)",
)


def published_ends(data: Path, side: str, glove: Glove) -> np.ndarray:
    text = (data / f"postures/cyberglove-calibration/GloveCalibration{side.capitalize()}.cal").read_text("ascii")
    ends = np.empty((22, 2))
    ends[WIRE] = np.array(text.replace(":", " ").split(), dtype=float).reshape(22, 4)[:, [1, 3]]
    return ends[[CYBERGLOVE_22.sensors.index(name) for name in glove.sensors]].T


def calibrated(sitting: Sitting) -> Calibration:
    """The hands' length is given, as from a ruler; their proportions stay unknown."""
    sizes = Calibration({hand.side: Hand.of_size(hand.side, hand.length) for hand in sitting.hands})
    return Plan(Setup((DeviceSetup("glove", "simulated"),))).run(
        Guide(iter(sitting), sitting.say), Calibration(), sizes
    )


def errors(person: Person, calibration: Calibration) -> list[float]:
    """The MEASURES, in postures that the calibration has not seen."""

    def shown(angles: np.ndarray) -> np.ndarray:
        return calibration.posture(person.side, person.read(angles))

    postures = person.hand.skeleton.clip(posture_model().full_mixture.sample(POSTURES, np.random.default_rng(0)))
    misses = np.degrees([shown(angles) - angles for angles in postures])
    hand = calibration.hand(person.side)
    gaps = [tip_gap(hand, shown(person.touch(finger)), finger) for finger in DIGITS[1:] * TOUCHES]
    parts = misses[:, _FLEXIONS], np.diff(misses[:, _AIMS]), misses[:, :6]
    return [*(float(np.sqrt(np.mean(part**2))) for part in parts), 1000 * float(np.mean(np.abs(gaps)))]


def run(data: Path) -> Iterator[Figure]:
    longest = 0.0
    for glove in (CYBERGLOVE_22, CYBERGLOVE_18, GLOVE_5):
        before, after = [], []
        for seed in range(PEOPLE):
            side = SIDES[seed % 2]
            person = Person(seed, side, glove, None if glove is GLOVE_5 else published_ends(data, side, glove))
            sitting = Sitting(person)
            after.append(errors(person, calibrated(sitting)))
            before.append(errors(person, Calibration()))
            longest = max(longest, sitting.time)
        for measure, now, earlier in zip(MEASURES, np.mean(after, axis=0), np.mean(before, axis=0), strict=True):
            yield baseline(f"Simulated {glove.model}: {measure}", now)
            yield baseline("  baseline: uncalibrated", earlier)
    yield at_most("Longest simulated sitting (s)", longest, 60)
