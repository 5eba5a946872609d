"""A simulated marker system. It loses markers for a while, sees some that are not there, and names none."""

import numpy as np

from actioncap.body.hand import STANDARD_LENGTH, Hand, lateral_sign
from actioncap.geometry.transforms import apply
from actioncap.recording.frames import HandSeries
from actioncap.sources.hand_calibration import BACK_MARKER_ERROR, attach_markers
from actioncap.sources.markermap import HandMarkers
from actioncap.sources.markers.placing import CLUSTER

# Ghosts come this near to a marker, and this far from it, in metres.
GHOST_RANGE = (0.01, 0.08)
# Standard deviations of each coordinate, in metres: of where a marker is stuck on, and of where it is seen.
MISPLACEMENT, NOISE = 0.002, 0.0003


def worn(hand: Hand, series: HandSeries, markers: HandMarkers, random: np.random.Generator) -> np.ndarray:
    """The trajectories (n, markers, 3) of three markers on the back of a moving hand, and of those on its fingers."""
    cluster = CLUSTER * lateral_sign(hand.side) * hand.length / STANDARD_LENGTH
    attachments = attach_markers(hand, markers, cluster, BACK_MARKER_ERROR)
    attachments = attachments._replace(points=random.normal(attachments.points, MISPLACEMENT))
    return random.normal(apply(series.wrists[:, None], attachments.places(hand, np.eye(4), series.angles)), NOISE)


def occluded(tracks: np.ndarray, share: float, frames: int, random: np.random.Generator) -> np.ndarray:
    """Trajectories (n, markers, 3), each hidden for about a `share` of the time in gaps of up to so many `frames`."""
    tracks = tracks.copy()
    for start, marker in np.argwhere(random.random(tracks.shape[:2]) < 2 * share / frames):
        tracks[start : start + random.integers(1, frames + 1), marker] = np.nan
    return tracks


def ghosts(tracks: np.ndarray, count: int, frames: int, random: np.random.Generator) -> np.ndarray:
    """`count` false points (n, count, 3) in each frame. Each follows a marker for up to so many `frames`."""
    points = np.full((len(tracks), count, 3), np.nan)
    for ghost in range(count):
        start = 0
        while start < len(tracks):
            stop = start + int(random.integers(1, frames + 1))
            if len(hosts := np.flatnonzero(~np.isnan(tracks[start:stop, :, 0]).any(axis=0))):
                offset = random.standard_normal(3)
                offset *= random.uniform(*GHOST_RANGE) / np.linalg.norm(offset)
                points[start:stop, ghost] = tracks[start:stop, random.choice(hosts)] + offset
            start = stop
    return points


def shuffled(points: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Points (n, k, 3) in a new order in every frame, and the place (n, k) that each had."""
    order = random.random(points.shape[:2]).argsort(axis=1)
    return np.take_along_axis(points, order[..., None], axis=1), order
