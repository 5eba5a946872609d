"""Leap Motion's WebSocket service, whose frames are JSON in millimetres and microseconds."""

import json
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from typing import Any, Literal

import numpy as np
from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

from actioncap.body.hand import DIGIT_JOINTS, JOINT_NAMES, SIDES, Side
from actioncap.geometry.transforms import X, Y, Z, frame_from_xy, make_pose, unit
from actioncap.recording.readings import Reading
from actioncap.sources.devices.device import READ_TIMEOUT, Device
from actioncap.sources.devices.network import BATCH, endpoint, resolved

USUAL_PORT = 6437
# Seconds that the service may take to open or close the connection.
PATIENCE = 2.0
Mounting = Literal["desk", "head"]
# The sensor looks along its Y axis. On a desk its Z points to the user, and on a headset down.
_TURNS = {"desk": np.array([-Z, -X, Y]), "head": np.array([Y, X, -Z])}
# What Python raises where a JSON value is not what was expected.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)


class LeapFrames:
    """Makes readings of a stream of frames, live or recorded."""

    def __init__(self, mounting: Mounting = "desk") -> None:
        self._turn = _TURNS[mounting]
        self._ages: dict[int, int] = {}  # for how many frames each hand has been in view

    def reading(self, frame: Mapping[str, Any]) -> Reading:
        """Raises one of MALFORMED for what is not a frame."""
        ages = {hand["id"]: self._ages.get(hand["id"], 0) + 1 for hand in frame["hands"]}
        # A reflection can appear as another hand of the same side. The real one has been there for longer.
        by_age = sorted(frame["hands"], key=lambda hand: (ages[hand["id"]], hand.get("timeVisible", 0)))
        hands = {hand["type"]: hand for hand in by_age}
        if hands.keys() - SIDES:
            raise ValueError("a hand is neither left nor right")
        bodies: dict[str, np.ndarray] = {}
        keypoints: dict[Side, np.ndarray] = {}
        for side, hand in hands.items():
            keypoints[side] = points = self._keypoints(hand, frame["pointables"])
            if "elbow" in hand:
                elbow, normal = self._vectors([hand["elbow"], hand["palmNormal"]])
                # The service's own bases are mirrored for a left hand, so none of them is used.
                forearm = frame_from_xy(points[0] - elbow, np.cross(points[0] - elbow, normal))
                if np.linalg.det(forearm) > 0.5:
                    bodies[f"{side[0]}_elbow"] = make_pose(elbow, forearm)
        time, self._ages = float(frame["timestamp"]) / 1e6, ages
        return Reading(time, bodies, keypoints)

    def _keypoints(self, hand: Mapping[str, Any], pointables: Iterable[Mapping[str, Any]]) -> np.ndarray:
        keypoints = np.full((len(JOINT_NAMES), 3), np.nan)
        for finger in pointables:
            if finger["handId"] == hand["id"] and not finger.get("tool"):
                # The thumb's first bone has no length, so these are its CMC, MCP and IP joints.
                joints = [finger[name] for name in ("mcpPosition", "pipPosition", "dipPosition")]
                tip = finger["btipPosition" if "btipPosition" in finger else "tipPosition"]
                keypoints[DIGIT_JOINTS[finger.get("type", finger["id"] % 10)]] = self._vectors([*joints, tip])
        if "wrist" in hand:
            keypoints[0] = self._vectors([hand["wrist"]])[0]
        else:  # later versions have it on the palm's axis, level with the base of the thumb
            palm, direction = self._vectors([hand["palmPosition"], hand["direction"]])
            keypoints[0] = palm + unit(direction) * (unit(direction) @ (keypoints[1] - palm))
        return keypoints

    def _vectors(self, rows: list[list[float]]) -> np.ndarray:
        vectors = np.array(rows, float).reshape(len(rows), 3)
        if not np.abs(vectors).max() < 1e6:
            raise ValueError("a position is not a number of millimetres")
        return vectors @ self._turn.T / 1000


class Leap(Device):
    """A Leap Motion or Ultraleap sensor, through its WebSocket service: leap[:[HOST:]PORT]."""

    def __init__(self, address: str = "", *, mount: Mounting = "desk") -> None:
        self._service, self._mounting, self._frames = endpoint(address, USUAL_PORT), mount, LeapFrames(mount)
        self._connection: ClientConnection | None = None
        self._open = ExitStack()

    def connect(self) -> None:
        address = f"ws://{resolved(self._service.host)}:{self._service.port}/v6.json"
        try:
            self._connection = self._open.enter_context(
                connect(address, proxy=None, open_timeout=PATIENCE, close_timeout=PATIENCE, ping_interval=None)
            )
            for wish in ({"background": True}, {"focused": True}, {"optimizeHMD": self._mounting == "head"}):
                self._connection.send(json.dumps(wish))
        except WebSocketException as error:
            raise ConnectionError(f"no Leap service answers there: {error}") from error

    def read(self) -> Iterable[Reading]:
        assert self._connection
        messages: list[bytes] = []
        try:
            while len(messages) < BATCH:
                messages.append(self._connection.recv(0 if messages else READ_TIMEOUT, decode=False))
        except TimeoutError:
            pass
        except WebSocketException as error:
            if not messages:  # else the next call says so
                raise ConnectionError("the Leap service has closed the connection") from error
        return [reading for message in messages if (reading := self.parse(message))]

    def close(self) -> None:
        with suppress(WebSocketException):
            self._open.close()

    def parse(self, message: bytes) -> Reading | None:
        """None for the service's greeting, its events and what is damaged."""
        try:
            content = json.loads(message)
            return None if content.keys() & {"version", "event"} else self._frames.reading(content)
        except MALFORMED:
            self.skipped += 1
            return None
