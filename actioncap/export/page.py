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
from actioncap.ergonomics.agenda import agenda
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
    return {
        "start": 0,
        "duration": max(shown.motion.times[-1] for shown in showings),
        "steps": [asdict(item) for item in agenda(showings[0].timeline)],
        "characters": [character_data(shown, to_glb(shown.motion)) for shown in showings],
    }


def to_page(showings: Sequence[Showing], title: str, note: str) -> bytes:
    heading = f'<header><h1>{html.escape(title)}</h1><p id="note">{html.escape(note)}</p></header>'
    return fill_page("page", title, heading + player_markup(), page_data(showings))


def fill_page(bundle: str, title: str, body: str, data: object) -> bytes:
    """A page with one of the scripts and styles that web/ builds. `body` is markup, and `data` is for the script."""
    page = Template((DATA / "page.html").read_text(encoding="utf-8")).substitute(
        title=html.escape(title),
        body=body,
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        style=(BUILT_ASSETS / f"{bundle}.css").read_text(encoding="utf-8"),
        script=(BUILT_ASSETS / f"{bundle}.js").read_text(encoding="utf-8"),
    )
    return page.encode(errors="replace")


def player_markup() -> str:
    return (DATA / "player.html").read_text(encoding="utf-8")


def character_data(showing: Showing, glb: bytes) -> dict[str, Any]:
    return character_facts(showing) | {"glb": base64.b64encode(glb).decode()}


def character_facts(showing: Showing) -> dict[str, Any]:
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
