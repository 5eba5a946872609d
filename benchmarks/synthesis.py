"""How fast motion is synthesised with warm caches, and how that grows with the task."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import actioncap
from actioncap.resources import DEMO_FILES
from benchmarks.caches import empty_cache
from benchmarks.figure import Figure, at_least, at_most, baseline
from benchmarks.glb import Glb

CHARACTERS, TRIES = ("female-p05", "male-p50", "male-p95"), 5
SHORT, LONG = 2, 20


def run(data: Path) -> Iterator[Figure]:
    with TemporaryDirectory() as name, empty_cache():
        folder, task = Path(name), DEMO_FILES / "task.xml"
        plays = float(Glb(actioncap.replay_actions(task, CHARACTERS[0]).save(folder / "task.glb")[0]).times[-1])
        slowest = max(_seconds([task], character)[0] for character in CHARACTERS)
        yield at_least("Cockpit: times faster than it plays, slowest of three bodies", plays / slowest, 20)
        yield baseline("  baseline: it plays for (s)", plays)
        yield baseline("  it is synthesised in (s)", slowest)

        short, long = _seconds([_repeated(task, count, folder) for count in (SHORT, LONG)], "male-p50")
        yield at_most(f"Cockpit {LONG} times over: its time as a multiple of {SHORT} times over", long / short, 12)
        yield baseline(f"  baseline: {SHORT} times over (s)", short)


def _seconds(tasks: list[Path], character: str) -> list[float]:
    """Of the processor, from the file to the verdicts: the least of some tries, of which the first warms the caches."""

    def once(task: Path) -> float:
        began = time.process_time()
        if not actioncap.replay_actions(task, character).ok:
            raise RuntimeError(f"{character} fails at {task.name}, so its time would mean nothing")
        return time.process_time() - began

    return list(map(min, zip(*([*map(once, tasks)] for _ in range(TRIES)), strict=True)))


def _repeated(task: Path, count: int, folder: Path) -> Path:
    source = ElementTree.parse(task).getroot()
    root = ElementTree.Element("Actions", scene=str(task.parent / source.attrib["scene"]))
    ElementTree.SubElement(root, "Repeat", count=str(count)).extend(source)
    ElementTree.ElementTree(root).write(file := folder / f"{count}.xml")
    return file
