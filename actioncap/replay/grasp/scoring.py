"""How good a grasp is: its contact, its stability, how likely its posture is, and how comfortable the arm.

Costs are in squared standard deviations, and lower is better.
"""

from typing import NamedTuple

import numpy as np

from actioncap.body.hand import ANGLE_NAMES, BASES, JOINT_NAMES, TIPS
from actioncap.body.solver import Prior
from actioncap.geometry.transforms import angle_between, apply, cross, make_pose, perpendicular, unit
from actioncap.models.postures import PostureModel
from actioncap.models.prototypes import Prototype
from actioncap.replay.arms import Arms
from actioncap.replay.grasp.closing import Hands
from actioncap.replay.grasp.effort import efforts
from actioncap.replay.grasp.stability import squeezes
from actioncap.replay.grasp.touch import SPHERE_RANGES, Feeler, Probes, Touch
from actioncap.replay.stage import clearance

# The weights of the log of the squeeze, of the posture's unlikeliness and of the arm's effort.
STABILITY, LIKELIHOOD, COMFORT = 22.0, 0.1, 0.7
# Past this squeeze, as a multiple of the load, a grasp is not secure, and stability weighs double. Past the second
# it may slip, and past the third it doesn't hold at all.
SECURE, MAY_SLIP, HOLDS_BELOW = 1.6, 2.3, 10.0
# Standard deviations in metres: of a bearing bone's gap, which counts no further than the second; and of a depth.
LOOSE, LOOSEST, SUNK = 0.004, 0.015, 0.001
# The deepest point costs so many more for each further distance at which a contact hardly bears.
TOO_DEEP = 8.0
# Before a hand is closed: the deviation of any gap or depth, and the gap at which a contact hardly bears.
UNCLOSED, UNCLOSED_CONTACT = 0.008, 0.02
# The deviation of the hand's orientation from the easiest, in radians.
AWKWARD = np.radians(30)
# Leaving a recorded grasp or a given place by these radians or metres costs one standard deviation. A place may lie
# anywhere within a share of the hand's length from its grip.
FAITHFUL_TURN, FAITHFUL_SHIFT, PLACE_ROOM = np.radians(6), 0.007, 0.15
# An object that something else supports is turned with a lever of these metres.
GUIDING_LEVER = 0.02
# The side of a digit presses with this share of its pad's strength, and the thumb or the palm with this multiple.
SIDEWAYS, STRONGER = 0.4, 1.4
# A pad covers this radius in metres. It has no hold where the normals under it agree less than the first of these, as
# on a thin lip, and full hold from the second.
PAD_RADIUS, FLATNESS = 0.004, (0.6, 0.95)
# What it costs to put a finger in a hollow between these shares of the hand's length across.
INTRUSION, HOLLOWS, HOLLOW_STEPS = 25.0, (0.27, 0.5), 5
# What it costs to have the palm over a cup: nothing and all of it at these cosines of its angle from straight down.
COVERING, PALM_DOWN = 25.0, (0.4, 0.75)
# A type's postures vary by these shares of its closing, together and digit by digit, and by these radians at a joint.
TOGETHER, BY_DIGIT, BY_JOINT, BY_SPREAD = 0.5, 0.3, np.radians(11), np.radians(5)
# The posture model has this share of its own weight, beside that.
LEARNED = 0.25

