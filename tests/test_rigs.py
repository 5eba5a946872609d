import base64
import json
import struct
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree
from trimesh.triangles import closest_point

import actioncap
from actioncap.actions.reader import load_task
from actioncap.body.character import load_character
from actioncap.body.skin import fit_skin
from actioncap.export.bvh import to_bvh
from actioncap.export.glb import to_glb
from actioncap.geometry.transforms import angle_between
from actioncap.gltf.reader import read_gltf
from actioncap.replay.motion import perform
from benchmarks.glb import Glb
from tests.bench import pose, task_file, write
from tests.rigs import MODEL, SCHEMES, cal3d_file, nonsense, rig_file, save, scheme, without
from tests.test_export import open_page, picture, read_bvh, validated

COCKPIT = Path(__file__).parent.parent / "examples/cockpit/task.xml"
SHARED = {
    "mannequin": "mannequin/human-male.glb",
    "woman": "valid/Asian_F_1_Casual.glb",
    "vrm": "vrm/cryptovoxels.vrm",
    "bunny": "bunny/human-bunny.glb",
    "zombie": "zombie/human-zombie.glb",
}
# 3ds Max hangs the thighs from the spine and the collar bones from the neck.
BIPED = {"r_hip": "vl5", "l_hip": "vl5", "r_sternoclavicular": "vc7", "l_sternoclavicular": "vc7"}
IN_THE_ROW = {
    f"extra_{side}{share}": (f"{side}_{child}", share)
    for side in "rl"
    for child, share in {"elbow": 0.4, "wrist": 0.5, "index1": 0.3, "pinky1": 0.35}.items()
} | {"spare_vertebra": ("vc7", 0.5), "spare_neck": ("skullbase", 0.5)}
DERIVED = {
    "nonsense, lying askew, in centimetres": {"names": nonsense(), "turn": pose([3, 1, 2], [40, 70, 10]), "unit": 0.01},
    "twist bones and metacarpals in the row": {"names": scheme("makehuman"), "extra": IN_THE_ROW, "matrices": True},
    "biped's hierarchy": {"names": scheme("biped"), "parents": BIPED},
    "mirrored by its armature": {"names": scheme("vroid"), "unit": -1.0},
    "one vertebra, no neck or collar": {"names": without(scheme("mixamo"), "vl5", "vt11", "vc7", "sterno")},
    "short and missing fingers": {"names": without(scheme("unreal"), "3", "ring", "l_index", "r_thumb")},
    "no fingers": {"names": without(scheme("daz"), "thumb", "index", "middle", "ring", "pinky")},
}


def contorted(character):
    """A motion through postures from all over the joints' ranges, and its GLB as read back."""
    motion = perform(*load_task(task_file('<Wait duration="0.1"/>'), None), MODEL)
    postures = np.random.default_rng(0).uniform(*character.skeleton.limits.T, motion.postures.shape)
    motion = replace(motion, character=character, postures=postures, root=pose([1, 2, 0.6], [0, 0, 130]))
    Path("out.glb").write_bytes(to_glb(motion))
    return motion, Glb(Path("out.glb"))


def assert_exported_as_solved(character, with_skin=True):
    motion, glb = contorted(character)
    skeleton, rig = character.skeleton, character.rig
    frames = skeleton.frames(motion.root, motion.postures)
    limbs = [name for name in skeleton.names if name.endswith(("wrist", "ankle", "skullbase", "1", "2", "3"))]
    driven = [name for name in limbs if rig.follows[rig.nodes[name]] == skeleton.index[name] and name[0] != "v"]
    assert {"r_wrist", "l_wrist", "r_ankle", "skullbase"} <= set(driven)
    for name in driven:
        solved = frames[:, skeleton.index[name], :3, 3]
        assert glb.positions(glb.names[rig.nodes[name]]) == pytest.approx(solved, abs=2e-5), name
    if with_skin:
        assert KDTree(glb.skin(1)).query(fit_skin(character).posed(frames[1]))[0].max() < 1e-4
    moved = [(c["target"]["node"], c["target"]["path"]) for c in glb.json["animations"][0]["channels"]]
    assert [each for each in moved if each[1] != "rotation"] == [(rig.nodes["humanoid_root"], "translation")]
    return motion, glb


