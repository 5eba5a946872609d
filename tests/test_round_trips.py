"""Whatever is written reads back the same, and a timeline adds up. Each is tried on many generated cases."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import actioncap
from actioncap.actions.model import Action, Composite, Fall, Setting, Task, Unit, Via, Wait
from actioncap.actions.reader import load_task
from actioncap.actions.timeline import schedule
from actioncap.actions.writer import part_to_xml
from actioncap.arrayfile import load_arrays, save_arrays
from actioncap.events.model import Contact, Event, JointTrack, Trajectory
from actioncap.events.reader import load_events
from actioncap.events.writer import event_to_text, write_events
from actioncap.recording.table import write_rows
from actioncap.resources import DEMO_FILES
from actioncap.scene.annotation import GRASP_TYPES
from actioncap.scene.reader import load_scene
from actioncap.scene.writer import scene_to_xml
from actioncap.sources.layouts import open_rows
from actioncap.xmlio import element, write_xml
from tests.bench import pose, scene_file, task_file, write

in_one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
CONTROLS = (
    '<DiscreteStateObject id="Gears" annotation="gear_lever.xso"/><RotatableObject id="Knob" annotation="knob.xso"/>'
)
seconds = st.integers(0, 300).map(lambda hundredths: hundredths / 100)
places = st.lists(st.integers(-2000, 2000), min_size=3, max_size=3).map(
    lambda millimetres: np.array(millimetres) / 1000
)
poses = st.builds(pose, places, st.tuples(st.integers(-179, 179), st.integers(-89, 89), st.integers(-179, 179)))
rotations = poses.map(lambda matrix: matrix[:3, :3])
names = st.text(st.characters(categories=["L", "N", "P", "S"], exclude_characters=".|"), min_size=1, max_size=12)
timing = {"reach_duration": seconds, "interaction_duration": seconds}
vias = st.lists(st.builds(Via, st.just(0.4), places, st.none() | rotations, st.none() | poses), max_size=1).map(tuple)
actions = st.one_of(
    st.builds(Action, st.just("Touch"), st.just("Table"), point=st.none() | places, **timing),
    st.builds(
        Action,
        st.sampled_from(["PickAndPlace", "Translate", "Turn"]),
        st.just("Bottle"),
        position=places,
        rotation=rotations,
        grasp=st.none() | poses,
        grasp_type=st.sampled_from([None, *GRASP_TYPES]),
        vias=vias,
        fall=st.none() | st.builds(Fall, seconds, places, rotations),
        **timing,
    ),
    st.builds(
        Action,
        st.just("Switch"),
        st.just("Gears"),
        settings=st.just((Setting("R", None, 0.25), Setting("1"))),
        **timing,
    ),
    st.builds(
        Action,
        st.just("Rotate"),
        st.just("Knob"),
        settings=st.integers(0, 270).map(lambda d: (Setting(None, np.radians(d)),)),
        **timing,
    ),
)


touches = st.builds(Action, st.just("Touch"), st.just("Table"), **timing)
waits = st.builds(Wait, seconds)


@st.composite
def nested(draw, only=None, depth=0):
    """A composite. Side by side each hand has its own branch, and the left one moves nothing."""

    def part():
        kind = draw(st.sampled_from(["unit", "unit", "sequence", "parallel"][: 2 if depth > 1 else 3 if only else 4]))
        if kind == "sequence":
            return draw(nested(only, depth + 1))
        if kind == "parallel":
            return Composite(True, (draw(nested("right", depth + 1)), draw(nested("left", depth + 1))))
        kinds = draw(st.lists(st.booleans(), max_size=3))
        items = tuple(draw(waits if wait else touches if only == "left" else actions) for wait in kinds)
        return Unit(only or draw(st.sampled_from(["right", "left", "both"])), items, draw(seconds), draw(seconds))

    return Composite(False, tuple(part() for _ in range(draw(st.integers(0, 3)))), draw(st.integers(1, 3)))


scripts = nested()


def plain(value):
    """Comparable, without places in files."""
    if hasattr(value, "__dataclass_fields__"):
        return {name: plain(getattr(value, name)) for name in value.__dataclass_fields__ if name != "where"}
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    return pytest.approx(np.ravel(value).tolist(), abs=1e-3) if isinstance(value, float | np.ndarray) else value


def same(first, second):
    """`plain` for one side only, since two approximations don't compare."""

    def exact(value):
        if isinstance(value, dict):
            return {key: exact(item) for key, item in value.items()}
        return [exact(item) for item in value] if isinstance(value, list) else getattr(value, "expected", value)

    return exact(plain(first)) == plain(second)


