"""An action file as its author wrote it, for programs that change a few things and leave the rest alone."""

import os
from collections.abc import Iterator, MutableMapping
from os import PathLike
from pathlib import Path
from typing import Any

from actioncap.actions.reader import task_from_xml
from actioncap.errors import InputError, Problems
from actioncap.files import replacing
from actioncap.xmlio import Element, numbers, parse_xml
from actioncap.xmlio.encoding import stated_encoding
from actioncap.xmlio.reader import read_bytes, validated
from actioncap.xmlio.source import Source, with_attribute, without_attribute

_XSI = "{http://www.w3.org/2001/XMLSchema-instance}"
_PATHS = ("scene", "extends", "annotation", "mesh", "xsi:noNamespaceSchemaLocation")


class ActionElement(MutableMapping[str, Any]):
    """An element's attributes, read as text. Numbers, sequences of numbers and booleans can be assigned too."""

    def __init__(self, element: Element, start_tag: str) -> None:
        self.tag = str(element.tag)
        self._attributes = {str(name).replace(_XSI, "xsi:"): str(value) for name, value in element.items()}
        self._start_tag = start_tag

    def __getitem__(self, name: str) -> str:
        return self._attributes[name]

    def __setitem__(self, name: str, value: Any) -> None:
        text = _text(value)
        self._start_tag = with_attribute(self._start_tag, name, text, quote='"')
        self._attributes[name] = text

    def __delitem__(self, name: str) -> None:
        del self._attributes[name]
        self._start_tag = without_attribute(self._start_tag, name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._attributes)

    def __len__(self) -> int:
        return len(self._attributes)

    def __repr__(self) -> str:
        return self._start_tag


class ActionFile:
    """What `load_actions` returns."""

    def __init__(self, path: Path) -> None:
        content = read_bytes(path)
        _check(content, path)
        self._folder, self._encoding = path.resolve().parent, stated_encoding(content)
        text = content.decode(self._encoding)
        written = Source(text, path).elements
        edges = [0, *(edge for element in written for edge in (element.start, element.content)), len(text)]
        self._between = [text[begin:end] for begin, end in zip(edges[::2], edges[1::2], strict=True)]
        self._elements = [ActionElement(it.node.element, text[it.start : it.content]) for it in written]

    @property
    def elements(self) -> list[ActionElement]:
        """All of them in the file's order, from the root on."""
        return list(self._elements)

    @property
    def actions(self) -> list[ActionElement]:
        """Those that act on an object."""
        return [element for element in self._elements if "targetObject" in element]

    def save(self, output: str | PathLike[str]) -> None:
        """Check it, and write it with nothing changed but the attributes that were. Paths follow to a new folder."""
        path = Path(output)
        self._move_to(path.resolve().parent)
        text = "".join(gap + repr(element) for gap, element in zip(self._between, self._elements, strict=False))
        content = (text + self._between[-1]).encode(self._encoding, "xmlcharrefreplace")
        _check(content, path)
        with replacing(path) as scratch:
            scratch.write_bytes(content)

    def _move_to(self, folder: Path) -> None:
        for element, name in ((element, name) for element in self._elements for name in _PATHS if name in element):
            written = Path(element[name].replace("\\", "/"))
            if folder != self._folder and not written.is_absolute() and (self._folder / written).is_file():
                element[name] = Path(os.path.relpath(self._folder / written, folder)).as_posix()
        self._folder = folder


def load_actions(file: str | PathLike[str]) -> ActionFile:
    """Check an action file, and open it for changing."""
    return ActionFile(Path(file))


def _text(value: Any) -> str:
    if value is None:
        raise InputError("an attribute can't be None; remove it with del")
    if isinstance(value, str | PathLike):
        return os.fspath(value)
    return str(value).lower() if isinstance(value, bool) else numbers(value, 6)


def _check(content: bytes, path: Path) -> None:
    problems = Problems()
    task_from_xml(validated(parse_xml(content, path), "Actions", problems=problems), problems)
