"""A task's timing, tied to the elements and attributes that set it. web/src/studio/checks.ts describes the data."""

from collections.abc import Iterator
from dataclasses import dataclass

from actioncap.actions.model import UNIT_TAGS, Task, Wait
from actioncap.actions.step import Step
from actioncap.actions.timeline import Timeline
from actioncap.xmlio import Element
from actioncap.xmlio.source import Source, Written

_HOLDERS = ("Actions", "Sequential", "Parallel", "Repeat", *UNIT_TAGS.values())


@dataclass(frozen=True)
class Phase:
    name: str
    start: float  # seconds, as is the next
    end: float
    attribute: str
    element: int | None  # that takes the attribute, by its index; None if there is none to take it
    seconds: float  # the value of the attribute that comes to this timing
    written: bool  # whether the text gives it


@dataclass(frozen=True)
class Block:
    step: int | None  # None for a Wait
    label: str
    hand: str  # right, left, both or eyes
    span: tuple[int, int]  # of its element, in UTF-16 units as browsers count
    phases: list[Phase]


def lanes(source: Source, task: Task, timeline: Timeline) -> list[Block]:
    """In order of time."""
    written = {it.node.element: it for it in source.elements}
    root, spans = source.elements[0].node.element, _spans(source)
    acts = [written[element] for element in _items(root) if element.tag != "Wait"]
    blocks = [
        Block(
            step.index,
            f"{step.action.kind} {step.action.target}",
            step.hands,
            spans[acts[step.index].index],
            list(_phases(step, acts[step.index], written)),
        )
        for step in timeline.steps
    ]
    for glance in timeline.glances:
        look = _phase("look", glance.start, glance.end, "duration", element := acts[glance.index])
        blocks.append(Block(glance.index, f"Look {glance.look.target}", "eyes", spans[element.index], [look]))
    waits = (id(item) for unit in task.script.units() for item in unit.items if isinstance(item, Wait))
    elements = dict(zip(waits, (it for it in source.elements if it.node.tag == "Wait"), strict=True))
    for pause in timeline.pauses:
        wait = _phase("wait", pause.start, pause.end, "duration", element := elements[id(pause.wait)])
        blocks.append(Block(None, "Wait", pause.hands, spans[element.index], [wait]))
    return sorted(blocks, key=lambda block: block.phases[0].start)


def _items(holder: Element) -> Iterator[Element]:
    for child in list(holder) * int(holder.get("count", 1)):
        if child.tag in _HOLDERS:
            yield from _items(child)
        elif child.tag != "Scene":
            yield child


def _phases(step: Step, element: Written, written: dict[Element, Written]) -> Iterator[Phase]:
    """In a hand-over the hands wait for each other, which no attribute says."""
    taken = step.contact - step.early
    yield _phase("reach", step.start, taken, "reachDuration", element)
    yield _phase("interaction", taken, step.end, "interactionDuration", element, step.gives * step.lingers)
    unit = element.node.element.getparent()
    ends_unit = unit is not None and unit.tag in UNIT_TAGS.values() and unit[-1] is element.node.element
    holder = written[unit] if unit is not None and ends_unit and step.action.release and not step.gives else None
    if step.relax or holder:
        yield _phase("relax", step.end, step.end + step.relax, "relaxDuration", holder)


def _phase(name: str, start: float, end: float, attribute: str, element: Written | None, waited: float = 0) -> Phase:
    index, given = (element.index, element.node.get(attribute) is not None) if element else (None, False)
    return Phase(name, round(start, 6), round(end, 6), attribute, index, round(end - start - waited, 6), given)


def _spans(source: Source) -> list[tuple[int, int]]:
    units, last = {0: 0}, 0
    for offset in sorted({edge for it in source.elements for edge in (it.start, it.end)}):
        units[offset] = units[last] + len(source.text[last:offset].encode("utf-16-le", "surrogatepass")) // 2
        last = offset
    return [(units[it.start], units[it.end]) for it in source.elements]
