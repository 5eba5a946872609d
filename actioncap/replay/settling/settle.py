"""Settles one person in a scene."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from actioncap.actions.timeline import Timeline
from actioncap.body.character import Character
from actioncap.replay.attempt import ActionResult
from actioncap.replay.settling.criteria import all_strains, needs
from actioncap.replay.settling.manikin import Manikin
from actioncap.replay.settling.search import least_strain
from actioncap.replay.settling.station import Station, station_of
from actioncap.replay.settling.verdict import Fault, faults
from actioncap.replay.stance import Stance, take_stance
from actioncap.scene.marks import located
from actioncap.scene.model import Actor, Scene

SETTLING = "Settling in"


@dataclass(frozen=True, eq=False)
class Settled:
    scene: Scene  # as it was adjusted, with its actor and floor
    adjustments: dict[str, float] = field(default_factory=dict)  # millimetres and degrees
    faults: list[Fault] = field(default_factory=list)

    @property
    def actor(self) -> Actor:
        assert self.scene.actor
        return self.scene.actor

    def stance(self, character: Character) -> Stance:
        assert self.scene.floor is not None
        pedals = {pedal.foot: located(pedal.mark, self.scene) for pedal in reversed(self.actor.pedals)}
        return take_stance(character, self.actor, self.scene.floor, pedals)

    def judged(self, results: list[ActionResult]) -> list[ActionResult]:
        """Whoever can't reach a pedal or see what they must can't begin, so their first action fails."""
        if not (self.faults and results):
            return results
        first, (reason, miss) = results[0], self.faults[0]
        also = [fault.reason for fault in self.faults[1:]] + [text for text in (first.reason, first.note) if text]
        failed = replace(first, ok=False, reason=reason, miss_mm=round(1000 * miss, 1), note="; ".join(also) or None)
        return [failed, *results[1:]]

    def apart(self, results: list[ActionResult]) -> list[ActionResult]:
        """What `judged` makes one result of: each fault as an action of its own, and then the first action."""
        if not (self.faults and results):
            return []
        settling = replace(results[0], action=SETTLING, target="", hand="", end=results[0].start, ok=False, note=None)
        return [
            *(replace(settling, reason=why, miss_mm=round(1000 * miss, 1)) for why, miss in self.faults),
            results[0],
        ]


def settle(scene: Scene, timeline: Timeline, character: Character) -> Settled:
    """The person's best position by the criteria. It depends on nothing else, and so is always the same."""
    station = station_of(scene, timeline)
    if station.asks_nothing:
        return Settled(station.scene)
    body, tries = Manikin(character, station.actor, station.floor), []
    for settings in _candidates(station, body):
        adjusted = station.mechanism.adjusted(settings)
        tries.append(Settled(adjusted, station.mechanism.reported(settings), list(faults(station, body, adjusted))))
        if not tries[-1].faults:
            break
    return min(tries, key=lambda it: len(it.faults))


def _candidates(station: Station, body: Manikin) -> Iterator[np.ndarray]:
    """The best settings from where things are. Others are asked for only if those leave something undone."""
    lower, upper = station.mechanism.lower, station.mechanism.upper
    if not len(lower):
        yield lower
        return
    for start in (np.clip(0, lower, upper), upper, lower):
        yield least_strain(partial(all_strains, station, body), start, lower, upper)
    for start in (upper, lower):  # comfort is given up last
        yield least_strain(partial(needs, station, body), start, lower, upper)
