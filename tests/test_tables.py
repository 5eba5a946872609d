"""Recorded files as people and programs really save them."""

import re
from pathlib import Path

import numpy as np
import pytest

import actioncap
from actioncap.recording.table import WEBXR_NAMES
from tests.bench import at_the_bottle, captured, put_down, scene_file, table, write


@pytest.fixture
def clean():
    return table(put_down(at_the_bottle()), rate=30).read_text()


def events_of(file, **options):
    captured(file, events="events.xml", **options)
    return Path("events.xml").read_text()


def with_cell(text, row, column, value):
    rows = [line.split(",") for line in text.splitlines()]
    rows[row][column] = value
    return "\n".join(map(",".join, rows))


def without_column(text, name):
    rows = [line.split(",") for line in text.splitlines()]
    column = rows[0].index(name)
    return "\n".join(",".join(row[:column] + row[column + 1 :]) for row in rows)


def rescaled(text, change):
    """With `change` applied to every position."""
    header, *rows = text.splitlines()
    values = np.array([row.split(",") for row in rows], float)
    values[:, 1:67] = change(values[:, 1:67].reshape(-1, 3)).reshape(len(values), -1)
    return "\n".join([header, *(",".join(map(str, row)) for row in values.round(6).tolist())])


SAVED = {
    "German Excel": lambda text: (
        "\ufeffVersuch 1;;\r\n;;\r\n" + text.upper().replace(",", ";").replace(".", ",").replace("\n", "\r\n;;;\r\n")
    ),
    "tabs": lambda text: text.replace(",", "\t").replace("\n", "\t\n"),
    "quoted decimal commas": lambda text: re.sub(r"[^,\n]+", lambda cell: f'"{cell[0].replace(".", ",")}"', text),
    "a title like a header": lambda text: "Trial 3, subject A, axis_x, take 2\n" + text,
    "spaces": lambda text: text.replace(",", ", "),
    "old Mac": lambda text: text.replace("\n", "\r"),
    "another column first": lambda text: "".join(f"{i or 'frame'},{row}\n" for i, row in enumerate(text.splitlines())),
    "WebXR names": lambda text: re.sub(r"right_(\d+)", lambda name: f"right_{WEBXR_NAMES[int(name[1])]}", text),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_gives_the_same_events_however_it_was_saved(clean, way):
    Path("saved.csv").write_bytes(SAVED[way](clean).encode())
    assert events_of("saved.csv") == events_of("take.csv")


def test_units_and_up_axis_are_converted():
    text = table(put_down(at_the_bottle()), tracked=False).read_text()
    rows = np.array([row.split(",") for row in text.splitlines()[1:]], float)
    rows[:, 1:] = (rows[:, 1:].reshape(-1, 3)[:, [0, 2, 1]] * [1000, 1000, -1000]).reshape(len(rows), -1)
    np.savetxt("other.csv", rows, "%.6f", ",", header=text.splitlines()[0], comments="")
    expected, found = captured("take.csv")[0], captured("other.csv", units="mm", up="y")[0]
    assert [event.type for event in found] == ["reach", "grasp", "displace", "release"]
    assert found[-1].object_pose == pytest.approx(expected[-1].object_pose, abs=1e-5)


def test_a_hand_that_is_written_as_zeros_is_lost_and_is_exported_as_empty_cells(clean):
    def zeroed(points):
        points[22 * 5 : 22 * 8] = 0  # three rows, each of a hand and an object
        return points

    header, *rows = rescaled(clean, zeroed).splitlines()
    rows = [",".join(row.split(",")[:64]) for row in rows]
    write("zeros.csv", "\n".join([",".join(header.split(",")[:64]), *rows]))
    actioncap.import_recording("zeros.csv", scene=scene_file(), name="zeros")
    actioncap.export_session("zeros", "out.csv")
    exported = [row.split(",")[1:64] for row in Path("out.csv").read_text().splitlines()[1:]]
    assert [number for number, cells in enumerate(exported) if not any(cells)] == [5, 6, 7]


BROKEN = {
    r"bad\.csv:2: .*add --units mm": lambda text: rescaled(text, lambda points: points * 1000),
    r"bad\.csv:51: time runs backwards": lambda text: with_cell(text, 50, 0, "0.1"),
    r"bad\.csv:3: time stands still": lambda text: with_cell(text, 2, 0, "0"),
    r"bad\.csv:1: the column right_8_y is missing": lambda text: without_column(text, "right_8_y"),
    r"bad\.csv:1: the column bottle_qw is missing": lambda text: without_column(text, "Bottle_qw"),
    r"bad\.csv:1: the column time .*is missing": lambda text: without_column(text, "time"),
    r"bad\.csv:\d+: .*cut off": lambda text: text[:-100],
    r"bad\.csv:1: fewer than two rows": lambda text: text.splitlines()[0],
    r"bad\.csv:21: right_0_x holds 'oops'": lambda text: with_cell(text, 20, 1, "oops"),
    r"bad\.csv:21: right_0 has only some": lambda text: with_cell(text, 20, 1, ""),
    r"bad\.csv:21: right_0_x is infinite": lambda text: with_cell(text, 20, 1, "inf"),
    r"bad\.csv:21: the quaternion of Bottle": lambda text: with_cell(text, 20, -1, "7"),
    r"bad\.csv:2: .*decimal commas need semicolons": lambda text: text.replace(".", ","),
    r"bad\.csv:1: the file is empty": lambda text: "",
}


@pytest.mark.parametrize("message", BROKEN)
def test_a_broken_table_is_named_and_leaves_the_database_alone(clean, cli, message):
    actioncap.import_recording("take.csv", scene=scene_file(), name="first")
    before = Path("actioncap.db").read_bytes()
    code, _, error = cli("import", write("bad.csv", BROKEN[message](clean)), "--scene", scene_file(), "--name", "bad")
    assert code == 2
    assert re.match(message, error)
    assert Path("actioncap.db").read_bytes() == before


def test_a_hand_that_never_nears_an_object_gets_a_warning(clean, cli):
    far = write("far.xml", '<Scene><MovableObject id="Cup" annotation="mug.xso" position="3 0 0"/></Scene>')
    code, _, error = cli("import", "take.csv", "--scene", far, "--name", "far")
    assert code == 0
    assert "warning: no hand ever comes near an object" in error
    assert "'bottle' is tracked, but the scene has no object of that id" in error
    assert cli("import", "take.csv", "--scene", scene_file(), "--name", "near")[2] == ""
