"""A simulated person in a CyberGlove, who does what a guide asks, roughly. It shares no code with the calibration."""

from collections.abc import Iterator, Sequence
from itertools import count, pairwise

import numpy as np

from actioncap.body.hand import ANGLE_NAMES, DIGITS, Hand, Side
from actioncap.body.sensors import default_sensors
from actioncap.geometry.transforms import minimum_jerk
from actioncap.models.prototypes import FLAT, RELAXED
from actioncap.recording.readings import Bends, Glove, Reading, Received
from actioncap.sources.devices.cyberglove import CYBERGLOVE_22
from actioncap.sources.gloves.poses import CLOSE_TOGETHER, CLOSED, TOUCHES, UNEQUAL, WIDE_APART

POSES = {pose.prompt: pose for pose in (CLOSED, CLOSE_TOGETHER, WIDE_APART, *UNEQUAL, *TOUCHES)}
RATE, MOVING = 60, 0.6
# In degrees: how a person's way of doing a pose differs from the one asked for, in a flexion and in a finger's aim.
FLEXION_ERROR, AIM_ERROR, TOUCH_ERROR = 6.0, 2.5, 10.0
# Shares of a sensor's travel: how the glove's fit changes its two ends, its bow, and the cross-talk of a knuckle.
FIT, BOW, CROSS_TALK = 0.12, 0.04, 0.25
NOISE = 0.8  # counts
_AIMS = np.strings.endswith(ANGLE_NAMES, "spread")


class Person:
    def __init__(
        self, seed: int, side: Side = "right", glove: Glove = CYBERGLOVE_22, ends: np.ndarray | None = None
    ) -> None:
        """`ends` (2, sensors) are the readings of another hand at the ends of the travel; else the usual ones."""
        self.side, self.glove, self.random = side, glove, (random := np.random.default_rng(seed))
        self.length = random.uniform(0.165, 0.21)
        usual = Hand.of_size(side, self.length)
        self.hand = Hand(
            side, usual.bases + random.normal(0, 0.0015, (5, 3)), usual.bones * random.normal(1, 0.04, (5, 3))
        )
        ends = np.array([glove.low, glove.high]) if ends is None else ends
        self.low, self.high = ends + random.normal(0, FIT, ends.shape) * np.diff(ends, axis=0)
        self._bow, self.talk = random.normal(0, BOW, len(self.low)), random.normal(0, CROSS_TALK, (3, 2))
        self.stretch = random.uniform(0.05, 0.3, 3)
        self.habits = {prompt: self._roughly(pose.angles, pose.touch) for prompt, pose in POSES.items()}
        flat, fist, spread = (self._bends(pose.angles) for pose in (CLOSE_TOGETHER, CLOSED, WIDE_APART))
        self._start = flat
        self._travel = np.where(np.strings.endswith(glove.sensors, "abduction"), spread, fist) - flat

    def doing(self, prompt: str) -> np.ndarray | None:
        """The posture that a prompt asks for."""
        habit = next((angles for asked, angles in self.habits.items() if prompt.endswith(asked)), None)
        return FLAT if "hands open" in prompt else habit

    def touch(self, finger: str) -> np.ndarray:
        """A posture in which the thumb is on this finger, a little different each time."""
        (habit,) = (self.habits[pose.prompt] for pose in TOUCHES if pose.touch == finger)
        return self._met(habit + self.random.normal(0, np.radians(np.where(_AIMS, 2.0, 5.0))), finger)

    def read(self, angles: np.ndarray) -> Bends:
        share = (self._bends(angles) - self._start) / np.where(self._travel == 0, 1, self._travel)
        share += 4 * self._bow * np.clip(share, 0, 1) * (1 - np.clip(share, 0, 1))
        raw = self.low + share * (self.high - self.low)
        knuckles = angles[[ANGLE_NAMES.index(f"{finger}1_flexion") for finger in DIGITS[1:]]]
        for pair, (inner, outer) in enumerate(pairwise(DIGITS[1:])):
            if (name := f"{outer}_{inner}_abduction") in self.glove.sensors:
                # The sensor is a loop between the fingers, which opens when either one bends away from the other.
                i, both = self.glove.sensors.index(name), knuckles[pair : pair + 2]
                opened = self.stretch[pair] * (np.hypot(both[0] - both[1], 0.2) - 0.2) / self._travel[i]
                raw[i] += (self.talk[pair] @ both / (np.pi / 2) + opened) * (self.high[i] - self.low[i])
        return Bends(self.glove, np.round(raw + self.random.normal(0, NOISE, len(raw))))

    def _bends(self, angles: np.ndarray) -> np.ndarray:
        """What each sensor sits on, in radians. The thumb's base is measured from the direction of its first bone."""
        named = dict(zip(ANGLE_NAMES, angles.tolist(), strict=True))
        x, y, z = self.hand.skeleton.frames(np.eye(4), angles)[1, :3, 0]
        found = {"thumb_roll": np.arctan2(-z, y if self.side == "right" else -y), "thumb_abduction": np.arccos(x)}
        found |= {"thumb_mcp": named["thumb2_flexion"], "thumb_ip": named["thumb3_flexion"]}
        for digit in DIGITS:
            flexions = [named[f"{digit}{joint}_flexion"] for joint in (1, 2, 3)]
            joints = {f"{digit}_{joint}": angle for joint, angle in zip(("mcp", "pip", "dip"), flexions, strict=True)}
            found = joints | found | {f"{digit}_curl": sum(flexions)}
        for inner, outer in pairwise(DIGITS[1:]):
            found[f"{outer}_{inner}_abduction"] = named[f"{inner}1_spread"] - named[f"{outer}1_spread"]
        return np.array([found.get(name, 0.0) for name in self.glove.sensors])

    def _roughly(self, angles: np.ndarray, finger: str | None) -> np.ndarray:
        errors = np.radians(np.where(_AIMS, AIM_ERROR, TOUCH_ERROR if finger else FLEXION_ERROR))
        angles = self.hand.skeleton.clip(angles + self.random.normal(0, errors))
        return self._met(angles, finger) if finger else angles

    def _met(self, angles: np.ndarray, finger: str) -> np.ndarray:
        """By Newton's steps on the gap."""
        for _ in range(8):
            gaps = tip_gap(self.hand, np.vstack([angles, angles + 1e-4 * np.eye(len(angles))]), finger)
            slopes = (gaps[1:] - gaps[0]) / 1e-4
            angles = self.hand.skeleton.clip(angles - gaps[0] * slopes / (slopes @ slopes))
        return angles


