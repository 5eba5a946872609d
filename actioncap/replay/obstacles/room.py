"""The room that moving spheres want of the solids round them. Metres."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from actioncap.compiling import plain
from actioncap.replay.obstacles.probing import berths_for, flared, probe
from actioncap.replay.obstacles.solids import Solid, touched

# A want of room up to this is not worth a bend, and an overlap beyond it means that a bend has failed.
SLIGHT = 0.005
# A berth grows by this share of a sphere's way between samples, so that nothing slips through a board unseen.
HASTE, WIDEST = 0.4, 0.035


class Want(NamedTuple):
    """Of spheres that lack room."""

    shortfalls: np.ndarray  # (n, s), zero for those that don't
    normals: np.ndarray  # (n, s, 3), unset for those


class Room(NamedTuple):
    solid: Solid
    wanted: np.ndarray  # (n, s) gaps, or -inf
    bone: int = -1  # that carries the solid, if it is a part of the body being bent

    def under(self, poses: np.ndarray) -> "Room":
        """With the body bent to poses (n, bones, 4, 4)."""
        name, shape, _ = self.solid
        return self if self.bone < 0 else Room(Solid(name, shape, poses[:, self.bone]), self.wanted, self.bone)

    def want(self, centres: np.ndarray, radii: np.ndarray) -> Want | None:
        """Of spheres (n, s, 3), if any."""
        gaps, normals = np.empty(self.wanted.shape), np.empty(centres.shape)
        if not self._probe(centres, radii, self.wanted, gaps, normals):
            return None
        return Want(np.subtract(self.wanted, gaps, out=np.zeros(gaps.shape), where=gaps < self.wanted), normals)

    def lack(self, centres: np.ndarray, radii: np.ndarray, berth: float) -> float:
        """The most that any sphere lacks, counting no more than a berth."""
        wanted = np.minimum(self.wanted, berth)
        return self._probe(centres, radii, wanted, np.empty(wanted.shape), np.empty(centres.shape))

    def _probe(self, *spheres_and_results: np.ndarray) -> float:
        return probe(tuple(self.solid.shape.tree), plain(self.solid.poses), *spheres_and_results)


def at_stake(rooms: Sequence[Room], centres: np.ndarray, radii: np.ndarray, berth: float = WIDEST) -> Iterator[Room]:
    """Those of which spheres (n, s, 3) may have less than a berth."""
    return compress(rooms, touched([room.solid for room in rooms], centres, radii, min(berth, WIDEST)))


def rooms_for(
    solids: Sequence[Solid], centres: np.ndarray, radii: np.ndarray, berth: float, flare: float, anchors: np.ndarray
) -> list[Room]:
    """For spheres (n, s, 3) that want a berth, but can have no more than they have at the samples `anchors`.

    Away from those they want `flare` metres more for each metre gone, so a hand lifts off what it lay on.
    """
    anchored, berths = centres[anchors], berths_for(centres, berth, HASTE, WIDEST)
    rooms = [Room(solid, berths) for solid in solids]
    there = [it if len(it.poses) == 1 else Solid(it.name, it.shape, it.poses.take(anchors, axis=0)) for it in solids]
    for i in compress(range(len(there)), touched(there, anchored, radii, WIDEST)):
        had = there[i].gaps(anchored, radii, WIDEST)[0]
        rooms[i] = Room(solids[i], flared(berths, centres, anchors, had, flare))
    return rooms


def is_clear(rooms: Sequence[Room], centres: np.ndarray, radii: np.ndarray, berth: float = np.inf) -> bool:
    """Whether spheres (n, s, 3) have about the room that they want, counting no more than a berth."""
    return all(room.lack(centres, radii, berth) < SLIGHT for room in at_stake(rooms, centres, radii, berth))
