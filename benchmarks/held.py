"""An exported hand on an object, judged with no help from actioncap. Metres, in the scene's axes."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import igl
import numpy as np
import trimesh
from scipy.optimize import linprog

from benchmarks.glb import Glb

FRICTION, CONE_EDGES = 0.5, 8
# Skin within the first distance of the object touches it. The skin is sampled at least as finely as the second.
TOUCHING, SPACING = 0.0015, 0.002
DIGITS = ("thumb", "index", "middle", "ring", "pinky")
BONES = ("wrist", *(f"{digit}{number}" for digit in DIGITS for number in (1, 2, 3)))


class Samples(NamedTuple):
    """Points all over the skin."""

    points: np.ndarray
    normals: np.ndarray
    bones: np.ndarray
    distances: np.ndarray  # from the object; negative inside
    faces: np.ndarray  # the object's nearest
    places: np.ndarray  # on those


@dataclass(frozen=True, eq=False)
class Held:
    skin: trimesh.Trimesh  # the right hand's
    bones: np.ndarray  # (faces,) indices into BONES
    joints: dict[str, np.ndarray]  # the pose of each of the BONES
    thing: trimesh.Trimesh

    @classmethod
    def read(cls, glb: Glb, frame: int, name: str, thing: trimesh.Trimesh) -> "Held":
        primitive = glb.json["meshes"][next(node["mesh"] for node in glb.json["nodes"] if "skin" in node)]["primitives"]
        joints, weights = (glb.array(primitive[0]["attributes"][key]) for key in ("JOINTS_0", "WEIGHTS_0"))
        nodes = np.array(glb.json["skins"][0]["joints"])[joints]
        shares = np.array([(weights * (nodes == glb.names.index(f"r_{bone}"))).sum(axis=1) for bone in BONES]).T
        faces = glb.array(primitive[0]["indices"]).reshape(-1, 3)
        faces = faces[(shares.sum(axis=1) > 0.5)[faces].all(axis=1)]
        return cls(
            trimesh.Trimesh(glb.skin(frame), faces, process=False),
            shares[faces].sum(axis=1).argmax(axis=1),
            {bone: glb.poses(f"r_{bone}")[frame] for bone in BONES},
            thing.copy().apply_transform(glb.poses(name)[frame]),
        )

    @cached_property
    def centre_of_mass(self) -> np.ndarray:
        return np.asarray(self.thing.center_mass)

    def depth(self, table: float) -> float:
        """How far the skin goes into the object, or below the table's top."""
        return float(max(-self.samples.distances.min(), table - self.samples.points[:, 2].min(), 0.0))

    def cut(self) -> float:
        """How far the object goes into the hand. A thin wall can do that with no skin deep in it."""
        points = trimesh.remesh.subdivide_to_size(self.thing.vertices, self.thing.faces, 2 * SPACING)[0]
        inside = points[np.abs(igl.fast_winding_number(self.skin.vertices, self.skin.faces, points)) > 0.8]
        pierced = igl.point_mesh_squared_distance(inside, self.skin.vertices, self.skin.faces)[0] if len(inside) else 0
        return float(np.sqrt(np.max(pierced)))

    @cached_property
    def contacts(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """For each bone that touches, its one nearest place on the object and the inward normal there."""
        _, normals, bones, distances, faces, places = self.samples
        # Across a thin rim the nearest face may look the wrong way, so it must face the skin.
        distances = np.where(np.vecdot(normals, self.thing.face_normals[faces]) < -0.5, distances, np.inf)
        by_bone = np.where(bones == np.arange(len(BONES))[:, None], distances, np.inf)
        return {
            bone: (places[i], -self.thing.face_normals[faces[i]])
            for bone, i, gap in zip(BONES, by_bone.argmin(axis=1), by_bone.min(axis=1), strict=True)
            if gap < TOUCHING
        }

    def is_in_force_closure(self) -> bool:
        """Whether hard point contacts can balance any load: their cones span all six freedoms, and cancel out."""
        turns, wrenches = np.arange(CONE_EDGES) * 2 * np.pi / CONE_EDGES, list[np.ndarray]()
        for place, normal in self.contacts.values():
            edges = normal + FRICTION * np.column_stack([np.cos(turns), np.sin(turns)]) @ np.linalg.svd([normal])[2][1:]
            wrenches.extend(np.hstack([edges, np.cross(place - self.centre_of_mass, edges) / self.thing.scale]))
        if len(self.contacts) < 3 or np.linalg.matrix_rank(wrenches, 1e-3) < 6:
            return False
        return bool(
            linprog(np.ones(len(wrenches)), A_eq=np.transpose(wrenches), b_eq=np.zeros(6), bounds=(1, 1e3)).success
        )

    @cached_property
    def samples(self) -> Samples:
        vertices, faces, origins = trimesh.remesh.subdivide_to_size(
            self.skin.vertices, self.skin.faces, SPACING, return_index=True
        )
        used, first = np.unique(faces, return_index=True)
        own = origins[first // 3]
        return Samples(vertices[used], self.skin.face_normals[own], self.bones[own], *self.nearest(vertices[used]))

    def nearest(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For points (n, 3): their signed distances from the object, its nearest faces, and the places on those."""
        sign = igl.SIGNED_DISTANCE_TYPE_FAST_WINDING_NUMBER
        signed, faces, places, _ = igl.signed_distance(points, self.thing.vertices, self.thing.faces, sign)
        return np.copysign(np.linalg.norm(points - places, axis=1), signed), faces, places
