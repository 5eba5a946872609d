"""Plays a task again after each edit, doing only the work that the edit calls for."""

from actioncap.actions.model import Task
from actioncap.actions.timeline import Timeline
from actioncap.body.character import Character
from actioncap.replay.manner import usual_manner
from actioncap.replay.motion import Motion, finished
from actioncap.replay.rehearsal import Rehearsal
from actioncap.replay.reuse import Memo


class Take:
    """Its motion is that of `perform` to the last bit, whichever take is given as the `earlier` one."""

    def __init__(self, task: Task, timeline: Timeline, character: Character, earlier: "Take | None" = None) -> None:
        rehearsal = Rehearsal(task, timeline, character, usual_manner(), earlier.rehearsal if earlier else None)
        self.rehearsal: Rehearsal = rehearsal
        self.memo: Memo = Memo(earlier.memo if earlier and rehearsal.shares_basis else None)
        self.motion: Motion = finished(rehearsal, timeline, self.memo)
