"""A stored session as it was performed: the person's own movement on a body, with the objects that it moved."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from actioncap.actions.timeline import Timeline
from actioncap.body.anthropometry import SEXES, survey
from actioncap.body.character import Character, load_character
from actioncap.body.hand import Hand, Side
from actioncap.body.sensors import default_sensors
from actioncap.capture.pipeline import Capture
from actioncap.errors import InputError
from actioncap.events.dispatcher import Dispatcher
from actioncap.events.model import Event
from actioncap.export.page import Showing
from actioncap.models.classifier import grasp_classifier
from actioncap.recording.frames import Frame, Recording
from actioncap.recording.resampling import resampled
from actioncap.replay.motion import Motion
from actioncap.replay.stage import FRAME_RATE
from actioncap.replay.upper_body import Fit, solve_upper_body
from actioncap.scene.model import Scene
from actioncap.scene.placement import staffed
from actioncap.store import sessions
from actioncap.store.channels import read_recording
from actioncap.store.corrections import read_corrections
from actioncap.store.database import Address
from actioncap.store.scenes import load_stored_scene
from actioncap.workflows.replaying import Replay
from actioncap.workflows.sessions import whole_session

# A standing person's eyes are at their full height for at least this percentage of a take.
UPRIGHT = 10
# Metres. Beyond these, a measurement says more of the tracker than of the person.
HAND_LENGTHS, EYE_HEIGHTS = (0.15, 0.22), (1.25, 1.95)


class Recorded(NamedTuple):
    motion: Motion
    fits: list[Fit]  # how well it meets each tracked part
    began: float  # the time of its first frame, on the events' clock
    events: list[Event]


def recorded_posture(name: str, character: str | None = None, *, db: Address = None) -> tuple[Replay, list[Fit]]:
    motion, fits, *_ = recorded_motion(name, character, db=db)
    return Replay(name, [Showing(motion, Timeline([], float(motion.times[-1])))]), fits


def recorded_motion(name: str, character: str | None = None, *, db: Address = None) -> Recorded:
    """Without a character, the body is sized from the take."""
    body = load_character(character) if character else None
    with whole_session(name, db) as (connection, session_id):
        scene = load_stored_scene(connection, session_id, sessions.read_row(connection, session_id).scene)
        recording, events = read_recording(connection, session_id), list(sessions.read_events(connection, session_id))
        if not recording.hands:
            raise InputError(f"the session '{name}' has no tracked hand")
        trim = read_corrections(connection, session_id).trim
        if not (moments := [it for it in _moments(scene, recording) if trim.start <= it[0].time <= trim.end]):
            raise InputError(f"the session '{name}' is trimmed to a stretch that has no frames")
        frames, poses = zip(*moments, strict=True)
    scene, actor, floor = staffed(scene, scene.declared)
    body = body or _likeliest_body(recording.hands, frames, None if actor.seated else floor)
    times = frames[0].time + np.arange(math.ceil((frames[-1].time - frames[0].time) * FRAME_RATE) + 1) / FRAME_RATE
    solved = solve_upper_body(frames, times, body, actor, floor)
    tracks = {
        piece: resampled(((frame.time, now[piece]) for frame, now in zip(frames, poses, strict=True)), times)
        for piece, item in scene.objects.items()
        if any(now[piece] is not item.pose for now in poses)
    }
    objects = {piece: track.values for piece, track in tracks.items() if track}
    motion = Motion(
        body, replace(scene, actor=solved.actor), solved.root, solved.postures, objects, [], standing=solved.standing
    )
    return Recorded(motion, solved.fits, frames[0].time, events)


def _moments(scene: Scene, recording: Recording) -> Iterator[tuple[Frame, Mapping[str, np.ndarray]]]:
    """A frame for each of the motion's or so, with where all pieces are then. Only tracked ones are stored."""
    due = -math.inf
    with closing(Capture(scene, recording, default_sensors(), Dispatcher(), "final", grasp_classifier())) as capture:
        for frame in recording.frames:
            capture.feed(frame)
            if frame.time >= due:
                due = frame.time + 0.6 / FRAME_RATE
                yield replace(frame, raw=None), capture.poses


def _likeliest_body(hands: Mapping[Side, Hand], frames: Sequence[Frame], floor: float | None) -> Character:
    """By the length of the hands, and for someone who stands on a `floor`, by the height of their eyes."""
    known = {"handlength": float(np.clip(np.mean([hand.length for hand in hands.values()]), *HAND_LENGTHS))}
    heights = [frame.head[2, 3] for frame in frames if frame.head is not None]
    eyes = None if floor is None or not heights else float(np.percentile(heights, 100 - UPRIGHT)) - floor
    if eyes and EYE_HEIGHTS[0] < eyes < EYE_HEIGHTS[1]:
        usual = survey("male").complete({})
        known["stature"] = eyes + usual["sittingheight"] - usual["eyeheightsitting"]
    name, value = list(known.items())[-1]
    sex = min(SEXES, key=lambda sex: abs(survey(sex).percentile(name, 50) - value))
    return Character("as recorded", sex, survey(sex).complete(known))
