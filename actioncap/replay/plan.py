"""One hand's way through a course."""

from dataclasses import dataclass, replace

import numpy as np

from actioncap.actions.model import Action
from actioncap.actions.step import Step
from actioncap.body.hand import Side
from actioncap.geometry.transforms import blend_poses, invert, make_pose, minimum_jerk
from actioncap.replay.arms import EXACT, LEVER, Aim
from actioncap.replay.course import Course
from actioncap.replay.grasp.grip import Grip
from actioncap.replay.miss import Miss

# A fingertip's lever, in metres: it hardly matters how it points.
PRESS_LEVER = 0.015
# A grip that is further than these metres or radians from the recorded one is another grasp.
SAME_GRASP = (0.025, np.radians(20))
# The lever of a thing in mid-air, which would rather turn than strain the arm, and the seconds in which that sets in.
SLACK_LEVER, SLACKENING = 0.009, 0.3


@dataclass(frozen=True, eq=False)
class Plan:
    side: Side
    grips: list[Grip]
    press: bool
    holds: np.ndarray  # (n, 4, 4) the wrist in the piece's frame
    angles: np.ndarray  # (n, 22)
    levers: np.ndarray  # (n,) as an aim has them
    too_large: float  # by how many metres the piece is too thick to be lifted, or 0
    kept: bool  # whether the hand had hold already
    postures: np.ndarray  # (n, skeleton's angles)
    followed: int  # for how many frames the hand stays on the piece; 0 if it never gets hold
    note: str | None = None  # if the grip is not the recorded one
    shared: np.ndarray | None = None  # as an aim has it
    strays: Miss | None = None  # at its worst, were the piece to go all the way

    @property
    def is_slack(self) -> bool:
        """Whether the piece may turn a little off its course on the way."""
        return bool(np.ptp(self.levers))

    @property
    def firm(self) -> "Plan":
        return replace(self, levers=np.full_like(self.levers, self.levers[0]))

    def aim(self, poses: np.ndarray) -> Aim:
        """For the piece's poses (n, 4, 4)."""
        return Aim(poses @ self.holds, self.grips[0].centre, EXACT, self.levers, self.shared)

    def miss(self, wrists: np.ndarray, poses: np.ndarray) -> Miss:
        """Of wrists (n, 4, 4) from their places on the piece at its poses. A fingertip may point as it likes."""
        miss = Miss.between(wrists, poses @ self.holds, self.grips[0].centre)
        return miss._replace(angle=0 * miss.angle) if self.press else miss


@dataclass(frozen=True)
class Change:
    """The hand moves on to a new grip between two fractions of the course."""

    begins: float
    ends: float
    grasp: np.ndarray | None


def levers_for(step: Step, course: Course, press: bool) -> np.ndarray:
    """(n,) A carry in one hand is slack, but at its ends and at via points that someone has typed."""
    action, phases = step.action, np.linspace(0, 1, len(course.poses))
    if action.kind != "PickAndPlace" or step.hands == "both" or press:
        return np.full(len(phases), PRESS_LEVER if press else LEVER)
    pins = np.sort([0.0, 1.0, *(via.fraction for via in action.vias if not action.is_recorded)])
    following = np.searchsorted(pins, phases).clip(1, len(pins) - 1)
    seconds = np.minimum(phases - pins[following - 1], pins[following] - phases) * (step.done - step.contact)
    return LEVER * (SLACK_LEVER / LEVER) ** minimum_jerk(seconds / SLACKENING)


def departure(grasps: list[np.ndarray], changes: list[Change]) -> str | None:
    """Says how far the grip frames (4, 4) that a hand has taken are from the recorded ones, if that is worth saying."""
    for grasp, change in zip(grasps, changes, strict=True):
        if change.grasp is not None and not (miss := Miss.between(grasp, change.grasp, np.zeros(3))).within(SAME_GRASP):
            apart = f"{np.degrees(miss.angle):.0f} degrees and {1000 * miss.distance:.0f} mm"
            return f"the recorded grasp doesn't suit this body or layout; the one taken is {apart} from it"
    return None


def changes_of(action: Action) -> list[Change]:
    changes, before = [Change(0.0, 0.0, action.grasp)], 0.0
    for via in action.vias:
        if via.grasp is not None:
            changes.append(Change(before, via.fraction, via.grasp))
        before = via.fraction
    return changes


def blended(grips: list[Grip], changes: list[Change], fractions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The wrist's poses on the object (n, 4, 4) and the hand's angles (n, 22), at each fraction."""
    holds, angles = np.tile(grips[0].wrist, (len(fractions), 1, 1)), np.tile(grips[0].angles, (len(fractions), 1))
    for grip, change in zip(grips[1:], changes[1:], strict=True):
        shares = minimum_jerk((fractions - change.begins) / max(change.ends - change.begins, 1e-9))
        to_centre = make_pose(grip.centre)  # so that the middle of the grip stays on the object
        holds = blend_poses(holds @ to_centre, grip.wrist @ to_centre, shares) @ invert(to_centre)
        angles += shares[:, None] * (grip.angles - angles)
    return holds, angles
