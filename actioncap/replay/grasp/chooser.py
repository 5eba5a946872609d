"""Chooses how this body takes hold of an object: firmly, clear of other things, and within its arm's reach."""

from collections.abc import Iterator

import numpy as np

from actioncap.actions.handling import Handling
from actioncap.body.flesh import flesh_of
from actioncap.body.hand import Side
from actioncap.geometry.transforms import Z, apply, rotation_about
from actioncap.models.prototypes import PROTOTYPES
from actioncap.replay.arms import Arms
from actioncap.replay.grasp import placings
from actioncap.replay.grasp.effort import efforts
from actioncap.replay.grasp.errand import Errand, Request
from actioncap.replay.grasp.grip import BULKY, Grip
from actioncap.replay.grasp.memory import fingerprint, remembered
from actioncap.replay.grasp.opening import clearest_approach, opened, palm_first
from actioncap.replay.grasp.places import Places, suitable_types
from actioncap.replay.grasp.placings import Jaws
from actioncap.replay.grasp.press import press
from actioncap.replay.grasp.scoring import COMFORT, MAY_SLIP, Scorer, Wish
from actioncap.replay.grasp.search import Found, joined, polished, runners_up, search
from actioncap.replay.grasp.spans import spans_from, surface_points
from actioncap.replay.grasp.touch import Feeler
from actioncap.replay.manner import Manner

# Each less likely type of grasp costs this much more.
TYPE_COST = 5.0
# A recorded grasp that costs more than this can't be reached, even when turned; a new one is then looked for.
HOPELESS = 400.0
# Searches for a lifted thing go on, each caring this little for comfort at first, until one finds a good grasp.
DARINGS = (0.0, 0.5, 1.0, 0.75, 0.25)
# A tool is picked up for the sake of its uses, and these make every grasp dear, so this cost will do.
TOOL_DARINGS, USABLE = (0.5, 1.0, 0.75), 250.0
# With each of them, a grasp may cost this much more and still be good.
IMPATIENCE = 4.0
# A grip whose flaws are this much greater than the best one's is no alternative to it.
WORSE = 80.0


