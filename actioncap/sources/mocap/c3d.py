"""Reads the markers of a C3D file: Intel, DEC or MIPS numbers, integer or floating point, of any length.

The format counts labels in a byte and frames in a word. Writers get round that in several ways, and the libraries
know only some of them and end a file that is cut short without an error. Hence a reader of our own.
"""

import math
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from actioncap.errors import InputError, Location

BLOCK, SIGNATURE, WORD = 512, 0x50, 2**16
INTEL, DEC, MIPS = 84, 85, 86
_CHUNK_BYTES = 4_000_000


@dataclass(frozen=True)
class _Numbers:
    """How a processor wrote its numbers."""

    processor: int

    def words(self, data: bytes) -> np.ndarray:
        return np.frombuffer(data, ">u2" if self.processor == MIPS else "<u2")

    def floats(self, data: bytes) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            if self.processor == DEC:  # its words are swapped, and its exponent is two higher
                return self.words(data).reshape(-1, 2)[:, ::-1].ravel().view("<f4").astype(float) / 4
            return np.frombuffer(data, ">f4" if self.processor == MIPS else "<f4").astype(float)


@dataclass(frozen=True, eq=False)
class C3d:
    path: Path
    labels: list[str]  # one a point; they may be empty or repeated
    units: str  # as written, or empty
    rate: float  # frames a second
    first_frame: int  # counted from 1
    frame_count: int
    _numbers: _Numbers
    _scale: float  # of integer coordinates; negative where they are floats
    _start: int
    _frame_bytes: int

    def chunks(self) -> Iterator[np.ndarray]:
        """Runs of frames (frames, points, 3) in the file's unit, NaN where a point is invalid or at exactly 0 0 0."""
        step = max(1, _CHUNK_BYTES // self._frame_bytes)
        with self.path.open("rb") as file:
            file.seek(self._start)
            for done in range(0, self.frame_count, step):
                frames = min(step, self.frame_count - done)
                data = file.read(frames * self._frame_bytes)
                if self._scale < 0:
                    values = self._numbers.floats(data)
                else:
                    values = self._numbers.words(data).astype(np.int16) * self._scale
                samples = values.reshape(frames, -1)[:, : 4 * len(self.labels)].reshape(frames, -1, 4)
                points, residuals = samples[..., :3], samples[..., 3]
                valid = ~(residuals < 0) & np.isfinite(points).all(axis=-1) & points.any(axis=-1)
                yield np.where(valid[..., None], points, np.nan)


def load_c3d(path: Path) -> C3d:
    """Check the file, and read what describes its points."""
    try:
        return _described(path)
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}", Location(str(path))) from error
    except (struct.error, ValueError, IndexError, OverflowError) as error:
        raise InputError("its parameters are damaged or cut short", Location(str(path))) from error


