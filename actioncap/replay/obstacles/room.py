"""The room that moving spheres want of the solids round them. Metres."""

from collections.abc import Sequence

import numpy as np

from actioncap.replay.obstacles.solids import Solid

# A want of room up to this is not worth a bend, and an overlap beyond it means that a bend has failed.
SLIGHT = 0.005
# A berth grows by this share of a sphere's way between samples, so that nothing slips through a board unseen.
HASTE, WIDEST = 0.4, 0.035


class Room:
    def __init__(self, solid: Solid, wanted: np.ndarray, bone: int = -1) -> None:
        """`wanted` (n, s) are gaps, or -inf. A `bone` carries the solid, if that is a part of the body being bent."""
        self.solid, self.wanted, self.bone = solid, np.array(wanted), bone
        self._probes = np.full((*wanted.shape, 4), np.nan)

    def gaps(
        self, centres: np.ndarray, radii: np.ndarray, poses: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """As `Solid.gaps`, within what is wanted. `poses` (n, bones, 4, 4) are the body's, if it has been bent."""
        solid = self.solid if poses is None or self.bone < 0 else self.solid._replace(poses=poses[:, self.bone])
        return solid.gaps(centres, radii, self.wanted, self._probes)


def rooms_for(
    solids: Sequence[Solid], centres: np.ndarray, radii: np.ndarray, berth: float, flare: float, anchors: np.ndarray
) -> list[Room]:
    """For spheres (n, s, 3) that want a berth, but can have no more than they have at the samples `anchors`.

    Away from those they want `flare` metres more for each metre gone, so a hand lifts off what it lay on.
    """
    gone = flare * np.linalg.norm(centres - centres[anchors, None], axis=-1)
    berths = np.minimum(berth + HASTE * np.linalg.norm(np.gradient(centres, axis=0), axis=-1), WIDEST)
    rooms = []
    for solid in solids:
        there = solid._replace(poses=solid.poses[np.minimum(anchors, len(solid.poses) - 1)])
        had = there.gaps(centres[anchors], radii, WIDEST)[0]
        rooms.append(Room(solid, np.minimum((had[:, None] + gone).min(axis=0), berths)))
    return rooms


def is_clear(rooms: Sequence[Room], centres: np.ndarray, radii: np.ndarray, berth: float = np.inf) -> bool:
    """Whether spheres (n, s, 3) have about the room that they want, counting no more than a berth."""
    return all((np.minimum(room.wanted, berth) - room.gaps(centres, radii)[0]).max() < SLIGHT for room in rooms)
