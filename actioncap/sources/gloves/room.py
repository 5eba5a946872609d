"""Finds how the room lies in the scene, from a person who sits in the seat or touches places. Lengths in metres."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from actioncap.body.hand import TIPS, Side
from actioncap.errors import InputError, unknown
from actioncap.geometry.transforms import Z, align_points, apply, invert, make_pose, rotation_about
from actioncap.models.prototypes import FLAT
from actioncap.recording.frames import Frame, Recording
from actioncap.recording.readings import Received
from actioncap.scene.model import Actor, Scene
from actioncap.sources.gloves.guide import STILL_POINT, Guide, Seen
from actioncap.xmlio.node import FURTHEST

# The eyes of a person of middling size who sits upright, from the point between the hip joints.
SEATED_EYES = np.array([0.06, 0.0, 0.68])
# Places tell a direction when they are this far apart, or this far off one line.
APART = 0.1
# The distance between two touches may differ by this much from that between their places.
MISFIT = 0.03
MOST_PLACES = 12
# A still head's axes move less than this.
STILL_AXIS = 0.03
# Gives the frames that a reading completes, in the room's own frame.
Frames = Callable[[Received], Sequence[Frame]]


class Place(NamedTuple):
    name: str
    position: np.ndarray  # (3,) in the scene


def seated_room(actor: Actor, head: np.ndarray, room: np.ndarray) -> np.ndarray:
    """The room's pose (4, 4) in the scene that puts a head where the actor's is, from where both are now."""
    # The line through the ears says where the person faces, however far down they look.
    level = make_pose(head[:3, 3], rotation_about(Z, math.atan2(-head[0, 1], head[1, 1])))
    eyes = SEATED_EYES if actor.seated else [*SEATED_EYES[:2], head[2, 3] - room[2, 3]]
    return actor.pose @ make_pose(eyes) @ invert(level) @ room


def places_in(scene: Scene | None, written: Sequence[str]) -> list[Place]:
    """Each is an object's origin, OBJECT.SITE, or x,y,z."""
    if len(written) > MOST_PLACES:
        raise InputError(f"there are over {MOST_PLACES} places to touch; three or four are enough")
    known: dict[str, np.ndarray] = {}
    for name, item in scene.objects.items() if scene else ():
        known |= {name: item.pose[:3, 3]} if not item.actuator else {}
        known |= {f"{item.owner}.{site}": apply(item.pose, at) for site, at in item.annotation.sites.items()}
    places = [Place(text, known[text] if text in known else _position(text, known)) for text in written]
    for first, second in combinations(places, 2):
        if math.dist(first.position, second.position) < APART:
            raise InputError(f"{first.name} and {second.name} are under {100 * APART:g} cm apart; choose other places")
    return places


def room_by_sitting(guide: Guide, frames: Frames, actor: Actor) -> np.ndarray:
    def watch(received: Received) -> dict[str, Seen]:
        heads = [frame.head for frame in frames(received) if frame.head is not None]
        return {"the head": Seen(heads[-1], np.array([STILL_AXIS] * 3 + [STILL_POINT]))} if heads else {}

    prompt = "Sit upright in the seat" if actor.seated else "Stand upright at the workplace"
    return seated_room(actor, guide.hold(f"{prompt}, and face ahead.", ["the head"], watch)["the head"], np.eye(4))


def room_by_touching(
    guide: Guide, frames: Frames, side: Side, recording: Recording, places: Sequence[Place]
) -> tuple[np.ndarray, float]:
    """The room's pose (4, 4) in the scene, and how far the worst touch then is from its place."""
    touched: list[np.ndarray] = []

    def watch(received: Received) -> dict[Side, Seen]:
        if not (states := [frame.hands[side] for frame in frames(received) if side in frame.hands]):
            return {}
        angles = FLAT if "index" in recording.untracked_digits.get(side, ()) else states[-1].angles
        return {side: Seen(recording.hands[side].keypoints(states[-1].wrist, angles)[TIPS[1]], STILL_POINT)}

    def fault(held: Mapping[Side, np.ndarray]) -> str | None:
        if not touched:
            return None if math.dist(held[side], resting) > MISFIT else "the finger has not moved"
        for earlier, tip in zip(places, touched, strict=False):
            wanted, found = math.dist(earlier.position, places[len(touched)].position), math.dist(tip, held[side])
            if abs(found - wanted) > MISFIT:
                return f"the finger is {100 * found:.0f} cm from {earlier.name}, but should be {100 * wanted:.0f} cm"
        return None

    resting = guide.hold(f"Hold your {side} index finger out straight, in the air.", [side], watch)[side]
    for place in places:
        touched.append(guide.hold(f"Put its tip on {place.name}.", [side], watch, fault)[side])
    tips, positions = np.array(touched), np.array([place.position for place in places])
    room = _aligned(tips, positions)
    return room, float(np.linalg.norm(apply(room, tips) - positions, axis=1).max())


def _aligned(tips: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """What the places leave open stays as the devices have it: up is up, and after that forward is forward."""
    here, there = tips - tips.mean(axis=0), positions - positions.mean(axis=0)
    if len(tips) > 2 and np.linalg.svd(there, compute_uv=False)[1] > APART / 2:
        return align_points(tips, positions)
    heading = math.atan2(np.cross(here, there)[:, 2].sum(), np.sum(here[:, :2] * there[:, :2]))
    turn = rotation_about(Z, heading if np.linalg.norm(there[:, :2]) > APART / 2 else 0.0)
    return make_pose(positions.mean(axis=0) - turn @ tips.mean(axis=0), turn)


def _position(text: str, known: Mapping[str, np.ndarray]) -> np.ndarray:
    try:
        position = np.array(text.replace(",", " ").split(), dtype=float).reshape(3)
    except ValueError:
        reason = unknown("place", text, known) if known else f"the place '{text}' needs a scene that has it"
        raise InputError(f"{reason} (or give x,y,z in metres)") from None
    if not (abs(position) < FURTHEST).all():
        raise InputError(f"the place {text} is over {FURTHEST:g} m out; give it in metres")
    return position
