"""Searches wrist poses and the posture model's low-dimensional space together.

Placings are screened, and the hand is closed on the best. These breed: each child has its wrist and its latent posture
jogged, and is closed again. So far the hand is spheres; the best few then have their skin settled on the surface.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.spatial.transform import Rotation

from actioncap.body.solver import Prior
from actioncap.geometry.transforms import apply, invert, make_pose
from actioncap.replay.grasp.closing import Feel, Firmness, Hands, close
from actioncap.replay.grasp.grip import distinct
from actioncap.replay.grasp.placings import Placings
from actioncap.replay.grasp.scoring import SECURE, Scorer

# So many placings are tried for reach, so many of those for fit, and so many have the hand closed on them.
REACHED, FITTED, CLOSED = 400, 200, 28
# Closing changes what a wrist costs. So in screening, a cost past the first counts ever less, until the second.
TOLERABLE, TOO_AWKWARD = 8.0, 100.0
# Breeding goes on past the first number of generations only for a lifted thing, until its grasp is very good.
GENERATIONS, PARENTS, CHILDREN, SETTLED, POLISHES = (2, 9), 4, 4, 3, 6
# A child's wrist is jogged by these metres and radians, and its latent posture by this much.
JOG_SHIFT, JOG_TURN, JOG_POSTURE = 0.007, np.radians(8), 0.12
# Children take turns at these multiples of that: with spheres, and with skin.
ROUGH_JOGS, FINE_JOGS = np.array([0.25, 0.5, 0.9, 1.5]), np.array([0.15, 0.3, 0.45, 0.6])
# A hand starts to close from this much further open than it will end, and a child from half of that.
SLACK = 0.25
# A type of grasp is given up when it costs this much more than the best.
OUTCLASSED = 15.0
# A secure grasp that costs less than this ends the search.
GOOD_ENOUGH = 32.0

AT_FIRST = Firmness(9, tips=0.001, bones=0.003, depth=6e-4, shift=0.012, turn=np.radians(10), reach=0.035, slide=0.003)
AGAIN = AT_FIRST._replace(rounds=6)
AT_LAST = Firmness(6, tips=2e-4, bones=6e-4, depth=2e-4, shift=0.003, turn=np.radians(3), reach=0.007, slide=0.006)
# A contact hardly bears at these metres: for spheres, and for skin.
ROUGH_CONTACT, FINE_CONTACT = 0.003, 0.001


class Trials(NamedTuple):
    wrists: np.ndarray  # (n, 4, 4)
    angles: np.ndarray  # (n, 22)
    leanings: np.ndarray  # (n, 22) the posture that each would have if the object let it
    costs: np.ndarray  # (n,)


class Found(NamedTuple):
    hand: Hands  # of one
    squeeze: float
    cost: float
    scorer: Scorer
    rivals: Trials | None = None  # the others of its type that were bred

    @property
    def is_good(self) -> bool:
        return self.squeeze < SECURE and self.cost < GOOD_ENOUGH


_Rows = TypeVar("_Rows", Trials, Placings)


def joined(*several: _Rows) -> _Rows:
    return type(several[0])(*map(np.concatenate, zip(*several, strict=True)))


def search(starts: dict[Scorer, Placings], random: np.random.Generator, daring: float = 0.0) -> Found:
    """The best grasp of any of these types. Each is bred for as long as it may yet win.

    With `daring` from 0 to 1, the screening cares less for the arm's comfort.
    """
    breeds = [_Breed(scorer, placings, daring) for scorer, placings in starts.items()]
    for generation in range(GENERATIONS[1]):
        breeds = list(_hopeful(breeds))
        least = min(breed.trials.costs.min() for breed in breeds)
        if generation >= GENERATIONS[0] and (least < GOOD_ENOUGH / 2 or not breeds[0].is_lifted):
            break
        for breed in breeds:
            breed.multiply(random)
    return min((breed.settled() for breed in _hopeful(breeds)), key=lambda found: found.cost)


def polished(found: Found, random: np.random.Generator) -> Found:
    """Breed on with the skin itself, which is slow, for as long as the grasp isn't good."""
    skeleton = found.scorer.feeler.flesh.hand.skeleton
    for _ in range(POLISHES):
        if found.is_good:
            break
        parents = Hands(*(np.repeat(values, CHILDREN, axis=0) for values in found.hand))
        wrists, changes = _jogged(found.scorer, parents, random, FINE_JOGS)
        child = _settled(found.scorer, Hands(wrists, skeleton.clip(parents.angles + changes)))
        found = min(found, child, key=lambda each: each.cost)._replace(rivals=found.rivals)
    return found


def runners_up(best: Found) -> list[Found]:
    """A few grasps unlike the best and unlike each other, since another arm may prefer one of those."""
    if best.rivals is None:
        return []
    rivals, _ = _best(best.rivals, best.rivals.costs, len(best.rivals.costs))
    chosen = np.array(distinct(np.vstack([best.hand.wrists, rivals.wrists]))[1:], int) - 1
    return [_settled(best.scorer, Hands(rivals.wrists[[i]], rivals.angles[[i]])) for i in chosen]


