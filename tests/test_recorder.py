"""Takes from live devices."""

import threading
from itertools import cycle

import numpy as np
import pytest

import actioncap
from actioncap import InputError, Reading
from actioncap.capture.pipeline import Capture
from actioncap.sources.live import link
from actioncap.sources.live.setup import DeviceSetup
from actioncap.workflows.live import recording
from actioncap.workflows.live.recorder import Recorder
from actioncap.workflows.live.stage import Stage
from tests.bench import BOTTLE, at_the_bottle, pose, put_down, scene_file, write
from tests.puppet import tracked_rows
from tests.scripted import Scripted, record, wait_until


@pytest.fixture(scope="module")
def moving_the_bottle(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("bench"))
        rows = tracked_rows([put_down(at_the_bottle())], {}, 90, 0.0005)
    return [Reading(1000 + time, keypoints=hands) for time, hands, _ in rows]


def test_a_take_becomes_an_action_that_replays(moving_the_bottle):
    session = record(moving_the_bottle, scene_file())
    assert (session.frames, session.actions) == (len(moving_the_bottle), 1)
    assert session.duration == pytest.approx((session.frames - 1) / 90, abs=0.001)
    actioncap.write_actions("take", "take.xml")
    assert [(r.action, r.target, r.ok) for r in actioncap.replay_actions("take.xml", "male-p50").results] == [
        ("PickAndPlace", "Bottle", True)
    ]


def test_neither_a_slow_listener_nor_a_failing_one_holds_anything_up(moving_the_bottle):
    go_on, slow, quick = threading.Event(), [], []

    def stuck(event):
        go_on.wait()
        slow.append(event.type)

    def releasing(event):
        quick.append(event.type)
        if event.type == "release":  # capture got here while the other listener was still on the first event
            go_on.set()

    assert record(moving_the_bottle, scene_file(), listeners=[stuck, lambda _: 1 / 0, releasing]).actions == 1
    assert slow == quick == ["reach", "grasp", "displace", "release"]


@pytest.mark.parametrize("fault", [OSError("unplugged"), ZeroDivisionError()])
def test_a_device_that_fails_in_mid_carry_is_connected_again_and_nothing_is_let_go(moving_the_bottle, fault, cli):
    events, cut = [], 170
    steps = [*moving_the_bottle[:cut], fault, *moving_the_bottle[cut + 55 :]]
    assert record(steps, scene_file(), listeners=[events.append]).frames == len(steps) - 1
    assert [event.type for event in events].count("release") == 1
    assert events[-1].object_pose[:3, 3] == pytest.approx(BOTTLE + np.array([0.05, -0.2, 0]), abs=0.02)
    assert "gap" in cli("sessions", "show", "take")[1]


@pytest.mark.parametrize("last", [None, 170], ids=["let go", "fallen silent"])
def test_gloves_are_told_of_contact_and_of_its_end(moving_the_bottle, last):
    def paced():
        yield from moving_the_bottle[:170]
        while not any(any(digits) for _, digits in device.felt):
            yield False
        yield from moving_the_bottle[170:last]

    device = Scripted(paced())
    with Recorder(Stage.load(scene_file(), ["scripted"]), drivers={"scripted": device}):
        wait_until(lambda: device.done.is_set() and not any(dict(device.felt)["right"]))
    assert {side for side, digits in device.felt if any(digits)} == {"right"}
    assert actioncap.list_sessions() == []


def test_a_take_with_no_data_leaves_no_session_and_a_used_name_is_refused(moving_the_bottle, caplog):
    empty = write("empty.xml", "<Scene/>")
    assert record([], empty) is None
    assert "no session 'take' is stored" in caplog.text
    assert record(moving_the_bottle[:20], empty).frames == 20
    with pytest.raises(InputError, match="'take' already exists"):
        record(moving_the_bottle[:5], empty)
    assert [session.frames for session in actioncap.list_sessions()] == [20]