class Chooser:
    def __init__(self, arms: Arms, side: Side, manner: Manner) -> None:
        self._arms, self._model, self._seed = arms, manner.models.postures, manner.seed
        self.flesh = flesh_of(arms.stance.character, side)

    def choose(
        self, how: Handling, recorded: np.ndarray | None, errand: Errand, shape: np.ndarray | None = None
    ) -> Grip:
        return self.grips(Request(how, recorded, errand, shape))[0]

    def grips(self, request: Request) -> list[Grip]:
        """The best, and then a few that are unlike it."""
        (how, recorded, errand, shape), stance, hand = request, self._arms.stance, self.flesh.hand
        body = hand.side, self.flesh.posed(np.tile(np.eye(4), (len(hand.skeleton.names), 1, 1))).sum(axis=0)
        own = self._arms.angles if stance.seated else slice(None)  # where seated legs are makes no difference
        place = stance.skeleton.linkage, stance.root, stance.posture[own], stance.limits[own]
        things = [[(item.shape.fingerprint, item.pose) for item in end] for end in errand.obstacles]
        thing = errand.item.shape.fingerprint, bool(errand.item.actuator), errand.poses, errand.shared, errand.lifted
        uses = [(ways, [(it.shape.fingerprint, it.pose) for it in around]) for ways, around in errand.uses]
        key = fingerprint(body, place, self._seed, self._model.fingerprint, how, recorded, shape, thing, things, uses)
        return remembered(key, lambda: self._find(*request))

    def _find(self, how: Handling, recorded: np.ndarray | None, errand: Errand, shape: np.ndarray | None) -> list[Grip]:
        feeler, random = Feeler(self.flesh, errand), np.random.default_rng(self._seed)
        on_it = Places(self._arms, self.flesh.hand.side)
        if how.press:
            return press(self._arms, feeler, *on_it.to_press(how, errand), random)
        types = [how.grasp_type] if how.grasp_type else suitable_types(errand.item.shape, self.flesh.hand.length)
        places, found = on_it.to_grasp(how, errand), []
        wishes = [Wish(PROTOTYPES[name], TYPE_COST * rank, places, shape) for rank, name in enumerate(types)]
        if recorded is not None:
            faithful = Scorer(self._arms, feeler, self._model, wishes[0]._replace(places=places[:0], recorded=recorded))
            found.append(search({faithful: placings.near_recorded(self.flesh, recorded)}, random))
        if not found or found[0].cost > HOPELESS:
            found += self._anywhere(wishes, feeler, random)
        best = min(found, key=lambda each: each.cost + HOPELESS / 2 * (each.scorer.wish.recorded is None))
        best = polished(best, random) if errand.lifted and recorded is None else best
        # A recorded grasp is trusted, and a hook needs no thumb.
        needs_squeeze = errand.lifted and recorded is None and how.grasp_type != "HOOK"
        (first, least), *others = ((each, self._flaws(each)) for each in (best, *runners_up(best)))
        firm = max(first.squeeze, MAY_SLIP) if needs_squeeze else np.inf
        worthy = [(each, flaws) for each, flaws in others if flaws < least + WORSE and each.squeeze <= firm]
        return [self._grip(*each, needs_squeeze=needs_squeeze) for each in [(first, least), *worthy]]

    def _flaws(self, found: Found) -> float:
        """Its cost but for the arm's effort, in the unit of that."""
        return float(found.cost / COMFORT - self._effort(found))

    def _effort(self, found: Found) -> float:
        return efforts(self._arms, found.scorer.feeler.errand, found.hand.wrists, self.flesh.hand.grip[:3, 3])[0]

    def _grip(self, found: Found, flaws: float, *, needs_squeeze: bool) -> Grip:
        hand, scorer, feeler, centre = found.hand, found.scorer, found.scorer.feeler, self.flesh.hand.grip[:3, 3]
        (wrist,), (angles,) = hand
        wide = opened(feeler, hand, scorer.wish.prototype, scorer.bearing, self._model)
        approach = clearest_approach(feeler, wrist, wide, palm_first(feeler, angles, scorer.bearing))
        may_slip = needs_squeeze and found.squeeze > MAY_SLIP
        drops = may_slip and not scorer.has_hold(hand)
        span = BULKY * self.flesh.hand.length if (feeler.spheres.digits > 0).any() else 0.0  # a rig may lack fingers
        excess = max(_width(feeler.errand) - span, 0.0) if drops else 0.0
        return Grip(wrist, angles, wide, centre, approach, excess, may_slip, self._effort(found), flaws)

    def _anywhere(self, wishes: list[Wish], feeler: Feeler, random: np.random.Generator) -> Iterator[Found]:
        """The best of one search, and of some more for as long as the grasp of a lifted thing isn't good."""
        errand, jaws = feeler.errand, [Jaws.of(self.flesh, wish.prototype) for wish in wishes]
        best, any_span = None, False
        for again, daring in enumerate(TOOL_DARINGS if errand.uses else DARINGS if errand.lifted else DARINGS[:1]):
            surface = surface_points(errand.item.shape, wishes[0].places, random, by_detail=again % 2 == 1)
            spans = spans_from(errand.item.shape, surface, max(each.widths[0] for each in jaws), errand.around)
            starts = {}
            for wish, own in zip(wishes, jaws, strict=True):
                proposed = placings.across(feeler, own, spans, random)
                if not (errand.lifted and len(proposed.wrists)):
                    proposed = joined(proposed, placings.against(self.flesh, surface, random))
                starts[Scorer(self._arms, feeler, self._model, wish)] = proposed
            yield (found := search(starts, random, daring))
            best, any_span = min(best or found, found, key=lambda each: each.cost), any_span or len(spans.widths) > 0
            if errand.uses and best.cost < USABLE:
                break
            if best._replace(cost=best.cost - IMPATIENCE * again).is_good or (again and not any_span):
                break


def _width(errand: Errand) -> float:
    """How wide the object is where it stands, in the narrowest upright cut through its middle."""
    shape, pose, widths = errand.item.shape, errand.poses[0], []
    starts = apply(pose, shape.triangles) - shape.middle(pose)
    ends = np.roll(starts, 1, axis=1)
    for turn in np.linspace(0, np.pi, 36, endpoint=False):
        along, normal = rotation_about(Z, turn)[:2]
        before, after = starts @ normal, ends @ normal
        cut = (before < 0) != (after < 0)
        crossings = starts[cut] + (before[cut] / (before - after)[cut])[:, None] * (ends - starts)[cut]
        widths.append(float(np.ptp(crossings @ along)) if cut.any() else np.inf)
    return min(*widths, 2 * shape.radius)
