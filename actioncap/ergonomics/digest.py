"""Short names for all that determines an outcome: equal content has the same name, on any machine and in any run."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import PurePath
from typing import Any

import numpy as np

from actioncap.errors import Location
from actioncap.resources import code_digest


def digest(*things: object) -> str:
    """Of plain values, arrays, and objects made of them. Where a thing was read from doesn't count."""
    return _digest(things, {}).hex()


def program() -> str:
    """The release, and a digest of its code and data."""
    return f"{version('actioncap')} ({code_digest('**/*.py', 'data/*.npz')[:12]})"


def _digest(thing: Any, known: dict[int, tuple[object, bytes]]) -> bytes:
    if thing is None or isinstance(thing, str | int | float | np.generic):
        return _hashed(repr(thing).encode())
    if isinstance(thing, bytes):
        return _hashed(thing)
    if isinstance(thing, Location | PurePath):
        return _hashed(b"")
    if isinstance(thing, np.ndarray):
        return _hashed(f"{thing.dtype}{thing.shape}".encode() + thing.tobytes())
    if id(thing) not in known:  # a part may have thousands of instances; holding it keeps its id from being reused
        parts = [_digest(part, known) for part in _parts(thing)]
        ordered = sorted(parts) if isinstance(thing, set | frozenset) else parts
        known[id(thing)] = thing, _hashed(type(thing).__name__.encode() + b"".join(ordered))
    return known[id(thing)][1]


def _parts(thing: Any) -> Iterable[object]:
    if isinstance(thing, Mapping):
        return [*thing, *thing.values()]
    if isinstance(thing, list | tuple | set | frozenset):
        return thing
    if is_dataclass(thing):
        return [getattr(thing, field.name) for field in fields(thing)]
    return [it for it in vars(thing).items() if not isinstance(getattr(type(thing), it[0], None), cached_property)]


def _hashed(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=16).digest()
