"""Remembers models that were slow to prepare, each in a file that is named after all that it was made from."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from actioncap.arrayfile import load_arrays, save_arrays
from actioncap.cad.assembly import Assembly, Instance, Shell
from actioncap.errors import InputError
from actioncap.files import cache_folder
from actioncap.geometry.mesh import Mesh

# Past this many bytes, the oldest files go.
MOST_BYTES = 2**30
_KIND = "proxy"


def file_for(sources: Iterable[Path], metres_per_unit: float) -> Path:
    key = hashlib.sha256(_program() + f"{metres_per_unit:.9g}".encode())
    for source in sources:
        with source.open("rb") as file:
            key.update(hashlib.file_digest(file, "sha256").digest())
    return cache_folder("proxies") / f"{key.hexdigest()[:32]}.npz"


def recall(path: Path) -> Assembly | None:
    """None if the file is not there, or fails its checksums."""
    try:
        arrays = load_arrays(path, _KIND)
        vertex_ends, face_ends = np.cumsum(arrays["sizes"], axis=0)[:-1].T
        faces, colors = (np.split(arrays[name].astype(int), face_ends) for name in ("faces", "colors"))
        shells = map(Shell, map(Mesh, np.split(arrays["vertices"], vertex_ends), faces), colors)
        instances = map(Instance, arrays["parts"].tolist(), arrays["shells"].tolist(), arrays["matrices"])
        return Assembly(list(shells), list(instances))
    except (InputError, OSError, KeyError):
        return None


def remember(path: Path, assembly: Assembly) -> None:
    """Whole or not at all, so that processes may race for it."""
    meshes, (parts, shells, matrices) = [shell.mesh for shell in assembly.shells], zip(*assembly.instances, strict=True)
    arrays = {
        "sizes": np.array([(len(mesh.vertices), len(mesh.faces)) for mesh in meshes]),
        "vertices": np.vstack([mesh.vertices for mesh in meshes]),
        "faces": np.vstack([mesh.faces for mesh in meshes]).astype(np.int32),
        "colors": np.concatenate([shell.colors for shell in assembly.shells]).astype(np.int32),
        "parts": np.array(parts),
        "shells": np.array(shells),
        "matrices": np.array(matrices),
    }
    with suppress(OSError, InputError):
        save_arrays(path, _KIND, arrays)
        _prune(path.parent)


def _prune(folder: Path) -> None:
    total = 0
    for file in sorted(folder.glob("*.npz"), key=lambda file: -file.stat().st_mtime):
        if (total := total + file.stat().st_size) > MOST_BYTES:
            file.unlink(missing_ok=True)


@cache
def _program() -> bytes:
    """Another release may read or simplify otherwise."""
    return b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
