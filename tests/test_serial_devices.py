"""The real serial drivers, on the line to their simulators."""

import os
import struct
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest

from actioncap.errors import InputError
from actioncap.geometry.transforms import make_pose
from actioncap.recording.frames import Frame, HandState
from actioncap.simulation.devices.kinds import make_simulator
from actioncap.simulation.devices.lucidgloves import BOOT_TEXT
from actioncap.simulation.devices.performance import Looped, Performance, reaching
from actioncap.sources.devices import serial_device
from actioncap.sources.devices.registry import construct, make_device
from actioncap.sources.gloves.calibration import Calibration
from actioncap.sources.live.link import Link
from actioncap.sources.live.setup import DeviceSetup
from actioncap.workflows.live.recording import record_session
from actioncap.workflows.live.simulating import simulating
from tests.test_docs import TOP, blocks

# The right hand is nearly closed then, and the left nearly open.
STILL = Performance(lambda _: reaching(1.7))
STILL.at(0.0)
KINDS = ["cyberglove", "5dt", "lucidgloves", "buttons", "fastrak", "liberty"]
SOCKET = "socket://127.0.0.1:0"


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@contextmanager
def plugged(written, options="", performance=STILL):
    with (
        make_simulator(written).playing(performance) as simulator,
        closing(make_device(simulator.connect + options)) as device,
    ):
        device.connect()
        yield simulator, device


def take(device, count=5):
    readings = []
    wait_for(lambda: readings.extend(device.read()) or len(readings) >= count)
    return readings


def values_of(reading):
    return [
        *(pose.tolist() for pose in reading.bodies.values()),
        *(it.values.tolist() for it in reading.gloves.values()),
    ]


@pytest.mark.parametrize(
    ("written", "side", "model"),
    [
        ("cyberglove", "right", "cyberglove-22"),
        (f"cyberglove:{SOCKET},hand=left,sensors=18", "left", "cyberglove-18"),
        ("cyberglove,hand=left,bits=12", "left", "cyberglove-22-12bit"),
        ("buttons,hand=left", "left", "buttons-5"),
        ("5dt,hand=left", "left", "5dt-5"),
        ("5dt,hand=left,model=wireless", "left", "5dt-5"),
        ("5dt,hand=left,model=16", "left", "5dt-14"),
        ("lucidgloves,splay=true,joints=true", "right", "lucidgloves-20"),
        ("lucidgloves,hand=left,encoding=legacy,scale=1023", "left", "lucidgloves-5-10bit"),
    ],
)
def test_a_glove_tells_its_hand_its_model_and_the_fingers(written, side, model):
    with plugged(written) as (_, device):
        readings = take(device)
    assert {(hand, bends.glove.model) for it in readings for hand, bends in it.gloves.items()} == {(side, model)}
    error = Calibration().posture(side, readings[-1].gloves[side]) - STILL.at(0).hands[side].angles
    assert np.degrees(abs(error[6:]).mean()) < 6  # the two hands are 30 degrees apart


@pytest.mark.parametrize("written", ["fastrak,stations=4", "liberty,stations=7", f"liberty:{SOCKET},stations=1"])
def test_a_polhemus_tracker_gives_every_pose_and_its_eprom_is_left_alone(written):
    with plugged(written) as (simulator, device):
        readings, truth = take(device), list(STILL.at(0).bodies.values())[: int(written[-1])]
        device.close()
        wait_for(lambda: simulator.commands[-1] in (b"c", b"P"))
    for reading in readings:
        np.testing.assert_allclose([reading.bodies[str(n + 1)] for n in range(len(truth))], truth, atol=1e-5)
    assert not set(b"".join(simulator.commands)) & set(b"W\x0b\x19")


@pytest.mark.parametrize("kind", ["fastrak", "liberty"])
def test_the_hemisphere_is_set_and_a_crossing_is_mended(kind):
    place = np.array([-0.05, -0.5, 0.1])  # outside the +x hemisphere that the tracker starts with
    moving = Performance(lambda now: Frame(now, {"right": HandState(make_pose(place), np.zeros(22))}))
    with plugged(f"{kind},stations=1", ",hemisphere=-x", moving) as (_, device):
        np.testing.assert_allclose(take(device)[-1].bodies["1"][:3, 3], place, atol=1e-5)
        place[0] = 0.05
        wait_for(lambda: np.allclose(take(device, 1)[-1].bodies["1"][:3, 3], place, atol=1e-5))


@pytest.mark.parametrize("written", ["cyberglove,hand=left", "5dt,hand=left", "fastrak", "liberty"])
def test_a_device_that_was_left_streaming_is_taken_over(written, monkeypatch):
    with plugged(written) as (simulator, killed), closing(make_device(simulator.connect)) as device:
        before = take(killed)[-1]
        monkeypatch.setattr(killed, "_farewell", bytes)
        killed.close()
        device.connect()
        for reading in take(device):
            assert (list(reading.gloves), values_of(reading)) == (list(before.gloves), values_of(before))


