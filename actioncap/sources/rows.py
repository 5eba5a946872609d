"""A recording's table as named points and poses, in metres with Z up, checked row by row."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from scipy.spatial.transform import Rotation

from actioncap.errors import InputError
from actioncap.geometry.transforms import Z_UP_FROM, make_pose
from actioncap.xmlio import LENGTH_UNITS

MAX_RATE = 2000
# With a typical step of this many seconds, the time is taken to count frames or milliseconds.
SLOWEST_STEP = 0.9
SAMPLE_SIZE = 128
# The distance between a hand's two furthest points, in metres: the plausible range and the usual value.
HAND_SPANS, USUAL_SPAN = (0.025, 0.35), 0.14


class Columns(Protocol):
    """A file's numbers, in named columns."""

    @property
    def path(self) -> Path: ...
    @property
    def names(self) -> list[str]: ...
    @property
    def header_line(self) -> int: ...
    def error(self, message: str, line: int | None = None) -> InputError: ...
    def rows(self, columns: list[int]) -> Iterator[tuple[int, np.ndarray]]: ...


class Row(NamedTuple):
    line: int
    time: float
    points: np.ndarray  # (n, 3), NaN where not tracked
    poses: dict[str, np.ndarray]  # (4, 4) of the objects that are tracked
    raw: np.ndarray


class Survey(NamedTuple):
    """What a first pass over the file finds."""

    sample: np.ndarray  # (frames, points, 3), evenly spread over the recording
    seen: np.ndarray  # (points,) whether ever tracked
    objects: frozenset[str]  # those whose poses are ever tracked


@dataclass(frozen=True)
class Rows:
    grid: Columns
    time: int | None  # its column; without one, rows follow at `rate`
    points: dict[str, list[int]]  # the columns of x, y, z
    poses: dict[str, list[int]]  # and of qx, qy, qz, qw
    units: str
    up: str
    rate: float = 0.0

    @property
    def columns(self) -> list[int]:
        return [column for group in (*self.points.values(), *self.poses.values()) for column in group]

    @property
    def index(self) -> dict[str, int]:
        """Each point's place in a row. A subject's prefix, as in `anna:wrist`, is optional where the rest is unique."""
        short = [name.rpartition(":")[2] for name in self.points]
        counts = Counter(short)
        unique = {name: i for i, name in enumerate(short) if counts[name] == 1}
        return unique | {name: i for i, name in enumerate(self.points)}

    @property
    def labels(self) -> list[str]:
        """The points' names as they are written."""
        return [self.grid.names[columns[0]][:-2] for columns in self.points.values()]

    def __iter__(self) -> Iterator[Row]:
        to_scene, split = Z_UP_FROM[self.up].T * LENGTH_UNITS[self.units], 3 * len(self.points)
        columns, previous = self.columns + ([] if self.time is None else [self.time]), -math.inf
        for count, (line, values) in enumerate(self.grid.rows(columns)):
            time, raw = (count / self.rate, values) if self.time is None else (float(values[-1]), values[:-1])
            self._check_time(time, previous, line)
            points = raw[:split].reshape(-1, 3)
            self._check_whole(points, list(self.points), line)
            points = np.where(points.any(axis=1, keepdims=True), points @ to_scene, np.nan)  # trackers write 0 0 0
            poses = self._poses(raw[split:].reshape(-1, 7), line) if self.poses else {}
            yield Row(line, time, points, poses, raw)
            previous = time

    def survey(self) -> Survey:
        """Read the whole file once, so that it is known to be sound before anything is stored."""
        sample: list[np.ndarray] = []
        opening: list[Row] = []
        seen, objects, stride = np.zeros(len(self.points), bool), set[str](), 1
        for count, row in enumerate(self):
            tracked = ~np.isnan(row.points[:, 0])
            if count % stride == 0 or (tracked & ~seen).any():
                sample.append(row.points)
            if len(sample) > SAMPLE_SIZE + len(seen):
                sample, stride = _thinned(sample), 2 * stride
            if len(opening) < SAMPLE_SIZE:
                opening.append(row)
            seen |= tracked
            objects.update(row.poses)
        if len(opening) < 2:
            raise self.grid.error("fewer than two rows of numbers follow the header; the file may be cut off")
        step = float(np.median(np.diff([row.time for row in opening])))
        if step >= SLOWEST_STEP:
            raise self.grid.error(f"time goes up by {step:g} a row; it must be in seconds", opening[1].line)
        if step * MAX_RATE < 0.999:
            raise self.grid.error(f"{1 / step:.0f} rows a second are over the limit of {MAX_RATE}", opening[1].line)
        return Survey(np.array(sample), seen, frozenset(objects))

    def check_hand_size(self, side: str, sample: np.ndarray) -> None:
        """Refuse a hand's points (frames, n, 3) that can't be in the right unit."""
        distances = np.linalg.norm(sample[:, :, None] - sample[:, None], axis=-1)
        span = float(np.median(np.nanmax(distances, axis=(1, 2))))
        if HAND_SPANS[0] <= span <= HAND_SPANS[1]:
            return
        as_written = max(span, 1e-12) / LENGTH_UNITS[self.units]
        likely = min(LENGTH_UNITS, key=lambda name: abs(np.log(as_written * LENGTH_UNITS[name] / USUAL_SPAN)))
        names = {"m": "metres", "cm": "centimetres", "mm": "millimetres", "in": "inches"}
        advice = f"if the file is in {names[likely]}, add --units {likely}"
        if likely == self.units:
            advice = "some of its columns or markers may belong to something else"
        message = f"read in {names[self.units]}, the {side} hand is {span:.3g} m across; {advice}"
        raise self.grid.error(message, self.grid.header_line + 1)

    def _check_time(self, time: float, previous: float, line: int) -> None:
        if math.isnan(time):
            raise self.grid.error("this row has no time", line)
        if time < previous:
            raise self.grid.error(f"time runs backwards, from {previous:.12g} to {time:.12g}", line)
        if time == previous:
            raise self.grid.error(
                f"time stands still at {time:.12g}; it may have been saved with too few decimals", line
            )

    def _check_whole(self, groups: np.ndarray, names: list[str], line: int) -> None:
        missing = np.isnan(groups)
        if missing.any() and (partial := missing.any(axis=1) != missing.all(axis=1)).any():
            name = names[int(partial.argmax())]
            raise self.grid.error(f"{name} has only some of its values; fill or empty them all", line)

    def _poses(self, rows: np.ndarray, line: int) -> dict[str, np.ndarray]:
        self._check_whole(rows, list(self.poses), line)
        poses, up = {}, Z_UP_FROM[self.up]
        for name, row in zip(self.poses, rows, strict=True):
            if math.isnan(row[0]) or not row.any():
                continue
            if abs((norm := math.hypot(*row[3:])) - 1) > 0.05:
                raise self.grid.error(f"the quaternion of {name} has length {norm:.3g}, not 1", line)
            rotation = Rotation.from_quat(row[3:]).as_matrix()
            poses[name] = make_pose(up @ row[:3] * LENGTH_UNITS[self.units], up @ rotation)
        return poses


def _thinned(sample: list[np.ndarray]) -> list[np.ndarray]:
    """Every other frame, and the first sighting of each point."""
    firsts = set(np.argmax(~np.isnan(np.array(sample)[..., 0]), axis=0).tolist())
    return [points for i, points in enumerate(sample) if i % 2 == 0 or i in firsts]
