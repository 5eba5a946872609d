"""Chooses how this body takes hold of an object: well fitted, clear of other things, and within its arm's reach."""

from dataclasses import dataclass, replace

import numpy as np

from actioncap.actions.model import Action
from actioncap.body.hand import Side
from actioncap.geometry.transforms import apply, invert
from actioncap.models.prototypes import POINTING, PROTOTYPES, Prototype
from actioncap.replay import placings
from actioncap.replay.arms import Aim, Arms
from actioncap.replay.grip import Grip, Gripper
from actioncap.replay.placings import Placings
from actioncap.replay.stage import Obstacle, clearance
from actioncap.scene.model import SceneObject

# So many placings are tried for reach, and so many of those have the hand closed on them.
REACH_TRIALS, CLOSING_TRIALS = 100, 12
# A recorded grasp that costs less than this is kept without a search.
GOOD_ENOUGH = 40.0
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

    @property
    def around(self) -> list[Obstacle]:
        """The obstacles of both ends, in the object's frame."""
        ends = zip(invert(self.poses[[0, -1]]), self.obstacles, strict=True)
        return [Obstacle(shape, back @ pose) for back, obstacles in ends for shape, pose in obstacles]


class Chooser:
    def __init__(self, arms: Arms, side: Side) -> None:
        self._arms, self._elbow, self._wrist = arms, f"{side[0]}_elbow", f"{side[0]}_wrist"
        self.gripper = Gripper(arms.stance.character.hands[side])
        self._shoulder = arms.frames(arms.stance.posture, f"{side[0]}_shoulder")[:3, 3]
        self._handy = self._shoulder + arms.stance.root[:3, :3] @ HANDY

    def press(self, action: Action, errand: Errand) -> Grip:
        shape, back = errand.item.shape, invert(errand.poses[0])
        aimed = errand.item.annotation.sites[action.site] if action.site else action.point
        if aimed is None:
            aimed = placings.handy_point(shape, apply(back, self._handy), apply(back, self._shoulder))
        point, normal = shape.nearest_point(np.eye(4), aimed)
        tip = self.gripper.centres(POINTING)[self.gripper.sensors.names.index("index-tip")]
        obstacles = [Obstacle(shape, np.eye(4)), *errand.around]
        found = placings.pointing_at(self.gripper, POINTING, point, normal, obstacles).best(REACH_TRIALS)
        wrist = self._within_reach(found, tip, errand).best(1).wrists[0]
        return Grip(wrist, POINTING, POINTING, tip, -normal @ wrist[:3, :3])

    def grasp(self, action: Action, recorded: np.ndarray | None, errand: Errand) -> Grip:
        shape, hand = errand.item.shape, self.gripper.hand
        types = [action.grasp_type] if action.grasp_type else placings.suitable_types(shape, hand.length)
        if recorded is not None:
            prototype, found = PROTOTYPES[types[0]], placings.near_recorded(self.gripper, recorded)
            grip = self._best(prototype, found.best(1), errand, faithful=True)
            return grip if grip.cost < GOOD_ENOUGH else self._best(prototype, found, errand, faithful=True)
        if action.site:
            middle = errand.item.annotation.sites[action.site]
        else:
            middle = placings.handy_point(shape, apply(invert(errand.poses[0]), self._handy))
        grips = []
        for rank, prototype in enumerate(map(PROTOTYPES.__getitem__, types)):
            found = placings.all_round(self.gripper, prototype, shape, middle, errand.around).best(REACH_TRIALS)
            grip = self._best(prototype, found, errand, faithful=False)
            grips.append(replace(grip, cost=grip.cost + TYPE_COST * rank))
        return min(grips, key=lambda grip: grip.cost)

    def is_too_large(self, action: Action, grip: Grip, item: SceneObject) -> bool:
        """Whether the object can't be lifted for its size. A recorded grasp is trusted, and a hook needs no thumb."""
        unproven = action.kind == "PickAndPlace" and action.grasp is None and action.grasp_type != "HOOK"
        bulky = np.min(item.shape.upper - item.shape.lower) > BULKY * self.gripper.hand.length
        return bool(unproven and bulky and not grip.opposed)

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
