"""A chain of ours as a robot, for MuJoCo's forward kinematics and for mink's and PyBullet's inverse kinematics."""

import tempfile
from pathlib import Path

import mink
import mujoco
import numpy as np
import pybullet
from scipy.spatial.transform import Rotation

from actioncap.body.skeleton import Skeleton
from actioncap.geometry.transforms import rpy_from_rotation

# mink's costs: a radian weighs as this many metres, as it does in replay; and a light pull to the stance.
ORIENTATION_COST, POSTURE_COST = 0.057, 1e-3
# Where it may iterate, it stops within these metres and radians.
CLOSE_ENOUGH = 1e-4, 1e-3
# PyBullet is three times as fast with this damping as with its default, and more exact.
DAMPING = 0.01
_INERTIAL = '<inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>'


class Robot:
    """Both libraries read the one URDF. Angles are (frames, hinges) and poses (frames, 4, 4) of the last link."""

    def __init__(self, chain: Skeleton, root: np.ndarray, limits: np.ndarray, start: np.ndarray) -> None:
        self._limits, self._start, self._end = limits, start, chain.angle_names[-1]
        urdf = _urdf(chain, root, limits)
        self._model = mujoco.MjModel.from_xml_string(urdf)
        self._client = pybullet.connect(pybullet.DIRECT)
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "chain.urdf")).write_text(urdf, encoding="utf-8")
            self._body = pybullet.loadURDF(str(path), useFixedBase=True, physicsClientId=self._client)

    def wrists(self, angles: np.ndarray) -> np.ndarray:
        data, poses = mujoco.MjData(self._model), np.tile(np.eye(4), (len(angles), 1, 1))
        for posture, pose in zip(angles, poses, strict=True):
            data.qpos[:] = posture
            mujoco.mj_kinematics(self._model, data)
            pose[:3, :3], pose[:3, 3] = data.body(self._end).xmat.reshape(3, 3), data.body(self._end).xpos
        return poses

    def mink(self, targets: np.ndarray, most_steps: int) -> np.ndarray:
        configuration, limits = mink.Configuration(self._model, self._start), [mink.ConfigurationLimit(self._model)]
        wrist = mink.FrameTask(self._end, "body", 1.0, ORIENTATION_COST)
        posture = mink.PostureTask(self._model, POSTURE_COST)
        posture.set_target(self._start)
        quaternions, angles = Rotation.from_matrix(targets[:, :3, :3]).as_quat(scalar_first=True), []
        for target in np.hstack([quaternions, targets[:, :3, 3]]):
            wrist.set_target(mink.SE3(target))
            for left in reversed(range(most_steps)):
                velocity = mink.solve_ik(configuration, [wrist, posture], 1.0, "daqp", limits=limits)
                configuration.integrate_inplace(velocity, 1.0)
                if left and all(
                    np.linalg.norm(wrist.compute_error(configuration).reshape(2, 3), axis=1) < CLOSE_ENOUGH
                ):
                    break
            angles.append(configuration.q)
        return np.array(angles)

    def pybullet(self, targets: np.ndarray, *, limited: bool) -> np.ndarray:
        """By damped least squares, which knows no limits, or by the null-space method that takes them."""
        (lower, upper), joints, angles = self._limits.T, range(len(self._start)), [self._start.tolist()]
        null_space = {
            "lowerLimits": lower,
            "upperLimits": upper,
            "jointRanges": upper - lower,
            "restPoses": self._start,
        }
        options = {name: values.tolist() for name, values in null_space.items()} if limited else {}
        options["jointDamping"] = [DAMPING] * len(joints)
        quaternions = Rotation.from_matrix(targets[:, :3, :3]).as_quat().tolist()
        for place, quaternion in zip(targets[:, :3, 3].tolist(), quaternions, strict=True):
            now = [[angle] for angle in angles[-1]]
            pybullet.resetJointStatesMultiDof(self._body, joints, now, physicsClientId=self._client)
            angles.append(
                pybullet.calculateInverseKinematics(
                    self._body, joints[-1], place, quaternion, physicsClientId=self._client, **options
                )
            )
        return np.array(angles[1:])


def _urdf(chain: Skeleton, root: np.ndarray, limits: np.ndarray) -> str:
    """A link for each hinge, named after its angle."""
    parts, parent, origin = [f'<link name="base">{_INERTIAL}</link>'], "base", root
    for joint in chain.joints:
        origin = origin @ joint.rest
        for hinge in joint.hinges:
            lower, upper = limits[chain.angle_index[hinge.angle]]
            vectors = origin[:3, 3], rpy_from_rotation(origin[:3, :3]), hinge.axis
            xyz, rpy, axis = (" ".join(map(str, vector)) for vector in vectors)
            parts.append(
                f'<link name="{hinge.angle}">{_INERTIAL}</link><joint name="{hinge.angle}" type="revolute">'
                f'<parent link="{parent}"/><child link="{hinge.angle}"/><origin xyz="{xyz}" rpy="{rpy}"/>'
                f'<axis xyz="{axis}"/><limit lower="{lower}" upper="{upper}" effort="1" velocity="1"/></joint>'
            )
            parent, origin = hinge.angle, np.eye(4)
    return f'<robot name="chain">{"".join(parts)}</robot>'
