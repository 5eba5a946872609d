"""The elements and attributes that our schemas declare, for messages and for completion."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from lxml import etree

from actioncap.resources import SCHEMAS

_Element = etree._Element


class Attribute(NamedTuple):
    type: str
    meaning: str
    required: bool
    choices: list[str]


class Tag(NamedTuple):
    children: dict[str, str]  # what each means here
    attributes: dict[str, Attribute]


@cache
def vocabulary(schema: str) -> dict[str, Tag]:
    """Of a schema's file and those that it includes."""
    trees = [etree.parse(str(SCHEMAS / file)).getroot() for file in dict.fromkeys(_with_includes(schema))]
    named = {(_kind(part), part.get("name")): part for tree in trees for part in tree.iterfind("*[@name]")}

    def members(definition: _Element) -> Iterator[_Element]:
        for part in definition.iterchildren("{*}*"):
            meant = named.get((_kind(part), part.get("ref")), part)
            yield from [meant] if _kind(part) in ("element", "attribute") else members(meant)

    def attribute(part: _Element) -> Attribute:
        kind = part.get("type", "")
        choices = [it.get("value", "") for it in named.get(("simpleType", kind), part).iter("{*}enumeration")]
        required = part.get("use") == "required"
        return Attribute(kind, _meaning(part), required, ["true", "false"] if kind == "xs:boolean" else choices)

    tags: dict[str, Tag] = {}
    for declaration in (found for tree in trees for found in tree.iterfind(".//{*}element[@name]")):
        tag = tags.setdefault(declaration.get("name", ""), Tag({}, {}))
        for member in members(named.get(("complexType", declaration.get("type")), declaration)):
            if _kind(member) == "element":
                tag.children[member.get("name", "")] = _meaning(member)
            else:
                tag.attributes[member.get("name", "")] = attribute(member)
    return tags


def _kind(part: _Element) -> str:
    return etree.QName(part).localname


def _meaning(part: _Element) -> str:
    return part.findtext("{*}annotation/{*}documentation", "")


def _with_includes(schema: str) -> Iterator[str]:
    yield schema
    for include in etree.parse(str(SCHEMAS / schema)).iterfind("{*}include"):
        yield from _with_includes(include.get("schemaLocation", ""))