def found(character, joints):
    return {joint: character.rig.armature.names[character.rig.nodes[joint]] for joint in joints}


def assert_moves_like_the_model(character, size=1.0):
    posture = MODEL.skeleton.posture(r_shoulder_flexion=50, r_elbow_flexion=70, l_shoulder_abduction=60)
    ours, theirs = (each.skeleton.frames(np.eye(4), posture) for each in (MODEL, character))
    joints = list(without(MODEL.skeleton.index, "vl", "vt", "twist", "sacro", "eye").values())
    assert theirs[joints, :3, 3] / size == pytest.approx(ours[joints, :3, 3], abs=0.003)
    assert angle_between(ours, theirs).max() < 1e-6


@pytest.mark.parametrize("which", SCHEMES)
def test_each_naming_scheme_is_understood(which):
    names = scheme(which)
    character = load_character(rig_file(names))
    expected = without(names, "vl5", "vt11", "vt6")
    assert found(character, expected) == expected
    assert_moves_like_the_model(character)


@pytest.mark.parametrize("kind", DERIVED)
def test_the_export_has_the_bones_and_the_skin_where_they_were_solved(kind):
    character = load_character(rig_file(**DERIVED[kind]), 1.9)
    expected = without(DERIVED[kind]["names"], "v", "root", "twist", "sacro", "eye", "tip", "l_middle", "l_pinky")
    expected = without(expected, "shoulder") if "extra" in DERIVED[kind] else expected  # its second half follows it
    assert found(character, expected) == expected
    assert character.skeleton.names == MODEL.skeleton.names
    assert character.skeleton.angle_names == MODEL.skeleton.angle_names
    assert_exported_as_solved(character)
    issues = validated(Path("out.glb"))
    assert (issues["numErrors"], issues["numWarnings"]) == (0, 0), issues["messages"][:5]


def test_a_rig_of_any_axes_and_names_is_measured_and_posed_as_the_body_it_was_made_from():
    character = load_character(rig_file(nonsense(), turn=pose([0, 0, 0], [180, 0, 90]), unit=0.01))
    assert_moves_like_the_model(character)
    for name in ("stature", "acromialheight", "trochanterionheight", "radialestylionlength", "biacromialbreadth"):
        assert character.measurements[name] == pytest.approx(MODEL.measurements[name], rel=0.025), name
    for name in ("handlength", "waistcircumference", "thighcircumference", "calfcircumference", "footlength"):
        assert character.measurements[name] == pytest.approx(MODEL.measurements[name], rel=0.06), name


def test_our_own_glb_is_a_rig_though_it_rests_seated_among_its_objects():
    contorted(MODEL)
    character = load_character(Path("out.glb").rename("ours.glb"))
    assert_moves_like_the_model(character)
    assert len(assert_exported_as_solved(character)[1].json["animations"]) == 1


def test_a_missing_digit_has_no_skin_and_a_missing_joint_does_not_bend():
    character = load_character(rig_file(without(scheme("unreal"), "ring", "index3")))
    skin, hand = fit_skin(character), character.hands["right"]
    fleshed = {character.skeleton.names[joint] for joint in skin.joints[skin.weights > 0]}
    assert {"r_index3", "r_pinky1", "r_ring1", "r_ring3"} & fleshed == {"r_index3", "r_pinky1"}
    tips = [hand.keypoints(np.eye(4), hand.skeleton.posture(**{f"r_index{n}_flexion": 60}))[8] for n in (2, 3)]
    assert [np.allclose(tip, hand.keypoints(np.eye(4), hand.skeleton.posture())[8]) for tip in tips] == [False, True]


