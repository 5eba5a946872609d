"""The files that a studio may touch: those under the task's folder, and those that the task names.

A file's name is its path from that folder with forward slashes, or its whole path if it lies elsewhere.
"""

import hashlib
import os
import shutil
import threading
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

from actioncap.errors import InputError, Location
from actioncap.files import replacing
from actioncap.resources import OBJECT_LIBRARY
from actioncap.workflows.studio.encoding import decoded, encoded
from actioncap.workflows.studio.readings import Readings
from actioncap.xmlio.drafts import drafting
from actioncap.xmlio.reader import MAX_SIZE, read_bytes

EDITED = (".xml", ".xso")
# A listing looks at so many files at most, so that a task in a home folder doesn't stall it.
MOST_LISTED, DEEPEST_LISTED = 20_000, 3
# What a task holds before it is first saved.
STARTER = """<?xml version="1.0" encoding="UTF-8"?>
<Actions version="1">
  <!-- The workplace, in metres. The person faces along X, with Y to their left and Z up. -->
  <Scene floor="0">
    <Actor posture="standing" position="0 0 0"/>
  </Scene>

  <!-- What the hands do. Type < to see the choices. -->
  <RightHand>
  </RightHand>
</Actions>
"""
_OUTSIDE = "is outside the task's folder, and the saved task doesn't name it"
Drafts = Mapping[str, str]  # unsaved text, by the file's name


class Text(NamedTuple):
    name: str
    text: str  # with no byte-order mark, and lines that end in \n
    version: str | None  # of its bytes on disk; None if there is no such file
    writable: bool


class Workspace:
    def __init__(self, task: Path) -> None:
        self.task = task.resolve()
        self.folder = self.task.parent
        self._named, self._saving = {self.task}, threading.Lock()
        self.readings = Readings()
        self._find_named()

    def name(self, path: Path) -> str:
        path = path.resolve()
        return (path.relative_to(self.folder) if path.is_relative_to(self.folder) else path).as_posix()

    def path(self, name: str, *suffixes: str) -> Path:
        """Where a name from the page leads, with links followed, if the studio may go there."""
        path = self._admitted(name)
        if path != self.task and path.suffix.lower() not in suffixes:
            raise InputError(f"should end in {' or '.join(suffixes)}", Location(name))
        return path

    def output(self, name: str, *suffixes: str) -> Path:
        """As `path`, for a file to write."""
        if _in_library(path := self.path(name, *suffixes)):
            raise InputError("belongs to the object library; copy it beside the scene to change it", Location(name))
        return path

    def listing(self, *suffixes: str) -> list[str]:
        """The names of such files in the folder and a few levels below, but for hidden ones."""
        found, level = list[Path](), [self.folder]
        for _ in range(DEEPEST_LISTED):
            level = list(islice((path for folder in level for path in folder.glob("[!.]*")), MOST_LISTED - len(found)))
            found += level
        wanted = (path for path in found if path.suffix.lower() in suffixes and path.is_file())
        return sorted({self.name(path) for path in wanted if self.admits(path.resolve())})

    def drafting(self, drafts: Drafts, *, confined: bool = False) -> AbstractContextManager[list[Path]]:
        """In this block the library reads unsaved text in place of the files. The list is of those that it asks for.

        `confined` is for XML that is not the task's, and so has no say in which files may be read.
        """
        paths = {self.path(name, *EDITED): text for name, text in drafts.items()}
        if not self.task.exists():
            paths.setdefault(self.task, STARTER)
        contents = {path: _encoded(text, _content(path), path) for path, text in paths.items()}
        return drafting(contents, self._vet if confined else None)

    def version(self, name: str) -> str | None:
        """Differs whenever the file does. Only text is read for it, since a mesh may be huge."""
        try:
            path = self._admitted(name)
            if path == self.task or path.suffix.lower() in EDITED:
                return _version(_content(path))
            return f"{path.stat().st_mtime_ns} {path.stat().st_size}" if path.exists() else None
        except (InputError, OSError) as error:
            return str(error)

    def open(self, name: str) -> Text:
        content = _content(path := self.path(name, *EDITED))
        if content is None:
            return Text(self.name(path), STARTER if path == self.task else "", None, not _in_library(path))
        text, whole = decoded(content)
        writable = whole and not _in_library(path) and os.access(path, os.W_OK)
        return Text(self.name(path), text, _version(content), writable)

    def save(self, name: str, text: str, version: str | None) -> bool:
        """Whether it was saved, which it is only if the file is still at that version."""
        path = self.output(name, *EDITED)
        with self._saving:
            if _version(content := _content(path)) != version:
                return False
            if not self.open(name).writable:
                raise InputError("is read-only, or is not in the encoding that it declares", Location(name))
            _write(path, _encoded(text, content, path), like=path)
        return True

    def set_aside(self, name: str, text: str | None = None) -> str:
        """Keep a text, or else the file as it is, in a new file of the folder. Gives that one's name."""
        content, whose = _content(path := self.path(name, *EDITED)), "theirs" if text is None else "mine"
        home = path.parent if path.is_relative_to(self.folder) else self.folder
        with self._saving:
            copies = (home / f"{path.stem}.{whose}-{number}{path.suffix}" for number in count(1))
            copy = next(copy for copy in copies if not os.path.lexists(copy))
            _write(copy, (content or b"") if text is None else _encoded(text, content, path), like=path)
        return self.name(copy)

    def admits(self, path: Path) -> bool:
        """Of a resolved path."""
        return path.is_relative_to(self.folder) or path in self._named or path.parent == OBJECT_LIBRARY

    def _admitted(self, name: str) -> Path:
        try:
            path = (self.folder / name).resolve()
        except (ValueError, RuntimeError) as error:  # a null character, or links that go round in a circle
            raise InputError(f"{name!r} can't be the name of a file") from error
        if not self.admits(path):
            self._find_named()
        if not self.admits(path):
            raise InputError(_OUTSIDE, Location(name))
        return path

    def _vet(self, path: Path) -> None:
        self._admitted(str(path))

    def _find_named(self) -> None:
        """A file stays open to the studio once named, so that a slip in the task doesn't lock its scene."""
        with drafting({}) as asked, suppress(InputError):
            self.readings.task(self.task, None)
        self._named |= {path for path in asked if path.is_file()}


def _in_library(path: Path) -> bool:
    return path.is_relative_to(OBJECT_LIBRARY)


def _content(path: Path) -> bytes | None:
    if not path.exists():
        return None
    _check_size(path.stat().st_size, path)
    with drafting({}):
        return read_bytes(path)


def _check_size(size: int, path: Path) -> None:
    if size > MAX_SIZE * 2**20:
        raise InputError(f"larger than the limit of {MAX_SIZE} MB", Location(str(path)))


def _version(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()


def _encoded(text: str, like: bytes | None, path: Path) -> bytes:
    _check_size(len(content := encoded(text, like or b"", str(path))), path)
    return content


def _write(path: Path, content: bytes, like: Path) -> None:
    """With the permissions of the file `like`, if there is one."""
    with replacing(path) as scratch, scratch.open("wb") as file:
        if like.exists():
            shutil.copymode(like, scratch)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