@pytest.mark.parametrize("written", KINDS)
def test_garbage_on_the_line_is_counted_and_changes_nothing(written):
    with plugged(written) as (simulator, device):
        truth, skipped = values_of(take(device)[-1]), device.skipped
        simulator.inject(BOOT_TEXT + b"\x07\xfe\x03")
        readings = []
        wait_for(lambda: readings.extend(device.read()) or device.skipped > skipped)
        assert all(values_of(reading) == truth for reading in readings + take(device))


def test_one_read_takes_all_that_has_piled_up():
    with plugged(f"lucidgloves:{SOCKET},rate=20") as (simulator, device):
        take(device, 2)
        simulator.inject(b"".join(b"A%dB0C0D0E0F0G0\n" % number for number in range(1500)))
        heard = len(simulator.feedback)
        device.feel("right", [True] * 5)
        wait_for(lambda: len(simulator.feedback) > heard)  # by which time the lines have crossed
        piled = [bends.values for it in device.read() for bends in it.gloves.values() if not bends.values[1]]
        assert [values[0] for values in piled] == list(range(1500))


@pytest.mark.parametrize("written", [*KINDS, f"cyberglove:{SOCKET}"])
def test_an_unplugged_device_comes_back(written):
    received = []
    with make_simulator(written).playing(STILL) as simulator:
        address = simulator.connect
        with closing(Link(DeviceSetup("it", address), make_device(address), received.append, alone=True)) as link:
            link.open()
            wait_for(lambda: received)
            simulator.unplug()
            wait_for(lambda: link.health().state == "disconnected")
            count = len(received)
            simulator.plug_in()
            wait_for(lambda: len(received) > count + 3)
        assert simulator.connect == address
    assert values_of(received[-1].reading) == values_of(received[0].reading)
    assert (np.diff([it.time for it in received]) > 0).all()


@pytest.mark.parametrize("written", ["cyberglove", "liberty"])
def test_a_device_that_is_switched_off_and_on_is_started_again(written, monkeypatch):
    monkeypatch.setattr(serial_device, "RESTART_AFTER", 0.2)
    with plugged(written) as (simulator, device):
        truth = values_of(take(device)[-1])
        simulator.switch_off_and_on()
        wait_for(lambda: not device.read())
        assert values_of(take(device)[-1]) == truth


def test_the_wrong_kind_of_device_is_pointed_out(monkeypatch, caplog):
    monkeypatch.setattr(serial_device, "RESTART_AFTER", 0.2)
    with (
        make_simulator("5dt,model=16").playing(STILL) as simulator,
        closing(make_device(simulator.connect.replace("5dt", "lucidgloves", 1))) as device,
    ):
        device.connect()
        wait_for(lambda: device.read() or caplog.messages)
    assert "check the kind, baud and options" in caplog.text


def test_a_cybertouch_vibrates_on_contact_and_is_stopped_on_closing():
    with plugged("cyberglove,hand=left") as (simulator, device):
        take(device)
        device.feel("left", [False] * 5)
        device.feel("right", [True] * 5)
        device.feel("left", [True, False, True, False, False])
        take(device)
        device.close()
        wait_for(lambda: len(simulator.feedback) == 2)
    assert list(simulator.feedback) == [(200, 0, 200, 0, 0, 0), (0,) * 6]
    assert device.skipped == 0


@pytest.mark.parametrize("encoding", ["alpha", "legacy"])
def test_lucidgloves_hold_a_finger_where_it_touched_and_are_freed_on_closing(encoding):
    instant = [1.2]
    with plugged(f"lucidgloves,encoding={encoding}", "", Performance(lambda _: reaching(*instant))) as pair:
        simulator, device = pair
        first = take(device)[-1].gloves["right"].values / 4095
        device.feel("left", [True] * 5)
        device.feel("right", [False, True, False, False, False])
        instant[0] = 2.0
        wait_for(lambda: take(device, 1)[-1].gloves["right"].values[1] / 4095 > first[1])
        second = take(device)[-1].gloves["right"].values / 4095
        device.feel("right", [False, True, True, False, False])
        device.close()
        wait_for(lambda: len(simulator.feedback) == 4)
    index, middle = 950 - 1000 * first[1], 950 - 1000 * second[2]
    expected = [[0] * 5, [0, index, 0, 0, 0], [0, index, middle, 0, 0], [0] * 5]
    np.testing.assert_allclose(simulator.feedback, expected, atol=1)


@pytest.mark.parametrize("kind", ["cyberglove", "lucidgloves", "buttons"])
def test_feedback_can_be_turned_off(kind):
    with plugged(kind, ",feedback=false") as (simulator, device):
        take(device)
        device.feel("right", [True] * 5)
        take(device, 10)
    assert not simulator.feedback


