"""What a free hand's contact was, once it is over: a touch, the working of a control, or nothing."""

from collections.abc import Iterable

from actioncap.capture.describe import Reporter
from actioncap.capture.encounter import Encounter
from actioncap.capture.strokes import History, strokes
from actioncap.capture.world import World


def report_contact(encounter: Encounter, others: Iterable[Encounter], world: World, reporter: Reporter) -> None:
    """Of contacts at the same time, one that moved a control is the touch, or else the deepest."""
    name, history = encounter.name, _operated(encounter, world)
    arrival, until = encounter.arrival, encounter.departure.time
    rivals = [other for other in others if other.intended and other.first.time <= until]
    if history:  # the touch is what came before it moved
        until = next(strokes(world.scene.objects[name], history)).start
        arrival = next((s for s in encounter.approach if s.time >= until and name in s.near), arrival)
    operated = [_operated(other, world) is not None for other in rivals]
    outdone = any(operated) or any(other.depth > encounter.depth for other in rivals)
    if history or (encounter.is_touch() and until > reporter.busy_until and not outdone):
        reporter.reach(name, encounter.approach, arrival)
        reporter.contact("touch", name, arrival.time, until, encounter.deepest)
        for other, moved_it in zip(rivals, operated, strict=True):
            other.intended = moved_it
    if control := world.controls.get(name):
        if history:
            reporter.operation(
                name, history, encounter.deepest, grasped=False, rest=control.actuator.resting(control.values)
            )
        control.log.entries = []


def _operated(encounter: Encounter, world: World) -> History | None:
    """The record of the control that this contact has moved, if it has."""
    control = world.controls.get(encounter.name)
    history = History.of(entries) if (entries := control and control.log.entries) and encounter.intended else None
    return history if control and history and any(strokes(control.part, history)) else None
