"""Writing a file whole or not at all, and the place for those that can be made again."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from actioncap.errors import InputError, Location

_DATABASE = b"SQLite format 3"


def cache_folder(kind: str) -> Path:
    """In ACTIONCAP_CACHE, else in the user's cache folder. It may be deleted at any time, or be read-only."""
    return Path(os.environ.get("ACTIONCAP_CACHE") or user_cache_path("actioncap"), kind)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block succeeds."""
    if path.exists() and not path.is_file():
        raise InputError("can't be written: it is not a regular file", Location(str(path)))
    if path.exists():
        with path.open("rb") as file:
            if file.read(len(_DATABASE)) == _DATABASE:
                raise InputError("is a database, and a database is never overwritten", Location(str(path)))
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
