"""The set-up file: which devices there are, what their trackers sit on, and how the room lies in the scene."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from actioncap.body.hand import Hand, Side
from actioncap.errors import InputError, Location, Problems, unknown
from actioncap.geometry.transforms import pose_from_rpy, rpy_from_rotation
from actioncap.scene.model import Scene
from actioncap.sources.devices.registry import kind_of, make_device
from actioncap.xmlio import Element, Node, element, load_xml, numbers

WRISTS: dict[Side, str] = {"right": "r_wrist", "left": "l_wrist"}
ARM_POINTS = ("r_elbow", "r_shoulder", "l_elbow", "l_shoulder")
BODY_PARTS = (*WRISTS.values(), *ARM_POINTS, "head")
# A tracker is never further than this many metres from the joint that it stands for.
LONGEST_OFFSET = 1.0


class Mount(NamedTuple):
    body: str  # the device's name for it
    on: str  # one of BODY_PARTS, or an object's id
    offset: np.ndarray  # (4, 4) the pose of that in the body's frame
    is_object: bool = False
    where: Location | None = None


@dataclass(frozen=True, eq=False)
class DeviceSetup:
    id: str
    connect: str  # KIND[:ADDRESS][,OPTION=VALUE]...
    origin: np.ndarray = field(default_factory=lambda: np.eye(4))  # in the room
    latency: float = 0.0  # seconds
    mounts: tuple[Mount, ...] = ()


@dataclass(frozen=True, eq=False)
class Setup:
    devices: tuple[DeviceSetup, ...] = ()
    room: np.ndarray | None = None  # (4, 4) its origin in the scene

    @property
    def tracked_objects(self) -> frozenset[str]:
        return frozenset(mount.on for device in self.devices for mount in device.mounts if mount.is_object)

    @property
    def headsets(self) -> list[DeviceSetup]:
        """The devices that report through the page that `record` serves."""
        return [device for device in self.devices if kind_of(device.connect) == "webxr"]

    def with_device(self, connect: str) -> "Setup":
        taken, kind = {device.id for device in self.devices}, kind_of(connect)
        names = (kind if number == 1 else f"{kind}{number}" for number in count(1))
        added = DeviceSetup(next(name for name in names if name not in taken), connect)
        return replace(self, devices=(*self.devices, added))

    def for_hands(self, hands: Mapping[Side, Hand]) -> "Setup":
        """A camera takes its scale from the person's hands, unless it is given a length."""

        def scaled(device: DeviceSetup) -> DeviceSetup:
            if not hands or kind_of(device.connect) != "camera" or "hand_length" in device.connect:
                return device
            length = np.mean([hand.length for hand in hands.values()])
            return replace(device, connect=f"{device.connect},hand_length={1000 * length:.0f}")

        return replace(self, devices=tuple(map(scaled, self.devices)))

    def check_against(self, scene: Scene) -> None:
        problems = Problems()
        for mount in (mount for device in self.devices for mount in device.mounts):
            if mount.is_object and mount.on not in scene.declared:
                problems.add(f"the scene: {unknown('object', mount.on, scene.declared)}", mount.where)
        problems.raise_any()


def gather_setup(file: Path | None, devices: Iterable[str]) -> Setup:
    """The devices of a set-up file, and then those that are named beside it."""
    setup = load_xml(file, setup_from_xml, "Setup") if file else Setup()
    for connect in devices:
        setup = setup.with_device(connect)
    if not setup.devices:
        raise InputError("there is no device; name one with --device, such as webxr, or in a --setup file")
    return setup


def setup_from_xml(root: Node, problems: Problems, *, installed: bool = True) -> Setup:
    """`installed` has the drivers check how they are addressed. A stored session's need not be there any longer."""
    rooms = list(root.children("Room"))
    for extra in rooms[1:]:
        problems.add("there is a <Room> already; a device with an origin of its own takes a position", extra.where)
    setup = Setup(room=_pose(rooms[0]) if rooms else None)
    taken: set[tuple[str, bool]] = set()
    for node in root.children("Device"):
        with problems.noting():
            *earlier, device = setup.with_device(node["connect"]).devices
            mounts = tuple(_mount(body, taken) for body in node.children("Body"))
            device = DeviceSetup(
                node.get("id") or device.id, device.connect, _pose(node), node.number("latency") or 0.0, mounts
            )
            if any(other.id == device.id for other in earlier):
                raise node.error(f"another device is called '{device.id}' already")
            setup = replace(setup, devices=(*earlier, device))
            try:
                if installed:
                    make_device(device.connect)
            except InputError as error:
                raise node.error(str(error)) from error
    return setup


def setup_to_xml(setup: Setup) -> Element:
    def body(mount: Mount) -> Element:
        on = {"object" if mount.is_object else "on": mount.on}
        return element("Body", [], None, name=mount.body, **on, **_written(mount.offset))

    def device(of: DeviceSetup) -> Element:
        texts = {"id": of.id, "connect": of.connect, "latency": numbers(of.latency, 6), **_written(of.origin)}
        return element("Device", map(body, of.mounts), None, **texts)

    room = [] if setup.room is None else [element("Room", [], None, **_written(setup.room))]
    return element("Setup", [*room, *map(device, setup.devices)], version="1")


def _mount(node: Node, taken: set[tuple[str, bool]]) -> Mount:
    part, item, offset = node.get("on"), node.get("object"), _pose(node)
    if (part is None) == (item is None):
        raise node.error('a <Body> takes either `on`, such as on="r_wrist", or `object`')
    if part and (distance := np.linalg.norm(offset[:3, 3])) > LONGEST_OFFSET:
        raise node.error(
            f'{part} is {distance:.0f} m from its tracker; if that is millimetres, add units="mm" to the root'
        )
    mount = Mount(node["name"].strip(), part or item or "", offset, part is None, node.where)
    if (mount.on, mount.is_object) in taken:
        raise node.error(f"another body is on {mount.on} already")
    taken.add((mount.on, mount.is_object))
    return mount


def _pose(node: Node) -> np.ndarray:
    return pose_from_rpy(node.place("position"), node.angles("rotation"))


def _written(pose: np.ndarray) -> dict[str, str]:
    return {"position": numbers(pose[:3, 3], 9), "rotation": numbers(np.degrees(rpy_from_rotation(pose[:3, :3])), 7)}
