"""The bodies that the studio offers, and what it draws over their motion."""

import base64
from pathlib import Path

import numpy as np
import pytest

from actioncap.errors import InputError
from actioncap.geometry.transforms import apply, unit
from actioncap.workflows.studio.bodies import bodies_offered, cast, people_in
from actioncap.workflows.studio.preview import showings
from actioncap.workflows.studio.stage.overlays import overlays
from actioncap.workflows.studio.workspace import Workspace
from tests.studio import SCENE, TASK, write_task


def unpacked(track):
    return np.frombuffer(base64.b64decode(track), "<f4").reshape(-1, 3)


def played(task, scene=SCENE):
    return showings(Workspace(write_task(task, scene)), {}, ["male-p50"], None)[0]


def test_bodies_come_from_the_task_s_folder_and_from_nowhere_else(monkeypatch):
    Path("outside.xml").write_text('<Character sex="male"/>')
    Path("outside.glb").write_bytes(b"")
    Path("job").mkdir()
    monkeypatch.chdir("job")
    Path("tall.xml").write_text('<Character sex="female" percentile="99"/>')
    Path("borrowed.xml").write_text('<Character rig="../outside.glb"/>')
    Path("people.csv").write_text("id,sex,stature_mm\n17,female,1612\n")
    Path("prices.csv").write_text("item,price\nbox,3\n")
    workspace = Workspace(write_task())
    monkeypatch.chdir("..")

    offered = {"characters": ["borrowed.xml", "tall.xml"], "rigs": [], "tables": ["people.csv"]}
    assert bodies_offered(workspace) == offered
    assert people_in(workspace, "people.csv") == [("17", "female", 1.612)]
    tall, person, small = (
        it.measurements["stature"] for it in cast(workspace, ["tall.xml", "people.csv#17", "female-p05"])
    )
    assert tall > person == 1.612 > small
    for name in ("../outside.xml", "../people.csv#17", "borrowed.xml"):
        with pytest.raises(InputError, match="outside the task's folder"):
            cast(workspace, [name])
    with pytest.raises(InputError, match="1 to 8"):
        cast(workspace, ["male-p50"] * 9)


def test_overlays_lie_on_the_body_and_its_work():
    showing = played(TASK)
    found, (press, carry) = overlays(showing, ["paths", "contacts", "scores", "eyes", "misses"]), showing.timeline.steps
    motion, button = showing.motion, showing.motion.scene.objects["Start"].pose[:3, 3]
    joints = dict(zip(motion.character.skeleton.names, motion.frames()[..., :3, 3].swapaxes(0, 1), strict=True))
    assert found["misses"] == []
    np.testing.assert_allclose(list(map(unpacked, found["paths"])), [joints["r_wrist"], joints["l_wrist"]], atol=1e-5)
    (elbow,) = (part for part in found["scores"] if part["part"] == "left lower arm")
    np.testing.assert_allclose(unpacked(elbow["places"]), joints["l_elbow"], atol=1e-5)
    assert len(elbow["scores"]) == len(motion.times)

    frame = round(press.contact * found["rate"])
    eye, ahead = (unpacked(found["eyes"][part])[frame] for part in ("places", "ahead"))
    assert ahead @ unit(button - eye) > np.cos(np.radians(15))

    pressed = [it for it in found["contacts"] if it["end"] <= press.end]
    assert pressed
    assert (
        np.linalg.norm(apply(press.piece.pose, np.vstack([it["points"] for it in pressed])) - button, axis=1).max()
        < 0.02
    )
    held = [np.array(it["points"]) for it in found["contacts"] if it["object"] == "Box"]
    assert len(held) == 8
    assert (
        min(np.ptp(points, axis=0).max() for points in held)
        > (carry.piece.shape.upper - carry.piece.shape.lower).min() / 2
    )


def test_a_miss_is_drawn_as_long_as_it_is_reported():
    far = SCENE.replace("-0.2 0.15 0.77", "0.6 0.5 0.77")
    task = TASK.replace("-0.2 -0.05 0.75", "0.7 -0.5 0.75")
    button, box = overlays(played(task, far), ["misses"])["misses"]
    np.testing.assert_allclose(button["to"], [1.2, 0.5, 0.77], atol=0.01)
    np.testing.assert_allclose(box["to"], [1.3, -0.5, 0.75], atol=0.1)
    for miss in (button, box):
        assert miss["mm"] > 50
        assert 1000 * np.linalg.norm(np.subtract(miss["to"], miss["from"])) == pytest.approx(miss["mm"], rel=0.15)
