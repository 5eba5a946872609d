"""A device that sends what a test gives it, and a take of that."""

import threading
import time

from actioncap import Device
from actioncap.workflows.live.recorder import Recorder
from actioncap.workflows.live.recording import record_one_take
from actioncap.workflows.live.stage import Stage

DEADLINE = 180  # seconds; the first run compiles


class Scripted(Device):
    """Each step is a reading, an error to raise, or False for a wait."""

    def __init__(self, steps):
        self._steps, self.done, self.connections, self.felt = iter(steps), threading.Event(), 0, []

    def connect(self):
        self.connections += 1

    def read(self):
        step = next(self._steps, None)
        if isinstance(step, Exception):
            raise step
        if step is None:
            self.done.set()
        if not step:
            time.sleep(0.01)
        return [step] if step else []

    def feel(self, side, digits):
        self.felt.append((side, digits))

    def close(self):
        pass


def record(steps, scene, name="take", listeners=()):
    device = Scripted(steps)
    recorder = Recorder(Stage.load(scene, ["scripted"]), drivers={"scripted": device}, listeners=listeners)
    return record_one_take(recorder, name, None, device.done)


def wait_until(condition, seconds=DEADLINE):
    """Gives what the condition found."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found