def test_a_twist_bone_that_stands_beside_the_forearm_bends_with_it():
    names = scheme("biped") | {"r_forearm_twist": "Bip01 R ForeTwist"}
    file = read_gltf(rig_file(names))
    shoulder, elbow, twist = (list(names).index(f"r_{joint}") for joint in ("shoulder", "elbow", "forearm_twist"))
    file.nodes[elbow]["children"].remove(twist)
    double = file.add("nodes", **file.nodes[elbow] | {"name": "Twists", "children": [twist]})
    file.nodes[shoulder]["children"].append(double)
    _, glb = assert_exported_as_solved(load_character(save(file, "max.glb")))
    apart = np.linalg.norm(glb.positions("Bip01 R ForeTwist") - glb.positions("Bip01 R Hand"), axis=1)
    assert np.ptp(apart) < 1e-5


@pytest.mark.parametrize("version", [0, 1])
def test_the_vrm_table_outranks_names_and_its_gaps_are_filled(version):
    names = scheme("mixamo")
    lying = (
        names
        | {"r_index1": names["r_ring1"], "r_ring1": names["r_index1"]}
        | without(nonsense(), "1", "v", "_t", "sacro", "eye")
    )
    file, table = read_gltf(rig_file(lying)), {"head": "skullbase", "rightIndexProximal": "r_index1"}
    table |= {"rightRingProximal": "r_ring1", "leftHand": "l_wrist"}
    table |= {"leftThumbProximal": "l_thumb2" if version else "l_thumb1"}
    nodes = {bone: {"node": list(lying).index(joint)} for bone, joint in table.items()}
    rows = nodes if version else [{"bone": bone} | node for bone, node in nodes.items()]
    file.json["extensions"] = {"VRMC_vrm" if version else "VRM": {"humanoid": {"humanBones": rows}}}
    expected = without(lying, "v")
    assert found(load_character(save(file, "avatar.vrm")), expected) == expected


def test_a_gltf_with_its_files_beside_it_is_exported_as_one_file():
    file = read_gltf(rig_file(scheme("unreal")))
    Path("rig data.bin").write_bytes(file.buffer)
    Path("skin.png").write_bytes(b"\x89PNG")
    images = [{"uri": "skin.png"}, {"uri": f"data:image/jpeg;base64,{base64.b64encode(b'JPEG').decode()}"}]
    text = json.dumps(
        file.json | {"buffers": [{"uri": "rig%20data.bin", "byteLength": len(file.buffer)}], "images": images}
    )
    _, glb = assert_exported_as_solved(load_character(write("rig.gltf", text)))
    assert [image["mimeType"] for image in glb.json["images"] if "uri" not in image] == ["image/png", "image/jpeg"]
    Path("elsewhere").mkdir()
    with pytest.raises(actioncap.InputError, match=r"it needs '\.\./rig%20data\.bin', which is not in its folder"):
        load_character(write("elsewhere/rig.gltf", text.replace("rig%20", "../rig%20")))


@pytest.mark.parametrize(("path", "version"), [("rig.xsf", 910), ("rig.csf", 700), ("rig.csf", 1301)])
def test_a_cal3d_skeleton_is_dressed_and_driven(path, version):
    names = scheme("biped") | {joint: f"{joint[2:]}Nub" for joint in MODEL.skeleton.names if "tip" in joint}
    character = load_character(cal3d_file(names, path, version=version))
    assert character.measurements["stature"] == pytest.approx(1.75)
    assert_moves_like_the_model(character, character.rig.scale / 0.0254)
    assert character.rig.scale / 0.0254 == pytest.approx(1.75 / MODEL.measurements["stature"], rel=0.02)
    assert_exported_as_solved(character)
    assert validated(Path("out.glb"))["numErrors"] == 0


