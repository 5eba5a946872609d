"""How ill a person is placed, for any settings. docs/adjusting.md states the criteria. Metres.

Each criterion gives strains: how far something is from what the person would like, over how far they readily let it be.
"""

import math
from collections.abc import Collection, Iterator
from functools import cached_property

import numpy as np

from actioncap.body.hand import SIDES, Side
from actioncap.geometry.transforms import apply, invert
from actioncap.replay.settling.leg import EASY_KNEE, STRAIGHTEST_KNEE
from actioncap.replay.settling.manikin import Manikin
from actioncap.replay.settling.search import Strains
from actioncap.replay.settling.station import Spot, Station
from actioncap.replay.sight import SHORT

# How far people readily let each thing be off.
PEDAL, FLOOR, OVERREACH, ROOM, SIGHT, LEG_SHORT = 0.025, 0.015, 0.02, 0.01, 0.004, 0.002
# Where a hand likes to work, from its shoulder and in arm lengths: a little above the elbow, with that forward.
HANDY, HANDY_WITHIN = np.array([0.62, 0.0, -0.4]), np.array([0.1, 0.2, 0.1])
# A hand is stretching beyond this share of the arm's length, and what a lean of so many radians adds.
STRETCHED, EASY_LEAN = 0.95, math.radians(10)
THIGH_SLOPE = math.radians(4)
# The gaps that people like round the body, round a line of sight at the eye, and before a leg is at full stretch.
BODY_GAP, SIGHT_GAP, LEG_SPARE = 0.03, 0.025, 0.01
# Objects are felt from this much further off, so that a move doesn't run into them blindly.
FORESIGHT = 0.08
# A line of sight is probed at these distances from the eye.
PROBES = np.concatenate([np.arange(0.03, 1.2, 0.025), np.geomspace(1.2, 30, 24)])
# Spheres lie at these shares of the way from hip to knee, and so far above the bone, since the seat is below.
ALONG_THIGH, ABOVE_THIGH = np.array([[1.0], [0.75], [0.5]]), np.outer([0, 0.01, 0.02], [0, 0, 1])


def all_strains(station: Station, body: Manikin, settings: np.ndarray) -> Strains:
    """For settings (n, adjustments). Gaps are measured at the first, so the others must be near that."""
    placing, mechanism = _Placing(station, body, settings), station.mechanism
    unmoved = settings / np.maximum(mechanism.upper - mechanism.lower, 1e-6) / 2  # all else being equal
    limits = [*placing.needs(), *placing.stretches(), *placing.sight(station.glances), placing.room()]
    return _joined([*placing.legs(), *placing.hands(), unmoved], limits)


def needs(station: Station, body: Manikin, settings: np.ndarray) -> Strains:
    """As `all_strains`, of only the pedals that must be reached and the points that must be seen."""
    return _joined([], [*_Placing(station, body, settings).needs()])


def _joined(likings: list[np.ndarray], limits: list[np.ndarray]) -> Strains:
    parts = [part.reshape(len(part), -1) for part in likings + limits]
    least = np.repeat([-np.inf] * len(likings) + [0.0] * len(limits), [part.shape[1] for part in parts])
    return Strains(np.hstack(parts), least)


