"""A simulated depth camera that looks at a character's skinned hands and forearms. Metres."""

import math
from collections.abc import Mapping

import numpy as np
from trimesh.intersections import slice_faces_plane

from actioncap.body.character import Character
from actioncap.body.hand import SIDES, Side
from actioncap.body.skin import Skin, fit_skin
from actioncap.compiling import compiled
from actioncap.geometry.transforms import apply, frame_from_xy, invert, make_pose, unit
from actioncap.recording.frames import HandState
from actioncap.sources.depth.camera import OPTICAL, Camera

# The standard deviation of a reading at half a metre. It grows with the square of the distance, as a stereo camera's.
NOISE = 0.0015
# Pixels: how far a reading is taken from beside its place, and the size of the blotches that share half of the noise.
JITTER, BLOTCH = 0.5, 4
# A surface that slopes away by more than this gives no reading, and so does this share of all pixels.
STEEPEST, DROPPED = math.radians(78), 0.01
# This share of the pixels on an edge fly: they lie anywhere between the two surfaces.
FLYING = 0.2
NEAREST = 0.1
# The forearm leans from the hand's axis towards the shoulder, by at most the arcsine of this.
WRIST_BEND = 0.5


class DepthCamera:
    def __init__(self, camera: Camera, size: tuple[int, int], still: np.ndarray | None = None, seed: int = 0) -> None:
        """`size` is width and height, and `still` the triangles (f, 3, 3) of what never moves."""
        self.camera, self._random = camera, np.random.default_rng(seed)
        self._still = np.full(size[::-1], np.inf)
        # Drawing these anew would take longer than all the rest, so each frame gets them shifted.
        pixels = self._still.size
        self._banks = (
            self._random.standard_normal((pixels, 4), np.float32),
            self._random.random((pixels, 2), np.float32),
        )
        if still is not None and len(still):
            # A table's triangles may reach behind the camera.
            ahead, corners = camera.pose[:3, 0], np.arange(3 * len(still)).reshape(-1, 3)
            cut = slice_faces_plane(still.reshape(-1, 3), corners, ahead, camera.pose[:3, 3] + 1.01 * NEAREST * ahead)
            self._draw(cut[0][cut[1]], self._still)

    def see(self, triangles: np.ndarray) -> np.ndarray:
        """A noisy image of triangles (f, 3, 3) in the scene."""
        depths = self._still.copy()
        self._draw(triangles, depths)
        starts = self._random.integers(depths.size, size=2)
        normal, uniform = (np.roll(bank, start, axis=0) for bank, start in zip(self._banks, starts, strict=True))
        return _read(depths, self.camera.focal[0], self.camera.unit, normal, uniform)

    def _draw(self, triangles: np.ndarray, depths: np.ndarray) -> None:
        seen = apply(invert(self.camera.pose @ OPTICAL), triangles)
        seen = seen[(seen[..., 2] > NEAREST).all(axis=1)]
        seen[..., :2] = seen[..., :2] / seen[..., 2:] * self.camera.focal + self.camera.centre
        _rasterise(seen, depths)


class Limbs:
    """A character's hands, each on its forearm."""

    def __init__(self, character: Character) -> None:
        self.hands = character.hands
        self._skins = {side: _limb(character, side) for side in SIDES}

    def triangles(self, states: Mapping[Side, HandState], shoulders: Mapping[Side, np.ndarray]) -> np.ndarray:
        """Their skin (f, 3, 3) in the scene. The forearms lean towards the shoulders (3,)."""
        parts = [np.zeros((0, 3, 3))]
        for side, (wrist, angles) in states.items():
            along, wanted = wrist[:3, 0], unit(wrist[:3, 3] - shoulders[side])
            arm = unit(along + WRIST_BEND * (wanted - (wanted @ along) * along))
            forearm = make_pose(wrist[:3, 3], frame_from_xy(arm, wrist[:3, 1]))
            frames = np.concatenate([self.hands[side].skeleton.frames(wrist, angles), forearm[None]])
            parts.append(self._skins[side].posed(frames)[self._skins[side].faces["skin"]])
        return np.concatenate(parts)


def _limb(character: Character, side: Side) -> Skin:
    """On the hand's joints and one more, the forearm, whose frame is the wrist's when that is straight."""
    skin, index = fit_skin(character), character.skeleton.index
    own = [index[name] for name in character.hands[side].skeleton.names]
    elbow, twist = (index[f"{side[0]}_{name}"] for name in ("elbow", "forearm_twist"))
    faces = np.vstack(list(skin.faces.values()))
    within = (skin.weights * np.isin(skin.joints, [*own, elbow, twist])).sum(axis=1) > 0.5
    used, faces = np.unique(faces[within[faces].all(axis=1)], return_inverse=True)
    renumbered = np.full(len(skin.bind), len(own))
    renumbered[own] = range(len(own))
    wrist = skin.bind[own[0]]
    forearm = make_pose(wrist[:3, 3], frame_from_xy(wrist[:3, 3] - skin.bind[elbow, :3, 3], wrist[:3, 1]))
    bind = np.concatenate([skin.bind[own], forearm[None]])
    joints = renumbered[skin.joints[used]]
    return Skin(skin.vertices[used], {"skin": faces.reshape(-1, 3)}, joints, skin.weights[used], bind)


@compiled
def _rasterise(triangles: np.ndarray, depths: np.ndarray) -> None:
    """Corners are a column, a row and a depth."""
    height, width = depths.shape
    for t in triangles:
        ax, ay, bx, by, cx, cy = t[0, 0], t[0, 1], t[1, 0], t[1, 1], t[2, 0], t[2, 1]
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        for v in range(max(math.ceil(min(ay, by, cy)), 0), min(math.floor(max(ay, by, cy)) + 1, height)):
            for u in range(max(math.ceil(min(ax, bx, cx)), 0), min(math.floor(max(ax, bx, cx)) + 1, width)):
                a = ((bx - u) * (cy - v) - (by - v) * (cx - u)) / area
                b = ((cx - u) * (ay - v) - (cy - v) * (ax - u)) / area
                if a >= 0 and b >= 0 and a + b <= 1:
                    depths[v, u] = min(depths[v, u], 1 / (a / t[0, 2] + b / t[1, 2] + (1 - a - b) / t[2, 2]))


@compiled
def _read(depths: np.ndarray, focal: float, unit: float, normal: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    """With random numbers (pixels, 4) and (pixels, 2)."""
    height, width = depths.shape
    image = np.zeros((height, width), np.uint16)
    for v in range(height):
        for u in range(width):
            pixel, blotch = v * width + u, v // BLOTCH * width + u // BLOTCH
            row = min(max(int(v + JITTER * normal[pixel, 0] + 0.5), 0), height - 2)
            column = min(max(int(u + JITTER * normal[pixel, 1] + 0.5), 0), width - 2)
            z = depths[row, column]
            across, down = depths[row, column + 1] - z, depths[row + 1, column] - z
            if not across**2 + down**2 < (math.tan(STEEPEST) * z / focal) ** 2:
                z = z + uniform[pixel, 0] / FLYING * (across + down) if uniform[pixel, 0] < FLYING else np.inf
            z += NOISE * (z / 0.5) ** 2 * (normal[pixel, 2] + normal[blotch, 3]) / math.sqrt(2)
            if 0 < z / unit < 65535 and uniform[pixel, 1] > DROPPED:
                image[v, u] = int(z / unit + 0.5)
    return image
