"""Bakes MakeHuman's mesh, morphs and skin weights into the arrays that `actioncap.body.template` reads."""

import gzip
import json
import re
import zipfile
from collections import defaultdict
from pathlib import Path

import numpy as np

DIGITS = ("thumb", "index", "middle", "ring", "pinky")
GIRTH_MORPHS = {
    "chestcircumference": "torso/measure-bust-circ",
    "waistcircumference": "torso/measure-waist-circ",
    "buttockcircumference": "torso/measure-hips-circ",
    "thighcircumference": "legs/measure-thigh-circ",
    "calfcircumference": "legs/measure-calf-circ",
    "bicepscircumferenceflexed": "arms/measure-upperarm-circ",
}
# MakeHuman's bones, by prefix, and the H-Anim joints that share their weight. The rest are bones of the face.
BONE_JOINTS = {
    "root": ["humanoid_root"],
    "pelvis": ["humanoid_root"],
    "spine05": ["humanoid_root"],
    "spine04": ["vl5"],
    "spine03": ["vl2"],
    "spine02": ["vt11"],
    "spine01": ["vt6"],
    "breast": ["vt6"],
    "neck": ["vc7"],
    "clavicle": ["{}_sternoclavicular"],
    "shoulder01": ["{}_sternoclavicular", "{}_sternoclavicular", "{}_upperarm_twist"],
    "upperarm01": ["{}_upperarm_twist"],
    "upperarm02": ["{}_shoulder"],
    "lowerarm01": ["{}_elbow"],
    "lowerarm02": ["{}_forearm_twist"],
    "wrist": ["{}_wrist"],
    "metacarpal": ["{}_wrist"],
    **{f"finger{d + 1}-{n}": [f"{{}}_{digit}{n}"] for d, digit in enumerate(DIGITS) for n in (1, 2, 3)},
    "upperleg": ["{}_hip"],
    "lowerleg": ["{}_knee"],
    "foot": ["{}_ankle"],
    "toe": ["{}_ankle"],
}
TRUNK_CUBES = {
    "vl5": "spine-4",
    "vl2": "spine-3",
    "vt11": "spine-2",
    "vt6": "spine-1",
    "vc7": "neck",
    "skullbase": "head",
}
LIMB_CUBES = {
    "eyeball_joint": "eye",
    "sternoclavicular": "clavicle",
    "shoulder": "shoulder",
    "elbow": "elbow",
    "wrist": "hand",
    "hip": "upper-leg",
    "knee": "knee",
    "ankle": "ankle",
    **{f"{digit}{n}": f"finger-{d + 1}-{n}" for d, digit in enumerate(DIGITS) for n in (1, 2, 3)},
    **{f"{digit}_distal_tip": f"finger-{d + 1}-4" for d, digit in enumerate(DIGITS)},
}
# Skin is kept this far (decimetres) under the suit's cuffs and collar, so that no gap opens there.
SUIT_OVERLAP = 0.18


