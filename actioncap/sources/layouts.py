"""Finds the header of a keypoint table or a Qualisys export, and what its columns mean."""

import logging
import re
from collections.abc import Iterable
from itertools import product
from pathlib import Path

from actioncap.body.hand import SIDES
from actioncap.errors import InputError, Location, unknown
from actioncap.geometry.transforms import Z_UP_FROM
from actioncap.recording.table import POINT_AXES, POSE_AXES, WEBXR_NAMES
from actioncap.sources.delimited import DELIMITERS, HEADER_WITHIN_LINES, Grid, header_cells, opening_lines, plain_name
from actioncap.sources.mocap.tables import MOCAP_FORMATS
from actioncap.sources.rows import Rows
from actioncap.xmlio import LENGTH_UNITS

log = logging.getLogger(__name__)
_KEYPOINT_OF_WEBXR = {
    f"{side}_{plain_name(name)}": f"{side}_{i}" for side in SIDES for i, name in enumerate(WEBXR_NAMES)
}
_KEYPOINT = re.compile(r"(right|left)_(\d+|\w+_finger_metacarpal)")
_TIME = re.compile(r"time(_?[(\[]s[)\]])?")


def check_axes(units: str | None, up: str | None) -> None:
    if units is not None and units not in LENGTH_UNITS:
        raise InputError(unknown("unit", units, LENGTH_UNITS))
    if up is not None and up not in Z_UP_FROM:
        raise InputError(unknown("up axis", up, Z_UP_FROM))


def open_rows(path: Path, object_ids: Iterable[str] | None, units: str | None, up: str | None) -> Rows:
    """Points go by their plain names, keypoints as `right_0`, and poses by the ids of the scene's objects, if given."""
    if path.suffix.lower() in MOCAP_FORMATS:
        return MOCAP_FORMATS[path.suffix.lower()](path, units, up)
    lines, up = opening_lines(path), up or "z"
    headers = []
    for (number, line), delimiter in product(enumerate(lines, 1), DELIMITERS):
        names = header_cells(line, delimiter)
        if len(names) > 1 and plain_name(names[0]) == "marker_names":
            return _qualisys(path, [header_cells(line, delimiter) for line in lines], delimiter, units or "mm", up)
        if points := sum(plain_name(name).endswith("_x") for name in names[1:]):
            headers.append((points, -number, Grid(path, number, delimiter, names)))
    if headers:  # a title may look a little like one
        return _table(max(headers, key=lambda header: header[:2])[2], object_ids, units or "m", up)
    raise InputError(
        f"no header such as time,right_0_x,... or MARKER_NAMES in the first {HEADER_WITHIN_LINES} lines;"
        " it must be a keypoint table or a Qualisys TSV, saved as UTF-8 text"
        if any(lines)
        else "the file is empty",
        Location(str(path), 1),
    )


def _table(grid: Grid, object_ids: Iterable[str] | None, units: str, up: str) -> Rows:
    times = [column for column, name in enumerate(grid.names) if _TIME.fullmatch(plain_name(name))]
    if len(times) != 1:
        raise grid.error("the column time is there twice" if times else "the column time (in seconds) is missing")
    groups = _groups(grid)
    rigid = [name for name, found in groups.items() if set(found) - set(POINT_AXES) and not _KEYPOINT.fullmatch(name)]
    ids = {plain_name(name): name for name in (rigid if object_ids is None else object_ids)}
    points, poses = {}, {}
    for name, found in groups.items():
        axes = POSE_AXES if name in ids else POINT_AXES
        if name in rigid and name not in ids:
            log.warning("%s: '%s' is tracked, but the scene has no object of that id", grid.path, name)
        elif missing := [f"{name}_{axis}" for axis in axes if axis not in found]:
            raise grid.error(f"the column {', '.join(missing)} is missing")
        elif name in ids:
            poses[ids[name]] = [found[axis] for axis in axes]
        else:
            points[name] = [found[axis] for axis in axes]
    return Rows(grid, times[0], points, poses, units, up)


def _groups(grid: Grid) -> dict[str, dict[str, int]]:
    """For each point or object, the column of each of its axes."""
    groups: dict[str, dict[str, int]] = {}
    for column, written in enumerate(grid.names):
        name, _, axis = plain_name(written).rpartition("_")
        if name and axis in POSE_AXES:
            group = groups.setdefault(_KEYPOINT_OF_WEBXR.get(name, name), {})
            if group.setdefault(axis, column) != column:
                raise grid.error(f"the column {written} is there twice")
    return groups


def _qualisys(path: Path, lines: list[list[str]], delimiter: str, units: str, up: str) -> Rows:
    fields = {plain_name(cells[0]): (number, cells) for number, cells in enumerate(lines, 1) if cells}
    markers_line, (_, *markers) = fields["marker_names"]
    axes = [f"{marker} {axis}" for marker in markers for axis in "XYZ"]
    wanted = set(map(plain_name, axes))
    below = list(enumerate(lines, 1))[markers_line:]
    last_line, names = next(((n, cells) for n, cells in below if wanted & set(map(plain_name, cells))), (0, []))
    if not names:  # older versions write no line of column names, and may leave out the frame and the time
        rows = ((n, cells) for n, cells in below if cells and re.match(r"[-\d]|null|nan", cells[0], re.IGNORECASE))
        number, first_row = next(rows, (markers_line + 1, []))
        last_line, names = number - 1, (["Frame", "Time"] if len(first_row) > len(axes) else []) + axes
    grid = Grid(path, last_line, delimiter, names)
    if "time" in map(plain_name, names):
        return _table(grid, (), units, up)
    frequency = "".join(fields.get("frequency", (0, []))[1][1:2]).replace(",", ".")
    if not re.fullmatch(r"[1-9]\d*(\.\d*)?", frequency):
        raise grid.error("there is neither a Time column nor a FREQUENCY")
    points = {name: list(found.values()) for name, found in _groups(grid).items() if tuple(found) == POINT_AXES}
    return Rows(grid, None, points, {}, units, up, float(frequency))