def length(part):
    if isinstance(part, Unit):
        doing = (
            item.duration if isinstance(item, Wait) else item.reach_duration + item.interaction_duration
            for item in part.items
        )
        return part.start_time + sum(doing) + part.relax_duration
    lengths = [length(child) for child in part.parts]
    return max(lengths) if part.parallel else part.count * sum(lengths)


def count(part):
    return len(part.actions) if isinstance(part, Unit) else part.count * sum(map(count, part.parts))


@in_one_folder
@given(scripts)
def test_a_timeline_adds_up_and_never_books_a_hand_twice(script):
    timeline = schedule(Task(load_scene(scene_file(CONTROLS)), script))
    assert timeline.duration == pytest.approx(length(script))
    assert sorted(step.index for step in timeline.steps) == list(range(count(script)))
    for side in ("right", "left"):
        own = sorted((step for step in timeline.steps if step.hands in (side, "both")), key=lambda step: step.index)
        times = [time for step in own for time in (step.start, step.contact, step.end, step.end + step.relax)]
        assert (np.diff([0, *times, timeline.duration]) > -1e-9).all()
    for step in timeline.steps:
        assert step.contact - step.start == pytest.approx(step.action.reach_duration)


def test_a_reach_takes_longer_for_a_further_or_a_smaller_target():
    def reach(annotation, x):
        task = task_file(
            '<Touch targetObject="It"/>', f'<FixedObject id="It" annotation="{annotation}" position="{x} -0.2 0.8"/>'
        )
        return load_task(task)[1].steps[0].contact

    assert reach("display.xso", 0.5) < reach("toggle_switch.xso", 0.5) < reach("toggle_switch.xso", 0.8)


@in_one_folder
@given(scripts)
def test_actions(script):
    write_xml(element("Actions", [part_to_xml(script)], scene=str(scene_file(CONTROLS))), Path("t.xml"))
    assert same(load_task(Path("t.xml"))[0].script.parts[0], script)


@in_one_folder
@given(st.lists(st.tuples(names, poses, st.integers(0, 270)), min_size=1, max_size=4, unique_by=lambda item: item[0]))
def test_scenes(items):
    parents = [None, *(name for name, _, _ in items)]
    knobs = [
        element(
            "RotatableObject",
            id=name,
            annotation="knob.xso",
            parent=parent,
            value=str(value),
            position=" ".join(map(str, placed[:3, 3])),
            rotation="10 20 30",
        )
        for (name, placed, value), parent in zip(items, parents, strict=False)
    ]
    write_xml(
        element("Scene", [element("Actor", posture="standing", position="1 2 0", heading="30"), *knobs], floor="-1"),
        Path("a.xml"),
    )
    first = load_scene(Path("a.xml"))
    write_xml(scene_to_xml(first), Path("b.xml"))
    second = load_scene(Path("b.xml"))
    assert same(
        (second.poses, second.values, second.actor, second.floor), (first.poses, first.values, first.actor, -1.0)
    )


paths = st.lists(poses, min_size=1, max_size=3).map(
    lambda found: Trajectory(np.arange(len(found)) / 10, np.array(found))
)
events = st.builds(
    Event,
    id=st.integers(1, 999),
    type=st.sampled_from(["reach", "grasp", "touch", "release", "push", "pull", "displace", "turn", "state"]),
    start=st.floats(-1e3, 2e9),
    duration=seconds,
    side=st.sampled_from(["right", "left"]),
    object=names,
    hand_pose=poses,
    grip_centre=st.none() | places,
    object_pose=st.none() | poses,
    joint_rotations=st.dictionaries(names, places.map(lambda vector: vector / 3), max_size=2),
    contacts=st.lists(st.builds(Contact, names, places, places), max_size=2).map(tuple),
    hand_path=st.none() | paths,
    object_path=st.none() | paths,
    grasp_type=st.sampled_from([None, *GRASP_TYPES]),
    actuator=st.none() | names,
    state=st.none() | names,
    joint_values=st.none()
    | st.builds(JointTrack, st.just(np.zeros(1)), places.map(np.atleast_2d), st.just((True, False, True))),
    sensor_data=st.none() | places,
)


@in_one_folder
@given(events)
def test_events(event):
    write_events(Path("e.xml"), [event_to_text(event)])
    assert same(load_events(Path("e.xml")), [event])


