"""The real network drivers against their simulators, on free ports of this computer."""

import socket
import threading
from contextlib import closing, contextmanager
from unittest.mock import MagicMock

import numpy as np
import pytest

import actioncap
from actioncap.errors import InputError
from actioncap.geometry.transforms import angle_between, make_pose
from actioncap.recording.frames import Frame
from actioncap.simulation.devices.kinds import make_simulator
from actioncap.simulation.devices.performance import Performance, reaching
from actioncap.sources.devices import natnet, network
from actioncap.sources.devices.registry import make_device
from actioncap.sources.live.link import Link
from actioncap.sources.live.setup import DeviceSetup
from actioncap.store import sessions
from actioncap.store.channels import read_hands
from actioncap.store.database import transaction
from tests.bench import write
from tests.scripted import wait_until

KINDS = ["dtrack", "leap", "natnet", "vmc"]
# The right hand is nearly closed then, and the left nearly open.
STILL = Performance(lambda _: reaching(1.7))
TRUTH = STILL.at(0.0)


@contextmanager
def plugged(written, options="", performance=STILL):
    with (
        make_simulator(written).playing(performance) as simulator,
        closing(make_device(simulator.connect + options)) as device,
    ):
        assert ":127.0.0.1:" in simulator.connect
        device.connect()
        yield simulator, device


def reading_with(device, condition):
    found = []
    wait_until(lambda: found.extend(filter(condition, device.read())) or found, 30)
    return found[0]


@pytest.mark.parametrize(
    ("written", "options", "bodies", "points"),
    [
        ("dtrack", "", {"0": "r_wrist", "1": "l_wrist", "2": "head"}, []),
        ("dtrack,fingers=3", "", {"3": "r_elbow"}, range(1, 13)),
        ("dtrack,fingers=5", "", {}, range(1, 21)),
        ("leap", "", {}, range(21)),
        ("leap,mount=head,early=true", "", {}, range(1, 21)),
        ("natnet", "", {name: name for name in TRUTH.bodies}, []),
        ("natnet,version=3.1", ",by=id", {"1": "r_wrist", "3": "head"}, []),
        ("vmc", "", {name: name for name in TRUTH.bodies if "wrist" not in name}, range(21)),
        ("vmc,fingers=false", "", {name: name for name in TRUTH.bodies}, []),
    ],
)
def test_a_driver_reads_what_its_simulator_saw(written, options, bodies, points):
    with plugged(written, options) as (_, device):
        reading = reading_with(device, lambda reading: reading.bodies or reading.keypoints)
    assert device.skipped == 0
    for name, part in bodies.items():
        assert reading.bodies[name] == pytest.approx(TRUTH.bodies[part], abs=1e-5)
    assert bool(reading.keypoints) == bool(points)
    for side in TRUTH.keypoints if points else ():
        assert reading.keypoints[side][points] == pytest.approx(TRUTH.keypoints[side][points], abs=5e-4)


@pytest.mark.parametrize(
    ("written", "sides", "error"),
    [
        ("dtrack", ["right"], None),
        ("dtrack,fingers=3", ["right", "left"], 0.2),
        ("dtrack,fingers=5", ["right", "left"], 0.1),
        ("leap", ["right", "left"], 0.1),
        ("natnet", ["right", "left"], None),
        ("vmc", ["right", "left"], 0.1),
    ],
)
def test_a_take_needs_no_set_up_file(written, sides, error):
    with make_simulator(written).playing(STILL) as simulator:
        session = actioncap.record_session(simulator.connect, scene=write("s.xml", "<Scene/>"), name="a", duration=0.3)
    with transaction(None) as connection:
        hands = read_hands(connection, sessions.find(connection, "a"))
    assert session.frames > 1
    assert sorted(hands) == sorted(sides)
    for side, series in hands.items():
        wrist, angles = TRUTH.hands[side]
        assert series.wrists[-1, :3, 3] == pytest.approx(wrist[:3, 3], abs=0.005)
        assert angle_between(series.wrists[-1], wrist) < (0.1 if "fingers=3" in written else 0.06)  # fewer knuckles
        assert error is None or np.abs(series.angles[-1] - angles).mean() < error


