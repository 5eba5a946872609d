"""How much of a take is lost when `actioncap record` is killed."""

import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

import actioncap
from actioncap.store.database import transaction
from actioncap.store.readings import read_readings
from actioncap.store.sessions import find
from benchmarks.figure import Figure, at_least, at_most, baseline

COCKPIT = Path(__file__).parent.parent / "examples/cockpit/cockpit.scene.xml"
KILLS, RATE = 20, 90
# A take is killed between these many seconds after it has begun.
EARLIEST, LATEST = 1.2, 5.0


class Recording:
    """The command in a process of its own, and a DTrack system that sends it one body."""

    def __init__(self, process: "subprocess.Popen[str]", tracker: socket.socket) -> None:
        self.process, self._tracker = process, tracker
        self.sent: list[float] = []  # when each frame left, on the monotonic clock

    def send(self, seconds: float) -> None:
        """In real time."""
        began, first = time.monotonic(), len(self.sent)
        for number in range(first, first + round(seconds * RATE)):
            time.sleep(max(0, began + (number - first) / RATE - time.monotonic()))
            body = f"[0 1.000][300 {200 * np.sin(number / RATE):.3f} 900 0 0 0][1 0 0 0 1 0 0 0 1]"
            self._tracker.send(f"fr {number}\r\nts {1000 + number / RATE:.6f}\r\n6d 1 {body}\r\n".encode())
            self.sent.append(time.monotonic())

    def wait_for(self, words: str) -> str:
        """The next line of its standard error that has them."""
        assert self.process.stderr
        if (line := next((line for line in self.process.stderr if words in line), None)) is None:
            raise RuntimeError(f"the recorder ended without saying '{words}'")
        return line


@contextmanager
def recording(name: str, scene: Path, db: str | Path, **options: Any) -> Iterator[Recording]:
    """Once it is listening. It is killed when the block ends. The `options` are those of `Popen`."""
    with socket.socket(type=socket.SOCK_DGRAM) as free:
        free.bind(("127.0.0.1", 0))
        host, port = free.getsockname()
    command = [sys.executable, "-m", "actioncap", "record", "--device", f"dtrack:{host}:{port}"]
    command += ["--scene", str(scene), "--name", name, "--db", str(db)]
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as process,
        socket.socket(type=socket.SOCK_DGRAM) as tracker,
    ):
        try:
            running = Recording(process, tracker)
            running.wait_for("Recording")
            tracker.connect((host, port))
            yield running
        finally:
            process.kill()


def run() -> Iterator[Figure]:
    losses, marked = [], 0
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "kills.db")
        for number, moment in enumerate(np.random.default_rng(5).uniform(EARLIEST, LATEST, KILLS)):
            with recording(name := f"take {number}", COCKPIT, db) as running:
                running.send(moment)
                killed = time.monotonic()
            marked += actioncap.list_sessions(db=db)[-1].interrupted
            losses.append(killed - _first_lost(running.sent, name, db))
            actioncap.write_actions(name, Path(folder, "actions.xml"), db=db)
    yield at_most(f"killed {KILLS} times: worst loss, s", max(losses), 1)
    yield baseline(f"killed {KILLS} times: median loss, s", float(np.median(losses)))
    yield at_least(f"killed {KILLS} times: takes marked as interrupted", marked, KILLS)


def _first_lost(sent: list[float], name: str, db: Path) -> float:
    """When the first frame was sent that is not stored, or else the last frame."""
    with transaction(db) as connection:
        stamps = [received.reading.time for received in read_readings(connection, find(connection, name))]
    stored = {round((stamp - 1000) * RATE) for stamp in stamps if stamp}
    return next((moment for number, moment in enumerate(sent) if number not in stored), sent[-1])
