"""Parses a user's XML without entities or network, and validates it against the schema of its root element."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import cast

from lxml import etree

from actioncap.errors import InputError, Location, raise_together, unknown
from actioncap.resources import SCHEMAS
from actioncap.xmlio.node import Node

MAX_BYTES = 128 * 2**20
MAX_DEPTH = 32
MOST_PROBLEMS_LISTED = 50
SCHEMA_OF_ROOT = {
    "Actions": "actions.xsd",
    "AnnotatedObject": "object.xsd",
    "Character": "character.xsd",
    "MarkerMap": "markers.xsd",
    "Scene": "scene.xsd",
    "Sensors": "sensors.xsd",
    "events": "events.xsd",
}
# What a value of each type in common.xsd looks like; libxml2 only gives the type's name.
_EXPECTED = {
    "Vector": "three numbers with spaces between them, such as 0.5 0 1.2",
    "Size": "three positive numbers with spaces between them",
    "Number": "a number, such as 0.5",
    "Positive": "a positive number, such as 0.5",
    "Seconds": "seconds, from 0 to 3600",
    "Fraction": "a number from 0 to 1",
    "Id": "a name of 1 to 200 characters",
    "Version": "1; a later version needs a newer actioncap",
}


def read_xml(path: Path, root: str | None = None) -> Node:
    """Read and validate a file whose root element is `root`, or any of ours."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"larger than the limit of {MAX_BYTES >> 20} MB", Location(str(path)))
        if not path.is_file():
            raise InputError("can't be read: it is not a regular file", Location(str(path)))
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}", Location(str(path))) from error
    node = parse_xml(content, path)
    if root and node.tag != root:
        raise node.error(f"expected a <{root}> file, found <{node.tag}>")
    if node.tag not in SCHEMA_OF_ROOT:
        raise node.error(unknown("root element", node.tag, SCHEMA_OF_ROOT))
    _validate(node)
    return node


def parse_xml(content: bytes, path: Path) -> Node:
    """Parse without validating. `path` names the source in messages and anchors relative paths."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        node = Node(etree.fromstring(content, parser), path)
    except etree.XMLSyntaxError as error:
        reason = re.sub(r", line \d+, column \d+$", "", error.msg)
        raise InputError(f"not well-formed XML: {reason}", Location(str(path), error.lineno or 1)) from error
    if node.element.getroottree().docinfo.internalDTD is not None:
        raise InputError("a DOCTYPE is not allowed: entities are never expanded", Location(str(path), 1))
    for too_deep in node.element.iterfind("/".join("*" * MAX_DEPTH)):
        raise Node(too_deep, path).error(f"elements nest deeper than the limit of {MAX_DEPTH}")
    return node


@cache
def _schema(root: str) -> etree.XMLSchema:
    return etree.XMLSchema(etree.parse(str(SCHEMAS / SCHEMA_OF_ROOT[root])))


def _validate(node: Node) -> None:
    try:
        _schema(node.tag).assertValid(node.element)
    except etree.DocumentInvalid as invalid:
        # One bad value breaks several rules; the last message about it names the outermost type.
        log = cast("Iterable[etree._LogEntry]", invalid.error_log)
        latest = {(entry.line, entry.message.partition(": ")[0]): entry for entry in log}
        entries = list(latest.values())[:MOST_PROBLEMS_LISTED]
        raise_together([InputError(_plain(entry, node), Location(str(node.file), entry.line)) for entry in entries])


def _plain(entry: "etree._LogEntry", root: Node) -> str:
    """Reword libxml2's message where it speaks of facets and types."""
    subject, _, reason = entry.message.partition(": ")
    if not (match := re.fullmatch(r"Element '(\w[\w-]*)', attribute '(\w[\w-]*)'", subject)):
        return entry.message
    tag, attribute = match.groups()
    value = str(root.element.getroottree().xpath(f"string({entry.path}/@{attribute})"))
    if choices := re.search(r"not an element of the set \{'(.*)'\}", reason):
        return f"<{tag}>: " + unknown(attribute, value, choices[1].split("', '"))
    if "is not allowed" in reason:
        return f"<{tag}> has no attribute '{attribute}'"
    declared = etree.parse(str(SCHEMAS / SCHEMA_OF_ROOT[root.tag]))
    for tree in (declared, *(etree.parse(str(SCHEMAS / name)) for name in ("common.xsd", "scene.xsd"))):
        for declaration in tree.iterfind(f".//{{*}}attribute[@name='{attribute}']"):
            if expected := _EXPECTED.get(declaration.get("type", "")):
                return f'<{tag}>: {attribute}="{value}" should be {expected}'
    return f"<{tag}>, {attribute}: {reason}"
