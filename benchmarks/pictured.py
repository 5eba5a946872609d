"""What a camera and MediaPipe would make of a hand: simulated landmarks, or a drawing for the real network to see.

Points are in the picture's axes: X to the right, Y down and Z ahead, in metres. It shares no code with the import.
"""

from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter1d

from actioncap.body.character import Character
from actioncap.body.hand import ANGLE_NAMES
from actioncap.body.skin import fit_skin
from actioncap.geometry.transforms import apply, invert, unit

PIXELS, RATE = np.array([640, 480]), 30
FOCAL = PIXELS[0] / 2 / np.tan(np.radians(30))
# A landmark's errors: jitter in pixels, and a drift in metres, across and along the view, which lasts so many frames.
JITTER, DRIFT, DRIFT_FRAMES = 1.0, np.array([0.003, 0.003, 0.008]), 5
# MediaPipe sees a hand flatter than it is, its wrist a share of the way to the middle knuckle, and its tips short.
FLATTENING, WRIST_SHIFT, TIP_SHIFT = 0.8, 0.15, 0.25
SKIN, WALL, LIGHT = np.array([235, 180, 155]), (90, 110, 120), unit(np.array([-0.3, -0.5, -1.0]))


def landmarks_of(keypoints: np.ndarray, errors: float = 1.0, seed: int = 0) -> np.ndarray:
    """(frames, 21, 3) for keypoints of that shape, with a share of the usual errors."""
    random, points = np.random.default_rng(seed), keypoints.copy()
    points[:, 0] += WRIST_SHIFT * (points[:, 9] - points[:, 0])
    points[:, 4::4] += TIP_SHIFT * (points[:, 3::4] - points[:, 4::4])
    drift = gaussian_filter1d(random.normal(size=points.shape), DRIFT_FRAMES, axis=0)
    points += errors * DRIFT * drift / drift.std()
    places = random.normal(FOCAL * points[..., :2] / points[..., 2:], errors * JITTER) / PIXELS + 0.5
    behind = (points[..., 2] / points[:, :1, 2] - 1) * FOCAL / PIXELS[0]
    return np.dstack([places, (1 - errors * (1 - FLATTENING)) * behind])


def drawings(person: Character, wrists: np.ndarray, postures: np.ndarray) -> Iterator[np.ndarray]:
    """The right hand and forearm before a plain wall, as (480, 640, 3) of blue, green and red."""
    skin, skeleton = fit_skin(person), person.skeleton
    joint, own = skeleton.names.index("r_wrist"), [skeleton.angle_names.index(f"r_{name}") for name in ANGLE_NAMES]

    def vertices(wrist: np.ndarray, angles: np.ndarray) -> np.ndarray:
        posture = skeleton.posture()
        posture[own] = angles
        frames = skeleton.frames(np.eye(4), posture)
        return apply(wrist @ invert(frames[joint]), skin.posed(frames))

    on_arm = np.array([name.startswith("r_") and name[2:] not in ("hip", "knee", "ankle") for name in skeleton.names])
    kept = on_arm[skin.joints[:, 0]] & (np.linalg.norm(vertices(np.eye(4), postures[0]), axis=1) < 0.22)
    faces = np.vstack([skin.faces["skin"], skin.faces["suit"]])
    faces = faces[kept[faces].all(axis=1)]
    for wrist, angles in zip(wrists, postures, strict=True):
        corners = vertices(wrist, angles)[faces]
        normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
        colours = np.outer(0.35 + 0.65 * (normals @ LIGHT).clip(0, 1), SKIN).astype(int)
        outlines = 2 * FOCAL * corners[..., :2] / corners[..., 2:] + PIXELS  # at twice the size, for smooth edges
        draw = ImageDraw.Draw(image := Image.new("RGB", tuple(2 * PIXELS), WALL))
        for face in np.argsort(-corners[..., 2].mean(axis=1)):
            draw.polygon(outlines[face].ravel().tolist(), tuple(colours[face].tolist()))
        yield np.asarray(image.reduce(2))[..., ::-1]
