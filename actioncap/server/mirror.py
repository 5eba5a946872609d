"""What one page is told of a sitting. web/src/live/protocol.ts describes the messages; they have Y up, as glTF has."""

import math
import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from actioncap.body.hand import SIDES, Hand, Side
from actioncap.export.assembly import y_up
from actioncap.geometry.transforms import apply
from actioncap.gltf.document import TO_Y_UP
from actioncap.recording.frames import HandState
from actioncap.sources.devices.webxr import FROM_WEBXR
from actioncap.workflows.live.sitting import Sitting
from actioncap.workflows.live.take import View

# In seconds: between two reports of the devices' health, and how far capture may lag before the page says so.
HEALTH_EVERY, LAGGING = 0.5, 1.0


class Mirror:
    """It gives only the latest state, so a page that asks seldom misses frames and builds up no queue."""

    def __init__(self, sitting: Sitting) -> None:
        self._sitting, self._recorder = sitting, sitting.recorder
        self._view: View | None = None
        self._told: dict[str, Any] = {}
        self._health_due = 0.0

    def news(self, **more: Any) -> dict[str, Any]:
        """Whatever has changed since the last call, of the sitting and of `more`."""
        sitting, view = self._sitting, self._recorder.view
        state = more | {
            "status": self._status(view),
            "notice": sitting.notice._asdict(),
            "clicks": dict(sitting.clicks.counts),
            "log": list(sitting.entries),
        }
        if time.monotonic() > self._health_due:
            self._health_due = time.monotonic() + HEALTH_EVERY
            state["health"] = [link.health()._asdict() for link in self._recorder.links]
        news = {key: value for key, value in state.items() if value != self._told.get(key)}
        self._told |= news
        if view is not self._view:
            news["view"], self._view = self._shown(view), view
        return news

    def _status(self, view: View) -> dict[str, Any]:
        sitting, take = self._sitting, self._recorder.take
        return {
            "phase": sitting.phase,
            "name": sitting.name,
            "seconds": int(take.time) if take.name else math.ceil(sitting.countdown),
            "trouble": take.trouble,
            "lagging": take.time - view.frame.time > LAGGING,
        }

    def _shown(self, view: View) -> dict[str, Any]:
        before, (frame, hands, poses, touches, stopped) = self._view.poses if self._view else {}, view
        return {
            "room": _columns(TO_Y_UP @ self._sitting.headset_origin @ FROM_WEBXR),
            "head": None if frame.head is None else _columns(TO_Y_UP @ frame.head @ FROM_WEBXR),
            "hands": _joints(hands, frame.hands),
            "stopped": _joints(hands, stopped),
            "moved": [[name, _columns(y_up(pose))] for name, pose in poses.items() if pose is not before.get(name)],
            "touches": {side: {"piece": touch.piece, "held": touch.held} for side, touch in touches.items()},
        }


def _joints(hands: Mapping[Side, Hand], states: Mapping[Side, HandState]) -> dict[Side, list[float]]:
    points = {side: hands[side].keypoints(*states[side]) for side in SIDES if side in states}
    return {side: apply(TO_Y_UP, joints).round(4).ravel().tolist() for side, joints in points.items()}


def _columns(pose: np.ndarray) -> list[float]:
    return pose.T.round(5).ravel().tolist()
