"""A user's body animation with fingers added. The body's own keys, names and hierarchy stay as they were read."""

import warnings
from collections.abc import Iterator, Mapping
from functools import cache, partial

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from actioncap.body.hand import Side
from actioncap.export.assembly import add_object, add_skin, y_up
from actioncap.export.bvh import block
from actioncap.export.glb import varies
from actioncap.export.retarget import unpack
from actioncap.geometry.transforms import invert, make_pose, rows_from_poses
from actioncap.gltf.animation import Clip
from actioncap.gltf.document import TO_Y_UP
from actioncap.replay.stage import Stage
from actioncap.simulation.handover.animation import Animation

Postures = Mapping[Side, np.ndarray]  # (frames, 22)
_TURNS = ("Zrotation", "Xrotation", "Yrotation")


def fingered_glb(animation: Animation, postures: Postures, stage: Stage | None) -> bytes:
    """With those of the stage's objects that the file lacks. A bare skeleton is dressed in our own skin."""
    rig, file = animation.rig, animation.rig.file.copy()
    clip, times = Clip(file, animation.clip.index), file.accessor(animation.times, bounds=True)
    for node, turns in _turns(animation, postures):
        unpack(file, node, rig.armature.local[node])
        clip.set_keys(node, "rotation", times, rows_from_poses(make_pose(rotation=turns))[:, 3:])
    if rig.bare:
        nodes = rig.armature.below(rig.nodes["humanoid_root"])
        slots = np.array([nodes.index(rig.nodes[name]) for name in rig.skeleton.names])
        add_skin(file, "actioncap_skin", rig.skin, nodes, TO_Y_UP @ rig.armature.bound[nodes], slots[rig.skin.joints])
    mesh_of = cache(partial(add_object, file))
    for name, item in stage.scene.objects.items() if stage else ():
        if stage and (animation.bvh or animation.prop(name) is None):
            rows = rows_from_poses(y_up(stage.track(name)))
            tracks = {"translation": rows[:, :3] / rig.scale, "rotation": rows[:, 3:]}
            rest = {path: track[0].tolist() for path, track in tracks.items()}
            node = file.add("nodes", name=name, mesh=mesh_of(item.annotation), scale=[1 / rig.scale] * 3, **rest)
            file.roots.append(node)
            for path in (path for path, track in tracks.items() if varies(track)):
                clip.set_keys(node, path, times, tracks[path])
    return file.to_bytes()


def fingered_bvh(animation: Animation, postures: Postures) -> bytes:
    """In the unit, the axes and the frame rate of the BVH that was read."""
    bvh, armature, nodes = animation.bvh, animation.rig.armature, animation.rig.file.nodes
    assert bvh
    columns = iter(bvh.values.T)
    channels = {joint: [(name, next(columns)) for name in own] for joint, own in enumerate(bvh.channels)}
    times = (bvh.frame_time * np.arange(len(bvh.values))).clip(*animation.times[[0, -1]])
    for node, turns in _turns(animation, postures):
        order = [name for name, _ in channels.get(node, ()) if name in _TURNS]
        order = order if sorted(order) == sorted(_TURNS) else list(_TURNS)
        with warnings.catch_warnings(action="ignore"):  # at gimbal lock the angles are still right, only not unique
            angles = Slerp(animation.times, Rotation.from_matrix(turns))(times).as_euler("".join(it[0] for it in order))
        kept = [channel for channel in channels.get(node, ()) if channel[0] not in _TURNS]
        channels[node] = [*kept, *zip(order, np.degrees(np.unwrap(angles, axis=0)).round(4).T + 0.0, strict=True)]
    values = list[np.ndarray]()

    def is_end(node: int) -> bool:
        named = node < len(bvh.names) and not bvh.names[node].endswith("_end")
        return not (named or channels.get(node) or armature.children[node])

    def joint(node: int, keyword: str) -> list[str]:
        own, offset = channels.get(node, []), bvh.offsets[node] if node < len(bvh.names) else nodes[node]["translation"]
        place = f"OFFSET {_numbers(np.asarray(offset) if node < len(bvh.names) else np.round(offset, 6))}"
        if is_end(node):
            return block("End Site", [place])
        values.extend(column for _, column in own)
        # A joint has either an end or joints below it, so a wrist loses its end as it gains fingers.
        children = armature.children[node]
        children = [child for child in children if not is_end(child)] or children
        inner = [line for child in children for line in joint(child, "JOINT")]
        listed = " ".join(["CHANNELS", str(len(own)), *(name for name, _ in own)])
        return block(f"{keyword} {armature.names[node]}", [place, listed, *inner])

    head = [line for root in np.flatnonzero(bvh.parents < 0).tolist() for line in joint(root, "ROOT")]
    timing = f"Frames: {len(times)}", f"Frame Time: {_numbers(np.array([bvh.frame_time]))}"
    return "\n".join(["HIERARCHY", *head, "MOTION", *timing, *map(_numbers, np.column_stack(values)), ""]).encode()


def _turns(animation: Animation, postures: Postures) -> Iterator[tuple[int, np.ndarray]]:
    """Each finger bone, and its rotations (frames, 3, 3) on its parent."""
    rig = animation.rig
    for side, angles in postures.items():
        skeleton = rig.hands[side].skeleton
        frames = skeleton.frames(np.eye(4), angles)
        for node in animation.finger_nodes(side):
            above, own = (
                frames[:, skeleton.index[rig.skeleton.names[rig.follows[each]]]]
                @ (invert(rig.skin.bind[rig.follows[each]]) @ rig.armature.bound[each])
                for each in (rig.armature.parents[node], node)
            )
            turns = (np.linalg.inv(above) @ own)[:, :3, :3]
            rest = rig.armature.local[node, :3, :3]
            scale = rig.file.nodes[node].get("scale", np.linalg.norm(rest, axis=0) * np.sign(np.linalg.det(rest)))
            yield node, turns / scale


def _numbers(values: np.ndarray) -> str:
    """Each with the fewest digits that give it back exactly, and no exponent, which some readers stumble on."""
    text = " ".join(map(repr, values.tolist()))
    return " ".join(np.format_float_positional(value, trim="0") for value in values) if "e" in text else text
