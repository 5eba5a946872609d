"""What a scene and a task ask of whoever settles there. It is the same for everyone. Metres."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from actioncap.actions.handling import handling
from actioncap.actions.model import sides_of
from actioncap.actions.path import goal_pose
from actioncap.actions.step import Step
from actioncap.actions.timeline import Timeline
from actioncap.body.hand import SIDES
from actioncap.geometry.transforms import apply
from actioncap.scene.adjustable import Mark
from actioncap.scene.adjusting import Chain, Mechanism
from actioncap.scene.marks import located
from actioncap.scene.model import Scene, SceneObject
from actioncap.scene.placement import staffed
from actioncap.scene.support import bounds_of


class Spot(NamedTuple):
    """A point as the scene declares it."""

    place: np.ndarray  # (3,)
    chain: Chain  # what moves it
    object: str | None

    @property
    def title(self) -> str:
        return f"'{self.object}'" if self.object else "the point at {:.3g} {:.3g} {:.3g}".format(*self.place + 0.0)


class Station:
    def __init__(self, declared: Scene, timeline: Timeline) -> None:
        self.scene, self.actor, self.floor = staffed(declared, timeline.targets)
        self.mechanism = Mechanism(self.scene)
        self.asks_nothing = not (self.mechanism.labels or self.actor.pedals or self.actor.sights)
        self.pedals = [(pedal, self._spot(pedal.mark)) for pedal in self.actor.pedals]
        # The index of each foot's first pedal.
        self.resting = {pedal.foot: i for i, pedal in reversed(list(enumerate(self.actor.pedals)))}
        self.sights = [self._spot(mark) for mark in self.actor.sights]
        looks = dict.fromkeys((glance.look.target, glance.look.site) for glance in timeline.glances)
        self.glances = [self._spot(Mark(*look, None)) for look in looks]
        self.riding = {name for name, chain in self.mechanism.chains.items() if chain == self.mechanism.actor_chain}
        self.pose, self._timeline = self.actor.pose, timeline

    @cached_property
    def nearby(self) -> dict[Chain, tuple[list[SceneObject], np.ndarray]]:
        """The objects by what moves them, with their lower and upper corners (objects, 2, 3)."""
        groups = defaultdict[Chain, list[SceneObject]](list)
        for name, chain in self.mechanism.chains.items():
            groups[chain].append(self.scene.objects[name])
        return {chain: (items, np.array([bounds_of(it, it.pose) for it in items])) for chain, items in groups.items()}

    @cached_property
    def work(self) -> dict[Chain, tuple[np.ndarray, np.ndarray]]:
        """By what moves them: the index in SIDES of each hand (n,), and where it takes hold or lets go (n, 3)."""
        groups = defaultdict[Chain, set[tuple[float, ...]]](set)
        for step, spot in self._handled():
            groups[spot.chain] |= {(SIDES.index(side), *spot.place.round(3)) for side in sides_of(step.hands)}
        rows = {chain: np.array(sorted(group)) for chain, group in groups.items()}
        return {chain: (table[:, 0].astype(int), table[:, 1:]) for chain, table in rows.items()}

    def _spot(self, mark: Mark) -> Spot:
        return Spot(located(mark, self.scene), self.mechanism.chains.get(mark.object or "", ()), mark.object)

    def _handled(self) -> Iterator[tuple[Step, Spot]]:
        poses, chains = self.scene.poses, dict(self.mechanism.chains)
        for step in self._timeline.steps:
            action, piece = step.action, step.worked or step.piece
            grip = np.mean(handling(action, piece).places or [piece.shape.centre], axis=0)
            yield step, Spot(apply(poses[piece.id], grip), chains[piece.id], piece.id)
            if action.moves:
                poses[piece.id] = goal_pose(action, self.scene, poses)
                if action.relative_to or action.position is not None:
                    chains[piece.id] = chains.get(action.relative_to or "", ())
                yield step, Spot(apply(poses[piece.id], grip), chains[piece.id], piece.id)


@lru_cache(maxsize=8)
def station_of(scene: Scene, timeline: Timeline) -> Station:
    return Station(scene, timeline)
