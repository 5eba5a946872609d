"""A motion as a skinned GLB: the character, the objects and one animation. Scene (x, y, z) becomes (x, z, -y)."""

from functools import cache, partial
from typing import Any

import numpy as np

from actioncap.body.rig.model import Rig
from actioncap.body.skeleton import Skeleton
from actioncap.body.skin import fit_skin
from actioncap.export.assembly import add_object, add_skin, y_up
from actioncap.export.retarget import host_file, retarget
from actioncap.geometry.transforms import invert, rows_from_poses
from actioncap.gltf.document import TO_Y_UP, Document
from actioncap.replay.motion import Motion
from actioncap.scene.model import SceneObject


def to_glb(motion: Motion) -> bytes:
    return _Builder(motion).build()


def on_parent_joints(skeleton: Skeleton, frames: np.ndarray) -> np.ndarray:
    """Joints' poses (frames, joints, 4, 4), each but the root's in the frame of its parent."""
    return np.concatenate([frames[:, :1], invert(frames[:, skeleton.linkage.parents[1:]]) @ frames[:, 1:]], axis=1)


def on_parent_piece(motion: Motion, item: SceneObject) -> np.ndarray:
    """Its poses (frames or 1, 4, 4): for a control's part in the frame of what carries it, else in the scene."""

    def poses(name: str) -> np.ndarray:
        return motion.objects.get(name, motion.scene.objects[name].pose[None])

    return invert(poses(item.parent)) @ poses(item.id) if item.actuator and item.parent else poses(item.id)


def varies(keys: np.ndarray) -> bool:
    return bool(np.abs(keys - keys[0]).max() > 1e-7)


class _Builder:
    def __init__(self, motion: Motion) -> None:
        self._motion, self._file = motion, host_file(motion.character.rig) if motion.character.rig else Document()
        self._times = self._file.accessor(motion.times, bounds=True)
        self._samplers: list[dict[str, Any]] = []
        self._channels: list[dict[str, Any]] = []

    def build(self) -> bytes:
        motion, file = self._motion, self._file
        frames = motion.frames()
        if motion.character.rig:
            self._rig(motion.character.rig, frames)
        else:
            self._joints(frames)
        mesh_of = cache(partial(add_object, file))

        def piece(item: SceneObject) -> int:
            """A control's parts are its node's children."""
            parts = [piece(part) for part in motion.scene.parts(item.owner) if part.parent == item.id]
            return self._node(item.id, on_parent_piece(motion, item), mesh=mesh_of(item.annotation), children=parts)

        file.roots.extend(piece(motion.scene.objects[name]) for name in motion.scene.declared)
        file.add("animations", name="actions", samplers=self._samplers, channels=self._channels)
        return file.to_bytes()

    def _rig(self, rig: Rig, frames: np.ndarray) -> None:
        for keys in retarget(rig, frames, self._file):
            self._animate(*keys)
        if rig.bare:
            nodes = rig.armature.below(rig.nodes["humanoid_root"])
            slots = np.array([nodes.index(rig.nodes[name]) for name in rig.skeleton.names])
            self._body(nodes, TO_Y_UP @ rig.armature.bound[nodes], slots[rig.skin.joints])

    def _joints(self, frames: np.ndarray) -> None:
        """Before any other node, so that a joint's index is its node's."""
        skeleton, skin = self._motion.character.skeleton, fit_skin(self._motion.character)
        parents, poses = skeleton.linkage.parents, on_parent_joints(skeleton, frames)
        for index, name in enumerate(skeleton.names):
            self._node(name, poses[:, index], always=index == 0, children=np.flatnonzero(parents == index).tolist())
        self._file.roots.append(0)
        self._body(list(range(len(parents))), y_up(skin.bind), skin.joints)

    def _node(self, name: str, poses: np.ndarray, *, always: bool = False, **fields: Any) -> int:
        """A node that starts at the first of its poses, with keys for whatever changes."""
        rows = rows_from_poses(y_up(poses))
        tracks = {"translation": rows[:, :3], "rotation": rows[:, 3:]}
        node = self._file.add(
            "nodes", name=name, **{path: track[0].tolist() for path, track in tracks.items()}, **fields
        )
        for path, track in tracks.items():
            if always or varies(track):
                self._animate(node, path, track)
        return node

    def _animate(self, node: int, path: str, track: np.ndarray) -> None:
        self._channels.append({"sampler": len(self._samplers), "target": {"node": node, "path": path}})
        self._samplers.append({"input": self._times, "output": self._file.accessor(track), "interpolation": "LINEAR"})

    def _body(self, nodes: list[int], bind: np.ndarray, slots: np.ndarray) -> None:
        character = self._motion.character
        add_skin(self._file, character.name, fit_skin(character), nodes, bind, slots)
