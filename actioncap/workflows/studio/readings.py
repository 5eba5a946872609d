"""Reads a task, its scene and its characters again only when their files or drafts have changed."""

import threading
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from lxml import etree

from actioncap.actions.model import Task
from actioncap.actions.reader import task_from_xml
from actioncap.actions.timeline import Timeline
from actioncap.errors import InputError, Problems
from actioncap.scene.model import Scene
from actioncap.scene.reader import scene_from_xml
from actioncap.xmlio import Node, read_xml
from actioncap.xmlio.drafts import draft_of, watching
from actioncap.xmlio.reader import MAX_SIZE

_Value = TypeVar("_Value")


class Readings:
    """To be used within `drafting`, which hears of every file as if it were read."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, tuple[object, dict[Path, object], Any]] = {}
        self._reading = threading.RLock()

    def task(self, path: Path, scene: Path | None) -> tuple[Task, Timeline]:
        """As `load_task`."""

        def read() -> tuple[Task, Timeline]:
            problems = Problems()
            return task_from_xml(read_xml(path, "Actions", problems=problems), problems, scene, self._scene)

        return self.latest(Task, (path, scene), read)

    def latest(self, slot: Hashable, source: object, read: Callable[[], _Value]) -> _Value:
        """What a slot holds, unless that came from another source or a file that it asked for has changed since."""
        with self._reading:
            was, stamps, value = self._kept.get(slot, (None, {}, None))
            if was != source or any(_stamp(path, draft_of(path)) != stamp for path, stamp in stamps.items()):
                stamps = {}
                with watching(lambda path, draft: path in stamps or stamps.setdefault(path, _stamp(path, draft))):
                    value = read()
                self._kept[slot] = source, stamps, value
            kept: _Value = value
            return kept

    def _scene(self, node: Node, problems: Problems) -> Scene:
        try:
            return self.latest(Scene, (node.file, etree.tostring(node.element)), partial(_sound_scene, node))
        except InputError:
            return scene_from_xml(node, problems)  # so that its problems are told together with the task's


def _sound_scene(node: Node) -> Scene:
    scene = scene_from_xml(node, problems := Problems())
    problems.raise_any()
    return scene


def _stamp(path: Path, draft: bytes | None) -> object:
    """Text is compared, since it can change twice within a tick of the file system's clock. A mesh may be huge."""
    if draft is not None or not path.is_file():
        return draft
    status = path.stat()
    is_text = path.suffix.lower() in (".xml", ".xso") and status.st_size <= MAX_SIZE * 2**20
    return path.read_bytes() if is_text else (status.st_mtime_ns, status.st_size)
