"""Turns each hand's events into actions. Metres, seconds and radians."""

from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np

from actioncap.actions.handling import handled_piece
from actioncap.actions.model import Action
from actioncap.body.hand import Hand, Side
from actioncap.capture.moves import moving_action, tracks
from actioncap.capture.operations import operating_action
from actioncap.capture.performed import Performed, paired, unbroken
from actioncap.capture.tools import ToolWatch, Use
from actioncap.events.model import STROKES, Event
from actioncap.geometry.transforms import apply, invert, make_pose
from actioncap.scene.model import Scene, SceneObject

# A hand with this many sensors on a fixed, level surface is resting there; so is one that has not the index on it.
RESTING_CONTACTS, LEVEL = 4, 0.8
# The time for a reach that was not recorded.
UNSEEN_REACH = 0.8
# So many sensors make a flat hand.
FLAT_CONTACTS = 8
# A hold that goes on for longer is made into several actions, with a moment between them.
LONGEST_ACTION, MOMENT = 25.0, 0.1
_MADE_UP = -1  # the id of a grasp that was never told


class Recogniser:
    """A listener to events."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._poses = scene, scene.poses
        self._pending: dict[Side, list[Event]] = defaultdict(list)
        self._moved_until: dict[str, float] = {}
        self._latest, self._tools = -np.inf, ToolWatch(scene)
        self._performed: list[Performed] = []

    def __call__(self, event: Event) -> None:
        pending, self._latest = self._pending[event.side], max(self._latest, event.end)
        begins = event.type in ("reach", "grasp", "touch") and any(earlier.type != "reach" for earlier in pending)
        if pending and (begins or event.piece != pending[0].piece):
            self._recognise(self._pending.pop(event.side))
        for side in list(self._pending) if event.type in STROKES else ():
            if _has_done_its_part(self._pending[side], event):
                self._break_off(side)
        self._pending[event.side].append(event)
        if event.type == "release":
            self._recognise(self._pending.pop(event.side))

    def finish(self) -> list[Performed]:
        """All the actions in order of contact, with any that the end of the recording cut short."""
        while self._pending:
            self._recognise(self._pending.popitem()[1])
        return paired(unbroken(sorted(self._performed, key=lambda performed: performed.contact)))

    def _break_off(self, side: Side) -> None:
        """Make an action of what a hand has done so far. It keeps hold, as if it had just grasped."""
        events = self._pending[side]
        grasp = next(event for event in events if event.type == "grasp")
        last = [event for event in events if event.type in STROKES][-1]
        self._recognise(events)
        grasp = replace(grasp, hand_pose=last.hand_pose, object_pose=last.object_pose)
        self._pending[side] = [replace(grasp, id=_MADE_UP, start=last.end + MOMENT, duration=0.0)]

    def _recognise(self, events: list[Event]) -> None:
        contact = next((event for event in events if event.type in ("grasp", "touch")), None)
        if contact is None or (piece := self._scene.objects.get(contact.piece)) is None:
            return
        last = [event for event in events if event.type != "state"][-1]
        strokes = [event for event in events if event.type in STROKES]
        pose = self._poses[piece.id] if contact.object_pose is None else contact.object_pose
        began, ended = contact_span(events, contact)
        if contact.type == "grasp":
            if last.type != "release":  # it is held to the end, through whatever the other hand does with it
                ended = ended if strokes else self._latest + 0.1
            grasp = invert(pose) @ contact.hand_pose @ make_pose(_grip_centre(contact))
            action = Action(
                "Touch", piece.id, grasp_type=contact.grasp_type, grasp=grasp, release=last.type == "release"
            )
        elif self._bears(contact, ended):
            grasp = invert(pose) @ contact.hand_pose @ make_pose(_grip_centre(contact))
            action, strokes, began = Action("Touch", piece.id, grasp=grasp), [], contact.start
        elif strokes or not _is_rest(contact, piece):
            action = Action("Touch", piece.id, point=_pressed_point(contact, pose))
        else:
            return
        if strokes and (piece.movable or piece.actuator):
            # After a hand-over, this hand's work starts when the other's is done. Rounding must not undo that.
            began = max(began, self._moved_until.get(piece.id, -np.inf) + 0.05)
            ended = self._moved_until[piece.id] = max(ended, began + 0.05)
            if piece.actuator:
                action = operating_action(action, piece, events, began, ended)
            else:
                action, self._poses[piece.id] = moving_action(
                    action, self._scene, pose, _grip_centre(contact), events, began, ended
                )
        start = events[0].start if events[0].type == "reach" else began - UNSEEN_REACH
        action = replace(
            self._tidied(action, piece), events=() if contact.id == _MADE_UP else tuple(event.id for event in events)
        )
        action = deepcopy(action)  # its poses are views, which would keep whole trajectories alive
        done, uses = Performed(action, contact.side, piece.id, start, began, ended), []
        if action.moves and action.grasp is not None and piece.annotation.directions:
            times, _, poses = tracks(contact, pose, [event for event in strokes if event.type == "displace"])
            uses = self._tools.uses(piece, times, poses, self._poses)
        self._performed += self._through_a_tool(done, uses) if uses else [done]

    def _bears(self, touch: Event, until: float) -> bool:
        """Whether a flat hand lies on what the other hand is carrying, as on the side of a box that it can't grasp."""
        others = (event for side, events in self._pending.items() if side != touch.side for event in events)
        is_held = any(event.type == "grasp" and event.piece == touch.piece and event.start < until for event in others)
        is_carried = any(
            (done.piece, done.action.kind) == (touch.piece, "PickAndPlace") and done.contact < touch.start < done.end
            for done in self._performed[-2:]
        )
        return (
            len(touch.contacts) >= FLAT_CONTACTS
            and self._scene.objects[touch.piece].movable
            and (is_held or is_carried)
        )

    def _through_a_tool(self, carry: Performed, uses: list[Use]) -> list[Performed]:
        """What seemed one carry is the taking of a tool, its uses, and the putting down."""
        whole = carry.action
        taking = Action("Touch", whole.target, grasp_type=whole.grasp_type, grasp=whole.grasp, events=whole.events)
        parts = [carry._replace(action=replace(taking, release=False), end=carry.contact + MOMENT)]
        for action, contact, end in uses:
            action, contact = (
                self._tidied(action, self._scene.objects[action.target]),
                max(contact, parts[-1].end + MOMENT),
            )
            parts.append(
                carry._replace(action=action, start=parts[-1].end, contact=contact, end=max(end, contact + MOMENT))
            )
        putting = replace(whole, kind="PickAndPlace", grasp_type=None, grasp=None, vias=(), events=())
        free = parts[-1].end
        return [
            *parts,
            carry._replace(action=putting, start=free, contact=free + MOMENT, end=max(carry.end, free + 2 * MOMENT)),
        ]

    def _tidied(self, action: Action, piece: SceneObject) -> Action:
        """Without what a control's annotation says anyway, and naming its part only where that is needed."""
        offers, sites = piece.annotation.affordances, piece.annotation.sites
        if piece.actuator and action.point is not None and any(offer.grasp_type is None for offer in offers):
            action = replace(action, point=None)
        if (
            piece.actuator
            and action.grasp is not None
            and (held := [offer.site for offer in offers if offer.grasp_type])
        ):
            middle = action.grasp[:3, 3]
            nearest = min(held, key=lambda site: float(np.linalg.norm(sites[site] - middle)))
            action = replace(action, grasp=None, grasp_type=None, site=nearest if len(held) > 1 else None)
        plain = replace(action, target=piece.owner)
        return plain if handled_piece(plain, self._scene) is piece else action


