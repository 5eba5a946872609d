"""What can be drawn over a motion. web/src/studio/stage/overlays.ts describes the data."""

import base64
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from actioncap.actions.model import sides_of
from actioncap.body.flesh import flesh_of
from actioncap.body.hand import Side
from actioncap.ergonomics.assessment import SEGMENTS, segment_scores
from actioncap.ergonomics.envelope import reach_envelope
from actioncap.ergonomics.poses import Poses
from actioncap.ergonomics.settings import Settings
from actioncap.errors import InputError, unknown
from actioncap.export.page import Showing
from actioncap.geometry.transforms import apply, invert, unit
from actioncap.replay.stage import FRAME_RATE
from actioncap.workflows.studio.stage.misses import misses
from actioncap.workflows.studio.stage.moments import Moment

# Skin within this many metres of an object touches it. An interaction is looked at in so many stretches at most.
TOUCHING, MOST_STRETCHES = 0.003, 8


def overlays(showing: Showing, names: list[str]) -> dict[str, Any]:
    for name in names:
        if not isinstance(name, str) or name not in _OVERLAYS:
            raise InputError(unknown("overlay", str(name), _OVERLAYS))
    return {"rate": FRAME_RATE} | {name: _OVERLAYS[name](showing) for name in names}


def _paths(showing: Showing) -> list[str]:
    return [_packed(places) for places in Poses(showing.motion).places("wrist")]


def _envelopes(showing: Showing) -> list[dict[str, Any]]:
    meshes = reach_envelope(showing.motion.character, showing.motion.scene).values()
    return [{"vertices": mesh.vertices.round(3).tolist(), "faces": mesh.faces.ravel().tolist()} for mesh in meshes]


def _scores(showing: Showing) -> list[dict[str, Any]]:
    poses, scores = Poses(showing.motion), segment_scores(showing.motion, Settings(), showing.timeline)
    return [
        {"part": part, "highest": highest, "places": _packed(poses.place(joint)), "scores": scores[part].tolist()}
        for part, (joint, highest) in SEGMENTS.items()
    ]


def _eyes(showing: Showing) -> dict[str, str]:
    poses = Poses(showing.motion)
    eyes = poses.pair("eyeball_joint").mean(axis=0)
    ahead, up = unit(eyes[:, :3, 0]), poses["skullbase"][:, :3, 2]
    return {"places": _packed(eyes[:, :3, 3]), "ahead": _packed(ahead), "up": _packed(up)}


def _contacts(showing: Showing) -> list[dict[str, Any]]:
    moments = (Moment(showing, step) for step in showing.timeline.steps)
    return [it for moment in moments for side in sides_of(moment.step.hands) for it in _touches(showing, moment, side)]


def _touches(showing: Showing, moment: Moment, side: Side) -> Iterator[dict[str, Any]]:
    """For each stretch, a point in the piece's frame for each patch of skin that is on it."""
    character, step, flesh = showing.motion.character, moment.step, flesh_of(showing.motion.character, side)
    joints = [character.skeleton.index[name] for name in flesh.hand.skeleton.names]
    edges = np.linspace(step.contact, step.end, min(MOST_STRETCHES, moment.last - moment.first) + 1)
    frames = np.round(FRAME_RATE * (edges[:-1] + edges[1:]) / 2).astype(int).clip(0, moment.stage.frames - 1)
    skins = flesh.posed(showing.motion.frames(frames.tolist())[:, joints])
    for start, end, frame, skin in zip(edges, edges[1:], frames, skins, strict=False):
        points = apply(invert(moment.stage.pose(step.piece.id, frame)), skin)
        gaps = step.piece.shape.distance(np.eye(4), points, 2 * TOUCHING)[0]
        nearest = np.take_along_axis(flesh.patches, gaps[flesh.patches].argmin(axis=1)[:, None], axis=1)[:, 0]
        if len(touching := points[nearest[gaps[nearest] < TOUCHING]]):
            yield {"object": step.piece.id, "start": start, "end": end, "points": touching.round(4).tolist()}


def _packed(points: np.ndarray) -> str:
    return base64.b64encode(np.ascontiguousarray(points, "<f4").tobytes()).decode()


_OVERLAYS: dict[str, Callable[[Showing], Any]] = {
    "misses": lambda showing: list(misses(showing)),
    "paths": _paths,
    "envelopes": _envelopes,
    "contacts": _contacts,
    "scores": _scores,
    "eyes": _eyes,
}