class _Breed:
    """Grasps of one type."""

    def __init__(self, scorer: Scorer, placings: Placings, daring: float) -> None:
        self._scorer, self._feeler, self._hand = scorer, scorer.feeler, scorer.feeler.flesh.hand
        self.is_lifted = scorer.feeler.errand.lifted
        prototype, clip = scorer.wish.prototype, self._hand.skeleton.clip
        self._closing = prototype.narrow - prototype.wide

        placings, _ = _best(placings, scorer.guess(placings.wrists, daring), REACHED)
        placings, costs = _best(placings, scorer.of_wrists(placings.wrists), round(FITTED * (1 + daring)))
        costs = (1 - daring) * TOLERABLE * np.log1p(costs / TOLERABLE) + np.maximum(costs - TOO_AWKWARD, 0)
        costs += scorer.of_unclosed(Hands(placings.wrists, clip(prototype.at(placings.closures))))
        (wrists, closures), _ = _best(placings, costs, CLOSED)
        leanings = scorer.prior.mean + np.outer(closures - 0.5, self._closing) * (scorer.wish.shape is None)
        self.trials = self._closed(Hands(wrists, clip(prototype.at(closures - SLACK))), leanings, AT_FIRST)

    def multiply(self, random: np.random.Generator) -> None:
        fittest, _ = _best(self.trials, self.trials.costs, PARENTS)
        parents = joined(*[fittest] * CHILDREN)
        sizes = np.repeat(ROUGH_JOGS, len(fittest.costs))
        wrists, changes = _jogged(self._scorer, Hands(parents.wrists, parents.angles), random, sizes)
        opening = np.outer(sizes, SLACK / 2 * self._closing)
        children = Hands(wrists, self._hand.skeleton.clip(parents.angles + changes - opening))
        self.trials = joined(self.trials, self._closed(children, parents.leanings + changes, AGAIN))

    def settled(self) -> Found:
        trials, _ = _best(self.trials, self.trials.costs, SETTLED)
        return _settled(self._scorer, Hands(trials.wrists, trials.angles))._replace(rivals=self.trials)

    def _closed(self, start: Hands, leanings: np.ndarray, firmness: Firmness) -> Trials:
        hands = _close(self._scorer, self._feeler.roughly, start, leanings, firmness, self._scorer.bearing)
        return Trials(*hands, leanings, self._scorer.of_closed(hands, self._feeler.roughly(*hands), ROUGH_CONTACT)[1])


def _settled(scorer: Scorer, start: Hands) -> Found:
    """The best of these hands, once their skin lies on the surface."""
    # Whatever bone has come to touch helps to hold, as the palm often does, so it is laid on too.
    joints, _, gaps, _ = scorer.feeler.roughly(*start).thing
    bearing = np.union1d(scorer.bearing, joints[(gaps < ROUGH_CONTACT / 2).any(axis=0)])
    hands = _close(scorer, scorer.feeler.finely, start, start.angles, AT_LAST, bearing)
    squeezes, costs = scorer.of_closed(hands, scorer.feeler.finely(*hands), FINE_CONTACT)
    i = np.argmin(costs)
    return Found(Hands(hands.wrists[[i]], hands.angles[[i]]), squeezes[i], costs[i], scorer)


def _close(
    scorer: Scorer, feel: Feel, start: Hands, leanings: np.ndarray, firmness: Firmness, bearing: np.ndarray
) -> Hands:
    """Drifting towards the nearest given place, or else to where a lifted thing balances."""
    hand, errand, places, focus = scorer.feeler.flesh.hand, scorer.feeler.errand, scorer.wish.places, None
    if errand.lifted and scorer.wish.recorded is None and not len(places):
        places = errand.item.shape.centre_of_mass[None]
    if len(places):
        grips = apply(start.wrists, hand.grip[:3, 3])
        focus = places[np.linalg.norm(grips[:, None] - places, axis=2).argmin(axis=1)]
    return close(hand.skeleton.linkage, feel, start, Prior(leanings, scorer.prior.precision), bearing, firmness, focus)


def _jogged(
    scorer: Scorer, hands: Hands, random: np.random.Generator, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """New wrists, and the changes of posture that steps in the latent space make. A recorded shape stays."""
    model, grip = scorer.model, scorer.feeler.flesh.hand.grip
    shifts, turns = random.normal(0, sizes[:, None], (2, len(hands.wrists), 3))
    jogs = make_pose(JOG_SHIFT * shifts, Rotation.from_rotvec(JOG_TURN * turns).as_matrix())
    latent = model.encode(hands.angles)
    changes = model.decode(random.normal(latent, sizes[:, None] * JOG_POSTURE)) - model.decode(latent)
    return hands.wrists @ grip @ jogs @ invert(grip), changes * (scorer.wish.shape is None)


def _hopeful(breeds: list[_Breed]) -> Iterator[_Breed]:
    bound = min(breed.trials.costs.min() for breed in breeds) + OUTCLASSED
    return (breed for breed in breeds if breed.trials.costs.min() <= bound)


def _best(rows: _Rows, costs: np.ndarray, count: int) -> tuple[_Rows, np.ndarray]:
    order = np.argsort(costs, kind="stable")[:count]
    return type(rows)(*(values[order] for values in rows)), costs[order]
