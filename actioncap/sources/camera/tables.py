"""Landmarks in a table: with a row for each picture or hand, or with a row for each landmark."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from actioncap.body.hand import Side
from actioncap.errors import InputError
from actioncap.sources.camera.sightings import COUNT, Shot, Sighting, landmark_in, role_of, side_in, words_of
from actioncap.sources.delimited import DELIMITERS, Grid, header_cells, opening_lines, plain_name

# Holistic has 2,172.
MOST_COLUMNS = 5000
_AXES = ("x", "y", "z")
_ABOUT_AN_AXIS = {"norm", "normalized", "normalised", "landmark", "lm", "coord", "px", "pixel", "pos"}
_LANDMARK_WORDS = {"landmark", "lm", "keypoint", "point", "joint"}


class Layout(NamedTuple):
    grid: Grid
    hands: list[tuple[Side | None, list[int]]]  # the columns of x, y and z: of all the landmarks, or of just one
    landmark: int | None = None  # the column that says which one

    def columns(self, role: str) -> list[int]:
        return [column for column, name in enumerate(self.grid.names) if role_of(name) == role]


def find_layout(path: Path) -> Layout | None:
    for (number, line), delimiter in product(enumerate(opening_lines(path), 1), DELIMITERS):
        grid = Grid(path, number, delimiter, header_cells(line, delimiter))
        if "x" in line.lower() and len(grid.names) <= MOST_COLUMNS and (layout := _wide(grid) or _long(grid)):
            return layout
    return None


def is_keypoint_table(layout: Layout) -> bool:
    """Whether it is laid out as one, or as 21 markers, and lacks MediaPipe's mark: a wrist whose z is next to zero."""
    names = [plain_name(name) for name in layout.grid.names]
    if layout.landmark is not None or not any(name.endswith("_x") for name in names):
        return False
    with suppress(InputError):
        depths = abs(np.array([row for _, row in islice(layout.grid.rows([own[2] for _, own in layout.hands]), 100)]))
        # Our own names may well have a wrist at exactly zero, which MediaPipe gives only once it is rounded.
        is_ours = any(re.fullmatch(r"(right|left)_(0|wrist)_x", name) for name in names)
        return bool((depths > 1e-5).any()) or (is_ours and not (depths > 0).any())
    return True


def _wide(grid: Grid) -> Layout | None:
    """Holistic's face and pose have other numbers of points, and so are passed over."""
    groups: dict[tuple[str, ...], dict[tuple[int, str], int]] = defaultdict(dict)
    for column, words in enumerate(map(words_of, grid.names)):
        axes = [word for word in words if word in _AXES]
        if len(axes) == 1 and (found := landmark_in([word for word in words if word not in _AXES])):
            groups[found[1]][found[0], axes[0]] = column
    hands = {}
    for (rest, group), first in product(groups.items(), (0, 1)):
        if group.keys() == set(wanted := list(product(range(first, first + COUNT), _AXES))):
            hands[rest] = side_in(" ".join(rest)), [group[key] for key in wanted]
    in_picture = [hand for rest, hand in hands.items() if not {"world", "w"} & set(rest)]
    return Layout(grid, in_picture or list(hands.values())) if hands else None


def _long(grid: Grid) -> Layout | None:
    names = [set(words_of(name)) for name in grid.names]
    axes = [next((i for i, words in enumerate(names) if words - _ABOUT_AN_AXIS == {axis}), -1) for axis in _AXES]
    which = [i for i, words in enumerate(names) if words & _LANDMARK_WORDS and not words & set(_AXES)]
    which += [i for i, words in enumerate(names) if words in ({"id"}, {"index"}, {"idx"}, {"name"})]
    return Layout(grid, [(None, axes)], which[0]) if which and min(axes) >= 0 else None


def table_shots(layout: Layout, *, timed: bool) -> Iterator[Shot]:
    """Unless `timed`, the times are not read."""
    grid, labels = layout.grid, layout.columns("hand")
    clocks = [layout.columns(role)[:1] for role in ("time" if timed else "", "frame")]
    columns, gathered = [column for _, own in layout.hands for column in own], list[np.ndarray]()
    for (line, values), (_, cells) in zip(grid.rows(columns + clocks[0] + clocks[1]), grid.cells(), strict=True):
        told = iter(values[len(columns) :].tolist())
        time, frame = (next(told) if own else None for own in clocks)
        if math.isnan((time or 0) + (frame or 0)):
            raise grid.error("this row has no time or frame", line)
        label = next(filter(None, (side_in(cells[column]) for column in labels)), None)
        points = values[: len(columns)].reshape(len(layout.hands), -1, 3)
        if layout.landmark is not None:
            if not gathered and np.isnan(points).all() and not words_of(cells[layout.landmark]):
                continue  # a picture with no hand
            gathered.append(points[0, 0])
            _check_order(grid, cells[layout.landmark], len(gathered) - 1, line)
            if len(gathered) < COUNT:
                continue
            points, gathered = np.array([gathered]), []
        sides = [side or (label if len(points) == 1 else None) for side, _ in layout.hands]
        yield Shot(time, frame, list(map(Sighting, points, sides)), line)
    if gathered:
        raise grid.error(f"the last hand has {len(gathered)} of {COUNT} landmarks; the file may be cut off", line)


def _check_order(grid: Grid, cell: str, expected: int, line: int) -> None:
    found = landmark_in(words_of(cell.removesuffix(".0")))
    if found is None or found[0] != expected:
        raise grid.error(f"landmark {expected} is due here, not {cell[:40]!r}; a hand's rows go from 0 to 20", line)
