"""Builds elements and lays them out for people to read."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np
from lxml import etree
from numpy.typing import ArrayLike

from actioncap.files import replacing
from actioncap.resources import SCHEMAS
from actioncap.xmlio.node import DATA_VARIABLE
from actioncap.xmlio.schema import SCHEMA_OF_ROOT

Element = etree._Element
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
LINE_WIDTH = 116


def numbers(values: ArrayLike, decimals: int) -> str:
    """Numbers with spaces between them, rounded, with no trailing zeros and no negative zero."""
    rounded = np.round(np.ravel(values).astype(float), decimals) + 0.0
    return " ".join(f"{value:.15g}" for value in rounded.tolist())


def element(tag: str, children: Iterable[Element] = (), text: str | None = None, **attributes: str | None) -> Element:
    """An element with the attributes that are not None."""
    made = etree.Element(tag, {name: value for name, value in attributes.items() if value is not None})
    made.extend(children)
    made.text = text
    return made


def portable_path(target: Path, folder: Path | None) -> str:
    """How a file in `folder` should name `target`: in the way likeliest to survive a move or another machine."""
    target = target.resolve()
    if folder and target.is_relative_to(folder.resolve()):
        return target.relative_to(folder.resolve()).as_posix()
    data = os.environ.get(DATA_VARIABLE)
    if data and target.is_relative_to(Path(data).resolve()):
        return f"${{{DATA_VARIABLE}}}/{target.relative_to(Path(data).resolve()).as_posix()}"
    return target.as_posix()


def to_text(root: Element, depth: int = 0) -> str:
    """Indented XML, with long attribute lists wrapped."""
    return "".join(f"{line}\n" for line in _lines(root, "  " * depth))


def schema_pointer(root_tag: str) -> dict[str, str]:
    """The attributes by which an editor finds a file's schema. Reading never follows them."""
    location = (SCHEMAS / SCHEMA_OF_ROOT[root_tag]).as_posix().replace(" ", "%20")
    return {"xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance", "xsi:noNamespaceSchemaLocation": location}


def document_text(root: Element) -> str:
    """As a whole file, which points to its schema."""
    return DECLARATION + "".join(f"{line}\n" for line in _lines(root, "", schema_pointer(str(root.tag))))


def write_xml(root: Element, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_text(document_text(root), encoding="utf-8")


def _lines(node: Element, indent: str, more: dict[str, str] | None = None) -> Iterator[str]:
    if node.text and node.text.strip():
        yield indent + etree.tostring(node, encoding="unicode", with_tail=False)
        return
    line = opening = f"{indent}<{node.tag}"
    for name, value in [*node.items(), *(more or {}).items()]:
        attribute = f" {name!s}={quoteattr(str(value))}"
        if len(line + attribute) > LINE_WIDTH and line != opening:
            yield line
            line = " " * len(opening)
        line += attribute
    yield line + (">" if len(node) else "/>")
    for child in node:
        yield from _lines(child, indent + "  ")
    if len(node):
        yield f"{indent}</{node.tag}>"
