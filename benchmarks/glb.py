"""Reads an exported GLB back with no help from actioncap, so that results are measured from the output."""

import json
import struct
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.transform import Rotation

_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_TYPES = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_TO_SCENE = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])


class Glb:
    """Poses and points come out in the scene's axes, with Z up."""

    def __init__(self, path: Path) -> None:
        content = path.read_bytes()
        (length,) = struct.unpack_from("<I", content, 12)
        self.json, self._buffer = json.loads(content[20 : 20 + length]), content[28 + length :]
        nodes, (animation,) = self.json["nodes"], self.json["animations"]
        self.names = [node.get("name") for node in nodes]
        self._parents = {child: index for index, node in enumerate(nodes) for child in node.get("children", ())}
        samplers = animation["samplers"]
        self.times = self.array(samplers[0]["input"])[:, 0]
        self._keys = {
            (channel["target"]["node"], channel["target"]["path"]): self.array(samplers[channel["sampler"]]["output"])
            for channel in animation["channels"]
        }
        self._poses: dict[int, np.ndarray] = {}

    def array(self, index: int) -> np.ndarray:
        accessor = self.json["accessors"][index]
        view = self.json["bufferViews"][accessor["bufferView"]]
        dtype, width = np.dtype(_TYPES[accessor["componentType"]]), _WIDTHS[accessor["type"]]
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        strides = view.get("byteStride", width * dtype.itemsize), dtype.itemsize
        return np.ndarray((accessor["count"], width), dtype, self._buffer, start, strides)

    def poses(self, name: str) -> np.ndarray:
        """A node's pose (frames, 4, 4) at each key."""
        return _TO_SCENE @ self._world(self.names.index(name)) @ _TO_SCENE.T

    def positions(self, name: str) -> np.ndarray:
        return self.poses(name)[:, :3, 3]

    def frame(self, time: float) -> int:
        return int(np.abs(self.times - time).argmin())

    def skin(self, frame: int) -> np.ndarray:
        """The character's vertices (v, 3) at a key. Its meshes must be neither compressed nor quantised."""
        return np.vstack([self._skinned(node, frame) for node in self.json["nodes"] if "skin" in node])

    def bones(self) -> np.ndarray:
        """For each of those vertices, the name of the joint that it follows most."""
        found = []
        for node in (node for node in self.json["nodes"] if "skin" in node):
            attributes = self.json["meshes"][node["mesh"]]["primitives"][0]["attributes"]
            joints, weights = (self.array(attributes[name]) for name in ("JOINTS_0", "WEIGHTS_0"))
            names = np.array(self.names)[self.json["skins"][node["skin"]]["joints"]]
            found.append(names[joints[np.arange(len(joints)), weights.argmax(axis=1)]])
        return np.concatenate(found)

    def primitives(self, name: str) -> list[tuple[np.ndarray, np.ndarray]]:
        """The vertices (v, 3) and faces (f, 3) of each piece of an object's mesh, in its own frame."""
        mesh = self.json["meshes"][self.json["nodes"][self.names.index(name)]["mesh"]]
        return [
            (self.array(it["attributes"]["POSITION"]) @ _TO_SCENE[:3, :3].T, self.array(it["indices"]).reshape(-1, 3))
            for it in mesh["primitives"]
        ]

    def _skinned(self, node: dict[str, int], frame: int) -> np.ndarray:
        skin = self.json["skins"][node["skin"]]
        attributes = self.json["meshes"][node["mesh"]]["primitives"][0]["attributes"]
        points, joints, weights = (self.array(attributes[name]) for name in ("POSITION", "JOINTS_0", "WEIGHTS_0"))
        unbind = self.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        moves = _TO_SCENE @ np.array([self._world(joint)[frame] for joint in skin["joints"]]) @ unbind
        rows = np.arange(0, weights.size + 1, weights.shape[1])
        shares = csr_array((weights.ravel(), joints.ravel(), rows), (len(points), len(moves)))
        blended = (shares @ moves[:, :3].reshape(-1, 12)).reshape(-1, 3, 4)
        return np.einsum("vij,vj->vi", blended[..., :3], points) + blended[..., 3]

    def _world(self, node: int) -> np.ndarray:
        if node not in self._poses:
            rest, local = self.json["nodes"][node], np.tile(np.eye(4), (len(self.times), 1, 1))
            local[:, :3, 3] = self._keys.get((node, "translation"), rest.get("translation", 0))
            rotation = np.array(self._keys.get((node, "rotation"), rest.get("rotation", [0, 0, 0, 1])))
            local[:, :3, :3] = Rotation.from_quat(rotation).as_matrix() * rest.get("scale", 1)
            local = local @ np.reshape(rest.get("matrix", np.eye(4)), (4, 4)).T
            self._poses[node] = self._world(self._parents[node]) @ local if node in self._parents else local
        return self._poses[node]
