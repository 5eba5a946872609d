"""How rough one camera's hands are. With ACTIONCAP_HAND_MODEL set to a hand_landmarker.task, MediaPipe is run too."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from actioncap.body.character import load_character
from actioncap.body.hand import BASES, Hand
from actioncap.geometry.transforms import apply, invert, make_pose
from actioncap.sources.camera.landmarker import Landmarker
from actioncap.sources.camera.lifting import Lifter
from actioncap.sources.camera.settings import CameraSettings
from actioncap.sources.camera.sightings import Picture, Sighting
from benchmarks.figure import Figure, baseline
from benchmarks.pictured import PIXELS, RATE, drawings, landmarks_of
from benchmarks.sparse import free_motion

# Of intel-bank. Earlier frames, on a man's hand, were used in development.
STRETCH, PERSON, DISTANCES = slice(1596, 2336, 2), "female-p50", (0.45, 0.8)
_FINGERS_UP = np.array([[0.0, 1, 0], [-1, 0, 0], [0, 0, 1]])


def waving(count: int, distance: float) -> np.ndarray:
    """Wrists (count, 4, 4) that sway by 15% of the distance, and turn the palm up to 60 degrees from the camera."""
    waves = np.sin(np.outer(np.arange(count) / RATE, [1.3, 0.6, 0.9, 0.7, 1.1, 1.0]))
    turns = Rotation.from_euler("yxz", waves[:, 3:] * [60, 25, 20], degrees=True).as_matrix()
    return make_pose(distance * ([0, 0.15, 1] + waves[:, :3] * [0.15, 0.03, 0.15]), turns @ _FINGERS_UP)


def figures(title: str, pictures: Iterable[Picture], truth: np.ndarray, length: float) -> Iterator[Figure]:
    settings = CameraSettings(hand_length=1000 * length)
    lifter, unseen = Lifter(settings), np.full((21, 3), np.nan)
    readings = [lifter.reading(picture).keypoints for picture in pictures]
    found = apply(invert(settings.pose), np.array([hands.get("right", unseen) for hands in readings]))
    misses = 1000 * (found - truth)[tracked := ~np.isnan(found[:, 0, 0])]
    palm, sight = misses[:, BASES].mean(axis=1), truth[tracked][:, BASES].mean(axis=1)
    along = np.vecdot(palm, sight) / np.linalg.norm(sight, axis=1)
    yield baseline(f"{title}: tracked (%)", 100 * tracked.mean())
    yield baseline("  taken for a left hand (%)", 100 * np.mean(["left" in hands for hands in readings]).item())
    yield baseline("  the palm's distance, median error (mm)", np.median(abs(along)))
    yield baseline("  95th percentile (mm)", np.percentile(abs(along), 95))
    yield baseline("  the palm across the view, median (mm)", np.median(np.sqrt(np.vecdot(palm, palm) - along**2)))
    yield baseline("  joints from the palm, mean (mm)", np.linalg.norm(misses - palm[:, None], axis=-1).mean())


def run(data: Path) -> Iterator[Figure]:
    logging.getLogger("actioncap").setLevel(logging.ERROR)
    person, random = load_character(PERSON), np.random.default_rng(0)
    hand, pixels = person.hands["right"], tuple(PIXELS.tolist())
    postures = hand.skeleton.clip(free_motion(data)[STRETCH])
    own_bones = Hand(
        "right", hand.bases + random.normal(0, 0.0015, (5, 3)), hand.bones * random.normal(1, 0.04, (5, 3))
    )
    for distance in DISTANCES:
        truth = apply((wrists := waving(len(postures), distance))[:, None], own_bones.keypoints(np.eye(4), postures))
        simulated = [Picture(n / RATE, pixels, [Sighting(it, "right")]) for n, it in enumerate(landmarks_of(truth))]
        yield from figures(f"Simulated landmarks at {distance} m", simulated, truth, own_bones.length)
        if model := os.environ.get("ACTIONCAP_HAND_MODEL"):
            with closing(Landmarker(Path(model))) as network:
                seen = [network.see(n / RATE, drawn) for n, drawn in enumerate(drawings(person, wrists, postures))]
            truth = apply(wrists[:, None], hand.keypoints(np.eye(4), postures))
            yield from figures(f"MediaPipe on drawings at {distance} m", seen, truth, hand.length)
