"""A glTF file in memory: its JSON and its one buffer."""

import json
import struct
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import meshopt
import numpy as np
from scipy.spatial.transform import Rotation

from actioncap.geometry.transforms import Z_UP_FROM, make_pose

# Scene (x, y, z) is glTF's (x, z, -y).
TO_Y_UP = make_pose(rotation=Z_UP_FROM["y"].T)
VERTICES, INDICES = 34962, 34963
MESHOPT = "EXT_meshopt_compression"
# The most that one accessor may hold, and the most bytes that one compressed view may unpack to.
MOST_ELEMENTS, MOST_UNPACKED = 15_000_000, 2**28
_COMPONENTS = {"i1": 5120, "u1": 5121, "<i2": 5122, "<u2": 5123, "<u4": 5125, "<f4": 5126}
_TYPES = {code: np.dtype(name) for name, code in _COMPONENTS.items()}
_SHAPES = {(): "SCALAR", (3,): "VEC3", (4,): "VEC4", (4, 4): "MAT4"}
_WIDTHS = {name: int(np.prod(shape)) for shape, name in _SHAPES.items()}


def node_matrix(node: dict[str, Any]) -> np.ndarray:
    """(4, 4) in its parent's frame, with any scale."""
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    rotation = Rotation.from_quat(node.get("rotation", [0, 0, 0, 1])).as_matrix()
    return make_pose(node.get("translation"), rotation * node.get("scale", 1.0))


def _empty() -> dict[str, Any]:
    return {"asset": {"version": "2.0", "generator": "actioncap"}, "scene": 0, "scenes": [{"nodes": []}]}


@dataclass(eq=False)
class Document:
    json: dict[str, Any] = field(default_factory=_empty)
    buffer: bytearray = field(default_factory=bytearray)
    _unpacked: dict[int, bytes] = field(default_factory=dict)

    @property
    def nodes(self) -> list[dict[str, Any]]:
        return self.json.setdefault("nodes", [])

    @property
    def roots(self) -> list[int]:
        """The top nodes of the scene that is shown."""
        return self.json["scenes"][self.json.get("scene", 0)].setdefault("nodes", [])

    def copy(self) -> "Document":
        return Document(deepcopy(self.json), self.buffer.copy())

    def add(self, kind: str, **fields: Any) -> int:
        """Append to one of the file's lists, such as `nodes`, and return the index. Empty fields are left out."""
        items = self.json.setdefault(kind, [])
        items.append({name: value for name, value in fields.items() if value not in (None, [])})
        return len(items) - 1

    def append(self, data: bytes) -> int:
        """Put bytes in the buffer, and return where they start."""
        self.buffer += bytes(-len(self.buffer) % 4) + data
        return len(self.buffer) - len(data)

    def view(self, data: bytes, target: int | None = None) -> int:
        return self.add("bufferViews", buffer=0, byteOffset=self.append(data), byteLength=len(data), target=target)

    def accessor(self, values: np.ndarray, dtype: str = "<f4", target: int | None = None, bounds: bool = False) -> int:
        data = np.ascontiguousarray(values, dtype=dtype)
        view, rows, shape = self.view(data.tobytes(), target), data.reshape(len(data), -1), _SHAPES[data.shape[1:]]
        limits = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()} if bounds else {}
        return self.add(
            "accessors", bufferView=view, componentType=_COMPONENTS[dtype], count=len(data), type=shape, **limits
        )

    def array(self, index: int) -> np.ndarray:
        """An accessor's values (count, width), unpacked and scaled back if they were quantised."""
        accessor = self.json["accessors"][index]
        dtype, shape = _TYPES[accessor["componentType"]], (accessor["count"], _WIDTHS[accessor["type"]])
        if shape[0] > MOST_ELEMENTS:
            raise ValueError(f"an accessor holds more than {MOST_ELEMENTS} elements")
        values = self._rows(accessor, dtype, shape) if "bufferView" in accessor else np.zeros(shape, dtype)
        if sparse := accessor.get("sparse"):
            rows = self._rows(sparse["indices"], _TYPES[sparse["indices"]["componentType"]], (sparse["count"], 1))
            values[rows[:, 0]] = self._rows(sparse["values"], dtype, (sparse["count"], shape[1]))
        return np.maximum(values / np.iinfo(dtype).max, -1) if accessor.get("normalized") else values

    def _rows(self, holder: dict[str, Any], dtype: np.dtype, shape: tuple[int, int]) -> np.ndarray:
        index = holder["bufferView"]
        stride = self.json["bufferViews"][index].get("byteStride", shape[1] * dtype.itemsize)
        return np.ndarray(
            shape, dtype, self._bytes(index), holder.get("byteOffset", 0), (stride, dtype.itemsize)
        ).copy()

    def _bytes(self, index: int) -> bytes:
        view = self.json["bufferViews"][index]
        packed = view.get("extensions", {}).get(MESHOPT)
        start, length = (packed or view).get("byteOffset", 0), (packed or view)["byteLength"]
        if packed and index not in self._unpacked:
            if packed["count"] * packed["byteStride"] > MOST_UNPACKED:
                raise ValueError(f"a compressed view unpacks to more than {MOST_UNPACKED >> 20} MB")
            layout = packed["count"], packed["byteStride"], packed["mode"], packed.get("filter")
            self._unpacked[index] = meshopt.decode_gltf_buffer(bytes(self.buffer[start:][:length]), *layout).tobytes()
        return self._unpacked[index] if packed else bytes(self.buffer[start : start + length])

    def to_bytes(self) -> bytes:
        binary = self.buffer + bytes(-len(self.buffer) % 4)
        buffers = [
            {"byteLength": len(binary)},
            *self.json.get("buffers", [])[1:],
        ]  # the rest only stand in for packed data
        text = json.dumps(self.json | {"buffers": buffers}, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN") + binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
