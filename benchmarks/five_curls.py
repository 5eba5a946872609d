"""Simulated demonstrations of random tasks, seen only by a tracker on each wrist and five ideal sensors."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

import numpy as np

from actioncap.actions.reader import load_task
from actioncap.actions.writer import part_to_xml
from actioncap.body.character import load_character
from actioncap.body.sensors import default_sensors
from actioncap.events.dispatcher import Dispatcher
from actioncap.models.five_inputs import curls_of
from actioncap.models.repertoire import Repertoire
from actioncap.recording.frames import Recording
from actioncap.recording.readings import Bends, Reading, Received
from actioncap.scene.model import Scene
from actioncap.simulation.demonstrator import Demonstrator
from actioncap.sources.devices.fifth_dimension import GLOVE_5
from actioncap.sources.files import open_recording
from actioncap.sources.gloves.calibration import Calibration
from actioncap.sources.live.setup import Setup
from actioncap.workflows.live.stage import Stage
from benchmarks.random_tasks import RandomTask, random_task


class Demonstration(NamedTuple):
    task: RandomTask
    scene: Scene
    recording: Recording  # with its frames in a list


def demonstrations(seeds: Iterable[int], folder: Path) -> Iterator[Demonstration]:
    demonstrator, file, take = Demonstrator(load_character("male-p50")), folder / "task.xml", folder / "take.csv"
    for seed in seeds:
        file.write_text((task := random_task(seed)).xml)
        written, timeline = load_task(file)
        demonstrator.record(written, timeline, take, seed=seed)
        seen = open_recording(take, written.scene, None, None, "z")
        yield Demonstration(task, written.scene, Recording(seen.hands, frozenset(), list(seen.frames)))


def recognised(shown: Demonstration, models: Repertoire) -> tuple[int, int]:
    """How many of its actions are captured, with their kind, object, hand and order; and how many others are."""
    stage = Stage(
        shown.scene,
        Setup().with_device("5dt"),
        Calibration(shown.recording.hands),
        default_sensors(),
        "intermediate",
        models,
    )
    mixer = stage.mixer()
    with closing(stage.capture(mixer.recording, Dispatcher())) as capture:
        for frame in shown.recording.frames:
            wrists = {f"{side[0]}_wrist": state.wrist for side, state in frame.hands.items()}
            bends = {side: Bends(GLOVE_5, np.rint(255 * curls_of(state.angles))) for side, state in frame.hands.items()}
            for mixed in mixer.feed(Received("5dt", frame.time, Reading(None, wrists, {}, bends))):
                capture.feed(mixed)
        root = part_to_xml(capture.finish().script)
    right = found = 0
    for hands in ("RightHand", "LeftHand", "Bimanual"):
        done = [(it.tag, it.get("targetObject")) for unit in root.iter(hands) for it in unit if it.tag != "Wait"]
        matches = SequenceMatcher(None, done, shown.task.actions.get(hands, [])).get_matching_blocks()
        right, found = right + sum(match.size for match in matches), found + len(done)
    return right, found - right
