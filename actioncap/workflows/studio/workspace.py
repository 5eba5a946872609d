"""The files that a studio may touch: those under the task's folder, and those that the task names.

A file's name is its path from that folder with forward slashes, or its whole path if it lies elsewhere.
"""

import hashlib
import threading
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from actioncap.actions.reader import load_task
from actioncap.errors import InputError, Location
from actioncap.files import replacing
from actioncap.resources import OBJECT_LIBRARY
from actioncap.xmlio.drafts import drafting
from actioncap.xmlio.encoding import stated_encoding
from actioncap.xmlio.reader import read_bytes

EDITED = (".xml", ".xso")
# A listing looks at so many files at most, so that a task in a home folder doesn't stall it.
MOST_LISTED, DEEPEST_LISTED = 20_000, 3
_MARK = "\ufeff"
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
        self._find_named()

    def name(self, path: Path) -> str:
        path = path.resolve()
        return (path.relative_to(self.folder) if path.is_relative_to(self.folder) else path).as_posix()

    def path(self, name: str, *suffixes: str) -> Path:
        """Where a name from the page leads, with links followed, if the studio may go there."""
        if "\0" in name:
            raise InputError("a file's name can't hold a null character")
        path = (self.folder / name).resolve()
        if not self._admits(path):
            self._find_named()
        if not self._admits(path):
            raise InputError("is outside the task's folder, and the saved task doesn't name it", Location(name))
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
            level = [path for folder in level for path in folder.glob("[!.]*")][: MOST_LISTED - len(found)]
            found += level
        wanted = (path for path in found if path.suffix.lower() in suffixes and path.is_file())
        return sorted({self.name(path) for path in wanted if self._admits(path.resolve())})

    def drafting(self, drafts: Drafts) -> AbstractContextManager[list[Path]]:
        """In this block the library reads unsaved text in place of the files. The list is of those that it read."""
        paths = {self.path(name, *EDITED): text for name, text in drafts.items()}
        return drafting({path: _encoded(text, _content(path)) for path, text in paths.items()})

    def version(self, name: str) -> str | None:
        return _version(_content(self.path(name, *EDITED)))

    def open(self, name: str) -> Text:
        content = _content(path := self.path(name, *EDITED))
        text = _decoded(content or b"", name).removeprefix(_MARK).replace("\r\n", "\n")
        return Text(self.name(path), text, _version(content), not _in_library(path))

    def save(self, name: str, text: str, version: str | None) -> bool:
        """Whether it was saved, which it is only if the file is still at that version."""
        path = self.output(name, *EDITED)
        with self._saving:
            if _version(content := _content(path)) != version:
                return False
            _write(path, _encoded(text, content))
        return True

    def set_aside(self, name: str, text: str | None = None) -> str:
        """Keep a text, or else the file as it is, in a new file of the folder. Gives that one's name."""
        content, whose = _content(path := self.path(name, *EDITED)), "theirs" if text is None else "mine"
        home = path.parent if path.is_relative_to(self.folder) else self.folder
        with self._saving:
            copies = (home / f"{path.stem}.{whose}-{number}{path.suffix}" for number in count(1))
            copy = next(copy for copy in copies if not copy.exists())
            _write(copy, (content or b"") if text is None else _encoded(text, content))
        return self.name(copy)

    def _admits(self, path: Path) -> bool:
        return path.is_relative_to(self.folder) or path in self._named

    def _find_named(self) -> None:
        """A file stays open to the studio once named, so that a slip in the task doesn't lock its scene."""
        with drafting({}) as read, suppress(InputError):
            read += [item.file.resolve() for item in load_task(self.task)[0].scene.objects.values()]
        self._named |= set(read)


def _in_library(path: Path) -> bool:
    return path.is_relative_to(OBJECT_LIBRARY)


def _content(path: Path) -> bytes | None:
    with drafting({}):
        return read_bytes(path) if path.exists() else None


def _version(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()


def _decoded(content: bytes, name: str) -> str:
    try:
        return content.decode(stated_encoding(content))
    except (UnicodeError, LookupError) as error:
        message = f"can't be read as {stated_encoding(content)}; save it as UTF-8, or declare its encoding"
        raise InputError(message, Location(name)) from error


def _encoded(text: str, like: bytes | None) -> bytes:
    """With the byte-order mark and the line ends that the file had."""
    before = (like or b"").decode(stated_encoding(like or b""), "replace")
    text = _MARK * before.startswith(_MARK) + text.replace("\n", "\r\n" if "\r\n" in before else "\n")
    encoding = stated_encoding(like if like and before.startswith(_MARK) else text[:200].encode(errors="replace"))
    try:
        return text.encode(encoding, "xmlcharrefreplace")
    except LookupError as error:
        raise InputError(f"'{encoding}' is not an encoding; declare UTF-8") from error


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)
