"""Motions as one HTML page that needs nothing else. web/src/data.ts describes the data in it."""

import base64
import html
import json
from collections.abc import Sequence
from dataclasses import asdict
from string import Template
from typing import Any, NamedTuple

import numpy as np

from actioncap.actions.timeline import Timeline
from actioncap.export.glb import to_glb
from actioncap.export.viewpoint import clearest_side
from actioncap.replay.motion import Motion
from actioncap.resources import BUILT_ASSETS, DATA
from actioncap.scene.model import Scene
from actioncap.scene.support import height_below

# A seated actor with nothing this near below the hips, in metres, is drawn on a stool.
SEAT_WITHIN = 0.2


class Showing(NamedTuple):
    motion: Motion
    timeline: Timeline
    scene: str | None = None  # its name, if it is not the task's own


def page_data(showings: Sequence[Showing]) -> dict[str, Any]:
    """The lanes under the view are those of the first."""
    steps = [
        {"index": step.index, "action": step.action.kind, "target": step.action.target, "hand": step.hands}
        | {"start": step.start, "contact": step.contact, "end": step.end}
        for step in showings[0].timeline.steps
    ] + [
        {"index": glance.index, "action": "Look", "target": glance.look.target, "hand": "eyes"}
        | {"start": glance.start, "contact": glance.start, "end": glance.end}
        for glance in showings[0].timeline.glances
    ]
    return {
        "duration": max(shown.motion.times[-1] for shown in showings),
        "steps": steps,
        "characters": [*map(_character, showings)],
    }


def to_page(showings: Sequence[Showing], title: str, note: str) -> bytes:
    page = Template((DATA / "page.html").read_text(encoding="utf-8")).substitute(
        title=html.escape(title),
        note=html.escape(note),
        data=json.dumps(page_data(showings)).replace("<", "\\u003c"),
        style=(BUILT_ASSETS / "page.css").read_text(encoding="utf-8"),
        script=(BUILT_ASSETS / "page.js").read_text(encoding="utf-8"),
    )
    return page.encode(errors="replace")


def _character(showing: Showing) -> dict[str, Any]:
    motion, timeline, scene = showing
    rig = motion.character.rig
    nodes = rig.nodes if rig else motion.character.skeleton.index
    return {
        "nodes": {joint: nodes[joint] for joint in ("r_middle1", "l_middle1")},
        "name": motion.character.name,
        "scene": scene,
        "set": stage_set(motion.scene) | {"side": clearest_side(motion, timeline)},
        "stature": motion.character.measurements["stature"],
        "results": [asdict(result) for result in motion.results],
        "glb": base64.b64encode(to_glb(motion)).decode(),
    }


def stage_set(scene: Scene) -> dict[str, Any]:
    """What a page needs to put a floor and a seat in a scene that has its actor."""
    actor = scene.actor
    assert actor
    seat = height_below(scene, scene.poses, actor.position, set())
    stool = actor.seated and (seat is None or actor.position[2] - seat > SEAT_WITHIN)
    return {
        "floor": scene.floor,
        "actor": np.asarray(actor.position).tolist(),
        "heading": actor.heading,
        "seated": actor.seated,
        "stool": bool(stool),
    }