@in_one_folder
@given(
    st.lists(st.tuples(st.none() | places, st.none() | poses), min_size=1, max_size=4),
    names.filter(lambda name: name[0] not in "'\"_-"),
)
def test_keypoint_tables(frames, name):
    rows = [
        (
            i / 50,
            {} if point is None else {"left": np.tile(point + 3, (21, 1))},
            {} if placed is None else {name: placed},
        )
        for i, (point, placed) in enumerate(frames)
    ]
    write_rows(Path("t.csv"), ["left"], [name], rows)
    read = [
        (r.time, {} if np.isnan(r.points).all() else {"left": r.points}, r.poses)
        for r in open_rows(Path("t.csv"), [name], None, "z")
    ]
    assert same(read, rows)


@in_one_folder
@given(st.dictionaries(st.sampled_from("abc"), poses))
def test_model_files(arrays):
    save_arrays(Path("m.npz"), "test", arrays)
    assert same(load_arrays(Path("m.npz"), "test"), arrays)


@pytest.mark.parametrize(
    ("encoding", "declared"),
    [("utf-8", ""), ("utf-8-sig", "UTF-8"), ("utf-16", "UTF-16"), ("utf-16", "UTF-8"), ("utf-16", "")],
)
def test_the_api_changes_only_what_it_is_told_to(encoding, declared):
    text = f'<?xml version="1.0" encoding="{declared}"?>' * bool(declared) + (
        f"<!-- Größe <Touch/> -->\r\n<Actions scene='{scene_file()}'>\r\n\t<Touch  targetObject = 'Button'\r\n"
        "\t       reachDuration='1' site='face' /> <!-- why > how -->\r\n<Wait duration=\"1\"></Wait></Actions>\r\n"
    )
    Path("a.xml").write_bytes(text.encode(encoding))
    task = actioncap.load_actions("a.xml")
    task.save("b.xml")
    assert Path("b.xml").read_bytes() == Path("a.xml").read_bytes()
    (touch,) = task.actions
    touch.update(reachDuration=2.5, release=True)
    del touch["site"]
    task.save("b.xml")
    assert Path("b.xml").read_bytes().decode(encoding) == text.replace("'1' site='face'", '"2.5" release="true"')


def test_the_api_saves_no_broken_task_and_paths_follow_it():
    task = actioncap.load_actions(DEMO_FILES / "task.xml")
    task.save("moved.xml")
    assert actioncap.check_file("moved.xml") == "action file"
    task.actions[0]["targetState"] = "9"
    with pytest.raises(actioncap.InputError, match=r"moved\.xml:6: unknown state '9'"):
        task.save("moved.xml")
    assert 'targetState="1"' in Path("moved.xml").read_text()


def test_an_event_file_makes_the_same_session_again(demo):
    session = actioncap.import_recording(demo / "demo.events.xml", scene=demo / "demo.scene.xml", name="again")
    actioncap.write_events("again", "events.xml")
    actioncap.write_actions("again", "actions.xml")
    assert (session.frames, session.actions) == (0, 7)
    assert same(load_events(Path("events.xml")), load_events(demo / "demo.events.xml"))
    goals = [
        [
            (node.tag, *map(node.get, ("targetObject", "targetState", "targetValue", "events")))
            for node in ElementTree.parse(file).iter()
            if node.get("events")
        ]
        for file in ("actions.xml", demo / "demo.actions.xml")
    ]
    assert goals[0] == goals[1]


def test_figure_1_4_reads_as_printed():
    figure = """<event timestamp="9.7555" type="grasp" duration="0.92"><low-level>
<sensor-data numsensors="22">124 116 146 93 150 175 111 151 140 125
178 105 145 89 174 87 163 114 95 85 148 61</sensor-data>
<joint-angle joint-id="r_index1">73.27 -0.04 0.99 0.06</joint-angle>
<object-ids>cockpit_steering_wheel-1</object-ids>
<hand-transform>0.720147 -0.39539 -0.570134 0 0.616856 0.741028 0.265258 0
0.317605 -0.542716 0.77755 0 -0.228399 -0.400599 1.2676 1</hand-transform>
<hand-side>right</hand-side></low-level>
<high-level><taxonomy>Schlesinger</taxonomy><category>Cylindrical</category></high-level></event>"""
    heard, scene = [], scene_file('<RotatableObject id="cockpit_steering_wheel-1" annotation="steering_wheel.xso"/>')
    session = actioncap.import_recording(write("e.xml", figure), scene=scene, name="paper", listeners=[heard.append])
    (event,) = heard
    assert (event.start, event.grasp_type, len(event.sensor_data), session.actions) == (9.7555, "CYLINDRICAL", 22, 1)
    assert event.hand_pose[:3, 3] == pytest.approx([-0.228399, -0.400599, 1.2676])
    assert np.degrees(np.linalg.norm(event.joint_rotations["r_index1"])) == pytest.approx(73.27)
