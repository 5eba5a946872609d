"""A session to watch: as it was tracked, and as its actions replay. web/src/studio/sessions/ describes the data."""

import base64
import math
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from actioncap.actions.reader import load_task
from actioncap.errors import InputError
from actioncap.events.corrections import Amended
from actioncap.events.trimming import trimmed
from actioncap.export.assembly import y_up
from actioncap.export.live import hand_glb, scene_glb
from actioncap.export.page import Showing, page_data, stage_set
from actioncap.export.viewpoint import MOST_PLACES, SIDES, clearest_side_of
from actioncap.geometry.transforms import apply, rotation_from_rpy, rows_from_poses
from actioncap.gltf.document import TO_Y_UP
from actioncap.recording.resampling import resampled
from actioncap.replay.motion import perform
from actioncap.scene.placement import staffed
from actioncap.store.channels import read_hands, read_objects, read_recording
from actioncap.store.corrections import read_corrections
from actioncap.store.database import transaction
from actioncap.workflows.excerpts import lead_of
from actioncap.workflows.sessions import write_actions
from actioncap.workflows.studio.bodies import cast
from actioncap.workflows.studio.sessions import Archive, seconds
from actioncap.workflows.studio.workspace import Workspace

# A recording is sent in reels of so many seconds, with so many frames a second, so its length doesn't matter.
REEL, RATE = 20, 60
# Seconds: so much more is read on either side of a reel; and no longer a stretch is replayed.
MARGIN, LONGEST_REPLAY = 1.0, 300
# Metres: about the middle of a hand, in its frame; and so much is kept in view round the places where it worked.
PALM, ROUND_WORK = np.array([0.09, 0.0, 0.0]), 0.2
Track = tuple[np.ndarray, np.ndarray]  # times (n,) and poses (n, 4, 4)


def recorded_stage(archive: Archive, name: str) -> dict[str, Any]:
    """The models that the reels move."""
    with transaction(archive.db) as connection:
        row, captured = archive.find(connection, name)
        hands = read_recording(connection, row.id).hands
    scene, handled = captured.scene, {event.object for event in captured.events}
    staged, actor, _ = staffed(scene, [name for name in scene.declared if name in handled])
    places = np.array([apply(event.hand_pose, PALM) for event in captured.events])
    side, work = float(SIDES[0]), None
    if len(places):
        side = clearest_side_of(
            places[:: 1 + len(places) // MOST_PLACES], scene, rotation_from_rpy([0, 0, actor.heading])
        )
        centre = (places.min(axis=0) + places.max(axis=0)) / 2
        work = {"centre": centre.tolist(), "radius": float(np.linalg.norm(places - centre, axis=1).max()) + ROUND_WORK}
    return {
        "set": stage_set(staged) | {"side": side},
        "work": work,
        "objects": _base64(scene_glb(scene)) if scene.objects else None,
        "hands": {side: _base64(hand_glb(side)) for side in hands},
        "reel": REEL,
        "rate": RATE,
    }


def recorded_reel(archive: Archive, name: str, number: int) -> dict[str, Any]:
    """Each hand's keypoints, and the poses of all that ever moves: as tracked, or else as the events found them."""
    with transaction(archive.db) as connection:
        row, captured = archive.find(connection, name)
        times = row.start + seconds(number) * REEL + np.arange(REEL * RATE) / RATE
        times = times[: max(1, math.ceil((row.start + row.duration - times[0]) * RATE) + 1)]
        span, models = (times[0] - MARGIN, times[-1] + MARGIN), read_recording(connection, row.id).hands
        series, tracked = read_hands(connection, row.id, span), read_objects(connection, row.id, span)
    hands = []
    for side, (known, wrists, angles, _) in series.items():
        shown = np.unique(np.searchsorted(known, times).clip(1, len(known)) - [[1], [0]]).clip(max=len(known) - 1)
        joints = TO_Y_UP @ wrists[shown, None] @ models[side].skeleton.frames(np.eye(4), angles[shown])
        points = joints[..., :3, 3].reshape(len(shown), -1)
        if found := resampled(zip(known[shown], points, strict=True), times):
            hands.append([side, _floats(found.where_seen())])
    tracks = _told(captured.scene.poses, captured.movements, span) | tracked
    poses = {piece: resampled(zip(*track, strict=True), times) for piece, track in tracks.items()}
    pieces = [[piece, _floats(rows_from_poses(y_up(found.values)))] for piece, found in poses.items() if found]
    return {"frames": len(times), "hands": hands, "pieces": pieces}


def session_replay(archive: Archive, workspace: Workspace, name: str, character: str) -> dict[str, Any] | None:
    """As a page has it, but with the time in the session at which it starts. None if there are no actions."""
    with transaction(archive.db) as connection:
        row, captured = archive.find(connection, name)
        corrections = read_corrections(connection, row.id)
    kept = min(corrections.trim.end, row.start + row.duration) - max(corrections.trim.start, row.start)
    if kept > LONGEST_REPLAY:
        raise InputError(f"Up to {LONGEST_REPLAY // 60} minutes are replayed here. Trim it, or write its action file.")
    with tempfile.TemporaryDirectory() as folder:
        write_actions(name, file := Path(folder, "session.xml"), db=archive.db)
        task, timeline = load_task(file)
    if not timeline.steps:
        return None
    (body,), events = cast(workspace, [character]), Amended(captured.events, corrections.of_events).events
    lead = lead_of(timeline, trimmed(events, corrections.trim), row.start)
    return page_data([Showing(perform(task, timeline, body), timeline)]) | {"start": -lead}


def _told(
    first: dict[str, np.ndarray], movements: list[tuple[np.ndarray, dict[str, np.ndarray]]], span: tuple[float, float]
) -> dict[str, Track]:
    """Within a span, for each piece that moves at any time. It stays put between its movements."""
    latest, keys = dict(first), defaultdict[str, list[Track]](list)
    for times, moved in movements:
        for piece, poses in moved.items():
            own = keys[piece]
            if times[0] <= span[1] and times[-1] >= span[0]:
                own += [(times[:1], latest[piece][None]), (times, poses)]
            if times[0] <= span[1]:
                latest[piece] = poses[-1]
    tracks = {}
    for piece, own in keys.items():
        times, poses = map(np.concatenate, zip(*own or [(np.array(span[:1]), latest[piece][None])], strict=True))
        tracks[piece] = np.maximum.accumulate(times), poses
    return tracks


def _floats(rows: np.ndarray) -> str:
    return _base64(rows.astype("<f4").tobytes())


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
