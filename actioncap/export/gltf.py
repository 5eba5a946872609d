"""Assembles a binary glTF file. It knows the container, and nothing of what goes in it."""

import json
import struct
from collections import defaultdict
from typing import Any

import numpy as np

VERTICES, INDICES = 34962, 34963
_COMPONENTS = {"<u2": 5123, "<u4": 5125, "<f4": 5126}
_SHAPES = {(): "SCALAR", (3,): "VEC3", (4,): "VEC4", (4, 4): "MAT4"}


class Document:
    def __init__(self) -> None:
        self._lists: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._buffer = bytearray()

    def add(self, kind: str, **fields: Any) -> int:
        """Append to one of the file's lists, such as `nodes`, and return the index. Empty fields are left out."""
        self._lists[kind].append({name: value for name, value in fields.items() if value not in (None, [])})
        return len(self._lists[kind]) - 1

    def accessor(self, values: np.ndarray, dtype: str = "<f4", target: int | None = None, bounds: bool = False) -> int:
        data = np.ascontiguousarray(values, dtype=dtype)
        view = self.add("bufferViews", buffer=0, byteOffset=len(self._buffer), byteLength=data.nbytes, target=target)
        self._buffer += data.tobytes() + bytes(-data.nbytes % 4)
        rows = data.reshape(len(data), -1)
        limits = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()} if bounds else {}
        shape = _SHAPES[data.shape[1:]]
        return self.add(
            "accessors", bufferView=view, componentType=_COMPONENTS[dtype], count=len(data), type=shape, **limits
        )

    def to_bytes(self) -> bytes:
        head = {
            "asset": {"version": "2.0", "generator": "actioncap"},
            "scene": 0,
            "buffers": [{"byteLength": len(self._buffer)}],
        }
        text = json.dumps(head | self._lists, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = (
            struct.pack("<I4s", len(text), b"JSON")
            + text
            + struct.pack("<I4s", len(self._buffer), b"BIN")
            + self._buffer
        )
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