@pytest.mark.parametrize("kind", KINDS)
def test_garbage_is_counted_and_a_device_that_was_unplugged_comes_back(kind, monkeypatch):
    monkeypatch.setattr(natnet, "HEARTBEAT", 0.05)
    received = []
    with make_simulator(kind).playing(STILL) as simulator:
        link = Link(DeviceSetup(kind, simulator.connect), make_device(simulator.connect), received.append, alone=True)
        link.open()
        with closing(link):
            wait_until(lambda: received)
            simulator.inject(b"\xff\xfe garbage")
            wait_until(lambda: link.health().skipped)
            simulator.unplug()
            simulator.plug_in()
            back = STILL.now() + 43200 * (kind == "dtrack")
            wait_until(lambda: (received[-1].reading.time or 0) > back + 0.01)
    assert link.health().skipped == 1


def test_natnet_notices_a_server_that_has_gone_and_one_that_never_answers(monkeypatch):
    with plugged("natnet") as (simulator, device):
        monkeypatch.setattr(natnet, "HEARTBEAT", 0.02)
        monkeypatch.setattr(natnet, "PATIENCE", 0.1)
        simulator.unplug()
        with network.listen(network.endpoint(simulator.connect.removeprefix("natnet:"), 0)):
            with pytest.raises(TimeoutError, match="stopped answering"):
                reading_with(device, lambda _: False)
            device.close()
            with pytest.raises(TimeoutError, match="no NatNet server answers"):
                device.connect()


def test_natnet_asks_for_the_name_of_a_body_that_is_made_during_the_take():
    objects = {}
    with plugged("natnet", performance=Performance(lambda time: Frame(time, {}, dict(objects)))) as (_, device):
        objects["Mug"] = make_pose([0.1, 0.2, 0.3])
        assert reading_with(device, lambda it: "Mug" in it.bodies).bodies["Mug"] == pytest.approx(objects["Mug"])


def test_leap_waits_when_something_else_answers():
    with socket.create_server(("127.0.0.1", 0)) as server:
        refusing = threading.Thread(target=lambda: server.accept()[0].close())
        refusing.start()
        with closing(make_device(f"leap:127.0.0.1:{server.getsockname()[1]}")) as device, pytest.raises(OSError):
            device.connect()
        refusing.join()


def test_vmc_gives_a_lone_pose_when_nothing_follows():
    simulator = make_simulator("vmc")
    simulator.plug_in()
    with closing(make_device(simulator.connect)) as device:
        device.connect()
        for messages in simulator.messages(1.0):
            for message in messages:
                simulator.inject(message)
        assert reading_with(device, lambda it: it.keypoints).time == 1.0
    simulator.unplug()


@pytest.mark.parametrize("kind", ["dtrack", "vmc"])
def test_a_port_in_use_is_bad_input(kind, cli):
    with network.listen(network.Endpoint("127.0.0.1", 0)) as taken:
        address = "{}:{}".format(*taken.getsockname())
        code, _, err = cli(
            "record", "--scene", write("s.xml", "<Scene/>"), "--device", f"{kind}:{address}", "--name", "a"
        )
        with pytest.raises(InputError, match="can't listen"):
            make_simulator(f"natnet:{address}").plug_in()
    assert code == 2
    assert f"can't listen on {address}" in err
    assert actioncap.list_sessions() == []


def test_a_multicast_group_is_joined_on_the_given_interface_of_a_mock(monkeypatch):
    monkeypatch.setattr(network.socket, "socket", MagicMock())
    mock = network.listen(network.Endpoint("239.255.42.99", 1511), "127.0.0.1")
    mock.setsockopt.assert_any_call(
        socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, bytes([239, 255, 42, 99, 127, 0, 0, 1])
    )
    mock.bind.assert_called_once_with(("", 1511))
