"""Edits the text of an XML file, and leaves its comments, quoting and layout as their author wrote them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

from actioncap.errors import InputError
from actioncap.xmlio.node import Node
from actioncap.xmlio.reader import parse_xml

# In well-formed XML without a DOCTYPE, a "<" that begins none of the first three begins a tag.
_MARKUP = re.compile(r"""<!--.*?-->|<!\[CDATA\[.*?]]>|<\?.*?\?>|(<(?:[^>"']|"[^"]*"|'[^']*')*>)""", re.DOTALL)
_ATTRIBUTE = re.compile(r"""(\s+)([^\s=]+)(\s*=\s*)("[^"]*"|'[^']*')""")
_ENCODING = re.compile(r"""\A(\ufeff?<\?xml[^>]*encoding\s*=\s*["'])[\w.-]+""")
_QUOTES = {'"': "&quot;", "'": "&apos;"}


@dataclass(frozen=True)
class Written:
    """An element and where it stands. Offsets count characters, and lines count from 1."""

    index: int  # in document order, in which the root is 0
    node: Node  # as parsed, not validated; `node.where` is the place that messages and the model give it
    start: int
    content: int  # where its start tag ends
    end: int
    line: int
    last_line: int


class Source:
    """Well-formed text. Each edit names an element by its index, and gives a new Source."""

    def __init__(self, text: str, path: Path) -> None:
        """`path` names the text in messages and anchors its relative paths."""
        self.text, self.path = text, path
        root = parse_xml(_ENCODING.sub(r"\1UTF-8", text).encode(errors="replace"), path).element
        self.elements = [
            Written(index, Node(element, path), *place)
            for index, (element, place) in enumerate(zip(root.iter(), sorted(_places(text)), strict=True))
        ]

    def set(self, index: int, attributes: Mapping[str, str | None]) -> "Source":
        """With these attributes changed or added, and without those that are None."""
        element = self.elements[index]
        tag = self.text[element.start : element.content]
        for name, value in attributes.items():
            tag = without_attribute(tag, name) if value is None else with_attribute(tag, name, value)
        return self._replace(element.start, element.content, tag)

    def insert(self, index: int, markup: str, *, before: bool = False) -> "Source":
        """With `markup` as the element's next sibling, or else its previous one."""
        element = self.elements[index]
        if not self._begins_line(element.start):
            at = element.start if before else element.end
            return self._replace(at, at, markup.strip())
        lines = self._indented(markup, self._indent(element.start))
        if before:
            at = self._line_start(element.start)
            return self._replace(at, at, lines + self._newline)
        remark = re.compile(r"([ \t]*<!--((?!-->).)*-->)*[ \t]*(?=\r?\n)").match(self.text, element.end)
        at = remark.end() if remark else element.end  # a comment on its line stays with it
        return self._replace(at, at, self._newline + lines)

    def append(self, index: int, markup: str) -> "Source":
        """With `markup` as the element's last child."""
        element = self.elements[index]
        children = [it for it in self.elements[index:] if it.node.element.getparent() is element.node.element]
        if children:
            return self.insert(children[-1].index, markup)
        indent = self._indent(element.start)
        lines = self._newline + self._indented(markup, indent + self._step) + self._newline + indent
        if element.content == element.end:
            opened = self.text[element.start : element.end - 2].rstrip()
            return self._replace(element.start, element.end, f"{opened}>{lines}</{element.node.tag}>")
        closing = self.text.rindex("<", 0, element.end)
        return self._replace(len(self.text[:closing].rstrip()), closing, lines)

    def remove(self, index: int) -> "Source":
        """Without the element, and without its lines if nothing else stands on them."""
        element = self.elements[index]
        rest = re.compile(r"[ \t]*\r?\n").match(self.text, element.end)
        if rest and self._begins_line(element.start):
            return self._replace(self._line_start(element.start), rest.end(), "")
        return self._replace(element.start, element.end, "")

    @property
    def _newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    @property
    def _step(self) -> str:
        """One level of indentation."""
        return next(filter(None, (self._indent(element.start) for element in self.elements)), "  ")

    def _replace(self, start: int, end: int, text: str) -> "Source":
        return Source(self.text[:start] + text + self.text[end:], self.path)

    def _line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def _indent(self, offset: int) -> str:
        line = self.text[self._line_start(offset) : offset]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _begins_line(self, offset: int) -> bool:
        return self._line_start(offset) + len(self._indent(offset)) == offset

    def _indented(self, markup: str, indent: str) -> str:
        return self._newline.join(indent + line for line in re.split(r"\r?\n", markup.strip()))


def with_attribute(start_tag: str, name: str, value: str, quote: str | None = None) -> str:
    """Unless `quote` is given, an attribute keeps its quotes, and a new one is quoted like its neighbour."""
    if not re.fullmatch(r"[A-Za-z][\w:]*", name):
        raise InputError(f"'{name}' can't be the name of an attribute")
    attributes = list(_ATTRIBUTE.finditer(start_tag))
    present = next((match for match in attributes if match[2] == name), None)
    quote = quote or ((present or attributes[-1])[4][0] if attributes else '"')
    quoted = quote + escape(value, {quote: _QUOTES[quote]}) + quote
    if present:
        return start_tag[: present.start(4)] + quoted + start_tag[present.end() :]
    end = len(start_tag.removesuffix(">").removesuffix("/").rstrip())
    return f"{start_tag[:end]} {name}={quoted}{start_tag[end:]}"


def without_attribute(start_tag: str, name: str) -> str:
    return _ATTRIBUTE.sub(lambda match: "" if match[2] == name else match[0], start_tag)


def _places(text: str) -> Iterator[tuple[int, int, int, int, int]]:
    """Each element's start, content, end, line and last line, in the order in which they close."""
    unclosed, line, counted = list[tuple[int, int, int]](), 1, 0
    text = re.sub(r"\r(?!\n)", "\n", text)  # as the reader counts lines
    for tag in (match for match in _MARKUP.finditer(text) if match[1]):
        line, counted = line + text.count("\n", counted, tag.start()), tag.start()
        if not tag[1].startswith("</"):
            unclosed.append((*tag.span(), line))
        if tag[1].startswith("</") or tag[1].endswith("/>"):
            start, content, first_line = unclosed.pop()
            yield start, content, tag.end(), first_line, line + tag[1].count("\n")
