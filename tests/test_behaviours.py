"""How a replay moves, measured from the files that it exports."""

import numpy as np
import pytest
from scipy.signal import find_peaks
from scipy.spatial.transform import Rotation

import actioncap
from actioncap.actions.reader import load_task
from actioncap.body.character import load_character
from actioncap.export.glb import to_glb
from actioncap.geometry.transforms import make_pose, minimum_jerk
from actioncap.models.prototypes import RELAXED
from actioncap.recording.excerpt import Excerpt
from actioncap.replay.manner import Manner
from actioncap.replay.motion import perform
from actioncap.replay.reel import Reel
from actioncap.resources import DEMO_FILES
from benchmarks.captured import capture
from benchmarks.glb import Glb
from tests.bench import BOTTLE, played, task_file

MOVE = '<PickAndPlace targetObject="Bottle" targetPosition="0.42 -0.2 0.75" reachDuration="1" interactionDuration="1"/>'
PRESS = '<Touch targetObject="Button" reachDuration="1" interactionDuration="0.5"/>'


def turning(glb):
    """The most, in degrees, that a joint of an arm turns in a frame, and that this changes from a frame to the next."""
    pairs = [(f"{side}_{a}", f"{side}_{b}") for side in "rl" for a, b in (("shoulder", "elbow"), ("elbow", "wrist"))]
    steps = []
    for parent, child in [*pairs, ("vt6", "r_shoulder"), ("vt6", "l_shoulder")]:
        turns = Rotation.from_matrix((np.linalg.inv(glb.poses(parent)) @ glb.poses(child))[:, :3, :3])
        steps.append((turns[1:] * turns[:-1].inv()).as_rotvec(degrees=True))
    return np.linalg.norm(steps, axis=-1).max(), np.linalg.norm(np.diff(steps, axis=1), axis=-1).max()


def speeds(glb, joint="r_wrist"):
    return np.linalg.norm(np.diff(glb.positions(joint), axis=0), axis=1) / np.diff(glb.times)


def test_the_workbench_has_no_jump_in_position_or_speed():
    replay = actioncap.replay_actions(DEMO_FILES.parent / "workbench/task.xml", "male-p50")
    glb = Glb(replay.save("t.glb")[0])
    step, change = turning(glb)
    assert (replay.ok, step < 15, change < 6) == (True, True, True)
    for wrist in ("r_wrist", "l_wrist"):
        assert np.linalg.norm(np.diff(glb.positions(wrist), 2, axis=0), axis=1).max() * 30**2 < 15  # m/s²


def test_a_reach_from_a_hanging_arm_is_smooth(data, tmp_path):
    file = capture(data / "recordings/bremen/subject1_run5.tsv", "bremen", tmp_path).action_file
    replay = actioncap.replay_actions(file, "male-p50")
    step, change = turning(Glb(replay.save("t.glb")[0]))
    assert (replay.ok, step < 12, change < 6) == (True, True, True)


def test_regrips_are_smooth():
    box = '<MovableObject id="Box" annotation="box.xso" position="0.45 -0.15 0.75"/>'
    (result,), glb = played('<Turn targetObject="Box" targetRotation="0 0 179"/>', more=box)
    step, change = turning(glb)
    assert (result.ok, step < 17, change < 8) == (True, True, True)


def test_a_reach_and_a_carry_have_one_peak_of_speed_and_the_fingers_keep_out_of_the_object():
    _, glb = played(MOVE)
    for speed in (speeds(glb)[:30], speeds(glb, "Bottle")[30:60]):
        assert len(find_peaks(speed, prominence=0.03 * speed.max())[0]) == 1
        assert speed[[0, -1]].max() < 0.1 * speed.max()
    for frame in [*range(15, 31), *range(60, 72)]:
        skin = glb.skin(frame) - glb.positions("Bottle")[frame]
        assert np.linalg.norm(skin[(skin[:, 2] > 0.005) & (skin[:, 2] < 0.135), :2], axis=1).min() > 0.032 - 0.005


def test_a_hand_goes_straight_on_unless_it_is_told_to_rest():
    def nearest_to_rest(attributes):
        (first, second), glb = played(f"<RightHand {attributes}>{MOVE}</RightHand><RightHand>{PRESS}</RightHand>")
        tips = glb.positions("r_index_distal_tip")
        assert tips[-1] == pytest.approx(tips[0], abs=0.003)
        return np.linalg.norm(tips[glb.frame(first.end) : glb.frame(second.end)] - tips[0], axis=1).min()

    assert nearest_to_rest('relaxDuration="0.6"') < 0.003
    assert nearest_to_rest("") > 0.03


