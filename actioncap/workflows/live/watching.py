"""What devices there are, and what they are reading."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from inspect import getdoc
from typing import NamedTuple

import numpy as np

from actioncap.errors import InputError
from actioncap.geometry.transforms import rpy_from_rotation
from actioncap.recording.readings import Reading
from actioncap.sources.devices.registry import driver, kinds, make_device, options_of
from actioncap.sources.live.link import Link
from actioncap.sources.live.setup import Setup


class Driver(NamedTuple):
    kind: str
    description: str
    options: list[str]


def installed_drivers() -> Iterator[Driver]:
    for kind in kinds():
        try:
            make = driver(kind)
        except InputError as error:
            yield Driver(kind, str(error), [])
        else:
            yield Driver(kind, (getdoc(make) or "").partition("\n")[0], list(options_of(make)))


@contextmanager
def watching(setup: Setup) -> Iterator[list[Link]]:
    """The devices, connected. Each link has its health and its latest reading."""
    if setup.headsets:
        raise InputError("a headset shows up on the operator's page of `actioncap record --device webxr`")
    links = [Link(device, make_device(device.connect), lambda _: None, alone=True) for device in setup.devices]
    with ExitStack() as opened:
        for link in links:
            opened.callback(link.close)
            link.open()
        yield links


def in_words(reading: Reading) -> Iterator[tuple[str, str]]:
    """Each thing that is tracked, and its values: metres and degrees in the device's own room, or a glove's counts."""
    for name, pose in reading.bodies.items():
        turned = " ".join(f"{angle:4.0f}" for angle in np.degrees(rpy_from_rotation(pose[:3, :3])))
        yield f"body {name}", f"position {_place(pose[:3, 3])}   rotation {turned}"
    for side, points in reading.keypoints.items():
        yield f"{side} hand", f"position {_place(points[0])}   {np.isfinite(points[:, 0]).sum()} keypoints"
    for side, (glove, values) in reading.gloves.items():
        yield f"{side} {glove.model}", " ".join(f"{value:4.4g}" for value in values)


def _place(position: np.ndarray) -> str:
    return " ".join(f"{coordinate:6.3f}" for coordinate in position)