def _described(path: Path) -> C3d:
    where, size = Location(str(path)), path.stat().st_size
    with path.open("rb") as file:
        header = file.read(BLOCK)
        if header[1:2] != bytes([SIGNATURE]) or not header[0]:
            raise InputError("it is not a C3D file" if header else "the file is empty", where)
        file.seek((header[0] - 1) * BLOCK)
        section = file.read(1024 * BLOCK)  # its own count of blocks is a byte, and overflows too
    numbers = _Numbers(section[3])
    if numbers.processor not in (INTEL, DEC, MIPS):
        raise InputError(f"its processor type is {numbers.processor}, and none of Intel, DEC or MIPS", where)
    _, points, analogs, first, last, _, _, _, data_block = numbers.words(header[:18]).tolist()
    start, parameters_start = (data_block - 1) * BLOCK, (header[0] - 1) * BLOCK
    if size < start:
        raise InputError("the file ends before its first frame; it is cut short", where)
    if start <= parameters_start:
        raise InputError("its header is damaged: the frames are said to come before the parameters", where)
    parameters = _Parameters(section[: start - parameters_start], numbers)
    scale = parameters.number("POINT:SCALE") or float(numbers.floats(header[12:16])[0])
    rate = parameters.number("POINT:RATE") or float(numbers.floats(header[20:24])[0])
    if not points:
        raise InputError("it holds no markers", where)
    if not (0 < rate < math.inf and 0 < abs(scale) < math.inf):
        raise InputError(f"its POINT:RATE is {rate:g} and its POINT:SCALE {scale:g}; both are needed", where)

    frame_bytes = (4 * points + analogs) * (4 if scale < 0 else 2)
    # Some writers put rotations after the frames.
    rotations = (int(parameters.number("ROTATION:DATA_START")) - 1) * BLOCK
    room = (min(size, rotations) if rotations > start else size) - start
    with path.open("rb") as file:
        file.seek(start + max(room - BLOCK, 0))
        ending = file.read(min(room, BLOCK))
    filled = room - len(ending) + len(ending.rstrip(b"\0"))  # zeros pad the last block
    first, frames = _frame_range(parameters, first, last, math.ceil(filled / frame_bytes), room // frame_bytes)
    if frames * frame_bytes > room:
        raise InputError(
            f"the file ends after {room // frame_bytes:,} of its {frames:,} frames; it is cut short", where
        )
    labels = (parameters.texts("POINT:LABELS") + [""] * points)[:points]
    units = "".join(parameters.texts("POINT:UNITS")[:1])
    return C3d(path, labels, units, rate, first, frames, numbers, scale, start, frame_bytes)


def _frame_range(parameters: "_Parameters", first: int, last: int, fewest: int, most: int) -> tuple[int, int]:
    """The first frame's number and the count of frames. The file's size allows `fewest` to `most` of them."""
    counted = (last - first + 1) % WORD
    begin, end = (parameters.long(f"TRIAL:ACTUAL_{which}_FIELD") for which in ("START", "END"))
    if end >= WORD and end >= begin > 0:
        return begin, end - begin + 1
    if (long := max(map(parameters.number, ("POINT:LONG_FRAMES", "POINT:FRAMES")))) >= WORD:
        return first, int(long)
    if last == WORD - 1 and fewest > counted:  # the counter stuck at its highest
        return first, fewest
    wrapped = counted + (most - counted) // WORD * WORD
    return first, wrapped if wrapped > max(counted, fewest - 1) else counted


class _Parameters:
    """By names such as `POINT:RATE`."""

    def __init__(self, section: bytes, numbers: _Numbers) -> None:
        groups, found, at = dict[int, str](), dict[tuple[int, str], np.ndarray | list[str]](), 4
        while at + 2 <= len(section):
            length, group = struct.unpack_from("bb", section, at)
            if not length or not group:
                break
            link = at + 2 + abs(length)
            name = _text(section[at + 2 : link]).upper()
            if group < 0:
                groups[-group] = name
            else:
                found[group, name] = _value(section[link + 2 :], numbers)
            if not (step := int(numbers.words(section[link : link + 2])[0])):
                break
            at = link + step
        self._values = {f"{groups.get(group)}:{name}": value for (group, name), value in found.items()}

    def number(self, name: str) -> float:
        """Zero where there is none."""
        value = self._values.get(name)
        return float(value[0]) if isinstance(value, np.ndarray) and len(value) else 0.0

    def long(self, name: str) -> int:
        """A number that is kept in two words, the low one first."""
        value = self._values.get(name)
        return int(value[0]) + WORD * int(value[1]) if isinstance(value, np.ndarray) and len(value) == 2 else 0

    def texts(self, name: str) -> list[str]:
        """Past 255 of them, the list goes on in NAME2, NAME3 and so on."""
        texts, part, number = list[str](), self._values.get(name), 1
        while isinstance(part, list):
            texts += part
            part = self._values.get(f"{name}{(number := number + 1)}")
        return texts


def _value(data: bytes, numbers: _Numbers) -> np.ndarray | list[str]:
    kind, rank = struct.unpack_from("bB", data)
    shape = list(data[2 : 2 + rank])
    data = data[2 + rank : 2 + rank + abs(kind) * math.prod(shape)]
    if kind == -1:
        width = max(1, shape[0] if shape else 1)
        return [_text(data[at : at + width]) for at in range(0, len(data), width)]
    return numbers.floats(data) if kind == 4 else numbers.words(data) if kind == 2 else np.frombuffer(data, np.uint8)


def _text(data: bytes) -> str:
    return data.decode(errors="replace").strip(" \0")
