"""Which element of a task's text each step comes from."""

from collections.abc import Iterator

from actioncap.actions.model import UNIT_TAGS
from actioncap.xmlio import Element
from actioncap.xmlio.source import Source, Written

_HOLDERS = ("Sequential", "Parallel", "Repeat", *UNIT_TAGS.values())


def acts(source: Source) -> list[Written]:
    """Of a valid task, by the index of the step or glance. An element that is repeated is listed each time."""
    written = {it.node.element: it for it in source.elements}
    return [written[element] for element in _within(source.elements[0].node.element)]


def _within(holder: Element) -> Iterator[Element]:
    for child in list(holder) * int(holder.get("count", 1)):
        if child.tag in _HOLDERS:
            yield from _within(child)
        elif child.tag not in ("Scene", "Wait"):
            yield child