def test_the_eyes_lead_the_head_and_the_head_the_hand():
    _, glb = played(f'<RightHand startTime="1.5">{PRESS}</RightHand>')

    def half_way(values):
        change = np.abs(values - values[20])[20:75]
        return np.argmax(change > change[-1] / 2)

    eyes, head = (half_way(glb.poses(joint)[:, 1, 0]) for joint in ("r_eyeball_joint", "skullbase"))
    assert eyes < head < half_way(glb.positions("r_index_distal_tip")[:, 0])
    eye = glb.poses("r_eyeball_joint")[75]
    towards = [0.5, -0.3, 0.78] - eye[:3, 3]
    assert eye[:3, 0] @ towards / np.linalg.norm(towards) > np.cos(np.radians(6))


def test_idle_motion_is_slight_and_seeded_and_leaves_a_working_hand_alone():
    hold = '<Touch targetObject="Bottle" reachDuration="1" interactionDuration="10"/>'
    first, again, other = (played(hold, seed=seed)[1] for seed in (1, 1, 2))
    held = slice(first.frame(1), first.frame(11))
    assert 0.002 < np.ptp(first.positions("vc7")[held], axis=0).max() < 0.02
    assert np.ptp(first.positions("r_middle_distal_tip")[held], axis=0).max() < 0.0002
    assert np.array_equal(first.positions("vc7"), again.positions("vc7"))
    assert np.abs(first.positions("vc7") - other.positions("vc7")).max() > 0.002


def test_variation_changes_each_reach_and_keeps_its_ends():
    twice = f'<Repeat count="2"><RightHand relaxDuration="1">{PRESS}</RightHand></Repeat>'
    plain, varied = (played(twice, variation=amount)[1].positions("r_wrist") for amount in (0, 1))
    assert plain[:31] == pytest.approx(plain[75:106], abs=0.002)
    assert np.abs(varied[:31] - varied[75:106]).max() > 0.005
    assert varied[[0, 30, 75, 105]] == pytest.approx(plain[[0, 30, 75, 105]], abs=0.001)


def test_a_reach_follows_an_excerpts_path_and_fingers(tmp_path):
    phases = np.linspace(0, 1, 61)
    arch = np.sin(np.pi * minimum_jerk(phases))[:, None]
    path = [0.2, -0.3, 0.8] + np.outer(minimum_jerk(phases), BOTTLE - [0.3, -0.2, 0.7]) + arch * [0, 0, 0.2]
    task, timeline = load_task(task_file(MOVE.replace("/>", ' events="7"/>')))
    character, glbs = load_character("female-p05"), []
    curl = character.hands["right"].skeleton.posture(r_pinky1_flexion=60, r_pinky2_flexion=50)
    excerpt = Excerpt(make_pose(path), RELAXED + arch * curl, RELAXED)
    for excerpts in ({}, {("right", (7,)): excerpt}):
        motion = perform(task, timeline, character, Manner(excerpts=excerpts))
        assert motion.results[0].ok
        (tmp_path / "t.glb").write_bytes(to_glb(motion))
        glbs.append(Glb(tmp_path / "t.glb"))
    heights = [glb.positions("r_wrist")[15, 2] - glb.positions("r_wrist")[[0, 30], 2].mean() for glb in glbs]
    assert (heights[0] < 0.08, heights[1]) == (True, pytest.approx(0.2, abs=0.015))
    spans = [np.linalg.norm(glb.positions("r_pinky_distal_tip") - glb.positions("r_wrist"), axis=1)[15] for glb in glbs]
    assert spans[1] < spans[0] - 0.03
    assert speeds(glbs[1])[[0, 29]].max() < 0.1 * speeds(glbs[1])[:30].max()


def test_a_reel_stays_at_its_last_value_and_forgets_what_is_written_over():
    reel = Reel(1.0, 8)
    reel.write(2, np.array([2.0, 3.0, 4.0]))
    reel.write(6, np.array([5.0, 6.0, 7.0]))
    assert reel.at(np.arange(8)).tolist() == [1, 1, 2, 3, 4, 4, 5, 6]
    reel.write(3, np.array([9.0]))
    assert reel.at(np.arange(8)).tolist() == [1, 1, 2, 9, 9, 9, 9, 9]
    assert reel.rewound(2).at(np.arange(10)).tolist() == [1, 1, 2, 3, 4, 4, 5, 6, 7, 7]
    assert reel.rewound(1).at(np.arange(8)).tolist() == [1, 1, 2, 3, 4, 4, 4, 4]
    assert reel.rewound(0).at(5) == 1
