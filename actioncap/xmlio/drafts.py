"""Lets an editor's unsaved text stand in for files, for everything that reads XML."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_CURRENT: ContextVar[Callable[[Path], bytes | None] | None] = ContextVar("drafts", default=None)


@contextmanager
def drafting(drafts: Mapping[Path, bytes], vet: Callable[[Path], None] | None = None) -> Iterator[list[Path]]:
    """`drafts` are by resolved path. The list fills with the files that the block asks for.

    Meshes are among them, and files that turn out not to exist. `vet` sees each first, and may raise an error.
    """
    asked: list[Path] = []

    def draft(path: Path) -> bytes | None:
        if vet:
            vet(path)
        asked.append(path)
        return drafts.get(path)

    token = _CURRENT.set(draft)
    try:
        yield asked
    finally:
        _CURRENT.reset(token)


@contextmanager
def watching(see: Callable[[Path, bytes | None], object]) -> Iterator[None]:
    """Within `drafting`, shows each file that the block asks for, with its draft, before it is read."""
    outer = _CURRENT.get()

    def draft(path: Path) -> bytes | None:
        see(path, content := outer(path) if outer else None)
        return content

    token = _CURRENT.set(draft)
    try:
        yield
    finally:
        _CURRENT.reset(token)


def draft_of(path: Path) -> bytes | None:
    draft = _CURRENT.get()
    return draft(path.resolve()) if draft else None
