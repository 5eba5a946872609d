"""Edits that decide which parts move, and together with which. Each gives the new text, and the part's new number."""

import re

import numpy as np

from actioncap.cad.assembly import unique_names
from actioncap.errors import InputError, unknown
from actioncap.geometry.shape import Shape
from actioncap.workflows.studio.annotate.guesses import GUESSES, Guess, Mounted
from actioncap.workflows.studio.annotate.sheet import GROUPS, Part, Sheet, children, holder_of, parent, parts_of, tagged
from actioncap.workflows.studio.annotate.writing import direction_text, lengths_text, values_text, without
from actioncap.xmlio import Element, Node, element, numbers, to_text
from actioncap.xmlio.source import Source, Written

# An object needs something fixed. One that is all control gets a plate this thick, in metres.
PLATE = 0.002
_MOVEMENT = ("Hinge", "Slider", "State", "Affordance")


def declare(sheet: Sheet, part: int, kind: str) -> tuple[Source, int | None]:
    """Makes the part a control, or its control one of another kind, or with `fixed` no control any more."""
    chosen, source = sheet.part(part), sheet.source
    members = [it for it in sheet.parts if it is chosen or (chosen.control and it.control == chosen.control)]
    if kind == "fixed":
        for member in members:
            source = _moved(source, member, parent(holder_of(sheet.source, member.control).node).get("name"))
        return source, _number(source, chosen)
    if kind not in GUESSES:
        raise InputError(unknown("kind of control", kind, ["fixed", *GUESSES]))
    shape = Shape(np.concatenate([it.shape.triangles for it in members]))
    mounted = Mounted(shape, [it.shape for it in sheet.parts if it not in members])
    name, guess = chosen.control or fresh_name(source, "Actuator", _plain(chosen, kind)), GUESSES[kind](mounted)
    if chosen.control:
        source = _stilled(source, name)
    else:
        if sum(it.control is None for it in sheet.parts) == 1:
            source = source.insert(chosen.written.index, to_text(_plate(mounted, sheet.root)))
        source = source.append(0, to_text(element("Actuator", name=name)))
        source = _moved(source, chosen, name)
    movement, handling = _elements(guess, fresh_name(source, "Site", name), sheet.root)
    source = source.insert(holder_of(source, name).index + 1, "".join(map(to_text, movement)), before=True)
    source = source.append(holder_of(source, name).index, "".join(map(to_text, handling)))
    return source, _number(source, chosen)


def attach(sheet: Sheet, part: int, control: str | None) -> tuple[Source, int | None]:
    """Has the part move with a control, or stand still. A control that is left with no part goes."""
    chosen = sheet.part(part)
    source = sheet.source if chosen.control == control else _moved(sheet.source, chosen, control)
    return source, _number(source, chosen)


def leave_out(sheet: Sheet, part: int) -> tuple[Source, None]:
    return _taken(sheet.source, sheet.part(part)), None


def fresh_name(source: Source, tag: str, wanted: str) -> str:
    return unique_names([*(it.node["name"] for it in tagged(source, tag)), wanted])[-1]


def _plain(part: Part, kind: str) -> str:
    """Scenes name a control's part as `id.name`, so it has no dot."""
    return (part.written.node.get("part") or kind).replace(".", "_")


def _moved(source: Source, part: Part, control: str | None) -> Source:
    markup = _markup(part, source)
    if not children(source, holder_of(source, control), *GROUPS):
        source = source.append(holder_of(source, control).index, "<Visual/>")
    for tag in GROUPS:
        for group in children(source, holder_of(source, control), tag)[-1:]:
            source = source.append(group.index, markup)
    return _taken(source, part)


def _taken(source: Source, part: Part) -> Source:
    """Also its twin among what hands touch, and whatever is left empty."""
    for tag in GROUPS:
        groups = children(source, holder_of(source, part.control), tag)
        for group, solid in [(it, solid) for it in groups for solid in children(source, it) if _same(solid, part)][:1]:
            source = without(source, solid if len(group.node.element) > 1 else group)
    holder = holder_of(source, part.control)
    if children(source, holder, *GROUPS):
        return source
    if part.control is None or holder.node.child("Actuator"):
        raise InputError(f"{part.label} is all that the rest is mounted on, so it has to stay")
    return without(source, holder)


def _same(solid: Written, part: Part) -> bool:
    first, second = (dict(it.node.element.items()) | {"color": ""} for it in (solid, part.written))
    return solid.node.tag == part.written.node.tag and first == second


def _markup(part: Part, source: Source) -> str:
    """As its author wrote it, but for its indentation."""
    solid = next(it.written for it in parts_of(source) if it.control == part.control and _same(it.written, part))
    indent = solid.start - source.text.rfind("\n", 0, solid.start) - 1
    return re.sub(rf"\n[ \t]{{0,{indent}}}", "\n", source.text[solid.start : solid.end])


def _number(source: Source, part: Part) -> int | None:
    return next((number for number, it in enumerate(parts_of(source)) if _same(it.written, part)), None)


def _stilled(source: Source, control: str) -> Source:
    """Without its joints, its states and the sites where it is handled."""
    holder = holder_of(source, control)
    handled = {offer["site"] for offer in holder.node.children("Affordance")}
    for child in reversed(children(source, holder)):
        if child.node.tag in _MOVEMENT or (child.node.tag == "Site" and child.node["name"] in handled):
            source = source.remove(child.index)
    return source


def _elements(guess: Guess, site: str, root: Node) -> tuple[list[Element], list[Element]]:
    """Those that say how it moves, and how it is handled."""
    joint = guess.joint
    attributes = {
        "axis": direction_text(joint.axis),
        "position": lengths_text(joint.position, root) if joint.angular else None,
        "min": values_text([joint.lower], [joint], root),
        "max": values_text([joint.upper], [joint], root),
        **{it: numbers(getattr(joint, it), 3) for it in ("spring", "detent", "friction") if getattr(joint, it)},
    }
    states = [element("State", name=name, value=values_text([at], [joint], root)) for name, at in guess.states.items()]
    facing = None if guess.facing is None else direction_text(guess.facing)
    return [element("Hinge" if joint.angular else "Slider", (), None, **attributes), *states], [
        element("Site", name=site, position=lengths_text(guess.site, root), direction=facing),
        element("Affordance", site=site, graspType=guess.grasp),
    ]


def _plate(part: Mounted, root: Node) -> Element:
    """Behind the part, square to the axis that is nearest to its own."""
    side = abs(part.outward).argmax()
    size, position = 1.3 * (part.shape.upper - part.shape.lower), part.shape.centre.copy()
    position[side] -= np.sign(part.outward[side]) * (size[side] / 1.3 + PLATE) / 2
    size[side] = PLATE
    return element("Box", size=lengths_text(size.clip(min=PLATE), root), position=lengths_text(position, root))
