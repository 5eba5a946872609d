"""Reads a BVH file into plain data, in the file's own axes and unit of length."""

import logging
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from actioncap.body.rig.armature import MOST_LEVELS, MOST_NODES
from actioncap.errors import InputError, Location, unknown
from actioncap.geometry.transforms import make_pose
from actioncap.sources.delimited import numbered_lines

log = logging.getLogger(__name__)
CHANNELS = ("Xposition", "Yposition", "Zposition", "Xrotation", "Yrotation", "Zrotation")
MOST_VALUES = 100_000_000  # an hour of 75 joints with three channels each, at 120 frames a second
_Lines = Iterator[tuple[int, str]]


@dataclass(frozen=True, eq=False)
class Bvh:
    """Joints come parents first. An end site is a joint without channels, named for its parent with `_end`."""

    names: list[str]
    parents: np.ndarray  # (joints,), -1 for a root
    offsets: np.ndarray  # (joints, 3) in the parent's frame
    channels: list[tuple[str, ...]]  # each joint's own, in its own order, spelt as in CHANNELS
    frame_time: float  # seconds
    values: np.ndarray  # (frames, all channels) lengths and degrees

    def local_poses(self, frames: slice | np.ndarray = np.s_[:]) -> np.ndarray:
        """(frames, joints, 4, 4) in the parents' frames. A position channel takes the place of its offset."""
        values = self.values[frames]
        poses, columns = np.tile(make_pose(self.offsets), (len(values), 1, 1, 1)), iter(values.T)
        for joint, channels in enumerate(self.channels):
            for channel in channels:
                turns, axis = divmod(CHANNELS.index(channel), 3)
                if turns:
                    turn = Rotation.from_rotvec(np.outer(next(columns), np.eye(3)[axis]), degrees=True)
                    poses[:, joint, :3, :3] = poses[:, joint, :3, :3] @ turn.as_matrix()
                else:
                    poses[:, joint, axis, 3] = next(columns)
        return poses

    def world_poses(self, frames: slice | np.ndarray = np.s_[:]) -> np.ndarray:
        """(frames, joints, 4, 4)"""
        poses = self.local_poses(frames)
        for joint in np.flatnonzero(self.parents >= 0):
            poses[:, joint] = poses[:, self.parents[joint]] @ poses[:, joint]
        return poses


def load_bvh(path: Path) -> Bvh:
    lines = ((number, text) for number, line in numbered_lines(path) if (text := line.strip(" \t\x1a\xa0")))
    reader = _Reader(path, lines)
    reader.read_hierarchy()
    frame_time, values = reader.read_motion()
    return Bvh(reader.names, np.array(reader.parents), np.array(reader.offsets), reader.channels, frame_time, values)


class _Reader:
    def __init__(self, path: Path, lines: _Lines) -> None:
        self._path, self._lines, self._line = path, lines, 1
        self._waiting: list[str] = []
        self.names: list[str] = []
        self.parents: list[int] = []
        self.offsets: list[np.ndarray] = []
        self.channels: list[tuple[str, ...]] = []

    def read_hierarchy(self) -> None:
        self._expect("HIERARCHY")
        self._read_joint(self._expect("ROOT"), -1, 1)
        while (text := self._next("MOTION")).upper() != "MOTION":
            self._read_joint(self._after("ROOT", text, "MOTION"), -1, 1)

    def read_motion(self) -> tuple[float, np.ndarray]:
        promised = int(self._numbers(self._expect("Frames:"), 1)[0])
        width = sum(map(len, self.channels))
        self._check_size(promised * width)
        frame_time = float(self._numbers(self._expect("Frame Time:"), 1)[0])
        if not 0 < frame_time <= 1:
            raise self._error(f"Frame Time is {frame_time:g}; it must be the seconds from one frame to the next")
        rows = []
        for line, text in self._lines:
            self._line = line
            rows.append(self._numbers(text, width))
            self._check_size(len(rows) * width)
        if len(rows) < promised or not rows:
            raise self._error(f"the file ends after {len(rows):,} of its {promised:,} frames; it is cut short")
        if len(rows) > promised:
            log.warning("%s: it announces %d frames, but holds %d; all are used", self._path, promised, len(rows))
        return frame_time, np.array(rows)

    def _read_joint(self, name: str, parent: int, level: int) -> None:
        if level > MOST_LEVELS or len(self.names) == MOST_NODES:
            raise self._error(f"the skeleton is over the limit of {MOST_NODES} joints, nested {MOST_LEVELS} deep")
        joint = len(self.names)
        self._expect("{")
        self.names.append(name)
        self.parents.append(parent)
        self.offsets.append(self._numbers(self._expect("OFFSET"), 3))
        self.channels.append(())
        while (text := self._next("}")) != "}":
            if text.upper().startswith("CHANNELS") and joint == len(self.names) - 1 and not self.channels[joint]:
                self.channels[joint] = self._channels(text.split()[1:], self._line)
            elif text.upper().startswith("END"):
                self._read_joint(f"{name}_end", joint, level + 1)
            else:
                self._read_joint(self._after("JOINT", text, "JOINT, End Site or }"), joint, level + 1)

    def _channels(self, words: list[str], line: int) -> tuple[str, ...]:
        self._waiting.append(self._next("}"))  # a file that ends here is cut short, whatever its last word is
        channels = tuple(word.capitalize() for word in words[1:])
        if words[:1] != [str(len(channels))]:
            raise self._error(f"CHANNELS must give their number, here {len(channels)}", line)
        for channel in channels:
            if channel not in CHANNELS:
                raise self._error(unknown("channel", channel, CHANNELS), line)
        return channels

    def _next(self, wanted: str) -> str:
        """The next line, of which a brace makes one of its own."""
        while not self._waiting:
            self._line, text = next(self._lines, (self._line, ""))
            if not text:
                raise self._error(f"the file ends before '{wanted}'; it is cut short")
            self._waiting += [piece.strip() for piece in reversed(re.split(r"([{}])", text)) if piece.strip()]
        return self._waiting.pop()

    def _expect(self, keyword: str) -> str:
        return self._after(keyword, self._next(keyword), keyword)

    def _after(self, keyword: str, text: str, expected: str) -> str:
        pattern = re.escape(keyword).replace(r"\ ", r"\s*").replace(":", r"\s*:")
        if found := re.match(pattern, text, re.IGNORECASE):
            return text[found.end() :].strip()
        cause = "it is cut short or damaged" if self.names else "it must be a BVH file, saved as UTF-8 text"
        raise self._error(f"found {text[:40]!r} in place of {expected}; {cause}")

    def _numbers(self, text: str, count: int) -> np.ndarray:
        words = text.replace(",", ".").split()  # some exporters follow the computer's locale
        if len(words) != count:
            cause = "the file may be cut short" if len(words) < count else "the skeleton has no use for more"
            raise self._error(f"this line has {len(words)} numbers in place of {count}; {cause}")
        try:
            numbers = np.array(words, dtype=float)
        except ValueError as error:
            raise self._error(f"{str(error).rpartition(': ')[2][:40]} is not a number") from None
        if not math.isfinite(numbers.sum()):
            raise self._error(f"'{words[int(np.isfinite(numbers).argmin())]}' is not a finite number")
        return numbers

    def _check_size(self, values: int) -> None:
        if values > MOST_VALUES:
            raise self._error(f"the motion is over the limit of {MOST_VALUES:,} numbers")

    def _error(self, message: str, line: int | None = None) -> InputError:
        return InputError(message, Location(str(self._path), line or self._line))
