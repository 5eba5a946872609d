"""A simulated Leap Motion service, whose sensor is at the scene's origin."""

import json
import queue
import threading
from contextlib import suppress
from typing import Any, Literal

import numpy as np
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import ServerConnection, serve

from actioncap.body.hand import DIGIT_JOINTS, Side
from actioncap.errors import InputError
from actioncap.geometry.transforms import apply
from actioncap.simulation.devices.performance import Moment
from actioncap.simulation.devices.simulator import Simulator
from actioncap.sources.devices.network import Endpoint, endpoint

GREETING = {"serviceVersion": "2.3.1+31549", "version": 6}
# So many frames wait for a client that is slow.
BACKLOG = 256
PALM = np.array([0.06, 0.0, 0.0])  # in the hand's frame


class SimulatedLeap(Simulator):
    """Both hands, with wrists and elbows unless the frames are `early` ones."""

    def __init__(
        self, address: str = "", *, rate: float = 110, mount: Literal["desk", "head"] = "desk", early: bool = False
    ) -> None:
        super().__init__(rate)
        self._at, self._mount, self._early, self._count = endpoint(address, 0), mount, early, 0
        self._outboxes: set[queue.Queue[bytes]] = set()
        self._stopping = threading.Event()

    @property
    def connect(self) -> str:
        return f"leap:{self._at}" + ",mount=head" * (self._mount == "head")

    def frame(self, time: float) -> dict[str, Any]:
        moment, self._count = self.performance.at(time), self._count + 1
        hands = [self._hand(side, moment, time) for side in moment.hands]
        return {
            "id": self._count,
            "timestamp": round(time * 1e6),
            "currentFrameRate": self.rate,
            "hands": [hand for hand, _ in hands][:: 1 if self._count % 2 else -1],  # their order means nothing
            "pointables": [finger for _, fingers in hands for finger in fingers],
        }

    def _hand(self, side: Side, moment: Moment, time: float) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        number, wrist = 11 if side == "right" else 12, moment.hands[side].wrist
        joints = self.performance.hands[side].skeleton.frames(*moment.hands[side])
        places = self._seen(joints[:, :3, 3] * 1000)
        hand = {"id": number, "type": side, "confidence": 1, "timeVisible": time}
        hand |= {"palmPosition": self._seen(apply(wrist, PALM) * 1000)}
        hand |= {"direction": self._seen(wrist[:3, 0]), "palmNormal": self._seen(-wrist[:3, 2])}
        if not self._early:
            elbow = moment.bodies[f"{side[0]}_elbow"]
            hand |= {"wrist": places[0], "elbow": self._seen(elbow[:3, 3] * 1000), "armBasis": self._basis(side, elbow)}
        fingers = []
        for kind, (base, middle, last, tip) in enumerate(DIGIT_JOINTS):
            finger: dict[str, Any] = {"id": 10 * number + kind, "handId": number, "type": kind, "tool": False}
            finger |= {"mcpPosition": places[base], "pipPosition": places[middle], "dipPosition": places[last]}
            finger["tipPosition"] = places[tip]
            if not self._early:
                finger |= {"carpPosition": places[0 if kind else base], "btipPosition": places[tip]}
                finger["tipPosition"] = self._seen(apply(joints[tip], np.array([-0.004, 0, 0])) * 1000)
                finger["bases"] = [self._basis(side, joints[joint]) for joint in (0, base, middle, last)]
            fingers.append(finger)
        return hand, fingers

    def _basis(self, side: Side, bone: np.ndarray) -> Any:
        """Its -z runs to the tip and its y out of the back. A left hand's is left-handed."""
        along, across, back = bone[:3, :3].T
        return self._seen(np.array([across if side == "left" else -across, back, -along]))

    def _seen(self, vectors: np.ndarray) -> Any:
        ahead, left, up = vectors.T
        return np.array([-left, up, -ahead] if self._mount == "desk" else [left, ahead, -up]).T.round(4).tolist()

    def _open(self) -> None:
        try:
            self._server = serve(self._serve, *self._at, compression=None, ping_interval=None, close_timeout=0.2)
        except OSError as error:
            raise InputError(f"can't listen on {self._at}: {error.strerror}") from error
        self._at, self._stopping = Endpoint(*self._server.socket.getsockname()), threading.Event()
        self._serving = threading.Thread(target=self._server.serve_forever, daemon=True)
        self._serving.start()

    def _close(self) -> None:
        self._stopping.set()
        self._server.shutdown()
        self._serving.join()

    def _serve(self, client: ServerConnection) -> None:
        outbox, stopping = queue.Queue[bytes](BACKLOG), self._stopping
        with suppress(ConnectionClosed):
            client.send(json.dumps(GREETING))
            while not any(map(json.loads(client.recv()).get, ("background", "focused"))):
                pass  # a client gets no frames until it asks for them
            self._outboxes.add(outbox)
            while not stopping.is_set():
                with suppress(queue.Empty):
                    client.send(outbox.get(timeout=0.05), text=True)
        self._outboxes.discard(outbox)

    def _step(self, time: float) -> None:
        if self._outboxes:
            self._send(json.dumps(self.frame(time)).encode())

    def _send(self, data: bytes) -> None:
        for outbox in self._outboxes.copy():
            with suppress(queue.Full):
                outbox.put_nowait(data)
