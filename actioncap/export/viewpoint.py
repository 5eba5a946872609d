"""Picks the side from which a page first shows the work, so that a dashboard or a shelf doesn't hide it."""

import numpy as np

from actioncap.actions.timeline import Timeline
from actioncap.replay.motion import Motion
from actioncap.replay.stage import Obstacle, clearance, frame_at
from actioncap.scene.model import Scene

# Radians round from straight ahead of the actor towards their right, best first; and above the level.
SIDES, ELEVATION = np.radians([48, 75, -48, 105, -75, -105]), np.radians(26)
# A line of sight is followed between these distances from a hand, in metres.
SIGHT = np.arange(0.15, 1.5, 0.015)
MOST_PLACES = 20


def clearest_side(motion: Motion, timeline: Timeline, wanted: float | None = None) -> float:
    """Of equally clear sides, the one nearest to that `wanted`."""
    skeleton, steps = motion.character.skeleton, timeline.steps[:MOST_PLACES]
    frames = motion.frames([0, *(min(frame_at(step.contact), len(motion.postures) - 1) for step in steps)])
    hands = [
        frames[i + 1, skeleton.index["l_middle1" if step.hands == "left" else "r_middle1"]]
        for i, step in enumerate(steps)
    ]
    places = np.array([frames[0, skeleton.index["skullbase"]], *hands])[:, :3, 3]
    return clearest_side_of(places, motion.scene, motion.root[:3, :3], wanted)


def clearest_side_of(places: np.ndarray, scene: Scene, facing: np.ndarray, wanted: float | None = None) -> float:
    """For places (n, 3) in a scene whose actor is turned by `facing` (3, 3)."""
    sides = SIDES if wanted is None else SIDES[np.abs(SIDES - wanted).argsort()]
    level = np.cos(ELEVATION)
    directions = np.column_stack(
        [level * np.cos(sides), -level * np.sin(sides), np.full(len(sides), np.sin(ELEVATION))]
    )
    rays = places[:, None] + (directions @ facing.T)[:, None, None] * SIGHT[:, None]
    obstacles = [Obstacle(item.shape, item.pose) for item in scene.objects.values()]
    hidden = (clearance(obstacles, rays, 0.03)[0] < 0.02).any(axis=2).sum(axis=1)
    return float(sides[hidden.argmin()])
