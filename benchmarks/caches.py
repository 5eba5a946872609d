"""Keeps a benchmark away from the user's remembered grasps."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from unittest import mock


@contextmanager
def empty_cache() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, ACTIONCAP_CACHE=folder):
        yield