def test_devices_are_read_and_stored_while_capture_is_still_warming_up(monkeypatch):
    warmings, stop = [], threading.Event()

    def slow(_):
        warmings.append(None)
        wait_until(lambda: any(session.frames == 30 for session in actioncap.list_sessions()), 60)
        stop.set()

    monkeypatch.setattr(Capture, "warm_up", slow)
    device = Scripted(Reading(i / 60, {"0": np.eye(4)}) for i in range(30))
    recorder = Recorder(Stage.load(write("empty.xml", "<Scene/>"), ["scripted"]), drivers={"scripted": device})
    assert not recording.record_one_take(recorder, "take", None, stop).interrupted
    assert len(warmings) == 1


def test_a_take_can_be_started_while_the_rehearsal_is_still_warming_up(monkeypatch):
    started, in_time = threading.Event(), []
    monkeypatch.setattr(Capture, "warm_up", lambda _: in_time.append(started.wait(60)))
    with Recorder(Stage.load(write("empty.xml", "<Scene/>"), ["scripted"]), drivers={"scripted": Scripted([])}) as it:
        it.start("take")
        started.set()
        wait_until(lambda: len(in_time) == 2)
    assert all(in_time)


def test_a_duration_runs_out_though_the_device_has_fallen_silent_and_the_silence_is_told(monkeypatch, caplog):
    monkeypatch.setattr(recording, "LONG_SILENCE", 0.0)
    device = Scripted(Reading(i / 60, {"0": np.eye(4)}) for i in range(30))
    recorder = Recorder(Stage.load(write("empty.xml", "<Scene/>"), ["scripted"]), drivers={"scripted": device})
    assert recording.record_one_take(recorder, "take", 2.5, threading.Event()).frames == 30
    assert "nothing is coming from scripted" in caplog.text


def test_a_driver_that_keeps_failing_even_to_close_is_told_of_once_and_tried_again(monkeypatch, caplog):
    monkeypatch.setattr(link, "RETRY", 0.0)
    device, received = Scripted([OSError("hung up")] * 5 + [Reading()]), []
    device.close = lambda: device.never_opened
    kept = link.Link(DeviceSetup("it", "scripted"), device, received.append, alone=True)
    kept.open()
    wait_until(device.done.is_set)
    kept.close()
    assert (len(received), device.connections, caplog.text.count("hung up")) == (1, 6, 1)


def test_a_driver_that_is_stuck_does_not_keep_a_take_from_ending(monkeypatch, caplog):
    monkeypatch.setattr(link, "PATIENCE", 0.1)
    stuck, free = threading.Event(), threading.Event()

    def steps():
        yield from (Reading(i / 60, {"0": np.eye(4)}) for i in range(30))
        stuck.set()
        free.wait()

    stage = Stage.load(write("empty.xml", "<Scene/>"), ["scripted"])
    session = recording.record_one_take(Recorder(stage, drivers={"scripted": Scripted(steps())}), "take", None, stuck)
    free.set()
    assert (session.frames, session.interrupted) == (30, False)
    assert caplog.text.count("is left behind") == 1


def test_lining_up_puts_the_eyes_over_the_seat_facing_the_work():
    device = Scripted(cycle([Reading(bodies={"head": pose([2, 1, 1.1], [0, 50, 130])}), False]))
    with Recorder(Stage.load(scene_file(), ["scripted"]), drivers={"scripted": device}) as recorder:
        wait_until(lambda: recorder.view.frame.head is not None)
        recorder.line_up()
        wait_until(lambda: (head := recorder.view.frame.head) is not None and head[0, 3] < 1)
        assert recorder.view.frame.head == pytest.approx(pose([0.06, 0, 1.22], [0, 50, 0]))


def test_the_kinds_of_device_are_listed(cli):
    code, out, _ = cli("devices")
    assert code == 0
    assert {"cyberglove", "dtrack", "webxr"} <= {line.split(" ")[0] for line in out.splitlines()}
    assert "can't be loaded" not in out
