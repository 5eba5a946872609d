"""A motion as a skinned GLB: the character, the objects and one animation. Scene (x, y, z) becomes (x, z, -y)."""

from functools import cache
from typing import Any

import numpy as np

from actioncap.body.skin import fit_skin
from actioncap.export.gltf import INDICES, VERTICES, Document
from actioncap.export.normals import creased, smooth_normals
from actioncap.geometry.mesh import Mesh
from actioncap.geometry.transforms import Z_UP_FROM, invert, make_pose, rows_from_poses
from actioncap.replay.motion import Motion
from actioncap.scene.annotation import Annotation
from actioncap.scene.model import SceneObject

_TO_Y_UP = make_pose(rotation=Z_UP_FROM["y"].T)
_SKIN_COLORS = {"skin": "#d9a989", "suit": "#54657e", "eyes": "#3a3230"}


def to_glb(motion: Motion) -> bytes:
    return _Builder(motion).build()


class _Builder:
    def __init__(self, motion: Motion) -> None:
        self._motion, self._file = motion, Document()
        self._times = self._file.accessor(motion.times, bounds=True)
        self._samplers: list[dict[str, Any]] = []
        self._channels: list[dict[str, Any]] = []

    def build(self) -> bytes:
        motion, file = self._motion, self._file
        self._joints()  # first, so that a joint's index is its node's
        roots = [0, file.add("nodes", name=motion.character.name, mesh=self._body(), skin=0)]
        mesh_of = cache(self._object)

        def poses(name: str) -> np.ndarray:
            return motion.objects.get(name, motion.scene.objects[name].pose[None])

        def piece(item: SceneObject) -> int:
            """A control's parts are its node's children."""
            parts = [piece(part) for part in motion.scene.parts(item.owner) if part.parent == item.id]
            placed = invert(poses(item.parent)) @ poses(item.id) if item.actuator and item.parent else poses(item.id)
            return self._node(item.id, placed, mesh=mesh_of(item.annotation), children=parts)

        roots += [piece(motion.scene.objects[name]) for name in motion.scene.declared]
        file.add("animations", name="actions", samplers=self._samplers, channels=self._channels)
        file.add("scenes", nodes=roots)
        return file.to_bytes()

    def _joints(self) -> None:
        skeleton = self._motion.character.skeleton
        frames, parents = skeleton.frames(self._motion.root, self._motion.postures), skeleton.linkage.parents
        for index, name in enumerate(skeleton.names):
            poses = invert(frames[:, parents[index]]) @ frames[:, index] if index else frames[:, 0]
            self._node(name, poses, always=index == 0, children=np.flatnonzero(parents == index).tolist())

    def _node(self, name: str, poses: np.ndarray, *, always: bool = False, **fields: Any) -> int:
        """A node that starts at the first of its poses, with keys for whatever changes."""
        rows = rows_from_poses(_y_up(poses))
        tracks = {"translation": rows[:, :3], "rotation": rows[:, 3:]}
        node = self._file.add(
            "nodes", name=name, **{path: track[0].tolist() for path, track in tracks.items()}, **fields
        )
        for path, track in tracks.items():
            if always or np.ptp(track, axis=0).max() > 1e-7:
                self._channels.append({"sampler": len(self._samplers), "target": {"node": node, "path": path}})
                self._samplers.append(
                    {"input": self._times, "output": self._file.accessor(track), "interpolation": "LINEAR"}
                )
        return node

    def _body(self) -> int:
        skin, file = fit_skin(self._motion.character), self._file
        unbind = file.accessor(np.swapaxes(invert(_y_up(skin.bind)), 1, 2))
        file.add("skins", joints=list(range(len(skin.bind))), skeleton=0, inverseBindMatrices=unbind)
        whole, weights = Mesh(skin.vertices, np.vstack(list(skin.faces.values()))), skin.weights.astype(np.float32)
        attributes = self._attributes(whole, smooth_normals(whole)) | {
            "JOINTS_0": file.accessor(np.where(weights > 0, skin.joints, 0), "<u2", VERTICES),
            "WEIGHTS_0": file.accessor(weights / weights.sum(axis=1, keepdims=True), target=VERTICES),
        }
        parts = [self._primitive(attributes, faces, _SKIN_COLORS[part]) for part, faces in skin.faces.items()]
        return file.add("meshes", primitives=parts)

    def _object(self, annotation: Annotation) -> int:
        parts = [(*creased(part.mesh), part.color) for part in annotation.visual]
        primitives = [
            self._primitive(self._attributes(mesh, normals), mesh.faces, color) for mesh, normals, color in parts
        ]
        return self._file.add("meshes", primitives=primitives)

    def _attributes(self, mesh: Mesh, normals: np.ndarray) -> dict[str, int]:
        positions = self._file.accessor(mesh.moved(_TO_Y_UP).vertices, target=VERTICES, bounds=True)
        return {"POSITION": positions, "NORMAL": self._file.accessor(normals @ _TO_Y_UP[:3, :3].T, target=VERTICES)}

    def _primitive(self, attributes: dict[str, int], faces: np.ndarray, color: str) -> dict[str, Any]:
        linear = [(channel / 255) ** 2.2 for channel in bytes.fromhex(color[1:])]
        surface = {"baseColorFactor": [*linear, 1.0], "metallicFactor": 0.0, "roughnessFactor": 0.7}
        material = self._file.add("materials", pbrMetallicRoughness=surface, doubleSided=True)
        return {
            "attributes": attributes,
            "indices": self._file.accessor(faces.ravel(), "<u4", INDICES),
            "material": material,
        }


def _y_up(poses: np.ndarray) -> np.ndarray:
    return _TO_Y_UP @ poses @ _TO_Y_UP.T