_BONES = np.setdiff1d(np.arange(len(JOINT_NAMES)), TIPS)
_CHIEF_TIPS = TIPS[:3] - 1
_DIGITS: np.ndarray = np.where(_BONES > 1, (_BONES - 1) // 4, -1)
_KNUCKLES = BASES[_DIGITS]


class Wish(NamedTuple):
    """What the task asks of a grasp."""

    prototype: Prototype
    handicap: float  # for a type that is less likely
    places: np.ndarray  # (n, 3) to be near one of; may be empty
    shape: np.ndarray | None  # (22,) as recorded
    recorded: np.ndarray | None = None  # (4, 4) the grip frame


class Scorer:
    def __init__(self, arms: Arms | None, feeler: Feeler, model: PostureModel, wish: Wish) -> None:
        """Without `arms` the wrist is given, and only the fingers are judged."""
        self._arms, self._errand, self._hand = arms, feeler.errand, feeler.flesh.hand
        self.feeler, self.model, self.wish = feeler, model, wish
        self.bearing = np.intersect1d([JOINT_NAMES.index(bone) for bone in wish.prototype.bones], feeler.spheres.joints)
        prior = _prior(wish.prototype, model)
        self.prior = prior if wish.shape is None else prior._replace(mean=wish.shape)

    def of_wrists(self, wrists: np.ndarray) -> np.ndarray:
        """What wrists (n, 4, 4) cost, whatever the fingers do."""
        if self._arms is None:
            return np.zeros(len(wrists))
        return self._straying(wrists) + COMFORT * efforts(self._arms, self._errand, wrists, self._hand.grip[:3, 3])

    def guess(self, wrists: np.ndarray, daring: float) -> np.ndarray:
        """Far cheaper than that: how far each is turned from what the arm finds easy there, and sunk in anything."""
        assert self._arms
        pose, places, room = self._errand.poses[0], wrists[:, :3, 3], self.feeler.spheres.radii.max()
        anyhow = make_pose(apply(pose, places.mean(axis=0)))[None, None]
        easy = self._arms.efforts(anyhow, np.zeros(3), np.array([0.01]), lever=1e-4)[1][0, 0]
        turned = angle_between(pose @ wrists, self._arms.frames(easy, self._arms.skeleton.names[-1]))
        sunk = room - clearance(self.feeler.thing + self.feeler.others, places, room)[0]
        return ((1 - daring) * turned / AWKWARD) ** 2 + (sunk / UNCLOSED) ** 2 + self._covering(wrists)

    def of_unclosed(self, hands: Hands) -> np.ndarray:
        touch = self.feeler.roughly(*hands)
        loose = np.mean(np.minimum(touch.pads(self.bearing).gaps, SPHERE_RANGES[0]) ** 2, axis=1)
        misfit = (loose + self._sunk(touch)) / UNCLOSED**2
        return misfit + self._intruding(touch) + STABILITY / 2 * np.log(self._squeezes(touch, UNCLOSED_CONTACT))

    def of_closed(self, hands: Hands, touch: Touch, contact: float) -> tuple[np.ndarray, np.ndarray]:
        """Squeezes (n,) and whole costs (n,). A contact bears fully at no gap, and hardly at `contact` metres."""
        squeeze, oddness = self._squeezes(touch, contact), hands.angles - self.prior.mean
        loose = np.mean(np.minimum(touch.pads(self.bearing).gaps, LOOSEST) ** 2, axis=1) / LOOSE**2
        too_deep = np.maximum(-touch.thing.gaps.min(axis=1) / contact - 1, 0)
        sunk = self._sunk(touch) / SUNK**2 + (TOO_DEEP * too_deep) ** 2
        unlikely = 2 * (self.model.log_likelihood(self.prior.mean) - self.model.log_likelihood(hands.angles))
        unlikely += np.vecdot(oddness @ self.prior.precision, oddness)
        costs = loose + sunk + STABILITY * np.log(squeeze * np.maximum(squeeze / SECURE, 1)) + LIKELIHOOD * unlikely
        return squeeze, costs + self._intruding(touch) + self.of_wrists(hands.wrists) + self.wish.handicap

    def _sunk(self, touch: Touch) -> np.ndarray:
        return touch.whole.sunk + self.feeler.with_core(touch.frames).sunk

    def has_hold(self, hand: Hands) -> bool:
        """Whether one hand can carry the object, or has at least got round a part far from where it balances."""
        touch = self.feeler.finely(*hand)
        return any(self._squeezes(touch, LOOSE / 2, carrying=carrying)[0] < HOLDS_BELOW for carrying in (True, False))

    def _squeezes(self, touch: Touch, contact: float, *, carrying: bool = True) -> np.ndarray:
        shape, pads = self._errand.item.shape, touch.pads(_BONES)
        if self._errand.lifted and carrying:
            load, lever = shape.centre_of_mass, shape.radius / 4
        else:
            load, lever = apply(touch.frames[:, :1], self._hand.grip[:3, 3]), GUIDING_LEVER
        shares = np.exp(-((np.maximum(pads.gaps, 0) / contact) ** 2))
        points, normals = self._under(pads, shares > 0.01)
        shares *= np.interp(np.linalg.norm(normals, axis=-1), FLATNESS, [0, 1])
        # A finger presses best with its pad, and the way that its knuckle closes it.
        knuckles, facing = touch.frames[:, _KNUCKLES], np.vecdot(unit(normals), touch.frames[..., :3, 2][:, _BONES])
        closing = np.vecdot(unit(normals), unit(cross(points - knuckles[..., :3, 3], knuckles[..., :3, 1])))
        pressing = np.minimum(facing, closing, where=_DIGITS > 0, out=facing)
        shares *= np.clip(SIDEWAYS + pressing, 0, 1)
        # A digit has one strength, however many of its bones touch.
        shares /= np.sqrt(np.maximum(shares**2 @ np.equal.outer(_DIGITS, _DIGITS), 1))
        return squeezes(points - load, -unit(normals), shares * np.where(_DIGITS > 0, 1.0, STRONGER), lever)

    def _under(self, pads: Probes, bearing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The surface's point under each pad that is bearing, and the mean of its normals round there."""
        points, normals, own = np.zeros_like(pads.points), np.zeros_like(pads.points), pads.normals[bearing]
        points[bearing] = pads.points[bearing] - own * pads.gaps[bearing, None]
        first = perpendicular(own)
        ring = np.array([first, -first, cross(own, first), cross(first, own)]) + own / 4
        normals[bearing] = clearance(self.feeler.thing, points[bearing] + PAD_RADIUS * ring, 2 * PAD_RADIUS)[1].mean(0)
        return points, normals

    def _intruding(self, touch: Touch) -> np.ndarray:
        """People keep their fingers out of a cup that they could go round: one whose far wall is behind a fingertip."""
        tips, steps = touch.pads(_CHIEF_TIPS), np.linspace(*HOLLOWS, HOLLOW_STEPS) * self._hand.length
        behind = tips.points[..., None, :] + tips.normals[..., None, :] * steps[:, None]
        step, walls = steps[1] - steps[0], np.zeros(tips.gaps.shape, bool)
        if self._errand.lifted and self.wish.recorded is None and not len(self.wish.places):
            walls = (clearance(self.feeler.thing, behind, step)[0] < step / 2).any(axis=-1) & (tips.gaps < LOOSEST)
        return np.where(walls.any(axis=1), INTRUSION, 0.0)

    def _covering(self, wrists: np.ndarray) -> np.ndarray:
        """People take a cup from the side, and keep their palm off its mouth."""
        if not (self._errand.lifted and self.wish.recorded is None and self._errand.is_a_cup):
            return np.zeros(len(wrists))
        palm_down = wrists[:, :3, 2] @ self._errand.poses[0][2, :3]
        return COVERING * np.interp(palm_down, PALM_DOWN, [0, 1])

    def _straying(self, wrists: np.ndarray) -> np.ndarray:
        grips, wish = wrists @ self._hand.grip, self.wish
        if wish.recorded is not None:
            shifts = np.linalg.norm(grips[:, :3, 3] - wish.recorded[:3, 3], axis=1)
            return (angle_between(grips, wish.recorded) / FAITHFUL_TURN) ** 2 + (shifts / FAITHFUL_SHIFT) ** 2
        if not len(wish.places):
            return self._covering(wrists)
        shifts = np.linalg.norm(grips[:, None, :3, 3] - wish.places, axis=2).min(axis=1)
        return (np.maximum(shifts - PLACE_ROOM * self._hand.length, 0) / FAITHFUL_SHIFT) ** 2


def _prior(prototype: Prototype, model: PostureModel) -> Prior:
    """Hands of this type: free to close, and otherwise as the posture model has them."""
    closings = np.vstack([TOGETHER * (prototype.narrow - prototype.wide), BY_DIGIT * prototype.closings])
    alone = np.diag([BY_SPREAD if name.endswith("spread") else BY_JOINT for name in ANGLE_NAMES])
    typical = Prior(prototype.at(0.5), np.linalg.inv(closings.T @ closings + alone**2))
    learned = model.prior_near(typical.mean)
    precision = typical.precision + LEARNED * learned.precision
    weighted = typical.precision @ typical.mean + LEARNED * learned.precision @ learned.mean
    return Prior(np.linalg.solve(precision, weighted), precision)
