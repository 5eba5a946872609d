from pathlib import Path

import numpy as np
import pytest

import actioncap
from actioncap.geometry.transforms import apply
from actioncap.scene.xso import load_annotation
from tests.bench import played, write

ARM = """<robot name="arm"><link name="base"/><link name="plate"/>
<link name="bar"><visual><origin xyz="0.1 0 0"/><geometry><box size="0.2 0.02 0.02"/></geometry></visual></link>
<joint name="m" type="fixed"><parent link="base"/><child link="plate"/><origin xyz="0 0 1" rpy="1.5707963 0 0"/></joint>
<joint name="swing" type="revolute"><parent link="plate"/><child link="bar"/><origin xyz="0.5 0 0"/>
<axis xyz="0 0 1"/><limit lower="0" upper="1.5707963"/></joint></robot>"""


def test_a_link_ends_where_the_urdf_puts_it():
    actioncap.convert_urdf(write("arm.urdf", ARM), "arm.xso")
    ((actuator, bar),) = load_annotation(Path("arm.xso")).moving
    assert apply(actuator.pose(actuator.states["max"]), bar.shape.centre) == pytest.approx([0.5, 0, 1.1], abs=1e-4)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('child link="bar"', 'child link="barr"', ":4: unknown link 'barr'; did you mean 'bar'"),
        ("revolute", "floating", ":4: unknown joint type 'floating'"),
        ('"0.5 0 0"', '"0,5 0 0"', ":4: .*should be 3 numbers"),
        ('<box size="0.2 0.02 0.02"/>', '<mesh filename="package://arm/bar.stl"/>', ":2: the mesh .* was not found"),
        ('<link name="base"/>', '<link name="base"/><link name="loose"/>', ":1: the links must form one tree"),
    ],
)
def test_a_fault_is_named_and_nothing_is_written(old, new, message):
    with pytest.raises(actioncap.InputError, match=rf"arm\.urdf{message}"):
        actioncap.convert_urdf(write("arm.urdf", ARM.replace(old, new)), "arm.xso")
    assert not Path("arm.xso").exists()


@pytest.mark.parametrize(
    ("file", "size", "uppers"),
    [
        ("urdf-desk/urdf/calvin_table_D.urdf", [1.1, 0.56, 0.872], [0.025, 0.11, 0.35, 0.275]),
        ("urdf-hand-wheel/hand_wheel.urdf", [0.298, 0.298, 0.188], [np.inf]),
        ("urdf-isolator-switch/isolator_switch.urdf", [0.065, 0.065, 0.047], [1.5708]),
    ],
)
def test_the_public_urdfs_keep_their_size_and_joints(data, cli, file, size, uppers):
    assert cli("convert", data / "objects" / file, "-o", "it.xso")[0] == 0
    annotation = load_annotation(Path("it.xso"))
    assert np.ptp(np.vstack([solid.mesh.vertices for solid in annotation.rigid.visual]), axis=0) == pytest.approx(
        size, abs=0.002
    )
    assert [actuator.joints[0].upper for actuator, _ in annotation.moving] == pytest.approx(uppers, abs=1e-4)


def test_a_converted_switch_can_be_operated(data):
    actioncap.convert_urdf(data / "objects/urdf-isolator-switch/isolator_switch.urdf", "it.xso")
    switch = '<DiscreteStateObject id="It" annotation="it.xso" position="0.4 -0.15 0.75"/>'
    (result,), glb = played('<Switch targetObject="It" targetState="max"/>', more=switch)
    assert result.ok
    assert glb.poses("It.switch_joint")[-1, :3, 0] == pytest.approx([0, 1, 0], abs=0.01)