@pytest.mark.parametrize(
    ("make", "written", "message"),
    [
        (make_device, "cyberglove", "name its port"),
        (make_device, "cyberglove:COM3,baud=0", "baud must be"),
        (make_device, "cyberglove:COM3,rate=0", "rate must be"),
        (make_device, "5dt:socket://127.0.0.1", "socket://HOST:PORT"),
        (make_device, "5dt:socket://127.0.0.1:99999", "from 1 to 65535"),
        (make_device, "5dt:nothing://here", "protocol 'nothing' not known"),
        (make_device, "lucidgloves:COM3,scale=255", "1023, 4095"),
        (make_device, "liberty:COM3,hemisphere=up", r"\+x, -x"),
        (make_simulator, "webxr", "unknown simulator"),
        (make_simulator, "fastrak,stations=5", "from 1 to 4"),
        (make_simulator, "5dt,rate=nan", "rate must be"),
        (make_simulator, "5dt:socket://127.0.0.1:port", "socket://127.0.0.1:PORT"),
    ],
)
def test_what_cannot_be_used_is_refused(make, written, message):
    with pytest.raises(InputError, match=message):
        make(written)


def test_a_recording_is_played_smoothly_with_its_gaps_and_repeats():
    looped = Looped(reaching(moment) for moment in [*np.linspace(10, 11, 11), 12.0])
    for moment in (0.55, 2.55):
        np.testing.assert_allclose(looped(moment).hands["left"].wrist, reaching(10.55).hands["left"].wrist, atol=5e-3)
    assert not looped(1.5).hands


@pytest.mark.skipif(os.name != "posix", reason="needs pseudo-terminals")
def test_a_simulator_never_replaces_a_file_and_clears_its_own_away(cli):
    Path("taken").write_text("mine")
    code, _, error = cli("simulate", "5dt:free", "5dt:taken", "--duration", "0")
    assert (code, "needs a new name" in error, Path("taken").read_text()) == (2, True, "mine")
    assert [path.name for path in Path().iterdir()] == ["taken"]


@pytest.mark.parametrize(
    ("written", "record", "expected"),
    [
        ("cyberglove:{},hand=left", b"S" + bytes(range(50, 68)) + b"\x01\0", [list(range(50, 68))]),
        ("fastrak:{}", b"01 " + struct.pack("<7f", 0, 0, 0, 1, 0, 0, 0) + b" ", [np.eye(4).tolist()]),
    ],
    ids=["cyberglove", "fastrak"],
)
def test_a_device_that_streams_and_takes_no_commands_is_heard(written, record, expected, monkeypatch):
    simulator = make_simulator("5dt,model=wireless")
    monkeypatch.setattr(simulator, "_record", lambda _: record)
    with simulator, closing(make_device(written.format(simulator.connect[4:].partition(",")[0]))) as device:
        device.connect()
        assert values_of(take(device)[-1]) == expected


def test_a_simulated_task_is_recorded_with_its_events_and_is_felt():
    Path("scene.xml").write_text(
        '<Scene floor="0"><Actor posture="seated" position="0 0 0.5"/>'
        '<DiscreteStateObject id="Radio" annotation="button.xso" position="0.5 -0.2 0.85" rotation="0 -90 0"/></Scene>'
    )
    Path("task.xml").write_text(
        '<Actions scene="scene.xml"><RightHand><Touch targetObject="Radio"/></RightHand></Actions>'
    )
    events, stop = [], threading.Event()

    def listen(event):
        events.append((event.type, event.piece))
        if event.type == "state":
            stop.set()

    with simulating(["fastrak,stations=1", "cyberglove"], task=Path("task.xml")) as simulators:
        devices = [simulator.connect for simulator in simulators]
        record_session(devices, scene="scene.xml", name="it", duration=60, stop=stop, listeners=[listen])
    assert "state" in [kind for kind, piece in events if piece.startswith("Radio")]
    assert (0, 200, 0, 0, 0, 0) in simulators[1].feedback


def test_the_command_prints_how_to_connect_and_runs_until_it_is_stopped(cli):
    command = [sys.executable, "-m", "actioncap", "simulate", "liberty", "lucidgloves,hand=left"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            arguments = process.stdout.readline().split()
            wait_for(lambda: cli("devices", *arguments, "--duration", "0.5")[0] == 0)
        finally:
            process.terminate()
    assert [argument.partition(":")[0] for argument in arguments] == ["--device", "liberty", "--device", "lucidgloves"]
    if os.name == "posix":
        assert process.returncode == 0
        assert not Path(arguments[1].partition(":")[2].partition(",")[0]).is_symlink()


def test_the_manuals_driver_works():
    exec("".join(blocks(TOP / "docs/devices.md", "python")), names := {})
    with closing(construct(names["Mitt"], "mitt:loop://,baud=19200")) as device:
        device.connect()
        device.port.write(b"1 2 3 4 50\nnoise\n6 7")
        assert [values_of(reading) for reading in take(device, 1)] == [[[1, 2, 3, 4, 50]]]
        assert device.skipped == 1
