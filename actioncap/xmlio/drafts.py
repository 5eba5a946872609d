"""Lets an editor's unsaved text stand in for files, for everything that reads XML."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_CURRENT: ContextVar[tuple[Mapping[Path, bytes], list[Path]] | None] = ContextVar("drafts", default=None)


@contextmanager
def drafting(drafts: Mapping[Path, bytes]) -> Iterator[list[Path]]:
    """`drafts` are by resolved path. The list fills with the files that the block asks for."""
    token = _CURRENT.set((drafts, asked := []))
    try:
        yield asked
    finally:
        _CURRENT.reset(token)


def draft_of(path: Path) -> bytes | None:
    if (current := _CURRENT.get()) is None:
        return None
    drafts, asked = current
    asked.append(path.resolve())
    return drafts.get(asked[-1])
