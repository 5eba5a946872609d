"""C3D and BVH files as the rows of points that a text table gives."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from actioncap.body.hand import JOINT_NAMES, SIDES
from actioncap.errors import InputError, Location
from actioncap.recording.table import POINT_AXES
from actioncap.sources.delimited import plain_name
from actioncap.sources.mocap.bvh import load_bvh
from actioncap.sources.mocap.c3d import C3d, load_c3d
from actioncap.sources.mocap.skeletons import bvh_bones, likely_unit, likely_up
from actioncap.sources.rows import Rows
from actioncap.xmlio import LENGTH_UNITS

log = logging.getLogger(__name__)
ARM_JOINTS = ("r_shoulder", "r_elbow", "l_shoulder", "l_elbow")
_UNIT_WORDS = {"millimet": "mm", "centimet": "cm", "met": "m", "inch": "in"}
_CHUNK_POSES = 50_000


@dataclass(frozen=True)
class PointGrid:
    """Has a column of times, and three for each point."""

    path: Path
    names: list[str]
    runs: Callable[[], Iterable[tuple[np.ndarray, np.ndarray]]]  # of times (n,) and points (n, points, 3)
    header_line: int = 0

    def error(self, message: str, line: int | None = None) -> InputError:
        return InputError(message, Location(str(self.path)))

    def rows(self, columns: list[int]) -> Iterator[tuple[int, np.ndarray]]:
        tables = (np.column_stack([times, points.reshape(len(times), -1)]) for times, points in self.runs())
        return enumerate(chain.from_iterable(table[:, columns] for table in tables), 1)


def point_rows(
    path: Path, labels: list[str], runs: Callable[[], Iterable[tuple[np.ndarray, np.ndarray]]], units: str, up: str
) -> Rows:
    """Points with no label, or with one that is taken, are told apart by their number."""
    names, points = ["time"], dict[str, list[int]]()
    for number, label in enumerate(labels, 1):
        while not label or plain_name(label) in points:
            label = f"{label}*{number}"
        points[plain_name(label)] = list(range(len(names), len(names) + 3))
        names += [f"{label} {axis.upper()}" for axis in POINT_AXES]
    return Rows(PointGrid(path, names, runs), 0, points, {}, units, up)


def c3d_rows(path: Path, units: str | None, up: str | None) -> Rows:
    c3d = load_c3d(path)

    def runs() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        done = max(c3d.first_frame - 1, 0)
        for points in c3d.chunks():
            yield (done + np.arange(len(points))) / c3d.rate, points
            done += len(points)

    return point_rows(path, c3d.labels, runs, units or _c3d_units(c3d), up or "z")


def _c3d_units(c3d: C3d) -> str:
    written = c3d.units.lower()
    written = next((unit for word, unit in _UNIT_WORDS.items() if written.startswith(word)), written)
    if written in LENGTH_UNITS:
        return written
    # Markers lie between a centimetre and a few metres apart. The hand's size is checked later.
    frames = (frame[~np.isnan(frame[:, 0])] for chunk in c3d.chunks() for frame in chunk)
    spread = next((np.ptp(seen, axis=0).max() for seen in frames if len(seen) > 2), np.inf)
    likely = "m" if spread < 15 else "mm"
    fault = f"gives its unit as '{c3d.units}'" if written else "gives no unit"
    log.warning("%s: the file %s, and is read in %s; --units says otherwise", c3d.path, fault, likely)
    return likely


def bvh_rows(path: Path, units: str | None, up: str | None) -> Rows:
    """The hands' joints as keypoints, and the arms' by their H-Anim names."""
    bvh = load_bvh(path)
    bones = bvh_bones(bvh)
    joints = {name: bones[name] for name in ARM_JOINTS if name in bones}
    for side in SIDES:
        own = {f"{side}_{i}": bones[key] for i, name in enumerate(JOINT_NAMES) if (key := f"{side[0]}_{name}") in bones}
        joints |= own if len(own) > 2 else {}
    if not joints.keys() - ARM_JOINTS:
        wrists = "r_wrist" in bones or "l_wrist" in bones
        fault = "its hands have no fingers" if wrists else "no joint is named as a hand is, such as RightHand or hand_l"
        raise InputError(f"this skeleton can't be imported: {fault}", Location(str(path)))
    scale = 1.0 if units else likely_unit(path, bvh, bones)
    step = max(1, _CHUNK_POSES // len(bvh.names))

    def runs() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for start in range(0, len(bvh.values), step):
            places = bvh.world_poses(np.s_[start : start + step])[..., :3, 3][:, list(joints.values())]
            yield (start + np.arange(len(places))) * bvh.frame_time, places * scale

    return point_rows(path, list(joints), runs, units or "m", up or likely_up(bvh, bones))


MOCAP_FORMATS = {".c3d": c3d_rows, ".bvh": bvh_rows}
