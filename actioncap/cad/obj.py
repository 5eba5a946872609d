"""Wavefront OBJ. Its objects are the parts, or with only one its groups; colours come from the material files."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from actioncap.cad.assembly import NO_COLOR, Assembly, Shell, packed_color
from actioncap.errors import InputError, Location
from actioncap.geometry.mesh import Mesh

MOST_CORNERS = 2000
_NEEDS = {"v": "three numbers", "f": f"3 to {MOST_CORNERS} of the vertices that come before it"}


class _Run(NamedTuple):
    """What holds for the faces from one on."""

    start: int = 0
    object: tuple[int, str] = (0, "")  # its line and its name, for names may repeat
    group: str = ""
    material: str = ""


def read_obj(path: Path) -> Assembly:
    places, corners, runs = array("d"), array("q"), [_Run()]
    for number, (keyword, *rest) in _statements(path):
        try:
            if keyword == "v":
                x, y, z = map(float, rest[:3])
                places.extend((x, y, z))
            elif keyword == "f":
                corners.extend(_triangles([int(word.partition("/")[0]) for word in rest], places))
            elif keyword in ("o", "g", "usemtl"):
                run, name = runs[-1]._replace(start=len(corners) // 3), " ".join(rest)
                changed = {"o": {"object": (number, name)}, "g": {"group": name}, "usemtl": {"material": name}}
                runs.append(run._replace(**changed[keyword]))  # type: ignore[arg-type]
        except ValueError:
            raise InputError(f"'{keyword}' needs {_NEEDS[keyword]}", Location(str(path), number)) from None
    return _assembly(Mesh(np.array(places).reshape(-1, 3), np.array(corners).reshape(-1, 3)), runs, _colors(path))


def material_files(path: Path) -> list[Path]:
    """Those that it names before its first vertex, and that are there. A name may have spaces in it."""
    files = []
    for _, (keyword, *rest) in _statements(path):
        if keyword in ("f", "v"):
            break
        if keyword == "mtllib":
            files += [path.parent / name.replace("\\", "/") for name in dict.fromkeys([" ".join(rest), *rest])]
    return [file for file in files if file.suffix.lower() == ".mtl" and file.is_file()]


def _statements(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each with the line that it ends on."""
    words: list[str] = []
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            words += (line.partition("#")[0] if line.startswith(("v", "f", "#")) else line).split()
            if words and words[-1].endswith("\\"):
                words[-1:] = words[-1][:-1].split()
            elif words:
                yield number, words
                words = []


def _triangles(written: list[int], places: array) -> list[int]:
    """The corners of a face's triangles, counted from zero."""
    count = len(places) // 3
    corners = [index - 1 if index > 0 else count + index for index in written]
    if not 3 <= len(corners) <= MOST_CORNERS or min(corners) < 0 or max(corners) >= count:
        raise ValueError
    return corners if len(corners) == 3 else _without_ears(corners, places)


def _without_ears(corners: list[int], places: array) -> list[int]:
    """Triangles cut from a polygon, one ear at a time. A fan would roof over a notch, or the mouth of a bin."""
    points = [places[3 * corner : 3 * corner + 3] for corner in corners]
    edges = list(zip(points, points[1:] + points[:1], strict=True))
    areas = {(i, j): sum(a[i] * b[j] - a[j] * b[i] for a, b in edges) for i, j in ((0, 1), (1, 2), (2, 0))}
    (i, j), area = max(areas.items(), key=lambda item: abs(item[1]))
    flat = {corner: complex(p[i], p[j] if area > 0 else -p[j]) for corner, p in zip(corners, points, strict=True)}

    def turn(a: int, b: int, c: int) -> float:
        return ((flat[b] - flat[a]).conjugate() * (flat[c] - flat[a])).imag

    def is_ear(a: int, b: int, c: int) -> bool:
        others = (dent for dent in dents if dent not in (a, b, c))
        return turn(a, b, c) > 0 and all(min(turn(a, b, p), turn(b, c, p), turn(c, a, p)) < 0 for p in others)

    dents = [corners[k - 1] for k in range(len(corners)) if turn(corners[k - 2], corners[k - 1], corners[k]) < 0]
    triangles, misses = list[int](), 0
    while len(corners) > 3:
        if misses == len(corners) or is_ear(*corners[:3]):  # one that crosses itself has none
            triangles += corners[:3]
            del corners[1]
            misses = 0
        else:
            corners.append(corners.pop(0))
            misses += 1
    return triangles + corners


def _colors(path: Path) -> dict[str, int]:
    colors, name = {}, ""
    for file in material_files(path):
        for number, (keyword, *rest) in _statements(file):
            if keyword == "newmtl":
                name = " ".join(rest)
            elif keyword == "Kd":
                try:
                    colors[name] = packed_color(np.resize(np.asarray_chkfinite(rest[:3], float), 3))
                except ValueError:
                    raise InputError("'Kd' needs red, green and blue", Location(str(file), number)) from None
    return colors


def _assembly(mesh: Mesh, runs: list[_Run], colors: dict[str, int]) -> Assembly:
    ends = [*(run.start for run in runs[1:]), len(mesh.faces)]
    filled = [(run, np.arange(run.start, end)) for run, end in zip(runs, ends, strict=True) if end > run.start]
    by_group = len({run.object for run, _ in filled}) == 1 and len({run.group for run, _ in filled}) > 1
    parts, painted = defaultdict(list), np.full(len(mesh.faces), NO_COLOR)
    for run, faces in filled:
        parts[(0, run.group) if by_group else run.object].append(faces)
        painted[faces] = colors.get(run.material, NO_COLOR)
    shells = [
        Shell(Mesh(mesh.vertices, mesh.faces[faces]).compacted(), painted[faces])
        for faces in map(np.concatenate, parts.values())
    ]
    return Assembly.of_parts([name or filled[0][0].group * (len(parts) == 1) for _, name in parts], shells)
