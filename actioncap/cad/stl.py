"""STL, binary or ASCII. Each `solid` of an ASCII file is a part."""

import re
from array import array
from pathlib import Path

import numpy as np

from actioncap.cad.assembly import Assembly, Shell
from actioncap.errors import InputError, Location
from actioncap.geometry.mesh import Mesh

_HEADER = 84
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


def read_stl(path: Path) -> Assembly:
    with path.open("rb") as file:
        head = file.read(_HEADER + _FACET.itemsize)
    # Some programs begin a binary file with "solid" too, but only there does a count of facets have a zero byte.
    if re.match(rb"(\xef\xbb\xbf)?\s*solid", head, re.IGNORECASE) and b"\0" not in head:
        return _ascii(path)
    count = int.from_bytes(head[_HEADER - 4 : _HEADER], "little")
    if path.stat().st_size < _HEADER + count * _FACET.itemsize:
        raise ValueError("it is shorter than its header says")
    return Assembly.of_parts([""], [_shell(np.fromfile(path, _FACET, count, offset=_HEADER)["corners"])])


def _ascii(path: Path) -> Assembly:
    solids, ended, number = list[tuple[str, array]](), False, 0
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            keyword, *rest = line.split() or [""]
            match keyword.lower():
                case "vertex":
                    try:
                        x, y, z = map(float, rest)
                    except ValueError:
                        raise InputError("a vertex needs three numbers", Location(str(path), number)) from None
                    solids[-1][1].extend((x, y, z))
                case "endloop" if len(solids[-1][1]) % 9:
                    raise InputError("a facet needs three vertices", Location(str(path), number))
                case "solid":
                    solids.append((" ".join(rest), array("d")))
                    ended = False
                case "endsolid":
                    ended = True
    if not ended:
        raise InputError("it is cut off: there is no endsolid", Location(str(path), number))
    return Assembly.of_parts([name for name, _ in solids], [_shell(np.array(corners)) for _, corners in solids])


def _shell(corners: np.ndarray) -> Shell:
    vertices = corners.reshape(-1, 3).astype(float)
    return Shell.plain(Mesh(vertices, np.arange(len(vertices)).reshape(-1, 3)))
