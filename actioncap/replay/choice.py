"""Chooses how this body takes hold of an object: well fitted, clear of other things, and within its arm's reach."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from actioncap.actions.handling import Handling
from actioncap.actions.model import Action
from actioncap.actions.timeline import Step
from actioncap.body.hand import Side, lateral_sign
from actioncap.geometry.transforms import apply, invert
from actioncap.models.prototypes import POINTING, PROTOTYPES, Prototype
from actioncap.replay import placings
from actioncap.replay.arms import Aim, Arms
from actioncap.replay.course import Course
from actioncap.replay.grip import Grip, Gripper
from actioncap.replay.manner import Manner
from actioncap.replay.placings import Placings
from actioncap.replay.stage import SURROUNDINGS, Obstacle, Stage, clearance
from actioncap.scene.model import SceneObject

# So many placings are tried for reach, and so many of those have the hand closed on them.
REACH_TRIALS, CLOSING_TRIALS = 100, 12
# So many of a piece's afforded places are tried. A hand covers this much of it, in metres.
PLACES_TRIED, HAND_ROOM = 2, 0.04
# A recorded grasp that costs less than this is kept without a search.
GOOD_ENOUGH = 40.0
# One that costs more, even when turned, can't be reached; a new one is then looked for.
HOPELESS = 500.0
# Each less likely grasp type costs this much more.
TYPE_COST = 6.0
# While choosing, in metres: the tolerance at the ends of a carry and on the way, and the radius of a forearm.
AT_ENDS, ON_THE_WAY, FOREARM = 0.001, 0.004, 0.035
# A miss costs no more than this for being larger, or an impossible goal would outweigh a possible start.
MOST_FOR_A_MISS = 2000.0
# An object thicker than this share of the hand's length may be too large for it.
BULKY = 0.5
# Where a hand likes to work, from its shoulder in the body's frame; metres.
HANDY = np.array([0.4, 0.0, -0.25])


@dataclass(frozen=True, eq=False)
class Errand:
    """What one grip has to serve for."""

    item: SceneObject
    poses: np.ndarray  # (n, 4, 4) of the object while it is held so
    obstacles: tuple[list[Obstacle], list[Obstacle]]  # in the scene, at the first pose and the last
    shared: bool = False  # with the other hand

    @cached_property
    def around(self) -> list[Obstacle]:
        """The obstacles of both ends, in the object's frame."""
        ends = zip(invert(self.poses[[0, -1]]), self.obstacles, strict=True)
        return [Obstacle(shape, back @ pose) for back, obstacles in ends for shape, pose in obstacles]


def errand_of(step: Step, course: Course, stage: Stage, begin: float = 0.0, end: float = 1.0) -> Errand:
    """For the stretch of a course between two fractions."""
    item, poses = step.piece, course.tested_between(begin, end)
    first, last = (
        stage.obstacles(course.first, item.shape.middle(pose), SURROUNDINGS, item.id) for pose in poses[[0, -1]]
    )
    return Errand(item, poses, (first, last if len(poses) > 1 else []), shared=step.hands == "both")


