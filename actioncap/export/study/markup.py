"""The elements of a report. They are built as a tree, so a string can only ever be text."""

import re
from collections.abc import Iterable, Sequence

from lxml import etree
from lxml.builder import E  # type: ignore[import-not-found]  # lxml-stubs lacks it

Element = etree._Element
Content = Element | str | None | Iterable["Content"]
# What XML has no place for, though a file's name may hold it.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def tag(name: str, *content: Content, **attributes: object) -> Element:
    """`name` may carry classes, as in "p.quiet". An underscore in an attribute's name stands for a hyphen."""
    name, *classes = filter(None, name.split("."))
    given = attributes | ({"class": " ".join(classes)} if classes else {})
    return E(name, *_flat(content), {key.replace("_", "-"): _writable(str(value)) for key, value in given.items()})


def to_text(*elements: Element) -> str:
    return "".join(etree.tostring(element, method="html", encoding="unicode") for element in elements)


def table(headings: Sequence[str], rows: Iterable[Sequence[Content]], kind: str = "") -> Element:
    """A heading that starts with # is that of a column of numbers."""
    styles = ["number" if heading.startswith("#") else "" for heading in headings]
    head = [tag(f"th.{style}", text.removeprefix("#")) for style, text in zip(styles, headings, strict=True)]
    body = [tag("tr", [tag(f"td.{style}", cell) for style, cell in zip(styles, row, strict=True)]) for row in rows]
    return tag("div.scroll", tag(f"table.{kind}", tag("thead", tag("tr", head)), tag("tbody", body)))


def figure(plots: Sequence[Element], caption: Content, *, across: int = 1, key: Element | None = None) -> Element:
    return tag("figure", key, tag("div.plots", plots, style=f"--across:{across}"), tag("figcaption", caption))


def section(title: str, *content: Content) -> Element | None:
    """None if there is nothing to say."""
    parts = _flat(content)
    return tag("section", tag("h3", title), parts) if parts else None


def number(value: float, decimals: int = 0, sign: str = "") -> str:
    return f"{round(value, decimals) + 0.0:{sign},.{decimals}f}".replace("-", "\N{MINUS SIGN}")


def listing(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def _flat(content: Content) -> list[Element | str]:
    if isinstance(content, str):
        return [_writable(content)]
    if isinstance(content, Element):
        return [content]
    return [part for item in content or () for part in _flat(item)]


def _writable(text: str) -> str:
    return _UNWRITABLE.sub("\N{REPLACEMENT CHARACTER}", text)
