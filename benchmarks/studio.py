"""How soon the studio answers an edit, in processor time from the page's calls to their answers."""

import json
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from urllib.request import ProxyHandler, Request, build_opener

from actioncap.server.hosting import serving
from actioncap.server.studio.routes import studio_routes
from actioncap.workflows.studio.workspace import Workspace
from benchmarks.caches import empty_cache
from benchmarks.figure import Figure, at_most, baseline

SCENE = Path(__file__).parent.parent / "examples/workbench/workbench.scene.xml"
# It leaves everything where it was, so that it can be done again and again.
ROUND = [
    ("Left", 'Switch targetObject="Lamp" targetState="ON"'),
    ("Right", 'PickAndPlace targetObject="Bottle" relativeTo="Table" targetPosition="-0.08 -0.1 0.75"'),
    ("Left", 'PickAndPlace targetObject="Box" relativeTo="Shelf"'),
    ("Right", 'Shift targetObject="Drawer" targetValue="0.1"'),
    ("Left", 'Switch targetObject="Lamp" targetState="OFF"'),
    ("Right", 'Shift targetObject="Drawer" targetValue="0"'),
    ("Left", 'PickAndPlace targetObject="Box" relativeTo="Table" targetPosition="-0.16 0.34 0.75"'),
    ("Right", 'Touch targetObject="Mug"'),
    ("Left", 'Touch targetObject="Box"'),
    ("Right", 'PickAndPlace targetObject="Bottle" relativeTo="Table" targetPosition="-0.08 -0.17 0.75"'),
]
EDITS = 5


class Answer(NamedTuple):
    checked: float  # milliseconds until the timeline has its lanes
    shown: float  # and until the motion has arrived too
    megabytes: float
    motion: dict[str, Any]  # as the page then holds it


Page = Callable[[str], Answer]  # types a text


def run(_: Path) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(SCENE, folder)
        file = Path(folder, "task.xml")
        with empty_cache():
            replayed(file, task(2))  # compiles
        with empty_cache():
            yield from twenty(file)
            yield from five_hundred(file)


def twenty(file: Path) -> Iterator[Figure]:
    cold = replayed(file, task(20)).shown
    retimed = [task(20, reach=0.5 + 0.1 * edit) for edit in range(EDITS)]
    moved = [task(20, aside=0.005 * (edit + 1)) for edit in range(EDITS)]
    edits, fulls = edited(file, task(20), retimed)
    searches, others = edited(file, task(20), moved)
    edit, full, search = (median(it.shown for it in answers) for answers in (edits, fulls, searches))
    yield at_most("20 actions, the last one retimed: share of a full replay", edit / full, 0.25)
    yield at_most("  time (ms)", edit, 300)
    yield baseline("  baseline: a full replay with every grasp remembered (ms)", full)
    yield at_most("20 actions, the last goal moved: share of a full replay", search / cold, 0.25)
    yield at_most("  time, with the search for its new grasp (ms)", search, 300)
    yield baseline("  baseline: a full replay with no grasp remembered (ms)", cold)
    yield baseline("  share of one that has only the new grasp to search for", search / (full + search - edit))
    yield at_most("20 actions: edits that differ from a full replay", differing(edits + searches, fulls + others), 0)


def five_hundred(file: Path) -> Iterator[Figure]:
    (edit,), (full,) = edited(file, task(500), [task(500, reach=0.5)])
    yield at_most("500 actions, the last one retimed: timeline (ms)", edit.checked, 1000)
    yield at_most("  motion (ms)", edit.shown, 2000)
    yield at_most("  sent (MB)", edit.megabytes, 1)
    yield baseline("  baseline: a full replay (ms)", full.shown)
    yield baseline("  baseline: sent for that (MB)", full.megabytes)
    yield at_most("500 actions: edits that differ from a full replay", differing([edit], [full]), 0)


def task(actions: int, reach: float | None = None, aside: float = 0.0) -> str:
    """The last action, which puts the bottle back, may have a reach's duration, or a goal so many metres aside."""
    *before, (hand, last) = islice(cycle(ROUND), actions)
    last = last.replace("-0.17", f"{aside - 0.17:g}") + (f' reachDuration="{reach:g}"' if reach else "")
    units = "".join(f"  <{side}Hand><{action}/></{side}Hand>\n" for side, action in [*before, (hand, last)])
    return f'<Actions scene="{SCENE.name}">\n{units}</Actions>\n'


def edited(file: Path, first: str, texts: list[str]) -> tuple[list[Answer], list[Answer]]:
    """Each text as an edit of the one before, and in a studio that has just been started."""
    with opened(file) as page:
        page(first)
        edits = [page(text) for text in texts]
    return edits, [replayed(file, text) for text in texts]


def replayed(file: Path, text: str) -> Answer:
    with opened(file) as page:
        return page(text)


def differing(edits: list[Answer], fulls: list[Answer]) -> int:
    return sum(edit.motion != full.motion for edit, full in zip(edits, fulls, strict=True))


@contextmanager
def opened(file: Path) -> Iterator[Page]:
    """Calls a new studio as its page does."""
    held, opener = dict[str, Any](), build_opener(ProxyHandler({}))

    def call(name: str, **arguments: object) -> bytes:
        with opener.open(Request(f"{site.urls[0]}api/{name}", json.dumps(arguments).encode())) as response:
            return bytes(response.read())

    def page(text: str) -> Answer:
        began, drafts = time.process_time(), {file.name: text}
        lanes = call("check", drafts=drafts, scene=None, opened=[file.name, SCENE.name])
        checked = time.process_time()
        motion = json.loads(sent := call("preview", drafts=drafts, characters=["male-p50"], scene=None, known=[*held]))
        shown = time.process_time()
        parts, (character,) = held | motion.pop("models") | motion.pop("clips"), motion["characters"]
        held.clear()
        held.update({name: parts[name] for name in (character["model"], *character["clips"])})
        return Answer(1000 * (checked - began), 1000 * (shown - began), len(lanes + sent) / 1e6, motion | held)

    with serving(studio_routes(Workspace(file)), 0) as site:
        yield page