def contact_span(events: Sequence[Event], contact: Event) -> tuple[float, float]:
    """Of one hand's events in an action, and the grasp or touch among them: when it has the object, and lets go."""
    last = [event for event in events if event.type != "state"][-1]
    if contact.type == "grasp":
        return contact.end, last.start if last.type == "release" else last.end
    return contact.end if any(event.type in STROKES for event in events) else contact.start, last.end


def _has_done_its_part(pending: list[Event], stroke: Event) -> bool:
    """Whether a hand's hold must become an action before this stroke: the other hand takes over, or it is too long."""
    first = next((event for event in pending if event.type in STROKES), None)
    if first is None or first.piece != stroke.piece or not any(event.type == "grasp" for event in pending):
        return False
    states_to_come = stroke.actuator is not None and pending[-1].type != "state"
    return first.side != stroke.side or (stroke.start - first.start > LONGEST_ACTION and not states_to_come)


def _grip_centre(event: Event) -> np.ndarray:
    return Hand.of_size(event.side).grip[:3, 3] if event.grip_centre is None else event.grip_centre


def _is_rest(touch: Event, piece: SceneObject) -> bool:
    level = [contact.sensor for contact in touch.contacts if contact.normal[2] > LEVEL]
    lying = len(level) >= RESTING_CONTACTS or (len(level) > 1 and "index-tip" not in level)
    return lying and not (piece.movable or piece.actuator)


def _pressed_point(touch: Event, pose: np.ndarray) -> np.ndarray | None:
    tips = [contact for contact in touch.contacts if contact.sensor == "index-tip"] or touch.contacts
    return apply(invert(pose), np.mean([contact.position for contact in tips], axis=0)) if tips else None