def test_a_bare_skeleton_wears_the_skin_of_the_body_it_was_made_from():
    file = write("c.xml", f'<Character rig="{cal3d_file(scheme("biped"), "rig.xsf")}" sex="female"/>')
    character, ours = load_character(file, MODEL.measurements["stature"]), fit_skin(MODEL)
    arms = np.abs(ours.vertices[:, 1]) > 0.25
    assert np.linalg.norm(fit_skin(character).vertices - ours.vertices, axis=1)[arms].max() < 0.025


def test_a_rigs_bvh_has_its_own_bones_where_its_glb_has_them():
    motion, glb = contorted(load_character(rig_file(scheme("biped"), parents=BIPED, unit=0.01), 1.5))
    Path("out.bvh").write_bytes(to_bvh(motion))
    places = read_bvh("out.bvh", range(len(glb.times)))
    assert len(places) > 45
    for name, track in places.items():
        assert track == pytest.approx(glb.positions(name.replace("_", " ")), abs=2e-5), name


def test_a_character_file_names_bones_and_sets_the_height(cli):
    names = scheme("mixamo") | {"l_wrist": "Paw", "l_index1": "LeftHandRing1", "l_ring1": "LeftHandIndex1"}
    rig_file(names)
    bones = "".join(f'<Bone joint="{joint}" name="{names[joint]}"/>' for joint in ("l_wrist", "l_index1", "l_ring1"))
    file = write("ann.xml", f'<Character rig="rig.glb" height="1500" units="mm">{bones}</Character>')
    character, expected = load_character(file), without(names, "v")
    assert (character.name, found(character, expected)) == ("ann", expected)
    assert np.ptp(fit_skin(character).vertices[:, 2]) == pytest.approx(1.5)
    assert load_character(file, 2.0).measurements["stature"] == pytest.approx(2.0)
    assert cli("check", file, "rig.glb")[:2] == (0, "ann.xml: a valid character\nrig.glb: a valid rig\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('rig="rig.glb">\n<Bone joint="r_wirst" name="hand_r"/>', "c.xml:2: unknown joint 'r_wirst'; did you mean"),
        ('rig="rig.glb">\n<Bone joint="r_wrist" name="hand_rr"/>', "c.xml:2: unknown bone 'hand_rr'; did you mean"),
        ('rig="rig.glb"><Bone joint="r_elbow" name="calf_r"/>', "r_elbow ('calf_r') must hang from r_shoulder"),
        ('rig="rig.glb" height="175">', "c.xml:1: a rig's height lies between 0.3 and 10 m, not 175"),
        ('rig="rig.glb" percentile="5">', "c.xml:1: a rig has its own measurements"),
        ('sex="male" height="1.8">', "c.xml:1: height and <Bone> belong to a rig"),
        (">", "c.xml:1: <Character> needs the attribute sex, or a rig"),
    ],
)
def test_a_wrong_character_file_is_explained(cli, text, message):
    rig_file(scheme("unreal"))
    code, _, error = cli("check", write("c.xml", f"<Character {text}</Character>"))
    assert code == 2
    assert message in error


