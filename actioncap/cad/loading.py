"""From a model file of any format to an assembly that is sound and light."""

import logging
import struct
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from actioncap.cad import memory
from actioncap.cad.assembly import Assembly, Shell
from actioncap.cad.gltf import buffer_files, read_gltf_model
from actioncap.cad.obj import material_files, read_obj
from actioncap.cad.proxy import proxies
from actioncap.cad.repair import rewound, welded
from actioncap.cad.step import read_step
from actioncap.cad.stl import read_stl
from actioncap.errors import InputError, Location
from actioncap.geometry.mesh import Mesh

log = logging.getLogger(__name__)
MAX_TRIANGLES, MAX_MEGABYTES = 5_000_000, 1500
# A file with more triangles than this, instances counted, gets proxies; but not its parts that have only a few.
HEAVY, FEW = 12_000, 100
# A proxy is within so many metres of its part, and within this share of the part's diagonal.
TOLERANCE, RELATIVE_TOLERANCE = 0.001, 1 / 300
# A model beyond this, in metres, is in another unit than was thought, and isn't worth the work.
LARGEST_MODEL = 100.0


class Format(NamedTuple):
    read: Callable[[Path], Assembly]
    in_metres: bool = False  # as its standard or its reader has it; the others have no unit
    up: str = "z"
    companions: Callable[[Path], list[Path]] = lambda _: []  # the other files that go into it


def _read_scan(path: Path) -> Assembly:
    import trimesh  # slow to import

    try:
        loaded = trimesh.load_mesh(path, skip_materials=True, process=False)
    except Exception as error:  # trimesh lets each parser's own exceptions through
        raise ValueError(error) from error
    return Assembly.of_parts([""], [Shell.plain(Mesh(np.array(loaded.vertices, float), np.array(loaded.faces)))])


STEP = Format(read_step, in_metres=True)
FORMATS = {
    ".obj": Format(read_obj, companions=material_files),
    ".stl": Format(read_stl),
    ".ply": Format(_read_scan),
    ".off": Format(_read_scan),
    ".glb": Format(read_gltf_model, in_metres=True, up="y"),
    ".gltf": Format(read_gltf_model, in_metres=True, up="y", companions=buffer_files),
    ".step": STEP,
    ".stp": STEP,
}


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"a mesh must be one of {', '.join(FORMATS)}", Location(str(path)))
    return FORMATS[path.suffix.lower()]


def load_assembly(path: Path, metres_per_unit: float) -> Assembly:
    """In the file's own units, which matter only to how exact its proxies are. A file is read once."""
    status = path.stat()
    found = _outcome(path.resolve(), (status.st_mtime_ns, status.st_size), metres_per_unit)
    if isinstance(found, InputError):
        raise found.with_traceback(None)
    return found


@lru_cache(maxsize=32)
def _outcome(path: Path, _version: object, metres_per_unit: float) -> Assembly | InputError:
    """An error is kept too, or a damaged file would be read again for each of its parts."""
    try:
        return _prepared(path, metres_per_unit)
    except InputError as error:
        return error
    except (LookupError, TypeError, ValueError, AttributeError, RuntimeError, struct.error) as error:
        reason = f"it has no {error}" if isinstance(error, KeyError) else error
        return InputError(f"can't be read as a mesh; it may be damaged or cut off ({reason})", Location(str(path)))


def _prepared(path: Path, metres_per_unit: float) -> Assembly:
    kind, where = format_of(path), Location(str(path))
    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise InputError(f"larger than the limit of {MAX_MEGABYTES} MB", where)
    stored = memory.file_for([path, *kind.companions(path)], metres_per_unit)
    if known := memory.recall(stored):
        return known
    assembly = _mended(kind.read(path), where)
    heavy = assembly.triangle_count > HEAVY and assembly.extents.max() * metres_per_unit <= LARGEST_MODEL
    if heavy:
        log.info("%s: making a proxy of %s triangles; this is done once", path.name, f"{assembly.triangle_count:,}")
        assembly = _lightened(assembly, metres_per_unit)
    if heavy or kind is STEP:
        memory.remember(stored, assembly)
    return assembly


def _mended(assembly: Assembly, where: Location) -> Assembly:
    """Without the parts that have no surface, or that are scaled to nothing to hide them."""
    if (count := assembly.triangle_count) > MAX_TRIANGLES:
        raise InputError(f"holds {count:,} triangles, over the limit of {MAX_TRIANGLES:,}", where)
    numbers = [*(shell.mesh.vertices for shell in assembly.shells), *(each.matrix for each in assembly.instances)]
    if not all((abs(values) < 1e15).all() for values in numbers):
        raise InputError("some of its coordinates are not ordinary numbers", where)
    shells = {}
    for index, shell in enumerate(assembly.shells):
        if len(shell.colors):
            mesh, kept = welded(shell.mesh)
            if kept.any():
                shells[index] = Shell(rewound(mesh), shell.colors[kept])
    places = {index: place for place, index in enumerate(shells)}
    shown = [each for each in assembly.instances if each.shell in shells and np.linalg.det(each.matrix)]
    if not shown:
        raise InputError("holds no triangles", where)
    return Assembly(list(shells.values()), [each._replace(shell=places[each.shell]) for each in shown])


def _lightened(assembly: Assembly, metres_per_unit: float) -> Assembly:
    shells, stretches = list(assembly.shells), np.zeros(len(assembly.shells))
    for _, index, matrix in assembly.instances:
        stretches[index] = max(stretches[index], np.linalg.norm(matrix[:3, :3], 2) * metres_per_unit)
    if chosen := [index for index, shell in enumerate(shells) if len(shell.colors) > FEW and stretches[index]]:
        diagonals = np.array([np.linalg.norm(np.ptp(shells[index].mesh.vertices, axis=0)) for index in chosen])
        tolerances = np.minimum(TOLERANCE / stretches[chosen], RELATIVE_TOLERANCE * diagonals)
        for index, proxy in zip(chosen, proxies([shells[index] for index in chosen], tolerances), strict=True):
            shells[index] = proxy
    return Assembly(shells, assembly.instances)
