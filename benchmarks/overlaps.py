"""How deep the skin and the moving objects of an exported GLB get into the objects, by libigl. Metres."""

from collections.abc import Iterator
from typing import NamedTuple

import igl
import numpy as np
import trimesh

from benchmarks.glb import Glb

# A moving object's surface is sampled at least this densely.
SPACING = 0.015
# The part of the body that each bone's skin belongs to, by a word in its name. All else is the trunk.
PARTS = {
    "hand": ("wrist", "thumb", "index", "middle", "ring", "pinky"),
    "forearm": ("elbow", "forearm"),
    "upper arm": ("shoulder", "upperarm"),
    "head": ("skull", "eyeball"),
    "leg": ("hip", "knee", "ankle", "root", "sacroiliac"),
}


class Overlap(NamedTuple):
    depth: float
    time: float


def overlaps(glb: Glb, every: int = 2) -> dict[tuple[str, str], Overlap]:
    """The deepest of each part of the body, or object, in each other object, from one key in so many."""
    frames, solids = np.arange(0, len(glb.times), every), solids_of(glb)
    poses = {name: glb.poses(name)[frames] for name in solids}
    found: dict[tuple[str, str], Overlap] = {}

    def measure(points: np.ndarray, labels: np.ndarray, sample: int, names: list[str]) -> None:
        for name in names:
            pose = poses[name][sample]
            for inside, depths in _depths((points - pose[:3, 3]) @ pose[:3, :3], solids[name]):
                for label in np.unique(labels[inside]):
                    overlap = Overlap(depths[labels[inside] == label].max(), float(glb.times[frames[sample]]))
                    found[str(label), name] = max(found.get((label, name), overlap), overlap)

    parts = np.array([_part_of(bone) for bone in glb.bones()])
    for sample, frame in enumerate(frames):
        measure(glb.skin(int(frame)), parts, sample, list(solids))
    for name, track in poses.items():
        if len(moving := np.flatnonzero(np.abs(np.diff(track, axis=0)).max(axis=(1, 2)) > 1e-5) + 1):
            whole = trimesh.Scene(solids[name]).to_mesh()
            surface = trimesh.remesh.subdivide_to_size(whole.vertices, whole.faces, SPACING)[0]
            surface = surface[np.unique(np.round(3 * surface / SPACING), axis=0, return_index=True)[1]]
            others = [other for other in solids if other.split(".")[0] != name.split(".")[0]]
            for sample in moving.tolist():
                points = surface @ track[sample, :3, :3].T + track[sample, :3, 3]
                measure(points, np.full(len(points), name), sample, others)
    return found


def solids_of(glb: Glb) -> dict[str, list[trimesh.Trimesh]]:
    """Each object's closed solids, in its own frame."""
    names = [node["name"] for node in glb.json["nodes"] if "mesh" in node and "skin" not in node]
    return {name: [trimesh.Trimesh(*primitive) for primitive in glb.primitives(name)] for name in names}


def _depths(points: np.ndarray, solids: list[trimesh.Trimesh]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each solid that has some of the points in it: their indices and depths."""
    bounds = np.array([solid.bounds for solid in solids])
    near = _between(points, np.arange(len(points)), bounds[:, 0].min(axis=0), bounds[:, 1].max(axis=0))
    for solid, (lower, upper) in zip(solids, bounds, strict=True):
        if len(boxed := _between(points, near, lower, upper)):
            inside = boxed[np.abs(igl.winding_number(solid.vertices, solid.faces, points[boxed])) > 0.5]
            if len(inside):
                yield inside, np.sqrt(igl.point_mesh_squared_distance(points[inside], solid.vertices, solid.faces)[0])


def _between(points: np.ndarray, among: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """Those of some indices whose points are in a box."""
    for along, low, high in zip(points.T, lower, upper, strict=True):
        among = among[((values := along[among]) > low) & (values < high)]
    return among


def _part_of(bone: str) -> str:
    return next((part for part, words in PARTS.items() if any(word in bone for word in words)), "trunk")
