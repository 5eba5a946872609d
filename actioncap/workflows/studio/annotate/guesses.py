"""A first guess at how a part moves and is handled, from its shape and from what it is mounted on. Metres, radians."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from actioncap.geometry.shape import Shape
from actioncap.geometry.transforms import Z, perpendicular, unit
from actioncap.scene.actuator import Joint
from actioncap.scene.annotation import GraspType
from actioncap.workflows.studio.annotate.faces import Axis, round_axis, square_axes

MOST_NEIGHBOURS, MOST_CORNERS = 6, 300
# Meshes that touch may overlap by this much, and a slider may rattle by this share of its size.
SUNK, PLAY = 0.0005, 0.25
BUTTON_TRAVEL, USUAL_SLIDE, LONGEST_SLIDE = 0.004, 0.05, 0.3
# A mounting that is narrower than so many of a rod's widths guides it.
SLOT = 6
KNOB_TURN, LEVER_SWING = np.radians(90), np.radians(25)
# Fingertips hold a thing this far below its top, and a fist holds a lever this far from its end.
PINCHED_BELOW, GRIPPED_BELOW = 0.009, 0.05


class Guess(NamedTuple):
    joint: Joint
    states: dict[str, float]
    site: np.ndarray
    grasp: GraspType | None  # None for a press
    facing: np.ndarray | None = None  # of the site


class Mounted:
    """A part among the others of its object."""

    def __init__(self, shape: Shape, others: list[Shape]) -> None:
        def gap(other: Shape) -> float:
            return float(np.maximum(other.lower - shape.upper, shape.lower - other.upper).clip(min=0).max())

        self.shape, self.near = shape, sorted(others, key=lambda it: (round(gap(it), 3), -it.radius))[:MOST_NEIGHBOURS]
        self.round, self.points = round_axis(shape.triangles), shape.triangles.reshape(-1, 3)

    @cached_property
    def axes(self) -> np.ndarray:
        if not self.round:
            return square_axes(self.shape)
        across = perpendicular(self.round.direction)
        return np.array([self.round.direction, across, np.cross(self.round.direction, across)])

    @cached_property
    def middle(self) -> np.ndarray:
        along = self.points @ self.axes.T
        return (along.min(axis=0) + along.max(axis=0)) / 2 @ self.axes

    @cached_property
    def outward(self) -> np.ndarray:
        """The way that it stands out from its mounting."""
        axes = self.axes[:1] if self.round else self.axes
        return max([*axes, *-axes], key=self.rise)

    def rise(self, way: np.ndarray) -> float:
        """How much further from the others its end is than its start, for its length. Upwards breaks a tie."""
        distances = self.clearance(np.array([self.end(way), self.end(-way)]))
        return float((distances[0] - distances[1]) / max(self.size(way), 1e-6) + 0.01 * way @ Z)

    def size(self, way: np.ndarray) -> float:
        return float(np.ptp(self.points @ way))

    def end(self, way: np.ndarray) -> np.ndarray:
        return self.middle + way * self.size(way) / 2

    def width(self, way: np.ndarray) -> float:
        """The least, across a direction that is one of its axes."""
        return min(self.size(axis) for axis in self.axes if abs(axis @ way) < 0.5)

    def pinched(self, way: np.ndarray) -> np.ndarray:
        return self.end(way) - way * min(PINCHED_BELOW, self.size(way) / 3)

    def free_run(self, way: np.ndarray, furthest: float) -> float:
        """How far it moves, in whole millimetres, before a corner of it that was clear sinks into a neighbour."""
        corners = np.unique(self.points, axis=0)
        corners = corners[:: -(-len(corners) // MOST_CORNERS)]
        clear = corners[self.clearance(corners) > -SUNK / 2]
        steps = np.arange(int(1000 * furthest + 1e-3) + 1) / 1000
        sunk = (at for at in range(1, len(steps)) if (self.clearance(clear + steps[at] * way) < -SUNK).any())
        return float(steps[next(sunk, len(steps)) - 1])

    def clearance(self, points: np.ndarray) -> np.ndarray:
        """Signed distances (n,) from the neighbours."""
        return np.min([it.distance(np.eye(4), points)[0] for it in self.near] or [np.ones(len(points))], axis=0)

    def host(self, point: np.ndarray) -> Shape | None:
        return min(self.near, key=lambda it: round(it.distance(np.eye(4), point[None])[0][0], 3), default=None)


def _button(part: Mounted) -> Guess:
    out = part.outward
    travel = min(BUTTON_TRAVEL, max(round(part.size(out) / 2, 3), 0.001))
    joint = Joint(False, -out, np.zeros(3), 0.0, travel, spring=2.5)
    return Guess(joint, {"released": 0.0, "pressed": travel}, part.end(out), None, out)


def _knob(part: Mounted) -> Guess:
    """Values rise clockwise."""
    out, width = part.outward, part.width(part.outward)
    joint = Joint(True, -out, part.end(-out), 0.0, 3 * KNOB_TURN, friction=0.02)
    grasp: GraspType = "TIP" if width < 0.02 else "PALMAR" if width < 0.06 else "SPHERICAL"
    return Guess(joint, {"min": 0.0, "low": KNOB_TURN, "max": joint.upper}, part.pinched(out), grasp)


def _slider(part: Mounted) -> Guess:
    """It runs along what it is mounted on, lengthwise if it is free to. If it is hemmed in, it is a drawer."""
    out = part.outward
    host = part.host(part.end(-out)) or part.shape
    ways = [_positive(unit(axis - (axis @ out) * out)) for axis in square_axes(host) if abs(axis @ out) < 0.8]
    runs = ((way, *_run(part, host, way)) for way in sorted(ways, key=lambda it: -np.ptp(host.outline @ it)))
    drawn = out, 0.0, min(round(0.6 * part.size(out), 3), LONGEST_SLIDE)
    way, lower, upper = next((run for run in runs if run[2] - run[1] > PLAY * part.size(run[0])), drawn)
    joint = Joint(False, way, np.zeros(3), lower, upper, friction=1.0)
    return Guess(joint, {"min": lower, "max": upper}, part.pinched(out), "TIP" if part.width(out) < 0.03 else "PALMAR")


def _run(part: Mounted, host: Shape, way: np.ndarray) -> tuple[float, float]:
    """How far back and on it can go, before it leaves its host or meets something."""
    own, track, back, on = part.points @ way, host.outline @ way, 0.0, USUAL_SLIDE
    if np.ptp(track) > 1.5 * np.ptp(own):
        back = np.clip(own.min() - track.min(), 0, LONGEST_SLIDE / 2)
        on = np.clip(track.max() - own.max(), 0, LONGEST_SLIDE - back)
    return -part.free_run(-way, back), part.free_run(way, on)


def _lever(part: Mounted) -> Guess:
    """It reaches away from its mounting along its length."""
    longest = max(part.axes, key=part.size)
    arm = max(longest, -longest, key=part.rise)
    length, (axis, pivot) = part.size(arm), _pivot(part, arm)
    joint = Joint(True, _positive(axis), pivot, -LEVER_SWING, LEVER_SWING, detent=round(max(5 * length, 0.04), 2))
    states = {"back": joint.lower, "neutral": 0.0, "forward": joint.upper}
    if length < 2 * GRIPPED_BELOW:
        return Guess(joint, states, part.pinched(arm), "TIP" if part.width(arm) < 0.02 else "PALMAR")
    return Guess(
        joint, states, part.end(arm) - GRIPPED_BELOW * arm, "CYLINDRICAL" if part.width(arm) > 0.02 else "PALMAR"
    )


def _pivot(part: Mounted, arm: np.ndarray) -> Axis:
    """A round hub or shaft across its root; else its root, about its thinnest side.

    A rod swings along a narrow mounting, such as a slot. On a panel it swings the short way: to and from its user.
    """
    root = part.end(-arm) + arm * min(part.width(arm), part.size(arm) / 4) / 2
    host = part.host(root)
    hub = host and round_axis(host.triangles)
    if host and hub and abs(hub.direction @ arm) < 0.1:
        return Axis(hub.direction, hub.point + hub.direction * ((root - hub.point) @ hub.direction))
    across = [axis for axis in part.axes if abs(axis @ arm) < 0.5]
    if not (host and np.isclose(part.size(across[0]), part.size(across[1]), rtol=0.1)):
        return Axis(min(across, key=part.size), root)
    sides = [unit(axis - (axis @ arm) * arm) for axis in square_axes(host) if abs(axis @ arm) < 0.8]
    narrow, *_, wide = sorted(sides, key=lambda axis: np.ptp(host.outline @ axis))
    in_slot = np.ptp(host.outline @ narrow) < SLOT * part.width(arm)
    return Axis(narrow if in_slot else wide, root)


def _positive(way: np.ndarray) -> np.ndarray:
    return way * np.sign(way[abs(way).argmax()])


GUESSES: dict[str, Callable[[Mounted], Guess]] = {"button": _button, "slider": _slider, "knob": _knob, "lever": _lever}
