"""Live devices behind a guide."""

import queue
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from actioncap.errors import InputError
from actioncap.recording.readings import Received
from actioncap.sources.devices.registry import make_device
from actioncap.sources.gloves.guide import Guide
from actioncap.sources.live.link import Link
from actioncap.sources.live.setup import Setup

# After this many seconds without a reading the devices are given up.
SILENCE = 15.0


@contextmanager
def guiding(setup: Setup, say: Callable[[str], None]) -> Iterator[Guide]:
    if setup.headsets:
        raise InputError(
            "a headset needs none of this: it tracks the fingers, and lines up with the seat from inside VR"
        )
    arrived: queue.SimpleQueue[Received] = queue.SimpleQueue()
    links = [Link(device, make_device(device.connect), arrived.put, alone=False) for device in setup.devices]

    def stream() -> Iterator[Received]:
        with suppress(queue.Empty):
            while True:
                yield arrived.get(timeout=SILENCE)
        devices = ", ".join(device.connect for device in setup.devices)
        raise InputError(f"nothing came from {devices} for {SILENCE:g} s")

    def say_and_catch_up(text: str) -> None:
        say(text)
        for _ in range(arrived.qsize()):
            arrived.get()

    with ExitStack() as opened:
        for link in links:
            opened.callback(link.close)
            link.open()
        yield Guide(stream(), say_and_catch_up)
