"""The device's end of a simulated serial cable. Nothing here blocks, and what nobody reads is lost."""

import os
import secrets
import socket
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from actioncap.errors import InputError

MOST_BYTES = 4096


class PseudoTerminal:
    """POSIX only. A link gives it a name that outlasts unplugging."""

    def __init__(self, address: str) -> None:
        self._link = Path(address or Path(tempfile.gettempdir(), f"actioncap-{secrets.token_hex(4)}")).absolute()
        self.address = str(self._link)

    def open(self) -> None:
        if sys.platform == "win32":
            raise InputError("Windows has no pseudo-terminals; leave the address out, or give socket://127.0.0.1:PORT")
        import tty

        # The computer's end is held open too, so that the line stays up between its users.
        self._device, self._computer = os.openpty()
        tty.setraw(self._computer)
        os.set_blocking(self._device, False)
        try:
            self._link.symlink_to(os.ttyname(self._computer))
        except OSError as error:
            self._hang_up()
            raise InputError(f"{self._link}: {error.strerror}; a simulator needs a new name for its port") from error

    def close(self) -> None:
        self._link.unlink(missing_ok=True)
        self._hang_up()

    def receive(self) -> bytes:
        with suppress(BlockingIOError):
            return os.read(self._device, MOST_BYTES)
        return b""

    def send(self, data: bytes) -> None:
        with suppress(BlockingIOError):
            os.write(self._device, data)

    def _hang_up(self) -> None:
        os.close(self._device)
        os.close(self._computer)


class SerialServer:
    """Serves one computer at a time, as a box that puts a serial port on a network does."""

    def __init__(self, address: str) -> None:
        try:
            parts = urlsplit(address)
            self._host, self._port = parts.hostname or "127.0.0.1", parts.port or 0
        except ValueError as error:
            raise InputError(f"write the address as socket://127.0.0.1:PORT ({error})") from error
        self._computer: socket.socket | None = None

    @property
    def address(self) -> str:
        return f"socket://{self._host}:{self._port}"

    def open(self) -> None:
        try:
            self._server = socket.create_server((self._host, self._port))
        except OSError as error:
            raise InputError(f"{self.address}: {error.strerror}") from error
        self._server.setblocking(False)
        self._port = self._server.getsockname()[1]

    def close(self) -> None:
        self._hang_up()
        self._server.close()

    def receive(self) -> bytes:
        with suppress(BlockingIOError):
            if not self._computer:
                self._computer = self._server.accept()[0]
                self._computer.setblocking(False)
                self._computer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with suppress(ConnectionError):
                if data := self._computer.recv(MOST_BYTES):
                    return data
            self._hang_up()
        return b""

    def send(self, data: bytes) -> None:
        if self._computer:
            with suppress(BlockingIOError, ConnectionError):
                self._computer.send(data)

    def _hang_up(self) -> None:
        if self._computer:
            self._computer.close()
        self._computer = None


def wire_to(address: str) -> PseudoTerminal | SerialServer:
    if address.startswith("socket://") or (not address and sys.platform == "win32"):
        return SerialServer(address)
    return PseudoTerminal(address)
