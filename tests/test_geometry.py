import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actioncap.geometry import mesh
from actioncap.geometry.shape import Shape
from actioncap.geometry.transforms import Z_UP_FROM, align_points, apply, rotation_from_rpy, rpy_from_rotation
from tests.bench import pose

angles = st.lists(st.one_of(st.floats(-180, 180), st.sampled_from([-90.0, 90.0])), min_size=3, max_size=3)
POINTS = np.random.default_rng(0).uniform(-0.2, 0.2, (500, 3))


def test_roll_comes_before_yaw_about_fixed_axes():
    assert rotation_from_rpy(np.radians([90, 0, 90])) @ [0, 0, 1] == pytest.approx([1, 0, 0])


@given(angles)
def test_written_angles_give_the_same_rotation_even_in_gimbal_lock(degrees):
    rotation = rotation_from_rpy(np.radians(degrees))
    assert rotation_from_rpy(rpy_from_rotation(rotation)) == pytest.approx(rotation, abs=1e-6)


@given(angles)
def test_three_points_give_back_their_pose(degrees):
    moved = pose([1, 2, 3], degrees)
    assert align_points(POINTS[:3], apply(moved, POINTS[:3])) == pytest.approx(moved)


@pytest.mark.parametrize("name", Z_UP_FROM)
def test_each_up_axis_is_turned_to_z_without_mirroring(name):
    up = np.eye(3)["xyz".index(name[-1])] * (-1 if name[0] == "-" else 1)
    assert Z_UP_FROM[name] @ up == pytest.approx([0, 0, 1])
    assert np.linalg.det(Z_UP_FROM[name]) == pytest.approx(1)


def test_distance_to_a_placed_box_is_the_formula():
    size, placed = np.array([0.3, 0.2, 0.1]), pose([1, 0, 2], [10, 20, 30])
    beyond = np.abs(POINTS) - size / 2
    expected = np.linalg.norm(np.maximum(beyond, 0), axis=1) + np.minimum(beyond.max(axis=1), 0)
    assert Shape(mesh.box(size).triangles).distance(placed, apply(placed, POINTS))[0] == pytest.approx(expected)


def test_a_hole_in_a_mesh_leaves_its_inside_inside():
    triangles = mesh.sphere(0.15).triangles
    distances, normals = Shape(triangles[triangles[:, :, 2].max(axis=1) < 0.14]).distance(np.eye(4), POINTS)
    low, radii = POINTS[:, 2] < 0, np.linalg.norm(POINTS, axis=1)
    assert distances[low] == pytest.approx(radii[low] - 0.15, abs=0.002)
    assert np.vecdot(normals, POINTS / radii[:, None])[low & (radii > 0.05)].min() > 0.95
