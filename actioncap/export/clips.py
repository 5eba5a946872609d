"""A motion as a still model and short clips, so that a page can swap just those that an edit changes.

web/src/studio/clips.ts describes the data.
"""

import base64
import hashlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from actioncap.export.assembly import y_up
from actioncap.export.glb import on_parent_joints, on_parent_piece, to_glb, varies
from actioncap.export.retarget import host_file, retarget
from actioncap.geometry.transforms import rows_from_poses
from actioncap.gltf.document import Document
from actioncap.replay.motion import Motion
from actioncap.replay.reuse import Memo, digest
from actioncap.replay.stage import FRAME_RATE

# Frames. A clip also has the first of the next one.
CLIP = 2 * FRAME_RATE
_Target = int | str  # a node of the model, or an object's id


class Model(NamedTuple):
    name: str
    glb: str  # in base 64


class Clip(NamedTuple):
    name: str
    tracks: list[tuple[_Target, str, int]]  # each with what it animates, and its number of keys
    keys: str  # of one track after another, as 32-bit floats in base 64


def in_clips(motion: Motion, memo: Memo) -> tuple[Model, list[Clip]]:
    """The memo may come from another motion of the same body in the same scene."""
    rig = motion.character.rig
    host, clips = memo.get(Document, lambda: host_file(rig) if rig else None), []
    for first in range(0, max(len(motion.postures) - 1, 1), CLIP):
        frames = slice(first, first + CLIP + 1)
        objects = {name: poses[frames] for name, poses in motion.objects.items()}
        part = replace(motion, postures=motion.postures[frames], objects=objects)
        clips.append(memo.get((Clip, digest(part.postures, *objects.values()), *objects), partial(_clip, part, host)))
    return memo.get(Model, partial(_model, motion)), clips


def _model(motion: Motion) -> Model:
    glb = to_glb(replace(motion, postures=np.zeros_like(motion.postures[:1]), objects={}))
    return Model(_name(glb), base64.b64encode(glb).decode())


def _clip(motion: Motion, host: Document | None) -> Clip:
    tracks = [(target, path, keys if varies(keys) else keys[:1]) for target, path, keys in _tracks(motion, host)]
    listed = [(target, path, len(keys)) for target, path, keys in tracks]
    content = np.concatenate([keys.ravel() for *_, keys in tracks]).astype("<f4").tobytes()
    return Clip(_name(repr(listed).encode() + content), listed, base64.b64encode(content).decode())


def _tracks(motion: Motion, host: Document | None) -> Iterator[tuple[_Target, str, np.ndarray]]:
    character, frames = motion.character, motion.frames()
    poses: dict[_Target, np.ndarray] = {it: on_parent_piece(motion, motion.scene.objects[it]) for it in motion.objects}
    if character.rig and host:
        yield from retarget(character.rig, frames, host)
    else:
        poses.update(enumerate(on_parent_joints(character.skeleton, frames).swapaxes(0, 1)))
    if poses:
        rows = rows_from_poses(y_up(np.concatenate(list(poses.values()))))
        for target, own in zip(poses, np.split(rows, len(poses)), strict=True):
            yield from ((target, "translation", own[:, :3]), (target, "rotation", own[:, 3:]))


def _name(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]
