"""A simulated device that sends UDP datagrams unasked."""

import socket
from contextlib import suppress

from actioncap.simulation.devices.simulator import Simulator
from actioncap.sources.devices.network import Endpoint, endpoint, listen, resolved


class DatagramSender(Simulator):
    """With no address, it sends to a port of this computer that is free."""

    def __init__(self, kind: str, address: str, rate: float) -> None:
        super().__init__(rate)
        self._kind, self._target = kind, endpoint(address, 0)

    @property
    def connect(self) -> str:
        return f"{self._kind}:{self._target}"

    def _open(self) -> None:
        self._target = Endpoint(resolved(self._target.host), self._target.port)
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        if not self._target.port:
            with listen(self._target) as placeholder:
                self._target = Endpoint(*placeholder.getsockname())
                self._send(b"")  # so that the sender takes its own port now, and not the one that is kept free

    def _close(self) -> None:
        self._socket.close()

    def _send(self, data: bytes) -> None:
        with suppress(OSError):
            self._socket.sendto(data, self._target)
