"""Closes a hand on an object. Everything here is in the object's frame, in metres and radians."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from actioncap.body.hand import Hand
from actioncap.body.sensors import PALM, default_sensors
from actioncap.body.solver import Goals, Prior, Root, solve
from actioncap.geometry.shape import Shape, spread_directions
from actioncap.geometry.transforms import X, apply, make_pose, unit
from actioncap.models.postures import posture_model
from actioncap.models.prototypes import Prototype
from actioncap.replay.stage import Obstacle, clearance

# The hand comes in from this far out over the first rounds, and a finger closes by at most a step in each.
ROUNDS, APPROACH_ROUNDS, BACK_OFF, STEP = 22, 6, 0.03, 0.008
# A sensor is drawn to a surface within the first distance, and lies on it within the second.
ATTRACTION, RESTING = 0.05, 0.0015
# Standard deviations: of a fingertip's gap, of another bearing part's, and of any part's depth inside.
TIP_GAP, OTHER_GAP, DEPTH = 0.0015, 0.005, 0.0005
# How far the wrist may give to suit the fingers.
WRIST_SHIFT, WRIST_TURN = 0.008, np.radians(7)
# The room that an approaching hand likes to keep.
BERTH = 0.005
# The closure of a prototype at which the hand is open round the object.
OPEN = -0.45
# The cost of a grip that slips fully, and the slipping below which one can lift.
SLIPPING_COST, HOLDS_BELOW = 100.0, 0.8


@dataclass(frozen=True, eq=False)
class Grip:
    """A hand on an object."""

    wrist: np.ndarray  # (4, 4)
    angles: np.ndarray  # (22,)
    opened: np.ndarray  # (22,) on the way in and out
    centre: np.ndarray  # (3,) the point of the hand that does the work, in its frame
    approach: np.ndarray  # (3,) the direction that the hand comes in along, in its frame
    cost: float = 0.0  # of gaps and overlaps, in squared standard deviations
    opposed: bool = True


class Gripper:
    def __init__(self, hand: Hand) -> None:
        self.hand, self.sensors = hand, default_sensors().on(hand)
        self._is_tip = (self.sensors.digits != PALM) & (self.sensors.joints % 4 == 3)

    def centres(self, angles: np.ndarray) -> np.ndarray:
        """Of the sensors (..., n, 3), in the hand's frame."""
        return self.sensors.centres(self.hand.skeleton.frames(np.eye(4), angles))

    def pocket(self, prototype: Prototype) -> tuple[np.ndarray, np.ndarray]:
        """In the hand's frame: the middle of an object held this way, and the direction that it comes in from."""
        centres, touching = self.centres(prototype.at(0.4)), prototype.touching(self.sensors)
        groups = [touching & (self.sensors.digits == 0), touching & (self.sensors.digits > 0)]
        middle = np.mean([centres[group].mean(axis=0) for group in groups if group.any()], axis=0)
        return middle, unit(middle - 0.3 * self.hand.length * X)

    def close(self, prototype: Prototype, wrist: np.ndarray, shape: Shape, obstacles: list[Obstacle]) -> Grip:
        """Bring the open hand in to `wrist`, and close it until the skin lies on the surface."""
        sensors, skeleton, bearing = self.sensors, self.hand.skeleton, prototype.touching(self.sensors)
        _, approach = self.pocket(prototype)
        joints, offsets = np.tile(sensors.joints, 2), np.tile(sensors.offsets, (2, 1))
        pose, angles = wrist @ make_pose(-BACK_OFF * approach), skeleton.clip(prototype.at(OPEN))
        prior = _prior(prototype)
        for done in range(1, ROUNDS + 1):
            frames = skeleton.frames(pose, angles)
            centres = sensors.centres(frames)
            gaps, normals = self._gaps(centres, shape, obstacles)
            pad_first = np.vecdot(normals[0], frames[sensors.joints, :3, 2]) > -0.2
            drawn = np.array([bearing & pad_first & (gaps[0] < ATTRACTION), np.zeros_like(bearing)])
            # A part that merely rests on a surface is held where it is, so it can neither sink in nor stick.
            moves = np.where(drawn | (gaps < 0), np.clip(gaps, -2 * STEP, STEP * min(done / APPROACH_ROUNDS, 1)), 0.0)
            deviations = np.where(gaps < RESTING, DEPTH, np.where(self._is_tip, TIP_GAP, OTHER_GAP))
            targets = np.where((drawn | (gaps < RESTING))[..., None], centres - normals * moves[..., None], np.nan)
            metrics = normals[..., None] * normals[..., None, :] / deviations[..., None, None] ** 2
            goals = Goals(joints, offsets, targets.reshape(-1, 3), metrics.reshape(-1, 3, 3))
            anchor = wrist @ make_pose(-BACK_OFF * max(1 - done / APPROACH_ROUNDS, 0) * approach)
            new_pose, new_angles, _ = solve(
                skeleton.linkage, goals, prior, Root(anchor, WRIST_SHIFT**-2, WRIST_TURN**-2), pose, angles, 2
            )
            # A surface is only known near where it was felt, so no round may swing a finger far.
            share = min(1.0, (0.25 if done < ROUNDS - 5 else 0.06) / (np.abs(new_angles - angles).max() + 1e-9))
            pose, angles = new_pose, angles + share * (new_angles - angles)
        cost, opposed = self._judge(sensors.centres(skeleton.frames(pose, angles)), bearing, shape, obstacles)
        opened = skeleton.clip(posture_model().towards(angles, angles + prototype.at(OPEN) - prototype.at(0.0), 1.0))
        return Grip(pose, angles, opened, self.hand.grip[:3, 3], approach, cost, opposed)

    def with_clear_approach(self, grip: Grip, shape: Shape, obstacles: list[Obstacle]) -> Grip:
        """The grip with the direction, near to its own, along which the open hand brushes least against anything."""
        directions = unit(grip.approach + 1.2 * np.vstack([np.zeros(3), spread_directions(40)]))
        sweeps = self.centres(grip.opened) - np.multiply.outer(np.linspace(0.01, 0.08, 6), directions)[:, :, None]
        distances = clearance([Obstacle(shape, np.eye(4)), *obstacles], apply(grip.wrist, sweeps), 0.03)[0]
        brushing = np.sum(np.minimum(distances - self.sensors.radii - BERTH, 0) ** 2, axis=(0, 2)) / OTHER_GAP**2
        return replace(grip, approach=directions[np.argmin(brushing - 3 * directions @ grip.approach)])

    def _gaps(self, centres: np.ndarray, shape: Shape, obstacles: list[Obstacle]) -> tuple[np.ndarray, np.ndarray]:
        """Gaps (2, n) and normals (2, n, 3): to the object, and to whatever else is nearest."""
        both = shape.distance(np.eye(4), centres, 2 * ATTRACTION), clearance(obstacles, centres, 0.03)
        distances, normals = map(np.array, zip(*both, strict=True))
        return distances - self.sensors.radii, normals

    def _judge(
        self, centres: np.ndarray, bearing: np.ndarray, shape: Shape, obstacles: list[Obstacle]
    ) -> tuple[float, bool]:
        gaps, normals = self._gaps(centres, shape, obstacles)
        loose = np.mean(np.minimum(gaps[0][bearing], 0.02) ** 2) / OTHER_GAP**2
        sunk = np.sum(np.minimum(gaps, 0.0) ** 2) / RESTING**2
        slipping = self.slipping(normals[0], bearing & (gaps[0] < 4 * RESTING))
        return float(2 * loose + sunk + SLIPPING_COST * slipping**2), bool(slipping < HOLDS_BELOW)

    def slipping(self, normals: np.ndarray, bearing: np.ndarray) -> np.ndarray:
        """0 if the thumb presses straight against the fingers; 1 if at a right angle, or if either bears nothing.

        From the surface's normals (..., n, 3) at the sensors, and which of them bear on it (..., n).
        """
        parts = (self.sensors.digits == 0, self.sensors.digits > 0)
        thumb, fingers = (unit(np.sum(normals * (bearing & part)[..., None], axis=-2)) for part in parts)
        return np.minimum(1 + np.vecdot(thumb, fingers), 1.0)


@cache
def _prior(prototype: Prototype) -> Prior:
    """Hands of this type: free to close, together or digit by digit, and otherwise as the posture model has them."""
    closing, by_digit = prototype.narrow - prototype.wide, prototype.closings
    covariance = (
        0.5**2 * np.outer(closing, closing) + 0.3**2 * by_digit.T @ by_digit + np.radians(8) ** 2 * np.eye(len(closing))
    )
    typical = Prior(prototype.at(0.5), np.linalg.inv(covariance))
    learned = posture_model().prior_near(typical.mean)
    precision = typical.precision + learned.precision / 3
    return Prior(
        np.linalg.solve(precision, typical.precision @ typical.mean + learned.precision @ learned.mean / 3), precision
    )
