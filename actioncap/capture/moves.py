"""Recognises what a hand did with a free object. Metres, seconds and radians."""

from dataclasses import replace

import numpy as np

from actioncap.actions.model import Action, ActionKind, Fall
from actioncap.capture.onsets import separation
from actioncap.capture.vias import with_vias
from actioncap.events.model import Event, Trajectory
from actioncap.geometry.shape import Shape
from actioncap.geometry.transforms import angle_between, invert, make_pose
from actioncap.scene.model import Scene

# An object whose base rises this far has been lifted, and one whose middle stays this near has been turned in place.
LIFTED, IN_PLACE = 0.015, 0.03
# A smaller change of orientation is not worth writing.
UNTURNED = np.radians(2)
SPIKE = 0.02
# A fall is over once the object stays this near to where it ends.
LANDED = 0.005


def moving_action(
    hold: Action,
    scene: Scene,
    origin: np.ndarray,
    grip_centre: np.ndarray,
    events: list[Event],
    began: float,
    ended: float,
) -> tuple[Action, np.ndarray]:
    """The action that a hold or a touch turns out to be, and where it leaves the object that began at `origin`."""
    contact = next(event for event in events if event.type in ("grasp", "touch"))
    times, wrists, poses = tracks(contact, origin, [event for event in events if event.type in ("displace", "push")])
    last, shape = events[-1], scene.objects[hold.target].shape
    rest = poses[-1] if last.object_pose is None else last.object_pose
    fall = last.object_path if last.type == "release" else None
    goal = poses[-1] if fall else rest

    kind = _kind(shape, np.concatenate([poses, goal[None]]), pushed=hold.grasp is None)
    rotation = goal[:3, :3] if kind == "Turn" or angle_between(origin, goal) > UNTURNED else None
    grasps = (
        invert(poses) @ wrists @ make_pose(grip_centre)
        if hold.grasp is not None
        else np.tile(np.eye(4), (len(poses), 1, 1))
    )
    action = replace(
        hold, kind=kind, position=goal[:3, 3], rotation=rotation, grasp=None if hold.grasp is None else grasps[0]
    )
    if hold.grasp is None and hold.point is None:
        action = replace(action, grasp_type="PALMAR")
    padded = np.clip(np.arange(-1, len(times) + 1), 0, len(times) - 1)
    action = with_vias(
        action, scene, np.clip([began, *times, ended], began, ended) - began, poses[padded], grasps[padded]
    )
    return replace(action, fall=_fall(hold.target, scene, fall, goal) if fall else None), rest


def tracks(contact: Event, origin: np.ndarray, moves: list[Event]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Times, wrists and object poses. An event without trajectories, as people write them, gives only its ends."""
    wrist, pose, pieces = contact.hand_pose, origin, []
    for move in moves:
        if move.hand_path and move.object_path and len(move.hand_path.times) == len(move.object_path.times):
            pieces.append((move.start + move.hand_path.times, move.hand_path.poses, move.object_path.poses))
        else:
            end = move.hand_pose @ invert(wrist) @ pose if move.object_pose is None else move.object_pose
            pieces.append((np.array([move.start, move.end]), np.array([wrist, move.hand_pose]), np.array([pose, end])))
        wrist, pose = pieces[-1][1][-1], pieces[-1][2][-1]
    times, wrists, poses = map(
        np.concatenate, zip(*pieces or [(np.array([contact.end]), wrist[None], pose[None])], strict=True)
    )
    steady = ~(_spikes(wrists) | _spikes(poses))
    return times[steady], wrists[steady], poses[steady]


def _spikes(poses: np.ndarray) -> np.ndarray:
    """Which poses are a tracker's slips: far from both neighbours, though those are near each other."""
    steps, leaps = (separation(poses[apart:], poses[:-apart], np.zeros(3)) for apart in (1, 2))
    spikes = np.zeros(len(poses), bool)
    spikes[1:-1] = np.minimum(steps[1:], steps[:-1]) > SPIKE + leaps
    return spikes


def _kind(shape: Shape, poses: np.ndarray, *, pushed: bool) -> ActionKind:
    if np.ptp(shape.lowest(poses)) > LIFTED and not pushed:
        return "PickAndPlace"
    middles = shape.middle(poses)
    in_place = np.linalg.norm(middles - middles[0], axis=1).max() < IN_PLACE
    return "Turn" if in_place and not pushed and angle_between(poses, poses[0]).max() > 5 * UNTURNED else "Translate"


def _fall(name: str, scene: Scene, path: Trajectory, start: np.ndarray) -> Fall:
    rest = path.poses[-1]
    away = np.flatnonzero(separation(path.poses, rest, scene.objects[name].shape.centre) > LANDED)
    count = min(int(away.max(initial=0)) + 2, len(path.times))
    times, poses = path.times[:count], path.poses[:count]
    rotation = rest[:3, :3] if angle_between(start, rest) > UNTURNED else None
    sliding = Action("Translate", name, position=rest[:3, 3], rotation=rotation)
    vias = with_vias(sliding, scene, times, poses, np.tile(np.eye(4), (count, 1, 1))).vias if count > 1 else ()
    return Fall(float(times[-1]), rest[:3, 3], rotation, vias)
