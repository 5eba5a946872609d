"""Compiles hot loops with numba, keeps the result on disk, and says so on the run that pays for it.

The cache lies beside the sources, or in the user's cache folder where those are read-only. Numba looks only at the
file of the function that Python calls, so after editing one that it calls in turn, delete the `.nbi` files.
"""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.core import event

log = logging.getLogger(__name__)

# Division needn't raise and a product may fuse with a sum, but NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract"}, "no_cfunc_wrapper": True}
_BARE: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True}

# The arrays of a named tuple. For a call in every frame: numba tells the type of a plain tuple sooner.
Plain = tuple[Any, ...]
_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function) -> _Function:
    """For a function that Python calls."""
    try:
        return cast(_Function, njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # no folder can be written, as in a container whose user has no home
        _Notice.advice = "No cache can be written, so every run will; set NUMBA_CACHE_DIR to a folder for it."
        return cast(_Function, njit(**_OPTIONS)(function))


def inner(function: _Function) -> _Function:
    """For one that only compiled code may call, and that makes no array. It is cached as part of its callers.

    It counts no references to its arguments, which would take longer than its work.
    """
    return cast(_Function, njit(**_OPTIONS, **_BARE)(function))


def plain(array: np.ndarray) -> np.ndarray:
    """Contiguous and writable, as a copy only if need be. Any other kind of array would be compiled for again."""
    return array if array.flags.carray else array.copy()


class _Notice(event.Listener):
    """Numba announces a compilation only when its cache has nothing to offer."""

    given, advice = False, "Only the first run has to wait for that."

    def on_start(self, compilation: event.Event) -> None:
        if not self.given and compilation.data["dispatcher"].py_func.__module__.startswith(f"{__package__}."):
            self.given = True
            log.info("Compiling for this machine. %s", self.advice)

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())
