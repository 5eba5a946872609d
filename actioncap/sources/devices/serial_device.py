"""What the drivers of devices on a serial line share. Times are in seconds."""

import logging
import os
import re
import time
from abc import abstractmethod
from contextlib import suppress
from typing import Generic, TypeVar

import serial

from actioncap.errors import InputError
from actioncap.recording.readings import Reading
from actioncap.sources.devices.device import READ_TIMEOUT, Device
from actioncap.sources.devices.records import Parser

log = logging.getLogger(__name__)
BAUDS = range(1200, 4_000_001)
# pyserial can't wait for "whatever has come" on every kind of port, so the port is looked at this often.
POLL = 0.002
MOST_BYTES_A_READ = 1 << 16
ANSWER_TIME, WRITE_TIMEOUT = 0.25, 1.0
# A device that is switched off and on leaves its port open. After this long without a reading it is started again.
RESTART_AFTER = 2.0
ParserType = TypeVar("ParserType", bound=Parser)


class SerialDevice(Device, Generic[ParserType]):
    """A subclass makes the parser and says how the stream is started. A device that never answers is still heard."""

    def __init__(self, address: str, baud: int) -> None:
        if not address:
            raise InputError("name its port after a colon, such as :COM3, :/dev/ttyUSB0 or :socket://HOST:PORT")
        if baud not in BAUDS:
            raise InputError(f"baud must be from {BAUDS[0]} to {BAUDS[-1]}")
        remote = re.fullmatch(r"socket://.+:(\d{1,5})", address)
        if address.startswith("socket://") and not (remote and 0 < int(remote[1]) < 2**16):
            raise InputError("write the address as socket://HOST:PORT, with a port from 1 to 65535")
        try:
            self._port = serial.serial_for_url(
                address, baud, timeout=0, write_timeout=WRITE_TIMEOUT, exclusive=True, do_not_open=True
            )
        except (ValueError, OSError) as error:
            raise InputError(str(error)) from error
        self._parser = self._make_parser()
        self._readings: list[Reading] = []
        self._restart_at, self._heard_in_vain, self._warned = 0.0, False, False

    @abstractmethod
    def _make_parser(self) -> ParserType: ...

    @abstractmethod
    def _start(self) -> None:
        """Have the device stream, whatever it was doing."""

    @abstractmethod
    def _farewell(self) -> bytes:
        """What leaves the device at rest."""

    def connect(self) -> None:
        try:
            self._port.open()
        except (ValueError, NotImplementedError) as error:
            raise InputError(str(error)) from error
        except OSError as error:  # pyserial's own words give the port twice, and the number of the error too
            raise OSError(f"can't be opened: {os.strerror(error.errno) if error.errno else error}") from error
        self._parser, self._readings = self._make_parser(), []
        self._restart()

    def read(self) -> list[Reading]:
        if not self._readings:
            self._heard_in_vain |= bool(self._listen())
        if self._readings:
            self._restart_at, self._heard_in_vain = time.monotonic() + RESTART_AFTER, False
        elif time.monotonic() > self._restart_at:
            if self._heard_in_vain and not self._warned:
                self._warned = True
                log.warning("%s sends nothing that can be used; check the kind, baud and options", self._port.port)
            self._restart()
        readings, self._readings = self._readings, []
        return readings

    def close(self) -> None:
        if self._port.is_open:
            with suppress(OSError):
                self._port.write(self._farewell())
            self._port.close()

    def _restart(self) -> None:
        self._start()
        self._restart_at = time.monotonic() + RESTART_AFTER

    def _tell(self, *commands: bytes) -> None:
        """Commands that get no answer. Each is given a moment to work."""
        for command in commands:
            self._port.write(command)
            time.sleep(READ_TIMEOUT)

    def _ask(self, command: bytes, answer: bytes, patience: float = ANSWER_TIME) -> bool:
        """Whether the pattern `answer` came. What came before it is dropped: the device was not yet set up."""
        self._port.write(command)
        heard, skipped, deadline = b"", self.skipped, time.monotonic() + patience
        while time.monotonic() < deadline:
            if re.search(answer, heard := heard + self._listen(), re.DOTALL):
                self._readings, self.skipped = [], skipped
                return True
        return False

    def _hush(self, command: bytes) -> None:
        """Stop the stream, and drop the last of it."""
        self._port.write(command)
        skipped, deadline = self.skipped, time.monotonic() + ANSWER_TIME
        while time.monotonic() < deadline:
            if not self._listen():
                self._readings, self.skipped = [], skipped
                self._parser.start_over()
                return

    def _listen(self) -> bytes:
        data, skipped = self._drain(), self._parser.skipped
        self._readings += self._parser.feed(data)
        self.skipped += self._parser.skipped - skipped
        return data

    def _drain(self) -> bytes:
        """All that has come, after a short wait for it. Bytes left in the port would grow old, and stall the device."""
        deadline = time.monotonic() + READ_TIMEOUT
        while not (data := self._port.read(MOST_BYTES_A_READ)) and time.monotonic() < deadline:
            time.sleep(POLL)
        with suppress(OSError):  # it will be raised again by the next read, and this data is good
            while len(data) < MOST_BYTES_A_READ and (more := self._port.read(MOST_BYTES_A_READ)):
                data += more
        return data
