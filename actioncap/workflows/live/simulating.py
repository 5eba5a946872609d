"""Simulated devices, all watching one simulated person."""

import logging
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from actioncap.actions.reader import load_task
from actioncap.body.character import load_character
from actioncap.errors import InputError
from actioncap.replay.stance import take_stance
from actioncap.scene.model import Scene
from actioncap.scene.placement import staffed
from actioncap.scene.reader import load_scene
from actioncap.simulation.demonstrator import Demonstrator
from actioncap.simulation.devices.kinds import make_simulator
from actioncap.simulation.devices.performance import HIPS, Looped, Performance
from actioncap.simulation.devices.simulator import Simulator
from actioncap.sources.files import open_recording
from actioncap.workflows.demo import DEMONSTRATOR

log = logging.getLogger(__name__)


@contextmanager
def simulating(
    devices: Iterable[str], *, task: Path | None = None, table: Path | None = None, scene: Path | None = None
) -> Iterator[list[Simulator]]:
    """Running simulators of devices such as "cyberglove,hand=left". They perform an action file, a table or a reach."""
    simulators = [make_simulator(written) for written in devices]
    performance = load_performance(task, table, scene)
    if isinstance(performance.movement, Looped):
        log.info("The performance lasts %.1f s, and then repeats.", performance.movement.duration)
    performance.at(0.0)  # whatever must be compiled is, before a driver waits for an answer
    performance.restart()
    with ExitStack() as running:
        yield [running.enter_context(simulator.playing(performance)) for simulator in simulators]


def load_performance(task: Path | None = None, table: Path | None = None, scene: Path | None = None) -> Performance:
    if task and table:
        raise InputError("give either a task or a table to perform, not both")
    if table:
        return _played(table, load_scene(scene) if scene else Scene({}), [])
    if not task:
        if scene:
            raise InputError("a scene needs a task or a table to be performed in it")
        return Performance()
    written, timeline = load_task(task, scene)
    with tempfile.TemporaryDirectory() as folder:
        Demonstrator(load_character(DEMONSTRATOR)).record(written, timeline, table := Path(folder, "task.csv"))
        return _played(table, written.scene, [step.piece.id for step in timeline.steps])


def _played(table: Path, scene: Scene, handled: list[str]) -> Performance:
    recording = open_recording(table, scene, None, None, "z")
    movement = Looped(recording.frames)
    if not (scene.actor or handled):
        return Performance(movement, recording.hands, HIPS)
    _, actor, floor = staffed(scene, handled)
    return Performance(movement, recording.hands, take_stance(load_character(DEMONSTRATOR), actor, floor).root)
