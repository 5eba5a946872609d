"""Tells what an edited task has in common with the one before, to the last bit, so that it need not be done again."""

import hashlib
from collections.abc import Callable, Hashable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import numpy as np

from actioncap.errors import Location

_Value = TypeVar("_Value")


class Memo:
    """Values by all that they depend on. It has those of the memo before it, and passes on only those asked for."""

    def __init__(self, earlier: "Memo | None" = None) -> None:
        self._inherited: dict[Hashable, Any] = earlier._asked if earlier else {}
        self._asked: dict[Hashable, Any] = {}

    def get(self, key: Hashable, work_out: Callable[[], _Value]) -> _Value:
        if key not in self._asked:
            self._asked[key] = self._inherited[key] if key in self._inherited else work_out()
        value: _Value = self._asked[key]
        return value

    def get_by(self, make_key: Callable[[], Hashable], work_out: Callable[[], _Value]) -> _Value:
        """For a key that is dear to make."""
        return self.get(make_key(), work_out)


class NoMemo(Memo):
    """For a replay that no edit will follow, which so needs no keys."""

    def get_by(self, make_key: Callable[[], Hashable], work_out: Callable[[], _Value]) -> _Value:
        return work_out()


def digest(*arrays: np.ndarray) -> bytes:
    whole = hashlib.sha256(repr([array.shape for array in arrays]).encode())
    for array in arrays:
        whole.update(np.ascontiguousarray(array).data)
    return whole.digest()


def alike(one: Any, other: Any) -> bool:
    """Whether plain data is the same throughout, but for where it stands in a file."""
    if one is other or isinstance(one, Location):
        return True
    if type(one) is not type(other):
        return False
    if isinstance(one, np.ndarray):
        return one.shape == other.shape and one.tobytes() == other.tobytes()
    if isinstance(one, Mapping):
        return alike(list(one.items()), list(other.items()))
    if isinstance(one, list | tuple):
        return len(one) == len(other) and all(map(alike, one, other))
    if is_dataclass(one):
        return all(alike(getattr(one, field.name), getattr(other, field.name)) for field in fields(one))
    return bool(one == other)
