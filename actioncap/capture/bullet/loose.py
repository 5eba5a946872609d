"""A free object that falls or is pushed, in a copy of the scene in which everything else stands still."""

import math
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from actioncap.actions.path import GRAVITY
from actioncap.capture.bullet.client import Client
from actioncap.geometry.convex import container_pieces, hull_corners
from actioncap.geometry.shape import Shape
from actioncap.geometry.transforms import angle_between, apply, make_pose, rows_from_poses
from actioncap.scene.model import Poses, Scene, SceneObject

# An object is still when it has kept below these speeds, in m/s and rad/s, for so many seconds.
STILL, STILL_FOR = (0.004, 0.06), 0.1
# What a fingertip weighs and can push with, and how far its flesh gives.
FINGER_MASS, FINGER_FORCE, FLESH = 0.05, 8.0, 0.003
# Further things play no part in a fall, and Bullet takes so many triangles at once.
SURROUNDINGS, TRIANGLES_AT_ONCE = 1.5, 20_000
MOST_CORNERS, MARGIN = 500, 3e-4
_OUT_OF_THE_WAY = make_pose([0.0, 0.0, 1e4])


class Room:
    """A world for one loose object at a time. Each shape is made once, when it is first needed."""

    def __init__(self, client: Client, scene: Scene) -> None:
        self.client, self.scene = client, scene
        self._still: dict[str, tuple[list[int], np.ndarray]] = {}  # each piece's bodies, and where they are
        self._shapes: dict[str | float, int] = {}
        client.setGravity(0, 0, -GRAVITY)
        if scene.floor is not None:
            self.add(client.createCollisionShape(client.GEOM_PLANE), make_pose([0, 0, scene.floor]), 1.0)

    def arrange_round(self, name: str, poses: Poses) -> None:
        """What has no pose is left out."""
        middle = self.scene.objects[name].shape.middle(poses[name])
        for item in self.scene.objects.values():
            apart = math.dist(item.shape.middle(poses[item.id])[:2], middle[:2]) if item.id in poses else math.inf
            counts = name not in (item.id, item.parent) and apart < item.shape.radius + SURROUNDINGS
            pose = poses[item.id] if counts else _OUT_OF_THE_WAY
            if item.id in self._still:
                self._move_still(item.id, pose)
            elif counts:
                self._still[item.id] = self.add_still(item, pose), pose

    def hull(self, item: SceneObject) -> int:
        """About the shape's centre. A container is several, which leave it hollow."""
        if item.id not in self._shapes:
            client, centre = self.client, item.shape.centre
            if pieces := container_pieces(item.shape):
                self._shapes[item.id] = compound(client, [piece - centre for piece in pieces])
            else:
                corners = (_corners(item.shape) - centre).tolist()
                self._shapes[item.id] = client.createCollisionShape(client.GEOM_MESH, vertices=corners)
            # A margin is set through a body but stays with the shape, and the inertia of later bodies depends on it.
            body = self.add(self._shapes[item.id], _OUT_OF_THE_WAY, 1.0)
            client.changeDynamics(body, -1, collisionMargin=MARGIN)
            client.removeBody(body)
        return self._shapes[item.id]

    def ball(self, radius: float) -> int:
        if radius not in self._shapes:
            self._shapes[radius] = self.client.createCollisionShape(self.client.GEOM_SPHERE, radius=radius)
        return self._shapes[radius]

    def add(self, shape: int, pose: np.ndarray, friction: float, mass: float = 0.0) -> int:
        row = rows_from_poses(pose[None])[0].tolist()
        body = self.client.createMultiBody(mass, shape, basePosition=row[:3], baseOrientation=row[3:])
        self.client.changeDynamics(body, -1, lateralFriction=friction)
        return body

    def add_still(self, item: SceneObject, pose: np.ndarray) -> list[int]:
        client, bodies = self.client, []
        for mesh, _, convex in item.annotation.collision:
            pieces = (
                [mesh.vertices] if convex else np.array_split(mesh.triangles, 1 + len(mesh.faces) // TRIANGLES_AT_ONCE)
            )
            for points in (piece.reshape(-1, 3) for piece in pieces):
                indices = {} if convex else {"indices": list(range(len(points)))}
                shape = client.createCollisionShape(client.GEOM_MESH, vertices=points.tolist(), **indices)
                bodies.append(self.add(shape, pose, 1.0))
                client.changeDynamics(bodies[-1], -1, collisionMargin=MARGIN)
        return bodies

    def _move_still(self, name: str, pose: np.ndarray) -> None:
        bodies, before = self._still[name]
        if pose is not before:
            row, self._still[name] = rows_from_poses(pose[None])[0].tolist(), (bodies, pose)
            for body in bodies:
                self.client.resetBasePositionAndOrientation(body, row[:3], row[3:])


class LooseObject:
    """An object's convex hull, with a small ball for each sensor that is near."""

    def __init__(self, room: Room, name: str, poses: Poses) -> None:
        item, self._room, self._client = room.scene.objects[name], room, room.client
        self.pose, self._centre, self._still_for = poses[name], item.shape.centre, 0.0
        room.arrange_round(name, poses)
        friction, mass = item.annotation.friction, item.annotation.mass
        self._body = room.add(room.hull(item), self.pose @ make_pose(self._centre), friction, mass)
        room.client.changeDynamics(self._body, -1, rollingFriction=3e-4, spinningFriction=3e-4)
        self._fingers: dict[tuple[str, int], tuple[int, int]] = {}

    @property
    def is_still(self) -> bool:
        return self._still_for >= STILL_FOR

    def feel(self, spheres: Mapping[tuple[str, int], np.ndarray]) -> None:
        """Each ball is drawn to its sensor with a finger's strength, so a hand tracked inside can't crush it."""
        client = self._client
        for key in self._fingers.keys() - spheres.keys():
            client.removeBody(self._fingers.pop(key)[0])
        for key, sphere in spheres.items():
            *centre, radius = sphere.tolist()
            if key not in self._fingers:
                body = client.createMultiBody(
                    FINGER_MASS, self._room.ball(max(radius - FLESH, radius / 2)), basePosition=centre
                )
                client.changeDynamics(body, -1, lateralFriction=1.0)
                client.setCollisionFilterGroupMask(body, -1, 4, 1)  # it meets only the loose object
                tie = client.createConstraint(body, -1, -1, -1, client.JOINT_FIXED, [0, 0, 0], [0, 0, 0], centre)
                self._fingers[key] = body, tie
            client.changeConstraint(self._fingers[key][1], centre, maxForce=FINGER_FORCE)

    def advance(self, seconds: float) -> np.ndarray:
        self._client.run(seconds)
        position, quaternion = self._client.getBasePositionAndOrientation(self._body)
        rotation = np.reshape(self._client.getMatrixFromQuaternion(quaternion), (3, 3))
        before, self.pose = self.pose, make_pose(position - rotation @ self._centre, rotation)
        shift = math.dist(apply(before, self._centre), position)
        slow = shift <= STILL[0] * seconds and angle_between(before, self.pose) <= STILL[1] * seconds
        self._still_for = self._still_for + seconds if slow else 0.0
        return self.pose

    def leave(self) -> Room:
        """Gives the room, which is then vacant."""
        self.feel({})
        self._client.removeBody(self._body)
        return self._room


def compound(client: Client, pieces: list[np.ndarray]) -> int:
    """The hulls of point sets as one shape. Bullet takes more than a few only as the objects of an OBJ file."""
    lines = []
    for index, points in enumerate(pieces):
        lines += [f"o {index}", *(f"v {x:.6f} {y:.6f} {z:.6f}" for x, y, z in points)]
        lines += [f"f -1 -2 -{corner}" for corner in range(3, len(points) + 1)]
    with TemporaryDirectory() as folder:
        (file := Path(folder, "pieces.obj")).write_text("\n".join(lines) + "\n", encoding="ascii")
        return client.createCollisionShape(client.GEOM_MESH, fileName=str(file))


def _corners(shape: Shape) -> np.ndarray:
    """The corners of the convex hull, thinned for a scan. The flat base of a made object must be whole to stand on."""
    corners = hull_corners(shape.triangles)
    return np.vstack([shape.outline, corners[:: 1 + len(corners) // MOST_CORNERS]])