class _Placing:
    """A person under each of n settings. Points are in the actor's frame."""

    def __init__(self, station: Station, body: Manikin, settings: np.ndarray) -> None:
        self._station, self._body = station, body
        motions = station.mechanism.motions(settings)
        actor = motions[station.mechanism.actor_chain] @ station.pose
        back = invert(actor)
        self._from_declared = {chain: back @ motion for chain, motion in motions.items()}
        self._to_declared = {chain: invert(self._from_declared[chain]) for chain in station.nearby}
        self._floor = station.floor - actor[:, 2, 3]
        self._ankles = [body.legs[pedal.foot].to_ankle(self._at(spot), self._floor) for pedal, spot in station.pedals]
        self._spans = [np.sqrt(np.vecdot(ankle, ankle)) for ankle in self._ankles]

    def needs(self) -> Iterator[np.ndarray]:
        for (pedal, _), span in zip(self._station.pedals, self._spans, strict=True):
            yield (span + (pedal.stroke + LEG_SPARE - self._body.legs[pedal.foot].span(STRAIGHTEST_KNEE))) / LEG_SHORT
        yield from self.sight(self._station.sights)

    def legs(self) -> Iterator[np.ndarray]:
        for foot, pedal in self._station.resting.items():
            yield (self._spans[pedal] - self._body.legs[foot].span(EASY_KNEE)) / PEDAL
        if self._station.actor.seated and not self._station.pedals:
            leg = self._body.legs["right"]
            yield (self._floor + leg.ankle_height + leg.shank + leg.thigh * math.sin(THIGH_SLOPE)) / FLOOR

    def hands(self) -> Iterator[np.ndarray]:
        count = sum(len(places) for _, places in self._station.work.values())
        for reaches in self._reaches:
            yield (reaches - HANDY * self._body.arm) / (HANDY_WITHIN * math.sqrt(count))

    def stretches(self) -> Iterator[np.ndarray]:
        body, actor = self._body, self._station.actor
        lean = EASY_LEAN if actor.max_lean is None else min(actor.max_lean, EASY_LEAN)
        lowest = -np.inf if actor.seated else [-np.inf, -np.inf, HANDY[2] * body.arm]  # who stands bends down to it
        for reaches in self._reaches:
            lengths = np.linalg.norm(np.maximum(reaches, lowest), axis=-1)
            yield (lengths - (STRETCHED * body.arm + lean * body.trunk)) / OVERREACH

    def sight(self, spots: list[Spot]) -> Iterator[np.ndarray]:
        for spot in spots:
            lines = self._at(spot) - self._body.eye
            shares = PROBES / max(math.hypot(*lines[0]) - SHORT, 1e-6)
            points = self._body.eye + np.minimum(shares, 1)[:, None] * lines[:, None]
            wanted = np.where(shares < 1, SIGHT_GAP * (1 - shares), -1e3)
            yield self._crowding(points, wanted, [spot.object]) / SIGHT

    def room(self) -> np.ndarray:
        body = self._body
        upper = np.broadcast_to(body.centres, (len(self._floor), *body.centres.shape))
        wanted = np.append(body.radii, np.full(2 * len(ALONG_THIGH), body.knee_radius)) + BODY_GAP
        return self._crowding(np.hstack([upper, *map(self._thigh, SIDES)]), wanted, self._station.riding) / ROOM

    @cached_property
    def _reaches(self) -> list[np.ndarray]:
        """From the shoulders to the work (n, places, 3), in groups."""
        return [
            _moved(self._from_declared[chain], places) - self._body.shoulders[sides]
            for chain, (sides, places) in self._station.work.items()
        ]

    def _at(self, spot: Spot) -> np.ndarray:
        return apply(self._from_declared[spot.chain], spot.place)

    def _thigh(self, side: Side) -> np.ndarray:
        hip, pedal = self._body.hips[side], self._station.resting.get(side)
        if pedal is None:
            knees = np.broadcast_to(self._body.knees[side], (len(self._floor), 3))
        else:
            knees = self._body.legs[side].knee(self._ankles[pedal])
        return hip + ABOVE_THIGH + ALONG_THIGH * (knees - hip)[:, None]

    def _crowding(self, points: np.ndarray, wanted: np.ndarray, but: Collection[str | None]) -> np.ndarray:
        """By how much points (n, p, 3) are nearer than is `wanted` (p,) to each group of objects that is near."""
        within, found = max(float(wanted.max()), 0) + FORESIGHT, [np.zeros((len(points), 0))]
        for chain, (items, bounds) in self._station.nearby.items():
            declared = _moved(self._to_declared[chain], points)  # where they are, with these objects unmoved
            first = declared[0]
            near = ((first > bounds[:, :1] - within) & (first < bounds[:, 1:] + within)).all(axis=2).any(axis=1)
            felt = [
                item
                for item, is_near in zip(items, near, strict=True)
                if is_near and {item.id, item.owner}.isdisjoint(but)
            ]
            if felt:
                gaps, normals = map(
                    np.array, zip(*(it.shape.distance(it.pose, first, within) for it in felt), strict=True)
                )
                nearest = gaps.argmin(axis=0), np.arange(len(first))
                found.append(wanted - gaps[nearest] - np.vecdot(declared - first, normals[nearest]))
        return np.hstack(found)


def _moved(poses: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(n, p, 3) from poses (n, 4, 4), and points (p, 3) or (n, p, 3)."""
    return points @ poses[:, :3, :3].mT + poses[:, None, :3, 3]
