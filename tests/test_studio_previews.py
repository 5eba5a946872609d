"""What the page is sent after an edit, and that it shows what an export would."""

import base64
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from actioncap.export.glb import to_glb
from actioncap.gltf.reader import read_gltf
from actioncap.workflows.studio.preview import preview, showings
from actioncap.workflows.studio.workspace import Workspace
from tests.rigs import rig_file, scheme
from tests.studio import SCENE, TASK, write_task

PRESSES = """<Actions scene="desk.scene.xml"><LeftHand>
  <Touch targetObject="Start"/><Wait duration="6"/><Touch targetObject="Start" reachDuration="0.6"/>
</LeftHand></Actions>"""


def fresh(drafts=None, character="male-p50"):
    return preview(Workspace(Path("task.xml")), drafts or {}, [character], None)


def test_an_edit_sends_only_the_clips_that_it_changes():
    workspace = Workspace(write_task(PRESSES))
    first, drafts = preview(workspace, {}, ["male-p50"], None), {"task.xml": PRESSES.replace("0.6", "0.9")}
    edit, full = preview(workspace, drafts, ["male-p50"], None, [*first["models"], *first["clips"]]), fresh(drafts)
    assert edit["characters"] == full["characters"] != first["characters"]
    assert edit["models"] == {}
    assert edit["clips"] == dict(list(full["clips"].items())[3:])


def test_a_change_to_any_file_is_seen():
    Path("own.xso").write_text(box := '<AnnotatedObject><Visual><Box size="0.1 0.1 0.1"/></Visual></AnnotatedObject>')
    Path("ann.xml").write_text(ann := '<Character sex="male" percentile="50"/>')
    Path("base.xml").write_text(base := SCENE.replace("box.xso", "own.xso"))
    workspace, seen = Workspace(write_task('<Actions scene="desk.scene.xml"/>', '<Scene extends="base.xml"/>')), []
    for name, text in [
        ("own.xso", box),
        ("own.xso", box.replace("0.1", "0.2")),
        ("base.xml", base.replace("-0.22", "-0.21")),
        ("ann.xml", ann.replace("50", "60")),
    ]:
        Path(name).write_text(text)
        seen.append(preview(workspace, {}, ["ann.xml"], None)["characters"][0]["model"])
    assert len(set(seen)) == 4
    assert seen[-1] == fresh(character="ann.xml")["characters"][0]["model"]


@pytest.mark.parametrize(("task", "character"), [(TASK, "male-p50"), (PRESSES, "rig.glb")], ids=["template", "rig"])
def test_the_clips_have_the_keys_of_the_exported_file(task, character):
    rig_file(scheme("mixamo"))
    workspace = Workspace(write_task(task))
    sent = preview(workspace, {}, [character], None)
    Path("out.glb").write_bytes(to_glb(showings(workspace, {}, [character], None)[0].motion))
    file = read_gltf(Path("out.glb"))
    (animation,), nodes = file.json["animations"], {node["name"]: i for i, node in enumerate(file.nodes)}
    exported = {
        (it["target"]["node"], it["target"]["path"]): file.array(animation["samplers"][it["sampler"]]["output"])
        for it in animation["channels"]
    }
    for number, name in enumerate(sent["characters"][0]["clips"]):
        values, found = np.frombuffer(base64.b64decode(sent["clips"][name]["keys"]), "<f4"), {}
        for target, path, count in sent["clips"][name]["tracks"]:
            keys, values = np.split(values, [count * (4 if path == "rotation" else 3)])
            found[nodes.get(target, target), path] = keys.reshape(count, -1)
        for channel, keys in exported.items():
            own, wanted = found[channel], keys[60 * number :][:61]
            turns = channel[1] == "rotation"
            gaps = (Rotation.from_quat(own) * Rotation.from_quat(wanted).inv()).magnitude() if turns else own - wanted
            assert np.abs(gaps).max() < 1e-5