class Chooser:
    def __init__(self, arms: Arms, side: Side, manner: Manner) -> None:
        self._manner = manner
        self._arms, self._elbow, self._wrist = arms, f"{side[0]}_elbow", f"{side[0]}_wrist"
        self.gripper = Gripper(arms.stance.character.hands[side])
        self._shoulder = arms.frames(arms.stance.posture, f"{side[0]}_shoulder")[:3, 3]
        self._outwards = arms.stance.root[:3, 1] * -lateral_sign(side)[1]
        self._handy = self._shoulder + arms.stance.root[:3, :3] @ HANDY

    def choose(
        self, how: Handling, recorded: np.ndarray | None, errand: Errand, shape: np.ndarray | None = None
    ) -> Grip:
        grip = self._press(how, errand) if how.press else self._grasp(how, recorded, errand)
        return self.gripper.with_clear_approach(grip, errand.item.shape, errand.around)

    def _press(self, how: Handling, errand: Errand) -> Grip:
        shape, back = errand.item.shape, invert(errand.poses[0])
        places = how.places or [placings.handy_point(shape, apply(back, self._handy), apply(back, self._shoulder))]

        def backwards(found: tuple[np.ndarray, np.ndarray]) -> float:
            """How far the piece comes at the finger there. Of a switch's two ends, this picks the one that goes in."""
            return float((apply(back @ errand.poses[-1], found[0]) - found[0]) @ found[1])

        point, normal = min((shape.nearest_point(np.eye(4), place) for place in places), key=backwards)
        tip = self.gripper.centres(POINTING)[self.gripper.sensors.names.index("index-tip")]
        obstacles = [Obstacle(shape, np.eye(4)), *errand.around]
        found = placings.pointing_at(self.gripper, POINTING, point, normal, obstacles).best(REACH_TRIALS)
        wrist = self._within_reach(found, tip, errand).best(1).wrists[0]
        return Grip(wrist, POINTING, POINTING, tip, -normal @ wrist[:3, :3])

    def _grasp(self, how: Handling, recorded: np.ndarray | None, errand: Errand) -> Grip:
        """The recorded grasp if it will do, else the best near it, else the best anywhere."""
        shape, grips = errand.item.shape, []
        types = [how.grasp_type] if how.grasp_type else placings.suitable_types(shape, self.gripper.hand.length)
        if recorded is not None:
            found = placings.near_recorded(self.gripper, recorded)
            for trial, bound in ((found.best(1), GOOD_ENOUGH), (found, HOPELESS)):
                grips.append(self._best(PROTOTYPES[types[0]], trial, errand, faithful=True))
                if grips[-1].cost < bound:
                    return grips[-1]
        middles, around = self._middles(how, errand), errand.around
        for rank, prototype in enumerate(map(PROTOTYPES.__getitem__, types)):
            each = [placings.all_round(self.gripper, prototype, shape, middle, around) for middle in middles]
            found = Placings(*map(np.concatenate, zip(*each, strict=True))).best(REACH_TRIALS)
            grip = self._best(prototype, found, errand, faithful=False)
            grips.append(replace(grip, cost=grip.cost + TYPE_COST * rank + (0 if recorded is None else HOPELESS / 2)))
            if grip.cost < GOOD_ENOUGH:
                break
        return min(grips, key=lambda grip: grip.cost)

    def _middles(self, how: Handling, errand: Errand) -> list[np.ndarray]:
        """The few places on the piece that are worth a search: those that stay nearest to the hand's liking."""
        shape, back = errand.item.shape, invert(errand.poses[0])
        places, liked = how.places, self._handy
        if errand.shared:  # each hand keeps to its own side
            liked = shape.middle(errand.poses[0]) + self._outwards * shape.radius
            if len(places) < 2:
                extent = np.abs(
                    (shape.outline - shape.centre) @ (aside := self._outwards @ errand.poses[0][:3, :3])
                ).max()
                places = [shape.centre + aside * max(extent - HAND_ROOM, 0)]
        elif not places and errand.item.actuator and shape.radius > HAND_ROOM:
            places = placings.protrusions(shape)
        elif not places:
            places = [placings.handy_point(shape, apply(back, liked))]
        remoteness = [np.linalg.norm(apply(errand.poses, place) - liked, axis=1).max() for place in places]
        return [places[i] for i in np.argsort(remoteness, kind="stable")[: PLACES_TRIED * (1 if how.places else 2)]]

    def too_large_by(self, action: Action, grip: Grip, item: SceneObject) -> float:
        """Metres by which an object is too thick to be lifted. A recorded grasp is trusted; a hook needs no thumb."""
        unproven = action.kind == "PickAndPlace" and action.grasp is None and action.grasp_type != "HOOK"
        excess = float(np.min(item.shape.upper - item.shape.lower)) - BULKY * self.gripper.hand.length
        return max(excess, 0.0) if unproven and not grip.opposed else 0.0

    def _best(self, prototype: Prototype, found: Placings, errand: Errand, *, faithful: bool) -> Grip:
        """With `faithful` the placings' own costs count to the end; otherwise they only guide the search."""
        centre, grips = self.gripper.hand.grip[:3, 3], []
        ranked = self._within_reach(found, centre, errand)
        for i in np.argsort(ranked.costs, kind="stable")[:CLOSING_TRIALS]:
            grip = self.gripper.close(prototype, found.wrists[i], errand.item.shape, errand.around)
            grips.append(
                replace(grip, cost=grip.cost + self._effort(grip.wrist, centre, errand) + faithful * found.costs[i])
            )
        return min(grips, key=lambda grip: grip.cost)

    def _within_reach(self, found: Placings, centre: np.ndarray, errand: Errand) -> Placings:
        return Placings(found.wrists, found.costs + [self._effort(wrist, centre, errand) for wrist in found.wrists])

    def _effort(self, wrist: np.ndarray, centre: np.ndarray, errand: Errand) -> float:
        """The cost of taking a hand with this place on the object through the errand."""
        posture, costs, last = self._arms.stance.posture, [], len(errand.poses) - 1
        for i, pose in enumerate(errand.poses):
            aim = Aim(pose @ wrist, centre, AT_ENDS if i in (0, last) else ON_THE_WAY)
            posture, cost = self._arms.solve([aim], posture) if i else self._arms.settle(aim, posture)
            if i in (0, last) and (obstacles := errand.obstacles[i > 0]):
                elbow, hand = (self._arms.frames(posture, joint)[:3, 3] for joint in (self._elbow, self._wrist))
                gaps = clearance(obstacles, np.linspace(elbow, hand, 4)[:3], FOREARM)[0] - FOREARM
                cost += float(np.sum(gaps**2)) / 0.008**2
            costs.append(min(cost, MOST_FOR_A_MISS) + np.log1p(max(cost - MOST_FOR_A_MISS, 0.0)) * (10 if i else 100))
        return float(costs[0] + costs[-1] + np.max(costs)) / 3
