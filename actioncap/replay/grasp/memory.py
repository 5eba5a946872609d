"""Remembers grips from run to run, each in a small file that is named after everything it depends on.

The folder is ACTIONCAP_CACHE, else the user's cache folder. It may be deleted at any time, or be read-only.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import astuple
from functools import cache
from pathlib import Path

import numpy as np

from actioncap.errors import InputError
from actioncap.files import cache_folder, replacing
from actioncap.replay.grasp.grip import Grip
from actioncap.resources import code_digest

# Past this many files, the older half goes.
MOST_GRIPS = 20_000
# Inputs that differ by less than this many decimals are the same.
DECIMALS = 7
# The files that a search depends on, beyond what it is given.
_DECISIVE = (
    "geometry/*.py",
    "body/*.py",
    "models/*.py",
    "replay/grasp/*.py",
    *(f"replay/{name}.py" for name in ("arms", "habits", "poise", "pushes", "stage", "stance", "tracking")),
    "data/swivel.npz",
)
_RECORD = np.dtype(
    [
        ("wrist", "<f8", (4, 4)),
        ("angles", "<f8", 22),
        ("opened", "<f8", 22),
        ("centre", "<f8", 3),
        ("approach", "<f8", 3),
        ("too_large_by", "<f8"),
        ("may_slip", "?"),
        ("effort", "<f8"),
        ("flaws", "<f8"),
    ]
)


def fingerprint(*parts: object) -> bytes:
    """A digest of arrays and plain values, in nested lists and tuples."""
    return hashlib.blake2b(b"".join(_flattened(parts)), digest_size=16).digest()


def remembered(key: bytes, find: Callable[[], list[Grip]]) -> list[Grip]:
    folder = cache_folder("grips")
    path = folder / f"{fingerprint(code_digest(*_DECISIVE), key).hex()}.grip"
    with suppress(OSError):
        content = path.read_bytes()
        if content[:16] == fingerprint(content[16:]):
            return _grips(content[16:])
    record = np.array([astuple(grip) for grip in find()], _RECORD).tobytes()
    with suppress(OSError, InputError), replacing(path) as scratch:
        scratch.write_bytes(fingerprint(record) + record)
        _prune(folder.resolve())
    return _grips(record)


def _grips(record: bytes) -> list[Grip]:
    return [Grip(*(values.copy() for values in row)) for row in np.frombuffer(record, _RECORD)]


def _flattened(part: object) -> Iterator[bytes]:
    if isinstance(part, list | tuple):
        yield b"(%d" % len(part)
        for item in part:
            yield from _flattened(item)
    elif isinstance(part, np.ndarray):
        yield repr(part.shape).encode() + (part.round(DECIMALS) + 0.0).tobytes()
    else:
        yield repr(part).encode()


@cache
def _prune(folder: Path) -> None:
    """Once in a run."""
    files = list(folder.glob("*.grip"))
    if len(files) > MOST_GRIPS:
        for file in sorted(files, key=lambda file: file.stat().st_mtime)[: len(files) // 2]:
            file.unlink(missing_ok=True)
