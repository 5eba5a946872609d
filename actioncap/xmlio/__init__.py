"""The one safe, validating XML reader, and the writer that goes with it."""

from actioncap.xmlio.node import LENGTH_UNITS, Node
from actioncap.xmlio.reader import load_xml, parse_xml, read_xml
from actioncap.xmlio.writer import Element, element, numbers, portable_path, to_text, write_xml

__all__ = [
    "LENGTH_UNITS",
    "Element",
    "Node",
    "element",
    "load_xml",
    "numbers",
    "parse_xml",
    "portable_path",
    "read_xml",
    "to_text",
    "write_xml",
]
