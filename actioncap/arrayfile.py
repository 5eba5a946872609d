"""The file format of fitted models: named arrays in an `.npz`, with a kind and a version, and never a pickle."""

import hashlib
import math
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from tokenize import TokenError

import numpy as np

from actioncap.errors import InputError, Location
from actioncap.files import replacing

VERSION = 1
MOST_BYTES, MOST_ARRAYS = 64 * 2**20, 1000
# No fitted parameter comes near this, and products of a few of them stay finite.
LARGEST = 1e9
Arrays = Mapping[str, np.ndarray]
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError, TokenError, ValueError)


def save_arrays(path: Path, kind: str, arrays: Arrays) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, kind=kind, version=VERSION, **arrays)


def load_arrays(path: Path, kind: str) -> dict[str, np.ndarray]:
    where = Location(str(path))
    if not path.is_file():
        raise InputError("is not a file" if path.exists() else "no such file", where)
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if len(members) > MOST_ARRAYS or sum(member.file_size for member in members) > MOST_BYTES:
                raise InputError(
                    f"too large for a model file: over {MOST_BYTES >> 20} MB or {MOST_ARRAYS} arrays", where
                )
            arrays = {member.filename.removesuffix(".npy"): _read(archive, member, where) for member in members}
    except _UNREADABLE as error:
        raise InputError("not a model file of actioncap's, or a damaged one", where) from error
    if str(arrays.pop("kind", "")) != kind:
        raise InputError(f"not one of actioncap's {kind} files", where)
    check_version(arrays.pop("version", None), VERSION, where)
    return arrays


def check_version(found: np.ndarray | None, newest: int, where: Location) -> int:
    if found is None or found.shape or found.dtype.kind not in "iu" or found < 1:
        raise InputError("damaged: it gives no version", where)
    if found > newest:
        raise InputError(f"it was written by a newer actioncap (version {found} of its format); please upgrade", where)
    return int(found)


def numbers(arrays: Arrays, name: str, *shape: int | None) -> np.ndarray:
    """One array as floats, or a ValueError. None in `shape` allows any size."""
    if name not in arrays:
        raise ValueError(f"'{name}' is missing")
    array = arrays[name]
    if array.ndim != len(shape) or any(size not in (None, own) for size, own in zip(shape, array.shape, strict=True)):
        raise ValueError(f"'{name}' has the wrong shape, {array.shape}")
    if array.dtype.kind not in "fiu" or not np.all(abs(array) < LARGEST):
        raise ValueError(f"'{name}' holds something other than ordinary numbers")
    return np.ascontiguousarray(array, dtype=float)


def nested(prefix: str, arrays: Arrays) -> dict[str, np.ndarray]:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def within(prefix: str, arrays: Arrays) -> dict[str, np.ndarray]:
    """Undoes `nested`."""
    return {name.removeprefix(f"{prefix}/"): array for name, array in arrays.items() if name.startswith(f"{prefix}/")}


def digest(arrays: Arrays) -> bytes:
    found = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        found.update(f"{name}{array.shape}".encode() + array.tobytes())
    return found.digest()


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo, where: Location) -> np.ndarray:
    with archive.open(member) as file:
        # numpy would set aside whatever room the header asks for, however small the file.
        np.lib.format.read_magic(file)
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
        if dtype.hasobject:
            raise InputError("it holds pickled objects, which can run code and are never loaded", where)
        if math.prod(shape) * max(dtype.itemsize, 1) > member.file_size:
            raise EOFError
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)