def test_a_rig_that_will_not_do_is_told_what_it_lacks(cli):
    def complaint(path):
        code, _, error = cli("replay", task_file('<Wait duration="1"/>'), "-c", path)
        assert (code, error.startswith(f"{path}:"), error.count("\n")) == (2, True, 1)
        return error

    lacking = without(scheme("unreal"), "l_wrist", "l_thumb", "l_index", "l_middle", "l_ring", "l_pinky", "r_knee")
    assert "no bone was found for r_knee, l_wrist;" in complaint(rig_file(lacking))
    file = read_gltf(rig_file(scheme("unreal")))
    file.nodes[1]["scale"] = [1, 2, 1]
    assert "'spine_01' is scaled unevenly" in complaint(save(file, "uneven.glb"))
    file.nodes[5]["children"] = [0]
    assert "don't form a tree" in complaint(save(file, "loop.glb"))
    file.json["extensionsRequired"] = ["KHR_draco_mesh_compression"]
    assert "export the file without it" in complaint(save(file, "draco.glb"))
    file = read_gltf(rig_file(scheme("unreal")))
    del file.nodes[-1]["skin"]
    assert "export it with its skin weights" in complaint(save(file, "unskinned.glb"))
    assert "export this one as a GLB" in complaint(write("ann.fbx", "Kaydara FBX Binary"))
    Path("short.glb").write_bytes(Path("rig.glb").read_bytes()[:9000])
    assert "cut short" in complaint("short.glb")
    assert "not a glTF file" in complaint(write("text.vrm", "hello"))
    assert "x.xsf:2: a bone needs a <PARENTID>" in complaint(write("x.xsf", "<SKELETON>\n<BONE/></SKELETON>"))
    Path("x.csf").write_bytes(struct.pack("<4s2i", b"CSF", 700, 2**30))
    assert "can't be read as a rig" in complaint("x.csf")


def test_a_giant_is_warned_of_and_only_rigs_take_a_height(cli):
    file, task = read_gltf(rig_file(scheme("unreal"))), task_file('<Wait duration="0.1"/>')
    file.nodes[file.roots[0]]["scale"] = [3] * 3
    assert "m tall, which is no human size; --height" in cli("replay", task, "-c", save(file, "giant.glb"))[2]
    assert "warning" not in cli("replay", task, "-c", "giant.glb", "--height", 1.75)[2]
    assert cli("replay", task, "-c", "male-p50", "--height", 1.75)[0] == 2


def holding(file, bone, size):
    """With a box called Prop that hangs from a bone."""
    box = trimesh.creation.box(size)
    primitive = {"attributes": {"POSITION": file.accessor(box.vertices, bounds=True)}}
    mesh = file.add("meshes", primitives=[primitive | {"indices": file.accessor(box.faces.ravel(), "<u2")}])
    parent = next(node for node in file.nodes if node["name"] == bone)
    parent.setdefault("children", []).append(file.add("nodes", name="Prop", mesh=mesh))
    return save(file, "holding.glb")


@pytest.mark.parametrize("bone", ["hand_r", "index_03_r", "spine_03"])
def test_what_a_rig_carries_changes_neither_its_height_nor_its_hand(bone, caplog):
    plain = load_character(rig_file(scheme("unreal")), 1.7)
    laden = load_character(holding(read_gltf(Path("rig.glb")), bone, [3, 3, 3]), 1.7)
    assert laden.rig.scale == pytest.approx(plain.rig.scale)
    assert laden.hands["right"].bones == pytest.approx(plain.hands["right"].bones)
    assert ("'Prop' is taken for a prop" in caplog.text) == (bone != "spine_03")
    assert "Prop" in contorted(laden)[1].names


def test_a_hat_counts_towards_the_height_and_a_ring_is_part_of_the_hand(caplog):
    plain = load_character(rig_file(scheme("unreal")))
    hatted = load_character(holding(read_gltf(Path("rig.glb")), "head", [0.5] * 3))
    assert hatted.measurements["stature"] > plain.measurements["stature"] + 0.05
    ringed = load_character(holding(read_gltf(Path("rig.glb")), "ring_01_r", [0.02] * 3))
    assert (len(ringed.rig.skin.vertices), caplog.text) == (len(plain.rig.skin.vertices) + 8, "")


def test_a_rig_with_its_names_on_the_wrong_sides_still_faces_forward(caplog):
    names, other = scheme("unreal"), {"r_": "l_", "l_": "r_"}
    mirrored = {joint: names[other.get(joint[:2], joint[:2]) + joint[2:]] for joint in names}
    character = load_character(rig_file(mirrored))
    assert found(character, ["r_wrist", "l_hip"]) == {"r_wrist": "hand_l", "l_hip": "thigh_r"}
    assert_moves_like_the_model(character)
    assert "the sides are swapped" in caplog.text
    mapped = write("c.xml", '<Character rig="rig.glb"><Bone joint="r_wrist" name="hand_r"/></Character>')
    assert found(load_character(mapped), ["r_wrist"]) == {"r_wrist": "hand_r"}
    assert "its feet point backwards" in caplog.text


