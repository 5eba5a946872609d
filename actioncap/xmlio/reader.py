"""Parses a user's XML without entities or network, and validates it against the schema of its root element."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from lxml import etree

from actioncap.errors import InputError, Location, Problems, unknown
from actioncap.xmlio.drafts import draft_of
from actioncap.xmlio.node import Node
from actioncap.xmlio.schema import SCHEMA_OF_ROOT, validate

# In megabytes. Only event files are written by a machine and never edited.
MAX_SIZE, MAX_SIZE_OF_EVENTS = 8, 256
MAX_DEPTH = 32
_Built = TypeVar("_Built")


def read_xml(path: Path, *roots: str, problems: Problems | None = None) -> Node:
    """Read and validate a file whose root element is one of `roots`, or any of ours.

    Given `problems`, what breaks the schema is noted there and cut out, so that the rest can be checked for meaning.
    """
    return validated(parse_xml(read_bytes(path), path), *roots, problems=problems)


def load_xml(path: Path, build: Callable[[Node, Problems], _Built], *roots: str) -> _Built:
    """What `build` makes of a file. An error lists the schema's problems together with those that `build` notes."""
    problems = Problems()
    built = build(read_xml(path, *roots, problems=problems), problems)
    problems.raise_any()
    return built


def read_bytes(path: Path) -> bytes:
    if (draft := draft_of(path)) is not None:
        return draft
    where = Location(str(path))
    try:
        size = path.stat().st_size / 2**20
        if not path.is_file():
            raise InputError("can't be read: it is not a regular file", where)
        if size > MAX_SIZE_OF_EVENTS:
            raise InputError(f"larger than the limit of {MAX_SIZE} MB, or {MAX_SIZE_OF_EVENTS} MB for events", where)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}", where) from error


def parse_xml(content: bytes, path: Path) -> Node:
    """Parse without validating. `path` names the source in messages and anchors relative paths."""
    if len(content) > MAX_SIZE * 2**20 and not re.search(rb"<\0?e\0?v\0?e\0?n\0?t", content[:4096]):
        raise InputError(f"larger than the limit of {MAX_SIZE} MB", Location(str(path), 1))
    if b"\0" not in content:  # libxml2 doesn't count a lone CR as a line. In UTF-16, that byte may be half a letter
        content = re.sub(rb"\r(?!\n)", b"\n", content)
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        node = Node(etree.fromstring(content, parser), path)
    except etree.XMLSyntaxError as error:
        reason = re.sub(r", line \d+, column \d+$", "", error.msg).strip()
        message = f"elements nest deeper than the limit of {MAX_DEPTH}" if "Excessive depth" in reason else None
        raise InputError(message or f"not well-formed XML: {reason}", Location(str(path), error.lineno or 1)) from error
    if node.element.getroottree().docinfo.internalDTD is not None:
        raise InputError("a DOCTYPE is not allowed: entities are never expanded", Location(str(path), 1))
    for too_deep in node.element.iterfind("/".join("*" * MAX_DEPTH)):
        raise Node(too_deep, path).error(f"elements nest deeper than the limit of {MAX_DEPTH}")
    return node


def validated(node: Node, *roots: str, problems: Problems | None = None) -> Node:
    if node.tag not in SCHEMA_OF_ROOT:
        raise node.error(unknown("root element", node.tag, roots or SCHEMA_OF_ROOT))
    if roots and node.tag not in roots:
        raise node.error(f"expected a <{roots[0]}> file, found <{node.tag}>")
    found = problems or Problems()
    if not validate(node, found) or problems is None:
        found.raise_any()
    return node
