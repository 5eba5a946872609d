"""The file format of fitted models: named arrays in an `.npz`, with a kind and a version, and never a pickle."""

from pathlib import Path

import numpy as np

from actioncap.errors import InputError, Location
from actioncap.files import replacing

VERSION = 1


def save_arrays(path: Path, kind: str, arrays: dict[str, np.ndarray]) -> None:
    with replacing(path) as scratch:
        np.savez_compressed(scratch, allow_pickle=False, kind=kind, version=VERSION, **arrays)


def load_arrays(path: Path, kind: str) -> dict[str, np.ndarray]:
    with np.load(path, allow_pickle=False) as file:
        arrays = dict(file)
    if (arrays.pop("kind", None), arrays.pop("version", None)) != (kind, VERSION):
        raise InputError(f"not a {kind} model of version {VERSION}", Location(str(path)))
    return arrays