def tip_gap(hand: Hand, angles: np.ndarray, finger: str) -> np.ndarray:
    """Metres (...) between the skin of the thumb's tip and a finger's, in postures (..., 22). Negative is inside."""
    sensors = default_sensors().on(hand)
    tips = [sensors.names.index(f"{digit}-tip") for digit in ("thumb", finger)]
    centres = sensors.centres(hand.skeleton.frames(np.eye(4), angles))[..., tips, :]
    return np.linalg.norm(centres[..., 0, :] - centres[..., 1, :], axis=-1) - sensors.radii[tips].sum()


class Sitting:
    """One or two gloved hands before a guide, on a simulated clock. Reading a prompt takes them 1 to 2.5 s."""

    def __init__(self, *hands: Person) -> None:
        self.hands: Sequence[Person] = hands
        self.time, self.prompts = 0.0, list[str]()
        self._moves = [(0.0, RELAXED, RELAXED) for _ in hands]

    def say(self, prompt: str) -> None:
        self.prompts.append(prompt)
        start = self.time + (self.hands[0].random.uniform(1.0, 2.5) if self.prompts[1:] else 0.3)
        for i, hand in enumerate(self.hands):
            if (goal := hand.doing(prompt)) is not None:
                self._moves[i] = start, self._posture(i), goal

    def reading(self) -> Reading:
        return Reading(gloves={hand.side: hand.read(self._posture(i)) for i, hand in enumerate(self.hands)})

    def __iter__(self) -> Iterator[Received]:
        for frame in count():
            self.time = frame / RATE
            yield Received("glove", self.time, self.reading())

    def _posture(self, i: int) -> np.ndarray:
        start, before, after = self._moves[i]
        return before + minimum_jerk(np.array((self.time - start) / MOVING)) * (after - before)
