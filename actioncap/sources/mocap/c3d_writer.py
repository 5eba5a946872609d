"""Writes markers as C3D, in millimetres with Intel's floats."""

import math
import struct

import numpy as np

from actioncap.sources.mocap.c3d import BLOCK, INTEL, SIGNATURE, WORD

_Value = float | str | list[str] | np.ndarray
_SCALE = -0.1  # negative for floats; its size is the unit of the residuals
_MOST_IN_A_LIST = 255


def to_c3d(
    labels: list[str], points: np.ndarray, rate: float, first_frame: int = 1, modelled: np.ndarray | None = None
) -> bytes:
    """For `points` (frames, labels, 3) in metres, NaN where not tracked.

    Those that are `modelled` (frames, labels) get the residual 0, by which the format tells them from measured ones.
    """
    frames, last_frame = len(points), first_frame + len(points) - 1
    lists = [labels[at : at + _MOST_IN_A_LIST] for at in range(0, len(labels), _MOST_IN_A_LIST)]
    point: dict[str, _Value] = {f"LABELS{i + 1 if i else ''}": part for i, part in enumerate(lists)}
    point |= {"DESCRIPTIONS": [""] * len(lists[0]), "UNITS": "mm", "SCALE": _SCALE, "RATE": float(rate)}
    point |= {"USED": _words(len(labels)), "FRAMES": _words(min(frames, WORD - 1)), "LONG_FRAMES": float(frames)}
    groups: dict[str, dict[str, _Value]] = {
        "POINT": point,
        "ANALOG": {"USED": _words(0), "RATE": 0.0, "GEN_SCALE": 1.0},
        "TRIAL": {
            "ACTUAL_START_FIELD": _words(*divmod(first_frame, WORD)[::-1]),
            "ACTUAL_END_FIELD": _words(*divmod(last_frame, WORD)[::-1]),
        },
    }
    point["DATA_START"] = _words(0)  # takes its room before its value is known
    blocks = len(_parameters(groups, 0)) // BLOCK
    point["DATA_START"] = _words(blocks + 2)
    span = min(first_frame, WORD - 1), min(last_frame, WORD - 1)
    header = struct.pack("<BB5HfHHf", 2, SIGNATURE, len(labels), 0, *span, 0, _SCALE, blocks + 2, 0, rate)
    missing = np.isnan(points[..., 0])
    residuals = np.where(missing, -1.0, 1.0 if modelled is None else 1.0 - modelled)
    samples = np.concatenate([np.nan_to_num(points * 1000), residuals[..., None]], axis=-1)
    return _padded(header) + _parameters(groups, blocks) + _padded(samples.astype("<f4").tobytes())


def _parameters(groups: dict[str, dict[str, _Value]], blocks: int) -> bytes:
    entries = [bytes([1, SIGNATURE, min(blocks, 255), INTEL])]
    for number, (group, values) in enumerate(groups.items(), 1):
        entries.append(_entry(group, -number, b""))
        entries += [_entry(name, number, _encoded(value)) for name, value in values.items()]
    return _padded(b"".join(entries) + bytes(4))


def _entry(name: str, group: int, body: bytes) -> bytes:
    """The last byte is the length of a description."""
    return struct.pack("<bb", len(name), group) + name.encode() + struct.pack("<H", len(body) + 3) + body + b"\0"


def _encoded(value: _Value) -> bytes:
    if isinstance(value, float):
        return struct.pack("<bBf", 4, 0, value)
    if isinstance(value, np.ndarray):
        return (bytes([2, 0]) if len(value) == 1 else bytes([2, 1, len(value)])) + value.tobytes()
    if isinstance(value, str):
        return struct.pack("<bBB", -1, 1, len(value)) + value.encode()
    texts = [text.encode()[:120] for text in value]  # so that 255 of them fit an entry
    width = max(1, *map(len, texts))
    return struct.pack("<bBBB", -1, 2, width, len(texts)) + b"".join(text.ljust(width) for text in texts)


def _words(*values: int) -> np.ndarray:
    return np.array(values, "<u2")


def _padded(data: bytes) -> bytes:
    return data.ljust(math.ceil(len(data) / BLOCK) * BLOCK, b"\0")