def bake(data: zipfile.Path, target: Path) -> None:
    """Write the template. Its points are the drawn vertices, then the joint centres; metres, X forward, Z up."""
    base, groups = _read_obj(data / "3dobjs/base.obj")
    joints, weights = _read_weights(data / "rigs/standard/weights.default.json", len(base))
    hem = _hem(groups["helper-tights"])
    skin = _uncovered(base, groups["body"], base[hem], joints, weights)
    # A hem moves exactly as the skin under it does, or a bent wrist would come through its cuff.
    suit, bare = np.unique(groups["helper-tights"]), np.unique(skin)
    distances = np.linalg.norm(base[suit, None] - base[bare], axis=-1)
    over_skin = distances.min(axis=1) < SUIT_OVERLAP
    weights[suit[over_skin]] = weights[bare[distances[over_skin].argmin(axis=1)]]
    parts = {
        "skin": skin,
        "suit": groups["helper-tights"],
        "eyes": np.vstack([groups["helper-l-eye"], groups["helper-r-eye"]]),
    }
    drawn = np.unique(np.vstack(list(parts.values())))
    cubes = TRUNK_CUBES | {f"{s}_{joint}": f"{s}-{cube}" for s in "rl" for joint, cube in LIMB_CUBES.items()}

    def points(vertices: np.ndarray) -> np.ndarray:
        centres = [vertices[np.unique(groups[f"joint-{cube}"])].mean(axis=0) for cube in cubes.values()]
        return (np.vstack([vertices[drawn], centres])[:, [2, 0, 1]] / 10).astype(np.float32)

    def morph(name: str) -> np.ndarray:
        offsets = np.zeros_like(base)
        rows = np.loadtxt(gzip.decompress((data / f"targets/{name}.target.gz").read_bytes()).splitlines(), ndmin=2)
        offsets[rows[:, 0].astype(int)] = rows[:, 1:]
        return offsets

    arrays = {name: np.searchsorted(drawn, _triangles(quads)).astype(np.uint16) for name, quads in parts.items()}
    for sex in ("female", "male"):
        adults = [morph(f"macrodetails/{origin}-{sex}-young") for origin in ("african", "asian", "caucasian")]
        arrays[sex] = points(base + np.mean(adults, axis=0))
        build = f"macrodetails/universal-{sex}-young-averagemuscle"
        arrays[f"{sex}_weight"] = np.stack([points(morph(f"{build}-{end}weight")) for end in ("min", "max")])
    for girth, name in GIRTH_MORPHS.items():
        arrays[girth] = np.stack([points(morph(f"{name}-{end}")) for end in ("decr", "incr")])
    strongest = np.argsort(-weights[drawn], axis=1)[:, :4]
    shares = np.take_along_axis(weights[drawn], strongest, axis=1)
    arrays["influences"] = strongest.astype(np.uint8)
    arrays["weights"] = (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)
    arrays["bones"] = np.array(joints)
    arrays["centres"] = np.array(list(cubes))
    np.savez_compressed(target, allow_pickle=False, **arrays)


def _read_obj(path: zipfile.Path) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    vertices, groups, group = [], defaultdict(list), ""
    for kind, *values in filter(None, map(str.split, path.read_text(encoding="utf-8").splitlines())):
        if kind == "v":
            vertices.append([float(value) for value in values])
        elif kind == "g":
            group = values[0]
        elif kind == "f":
            groups[group].append([int(value.split("/")[0]) - 1 for value in values])
    return np.array(vertices), {name: np.array(quads) for name, quads in groups.items()}


def _read_weights(path: zipfile.Path, count: int) -> tuple[list[str], np.ndarray]:
    columns: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(count))
    for bone, pairs in json.loads(path.read_bytes())["weights"].items():
        joints = next((joints for prefix, joints in BONE_JOINTS.items() if bone.startswith(prefix)), ["skullbase"])
        for joint in joints:
            for vertex, weight in pairs:
                columns[joint.format(bone[-1].lower())][vertex] += weight / len(joints)
    return list(columns), np.column_stack(list(columns.values()))


def _hem(suit: np.ndarray) -> np.ndarray:
    """The vertices along the suit's openings."""
    edges = np.sort(np.stack([suit, np.roll(suit, 1, axis=1)], axis=-1).reshape(-1, 2), axis=1)
    unique, uses = np.unique(edges, axis=0, return_counts=True)
    return np.unique(unique[uses == 1])


def _uncovered(
    base: np.ndarray, body: np.ndarray, hem: np.ndarray, joints: list[str], weights: np.ndarray
) -> np.ndarray:
    """The quads of the head and hands: those beyond the suit's openings, and a margin inside them."""
    bare = [bool(re.search(r"skullbase|wrist|[a-z]{4}\d", joint)) for joint in joints]
    near_hem = np.linalg.norm(base[:, None] - hem, axis=-1).min(axis=1) < SUIT_OVERLAP
    neck = (weights[:, joints.index("vc7")] > 0.5) & (base[:, 1] > np.median(hem[hem[:, 1] > hem[:, 1].mean(), 1]))
    return body[((weights[:, bare].sum(axis=1) > 0.3) | near_hem | neck)[body].any(axis=1)]


def _triangles(quads: np.ndarray) -> np.ndarray:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
