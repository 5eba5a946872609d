"""Random tasks, performed by the simulated demonstrator and captured again."""

import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree

import actioncap
from actioncap.actions.reader import load_task
from actioncap.body.character import load_character
from actioncap.simulation.demonstrator import Demonstrator
from benchmarks.figure import Figure, at_least, baseline
from benchmarks.random_tasks import TABLE_AHEAD, RandomTask, random_task

# Lower seeds were used in development.
SEEDS = range(2000, 2200)
PEOPLE = ("female-p25", "male-p75")
# How near the end must be, in metres and degrees: a control's joint, and a free object.
CONTROL_TOLERANCE, OBJECT_TOLERANCE = {"Shift": 0.005, "Rotate": 5.0}, (0.02, 10.0)


def differences(seeds: Iterable[int], folder: Path) -> Iterator[tuple[RandomTask, list[str]]]:
    """For each task, how its capture differs from it."""
    demonstrators = [Demonstrator(load_character(name)) for name in PEOPLE]
    task_file, scene, take, captured, db = (
        folder / name for name in ("task.xml", "scene.xml", "take.csv", "captured.xml", "trip.db")
    )
    for seed in seeds:
        task = random_task(seed)
        task_file.write_text(task.xml)
        scene.write_text(re.findall("<Scene.*</Scene>", task.xml)[0])
        demonstrators[seed % len(PEOPLE)].record(*load_task(task_file), take, task.tracked, seed)
        actioncap.import_recording(take, scene=scene, name="take", db=db)
        actioncap.write_actions("take", captured, db=db)
        actioncap.delete_session("take", db=db)
        actioncap.check_file(captured)
        yield task, list(_compare(task, ElementTree.parse(captured).getroot()))


def _compare(task: RandomTask, root: ElementTree.Element) -> Iterator[str]:
    for hands in ("RightHand", "LeftHand", "Bimanual"):
        found = [
            (node.tag, node.get("targetObject")) for unit in root.iter(hands) for node in unit if node.tag != "Wait"
        ]
        if found != task.actions.get(hands, []):
            yield f"{hands} did {found}, not {task.actions.get(hands, [])}"
    for name, wanted in task.ends.items():
        done = [node for node in root.iter() if node.get("targetObject") == name and node.tag != "Touch"]
        if done and not _ends_as(done, wanted):
            yield f"{name} ends with {done[-1].attrib}, not {wanted}"


def _ends_as(done: list[ElementTree.Element], wanted: str | float | tuple[float, float, float]) -> bool:
    last = done[-1]
    if isinstance(wanted, str):
        return last.get("targetState") == wanted
    if not isinstance(wanted, tuple):
        return abs(float(last.attrib["targetValue"]) - wanted) <= CONTROL_TOLERANCE[last.tag]
    position = [float(number) for number in last.attrib["targetPosition"].split()]
    rotations = ["0 0 0", *(node.attrib["targetRotation"] for node in done if node.get("targetRotation"))]
    turned = math.dist([float(number) for number in rotations[-1].split()], [0, 0, wanted[2]])
    return (
        last.find("Fall") is None
        and last.get("relativeTo") == "Table"
        and math.dist(position, [wanted[0] - TABLE_AHEAD, wanted[1], 0.75]) <= OBJECT_TOLERANCE[0]
        and turned <= OBJECT_TOLERANCE[1]
    )


def run(folder: Path) -> Iterator[Figure]:
    results = list(differences(SEEDS, folder))
    same = sum(not found for _, found in results)
    yield at_least(
        f"Round trip (simulated): of {len(SEEDS)} random tasks, captured the same (%)", 100 * same / len(SEEDS), 95
    )
    yield baseline(
        "  actions in those tasks", sum(len(actions) for task, _ in results for actions in task.actions.values())
    )
