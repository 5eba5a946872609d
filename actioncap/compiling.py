"""Compiles hot loops with numba, keeps the result on disk, and says so on the run that pays for it.

The cache lies beside the sources, or in the user's cache folder where those are read-only. Numba looks only at the
file of the function that Python calls, so after editing one that it calls in turn, delete the `.nbi` files.
"""

import logging
from typing import Any

from numba import njit
from numba.core import event

log = logging.getLogger(__name__)

# Division needn't raise and a product may fuse with a sum, but NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract"}, "no_cfunc_wrapper": True}
_BARE: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True}
# For a function that Python calls.
compiled = njit(cache=True, **_OPTIONS)
# For one that only compiled code may call, and that makes no array. Counting references to its arguments would take
# longer than its work. It is cached as part of its callers.
inner = njit(**_OPTIONS, **_BARE)


class _Notice(event.Listener):
    """Numba announces a compilation only when its cache has nothing to offer."""

    given = False

    def on_start(self, compilation: event.Event) -> None:
        if not self.given and compilation.data["dispatcher"].py_func.__module__.startswith(f"{__package__}."):
            self.given = True
            log.info("Compiling for this machine. Only the first run has to wait for that.")

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())
