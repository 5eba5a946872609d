"""Replay's grasp search with the wrist pinned: the body says where the hand is, and only the fingers are free."""

from typing import NamedTuple

import numpy as np

from actioncap.body.flesh import Flesh
from actioncap.body.hand import JOINT_NAMES, TIPS, Hand
from actioncap.body.solver import Prior
from actioncap.geometry.transforms import invert
from actioncap.models.postures import posture_model
from actioncap.models.prototypes import POINTING, PROTOTYPES
from actioncap.replay.grasp.closing import Hands, close
from actioncap.replay.grasp.errand import Errand
from actioncap.replay.grasp.opening import GIVE, opened
from actioncap.replay.grasp.places import suitable_types
from actioncap.replay.grasp.scoring import Scorer, Wish
from actioncap.replay.grasp.search import AT_FIRST, AT_LAST, FINE_CONTACT, ROUGH_CONTACT
from actioncap.replay.grasp.touch import Feeler
from actioncap.replay.stage import SURROUNDINGS, Stage
from actioncap.scene.annotation import GraspType

ROUGHLY, FINELY = AT_FIRST._replace(shift=0.0, reach=0.045), AT_LAST._replace(shift=0.0)
# Each type of grasp is closed from these closures, and again from each with its posture jogged by these radians.
CLOSURES, JOG = np.array([-0.3, 0.0, 0.3, 0.6, 0.9]), np.radians(9)
# So many types have their best hands settled with the skin, and so many hands each.
FINALISTS, SETTLED = 3, 2
# What a type costs that the object doesn't afford, or that isn't usual for its shape.
UNUSUAL = 15.0
# A digit touches within these metres.
TOUCHING = 0.003
_INDEX_TIP = JOINT_NAMES.index("index3")


class Grasp(NamedTuple):
    kind: GraspType | None  # None for a press of the fingertip
    angles: np.ndarray  # (22,)
    opened: np.ndarray  # (22,) on the way in and out
    bearing: np.ndarray  # the joints whose bones lie on the object
    depth: float  # metres that the skin is in the object at most
    holds: bool  # whether two digits get to the object, or in a press the fingertip


def feeler_at(flesh: Flesh, stage: Stage, name: str, frame: int, wrist: np.ndarray) -> tuple[Feeler, np.ndarray]:
    """For a hand at an object in one frame, and that hand's wrist in the object's frame."""
    item, pose = stage.scene.objects[name], stage.pose(name, frame)
    around = stage.obstacles(frame, wrist[:3, 3], SURROUNDINGS, name)
    return Feeler(flesh, Errand(item, pose[None], (around, []), shared=False, lifted=False)), invert(pose) @ wrist


def working_points(hand: Hand, *, pressed: bool) -> np.ndarray:
    """Where (n, 3) in the hand's frame an object lies: at the pointing fingertip, or else in the grip or in a pinch."""
    if pressed:
        return hand.keypoints(np.eye(4), POINTING)[TIPS[1:2]]
    return np.array([hand.grip[:3, 3], hand.keypoints(np.eye(4), PROTOTYPES["TIP"].at(0.3))[TIPS[:2]].mean(axis=0)])


def press(feeler: Feeler, wrist: np.ndarray) -> Grasp:
    bearing, prior = np.array([_INDEX_TIP]), Prior(POINTING[None], np.eye(len(POINTING)) / GIVE**2)
    hands, linkage = Hands(wrist[None], POINTING[None]), feeler.flesh.hand.skeleton.linkage
    for feel, firmness in ((feeler.roughly, ROUGHLY), (feeler.finely, FINELY)):
        hands = close(linkage, feel, hands, prior, bearing, firmness._replace(slide=np.inf))
    touching, depth = _contact(feeler, hands)
    return Grasp(None, hands.angles[0], POINTING, bearing, depth, _INDEX_TIP in touching)


def grasp(feeler: Feeler, wrist: np.ndarray) -> Grasp:
    """The best of every type's, since the wrist may not suit the type that the object is usually taken with."""
    item, hand, model = feeler.errand.item, feeler.flesh.hand, posture_model()
    usual = [kind for _, kind in item.annotation.affordances if kind] or suitable_types(item.shape, hand.length)
    scorers = {
        kind: Scorer(None, feeler, model, Wish(prototype, UNUSUAL * (kind not in usual), np.zeros((0, 3)), None))
        for kind, prototype in PROTOTYPES.items()
    }
    rough = {kind: _closed(scorer, wrist) for kind, scorer in scorers.items()}
    finalists = sorted(rough, key=lambda kind: rough[kind][1])[:FINALISTS]
    fine = {kind: _settled(scorers[kind], rough[kind][0]) for kind in finalists}
    kind = min(fine, key=lambda kind: fine[kind][1])
    hands, scorer = fine[kind][0], scorers[kind]
    touching, depth = _contact(feeler, hands)
    wide = opened(feeler, hands, PROTOTYPES[kind], scorer.bearing, model)
    # No firm grasp is asked for: a captured wrist is a centimetre or two off, and the body shows that it held.
    bearing = touching[touching > 0]
    return Grasp(kind, hands.angles[0], wide, bearing, depth, len(set((bearing - 1) // 4)) > 1)


def _closed(scorer: Scorer, wrist: np.ndarray) -> tuple[Hands, float]:
    """The best few hands of a type, as spheres, and the least cost."""
    feeler, prototype, skeleton = scorer.feeler, scorer.wish.prototype, scorer.feeler.flesh.hand.skeleton
    starts = np.tile(prototype.at(CLOSURES), (2, 1))
    starts[len(CLOSURES) :] += np.random.default_rng(0).normal(0, JOG, (len(CLOSURES), starts.shape[1]))
    prior = Prior(scorer.prior.mean + (starts - prototype.at(0.5)) / 2, scorer.prior.precision)
    hands = Hands(np.tile(wrist, (len(starts), 1, 1)), skeleton.clip(starts))
    hands = close(skeleton.linkage, feeler.roughly, hands, prior, scorer.bearing, ROUGHLY)
    costs = scorer.of_closed(hands, feeler.roughly(*hands), ROUGH_CONTACT)[1]
    return Hands(*(values[np.argsort(costs)[:SETTLED]] for values in hands)), float(costs.min())


def _settled(scorer: Scorer, start: Hands) -> tuple[Hands, float]:
    feeler, prior = scorer.feeler, Prior(start.angles, scorer.prior.precision)
    hands = close(feeler.flesh.hand.skeleton.linkage, feeler.finely, start, prior, scorer.bearing, FINELY)
    costs = scorer.of_closed(hands, feeler.finely(*hands), FINE_CONTACT)[1]
    return Hands(*(values[[costs.argmin()]] for values in hands)), float(costs.min())


def _contact(feeler: Feeler, hand: Hands) -> tuple[np.ndarray, float]:
    """The joints whose bones touch the object, and the skin's greatest depth in it."""
    joints, _, (gaps,), _ = feeler.finely(*hand).thing
    return np.unique(joints[gaps < TOUCHING]), max(-float(gaps.min()), 0.0)