def test_bones_that_were_guessed_are_named(cli):
    assert f"r_elbow = '{nonsense()['r_elbow']}'" in cli("check", rig_file(nonsense()))[2]
    assert cli("check", rig_file(scheme("mixamo")))[2] == ""


def source_json(path):
    content = path.read_bytes()
    return json.loads(content[20 : 20 + int.from_bytes(content[12:16], "little")])


@pytest.mark.parametrize("which", SHARED)
def test_each_shared_rig_drives_the_cockpit_and_keeps_its_file(data, which):
    path = data / "characters" / SHARED[which]
    replay = actioncap.replay_actions(COCKPIT, path, height=1.75)
    failures = [result for result in replay.results if not result.ok]
    assert len(failures) <= (which in ("bunny", "zombie")), failures
    (output,) = replay.save("drive.glb")
    before, after = validated(path), validated(output)
    assert after["numErrors"] == 0
    assert after["numWarnings"] <= before["numWarnings"]
    source, exported = source_json(path), source_json(output)
    for kind in ("nodes", "skins", "meshes", "materials", "textures", "images"):
        assert exported.get(kind, [])[: len(source.get(kind, []))] == source.get(kind, []), kind
    assert exported.get("extensions") == source.get("extensions")
    assert path.read_bytes()[-4000:-8] in output.read_bytes()
    assert_exported_as_solved(load_character(path, 1.75), with_skin=which != "woman")


@pytest.mark.parametrize("which", SHARED)
def test_a_shared_rigs_bent_index_finger_has_its_tip_on_the_skin(data, which):
    character = load_character(data / "characters" / SHARED[which], 1.75)
    skeleton, skin = character.skeleton, fit_skin(character)
    frames = skeleton.frames(np.eye(4), skeleton.posture(r_index1_flexion=30, r_index2_flexion=30, r_index3_flexion=30))
    faces = skin.posed(frames)[skin.faces["skin"]]
    tip = np.tile(frames[skeleton.index["r_index_distal_tip"], :3, 3], (len(faces), 1))
    assert np.nanmin(np.linalg.norm(closest_point(faces, tip) - tip, axis=1)) < 0.006
    assert character.hands["right"].mitten == (which == "vrm")


def test_the_compressed_woman_is_the_plain_one(data):
    packed, plain = (load_character(data / f"characters/valid/Asian_F_1_Casual{n}.glb") for n in ("", ".plain"))
    assert fit_skin(packed).vertices == pytest.approx(fit_skin(plain).vertices, abs=1e-5)
    assert packed.measurements["stature"] == pytest.approx(1.72, abs=0.005)
    assert_exported_as_solved(plain)


def test_the_page_shows_a_rigs_textures_and_follows_its_hand(browser, data):
    woman = data / "characters" / SHARED["woman"]
    actioncap.replay_actions(task_file('<Wait duration="0.1"/>'), woman).save("page.html")
    page, trouble = open_page(browser, "page.html")
    page.select_option("#view", "r_middle1")
    red, green, blue = np.median(picture(page)[140:180, 430:470], axis=(0, 1))
    assert red > green + 20 > blue + 25  # skin, where an untextured hand would be grey
    assert trouble == []
    page.close()


def test_a_replay_never_overwrites_the_rig(cli):
    rig_file(scheme("mixamo"), "own.glb")
    before = Path("own.glb").read_bytes()
    code, _, error = cli("replay", task_file('<Wait duration="0.1"/>'), "-c", "own.glb", "-o", "own.glb")
    assert (code, "not overwritten" in error, Path("own.glb").read_bytes()) == (2, True, before)
