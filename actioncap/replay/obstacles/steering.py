"""What one arm has to keep clear of, and how its joints bend a movement to do so. Lengths in metres."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from itertools import compress

import numpy as np

from actioncap.body.flesh import Flesh
from actioncap.body.hand import SIDES, Side, lateral_sign
from actioncap.geometry.transforms import apply
from actioncap.replay.arms import Aim, Arms
from actioncap.replay.miss import Miss
from actioncap.replay.obstacles.bending import Bending, Spline, Tethers
from actioncap.replay.obstacles.bulk import CORE, Bulk, limb
from actioncap.replay.obstacles.room import SLIGHT, Room, is_clear, rooms_for
from actioncap.replay.obstacles.solids import Solid, Spheres, near, touched
from actioncap.replay.stage import Stage
from actioncap.replay.track import Track

# The room that a free hand likes, and how much of it for each metre from where it took off or will land.
BERTH, FLARE = 0.008, 0.2
# The room that a working arm likes, and how far flesh may be pressed before the body holds back.
ELBOW_ROOM, FLESH = 0.008, 0.015
# A joint bends for an obstacle by about this share of how readily it leaves its comfort.
EASE = 0.5
# Nobody squats or steps to get round one, by more than about this many hip heights.
FOOTED_EASE = 0.001
# No bend takes the arm further than this from where it would have been.
SCOPE = 0.3
# A working arm is looked at in every so many frames, up to a limit, with a knot for so many of those samples.
EVERY, MOST_SAMPLES, SAMPLES_A_KNOT = 2, 60, 4
# While the elbow is being moved, the hand may stray by this much. The solver then brings it back.
STRAYING = 0.002
# The radians that a joint may turn in a frame beyond what the movement asks of it.
CREEP = 0.02


class Steering:
    def __init__(self, arms: Arms, flesh: Flesh, bulk: Bulk, stage: Stage, tracks: Mapping[Side, Track]) -> None:
        """`tracks` is read as it grows, so that each arm avoids the other as far as that has been planned."""
        self.arms, self.flesh, self.bulk, self.stage, self._tracks = arms, flesh, bulk, stage, tracks
        self.side, root = flesh.hand.side, arms.stance.root
        self.forwards, self.outwards = root[:3, 0], -lateral_sign(self.side)[1] * root[:3, 1]
        self.elbow, self.wrist = map(bulk.bone, limb(self.side)[1:])
        self.upper_arm, self.forearm = map(bulk.spheres, limb(self.side)[:2])

    def wrists(self, postures: np.ndarray) -> np.ndarray:
        return self.arms.frames(postures, f"{self.side[0]}_wrist")

    def hand(self, fingers: np.ndarray) -> Spheres:
        return Spheres.on(self.wrist, self.flesh.centres(fingers), self.flesh.spheres.radii)

    def other_arm(self, frames: np.ndarray) -> list[Solid]:
        """Its forearm and palm."""
        (other,) = set(SIDES) - {self.side}
        return self.bulk.solids(limb(other)[1:], self._tracks[other].postures.at(frames))

    def bent(self, postures: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Postures (n, angles) with offsets (n, the arm's angles), within the joints' limits."""
        moved = postures.copy()
        moved[:, self.arms.angles] += offsets
        return self.arms.stance.footed(moved.clip(*self.arms.stance.limits.T.copy(), out=moved))

    def bending(self, spline: Spline, postures: np.ndarray, tethers: Tethers) -> Bending:
        """Of postures at the spline's phases, with nothing in the way as yet."""
        stance, own = self.arms.stance, self.arms.angles
        lowest, highest = stance.limits[own].T[:, None] - postures[:, own]
        mechanism, ease = self.bulk.mechanism(postures, own), EASE * stance.deviations[own]
        ease[stance.reluctances[own] > 0] = FOOTED_EASE
        return Bending(spline, mechanism, ease, tethers, tethers.points, (), (lowest, highest))

    def free_hand(self, poses: np.ndarray, fingers: np.ndarray, frames: np.ndarray) -> tuple[Spheres, list[Room]]:
        """The spheres of an arm whose hand is on its way, and what they want of all near, under the bulk's poses."""
        spheres = Spheres.joined([self.upper_arm, self.forearm, self.hand(fingers)], len(poses))
        centres, ends = spheres.centres(poses), np.array([0, len(poses) - 1])
        things = near(self.stage.solids(frames) + self.other_arm(frames), centres, SCOPE)
        body = near(self.bulk.solids_under(CORE, poses), centres, SCOPE)
        rooms = rooms_for(things + body, centres, spheres.radii, BERTH, FLARE, ends)
        for room in rooms:
            room.wanted[ends] = -np.inf  # they can't move, and are the dearest to measure
        return spheres, rooms[: len(things)] + list(map(self._in_body, rooms[len(things) :]))

    def clear_shares(
        self, postures: np.ndarray, changes: np.ndarray, fingers: np.ndarray, frames: np.ndarray
    ) -> np.ndarray:
        """How much (n,) of each change of posture can be made before the hand is more than slightly in something."""
        shares, (old, new) = np.ones(len(postures)), self.wrists(np.array([postures, postures + changes]))
        moved = Miss.between(old, new, np.zeros(3))
        if not (far := moved.distance + self.flesh.hand.length * moved.angle > SLIGHT).any():
            return shares
        hand, solids = self.hand(fingers[far]), self.stage.solids(frames[far])
        before, after = (apply(wrists[far, None], hand.offsets) for wrists in (old, new))
        for solid in compress(solids, touched(solids, after, hand.radii)):
            had, left = (solid.gaps(each, hand.radii, BERTH)[0].min(axis=1) for each in (before, after))
            allowed, lost = np.maximum(had, 0) + SLIGHT, had - left
            shares[far] = np.minimum(shares[far], allowed / np.maximum(lost, allowed))
        return shares

    def spare(self, aim: Aim, postures: np.ndarray, first: int, *, pinned: bool = False) -> np.ndarray:
        """Postures (n, angles), from frame `first` on, that meet the same aims with the arm and the trunk clear.

        With `pinned`, the first stays as it is.
        """
        count = int(np.clip(len(postures) // EVERY, 2 * SAMPLES_A_KNOT, MOST_SAMPLES))
        samples = np.round(np.linspace(0, 1, count) * (len(postures) - 1)).astype(int)
        poses = self.bulk.frames(postures[samples])
        spheres, rooms = self._working_arm(poses, first + samples)
        if is_clear(rooms, spheres.centres(poses), spheres.radii):
            return postures
        spline = _even_spline(count, pinned)
        spans = np.broadcast_to(aim.lever, len(postures))[samples, None, None]
        corners = Spheres.on(self.wrist, aim.centre + spans * np.vstack([np.eye(3), -np.eye(3)]), np.zeros(6))
        bending = self.bending(spline, postures[samples], Tethers(corners, corners.centres(poses), STRAYING))
        weights = replace(bending, spheres=spheres, rooms=rooms).solve()
        bent = self.bent(postures, spline.basis_at(np.linspace(0, 1, len(postures))) @ weights)
        leeway = CREEP + 2 * np.abs(np.diff(bent, axis=0)).max(axis=1)
        return self.arms.follow([aim], bent[0], bent, np.append(np.inf, leeway))[0]

    def _in_body(self, room: Room) -> Room:
        wanted = room.wanted.copy()
        wanted[:, : len(self.upper_arm.radii)] = -np.inf  # it lies against the chest
        return Room(room.solid, wanted, self.bulk.bone(room.solid.name))

    def _working_arm(self, poses: np.ndarray, frames: np.ndarray) -> tuple[Spheres, list[Room]]:
        """The trunk may stay as deep in anything as the stance has it, such as the back of a seat."""
        spheres = Spheres.joined([self.upper_arm, self.forearm, *map(self.bulk.spheres, self.bulk.moving)], len(poses))
        centres, arm = spheres.centres(poses), len(self.upper_arm.radii) + len(self.forearm.radii)
        at_rest, rooms = spheres.centres(self.bulk.at_rest)[:1], []
        for solid in near(self.stage.solids(frames), centres, SCOPE / 2):
            wanted = solid._replace(poses=solid.poses[:1]).gaps(at_rest, spheres.radii, ELBOW_ROOM)[0]
            wanted = (np.minimum(wanted, 0) - FLESH).repeat(len(poses), axis=0)
            wanted[:, :arm] = ELBOW_ROOM
            rooms.append(Room(solid, wanted))
        wanted = np.where(np.arange(len(spheres.radii)) < arm, np.zeros((len(poses), 1)), -np.inf)
        body = near(self.bulk.solids_under(CORE, poses), centres[:, :arm], SCOPE / 2)
        return spheres, rooms + [self._in_body(Room(solid, wanted)) for solid in body]


@cache
def _even_spline(samples: int, pinned: bool) -> Spline:
    knots = np.linspace(0, 1, samples // SAMPLES_A_KNOT + 1)
    return Spline(knots, np.arange(pinned, len(knots)), np.linspace(0, 1, samples))
