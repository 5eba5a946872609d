"""RULA, REBA, the posture zones and the NIOSH equation, against published examples and on poses built by hand."""

from pathlib import Path

import numpy as np
import pytest

from actioncap.ergonomics import niosh, reba, rula
from actioncap.ergonomics.angles import observe
from actioncap.ergonomics.assessment import SEGMENTS, segment_scores
from actioncap.ergonomics.exertion import exertion_of
from actioncap.ergonomics.poses import Poses
from actioncap.ergonomics.settings import Settings
from actioncap.errors import InputError
from tests.posed import block, measured, posed

# As the NIOSH manual converts them: 10 in are 25 cm, and 51 lb are 23 kg.
INCH, POUND = 0.025, 23 / 51


def parts(method, motion, **settings):
    """The scores of the right side's segments in the first frame."""
    poses, given = Poses(motion), Settings.given(settings)
    angles = observe(poses)
    scores = method.segments(angles, exertion_of(poses, angles, [], given), given)
    return {name: int(values.flat[0]) for name, values in scores._asdict().items()}


@pytest.mark.parametrize(
    ("table", "total"),
    list(
        zip(
            [it for m in (rula, reba) for it in (m.TABLE_A, m.TABLE_B, m.TABLE_C)],
            [705, 438, 269, 321, 177, 1192],
            strict=True,
        )
    ),
)
def test_a_table_has_its_sum_and_never_falls(table, total):
    assert table.sum() == total
    assert all((np.diff(table, axis=axis) >= 0).all() for axis in range(table.ndim))


def test_the_cells_that_other_implementations_got_wrong():
    assert rula.TABLE_A[1, 0].ravel().tolist() == [2, 3, 3, 3, 3, 4, 4, 4]
    assert (rula.TABLE_B[2, 3, 1], rula.TABLE_C[5].tolist()) == (6, [4, 4, 5, 6, 6, 7, 7])
    assert reba.TABLE_B[:2].reshape(2, 6).tolist() == [[1, 2, 2, 1, 2, 3], [1, 2, 3, 2, 3, 4]]


@pytest.mark.parametrize(
    ("segments", "points", "score"),
    [((3, 2, 4, 2, 3, 2, 1), 2, 7), ((4, 2, 4, 1, 3, 2, 1), 2, 7), ((3, 2, 2, 1, 2, 3, 1), 1, 6)],
)
def test_rulas_worked_examples(segments, points, score):
    assert rula.grand_score(rula.Segments(*segments), points, points) == score


def test_rulas_worked_example_in_angles():
    pose = {"r_shoulder_flexion": 18, "r_elbow_flexion": 45, "r_wrist_flexion": 80, "neck_flexion": 12}
    found = parts(rula, posed(pose | {"pelvis_tilt": 22}))
    assert list(found.values()) == [1, 2, 3, 1, 2, 3, 1]
    points = 1 + rula.force_points(np.array(3.0), False, False)
    assert rula.grand_score(rula.Segments(**found), points, points) == 7


@pytest.mark.parametrize(
    ("segments", "load", "coupling", "activity", "score"),
    [((3, 1, 3, 2, 2, 1), 3, 1, 1, 9), ((3, 1, 3, 2, 1, 2), 0, 1, 0, 4), ((5, 2, 3, 3, 2, 1), 0, 1, 1, 11)],
)
def test_rebas_worked_examples(segments, load, coupling, activity, score):
    assert reba.final_score(reba.Segments(*segments), load, coupling, activity) == score


def test_points_for_force_and_load():
    kilograms = np.array([1.9, 2, 4.9, 5, 10, 10.1])
    assert rula.force_points(kilograms, False, False).tolist() == [0, 1, 1, 1, 1, 2]
    assert rula.force_points(kilograms, True, False).tolist() == [0, 2, 2, 2, 2, 3]
    assert rula.force_points(kilograms, False, True).tolist() == [3] * 6
    assert reba.load_points(kilograms, False).tolist() == [0, 0, 0, 1, 1, 2]
    assert reba.load_points(kilograms, True).tolist() == [1, 1, 1, 2, 2, 3]


@pytest.mark.parametrize("heading", [0, 137])
@pytest.mark.parametrize(
    ("pose", "wanted"),
    [
        ({"pelvis_tilt": 30}, {"trunk_flexion": 30, "head_inclination": 30, "gaze_depression": 30}),
        ({"trunk_rotation": -25}, {"trunk_twist": -25}),
        ({"neck_flexion": -20}, {"neck_flexion": -20, "head_inclination": -20, "gaze_depression": -20}),
        ({"neck_bend": -15}, {"neck_bend": 15}),
        ({"neck_rotation": 40}, {"neck_twist": 40}),
    ],
)
def test_the_bodys_angles(pose, wanted, heading):
    angles = observe(Poses(posed(pose, heading=heading)))._asdict()
    own = {name: values.item() for name, values in angles.items() if len(values) == 1}
    slack = 1 if "trunk_rotation" in pose else 0.01  # the spine curves, so a twist swings the neck a little aside
    assert own == pytest.approx(dict.fromkeys(own, 0) | wanted, abs=slack)


@pytest.mark.parametrize(("side", "heading"), [("r", 0), ("l", 0), ("r", -110), ("l", 200)])
@pytest.mark.parametrize(
    ("pose", "wanted"),
    [
        ({"shoulder_flexion": 70}, {"arm_flexion": 70, "arm_elevation": 70}),
        ({"shoulder_flexion": 180}, {"arm_flexion": 180, "arm_elevation": 180}),
        ({"shoulder_flexion": -35}, {"arm_flexion": -35, "arm_elevation": 35}),
        ({"shoulder_abduction": 40}, {"arm_abduction": 40, "arm_elevation": 40}),
        ({"shoulder_abduction": 90}, {"arm_flexion": 90, "arm_abduction": 90, "arm_elevation": 90}),
        ({"shoulder_rotation": 50, "elbow_flexion": 95}, {"arm_rotation": 50, "elbow_flexion": 95}),
        ({"girdle_elevation": 20, "shoulder_abduction": -20}, {"shoulder_rise": 20}),
        ({"knee_flexion": 65}, {"knee_flexion": 65}),
        ({"forearm_pronation": 70, "wrist_flexion": -40, "wrist_deviation": 15}, None),
    ],
)
def test_a_limbs_angles_are_its_own(pose, wanted, side, heading):
    angles = observe(Poses(posed({f"{side}_{name}": it for name, it in pose.items()}, heading=heading)))._asdict()
    limbs = {name: values[:, 0] for name, values in angles.items() if len(values) == 2 and "hand" not in name}
    own, other = ({name: it[row] for name, it in limbs.items()} for row in ((0, 1) if side == "r" else (1, 0)))
    if pose.get("shoulder_flexion") == 180:  # straight up, no swing is the shortest
        own["arm_rotation"] = 0
    assert own == pytest.approx(dict.fromkeys(own, 0) | (wanted or pose), abs=0.01)
    assert other == pytest.approx(dict.fromkeys(own, 0), abs=0.01)


def test_the_trunk_is_against_gravity_and_the_neck_and_arm_against_the_trunk():
    bowed = observe(Poses(posed({"pelvis_tilt": 40, "neck_flexion": -10, "r_shoulder_flexion": 40}, heading=75)))
    found = [it[0, 0] for it in (bowed.trunk_flexion, bowed.neck_flexion, bowed.arm_flexion, bowed.arm_elevation)]
    assert found == pytest.approx([40, -10, 40, 0], abs=0.01)
    bent = observe(Poses(posed({"trunk_bend": -30}, heading=75)))
    assert (bent.trunk_bend.item(), bent.trunk_flexion.item()) == pytest.approx((19, 0), abs=1.5)  # the spine curves


@pytest.mark.parametrize(
    ("method", "angle", "part", "scores"),
    [
        (rula, "r_shoulder_flexion", "upper_arm", {-21: 2, -20: 1, 20: 1, 21: 2, 45: 2, 46: 3, 90: 3, 91: 4, 180: 4}),
        (rula, "r_shoulder_abduction", "upper_arm", {30: 1, 31: 2, 80: 4, 120: 5}),
        (rula, "r_elbow_flexion", "lower_arm", {59: 2, 60: 1, 100: 1, 101: 2}),
        (rula, "r_wrist_flexion", "wrist", {-16: 3, -15: 2, 5: 1, 6: 2, 16: 3}),
        (rula, "r_wrist_deviation", "wrist", {-11: 2, 10: 1}),
        (rula, "r_forearm_pronation", "wrist_twist", {-61: 2, 60: 1}),
        (rula, "neck_flexion", "neck", {-6: 4, -0.1: 1, 10: 1, 11: 2, 20: 2, 21: 3}),
        (rula, "neck_rotation", "neck", {-21: 2, 20: 1}),
        (rula, "pelvis_tilt", "trunk", {-10: 2, 5: 1, 6: 2, 20: 2, 21: 3, 60: 3, 61: 4}),
        (reba, "pelvis_tilt", "trunk", {-21: 3, -20: 2, 0: 1, 20: 2, 21: 3, 60: 3, 61: 4}),
        (reba, "neck_flexion", "neck", {-6: 2, 5: 1, 20: 1, 21: 2}),
        (reba, "l_knee_flexion", "legs", {30: 1, 31: 2, 60: 2, 61: 3}),
        (reba, "r_wrist_flexion", "wrist", {-16: 2, 15: 1}),
        (reba, "r_forearm_pronation", "wrist", {60: 1, 61: 2}),
        (reba, "r_shoulder_rotation", "upper_arm", {-61: 2, 60: 1}),
    ],
)
def test_an_angle_on_a_limit_takes_the_lower_score(method, angle, part, scores):
    assert {degrees: parts(method, posed({angle: degrees}, heading=33))[part] for degrees in scores} == scores


def test_adjustments_add_up_as_each_method_says():
    askew = posed({"trunk_rotation": 30, "trunk_bend": 25, "neck_rotation": 30, "neck_bend": 20, "neck_flexion": 5})
    straight = parts(rula, askew, trunk_twisted=90, trunk_side_bent=90, neck_twisted=90, neck_side_bent=90)
    assert [parts(rula, askew)[part] - straight[part] for part in ("trunk", "neck")] == [2, 2]
    assert (parts(reba, askew, upright=20)["trunk"], parts(reba, askew, neck_extended=20)["neck"]) == (2, 2)
    for rotation, score in ((0, 1), (60, 2), (-60, 2)):  # across the midline, and out to the side
        assert parts(rula, posed({"r_elbow_flexion": 90, "r_shoulder_rotation": rotation}))["lower_arm"] == score


def test_support_takes_a_point_off_but_never_below_one():
    for method in (rula, reba):
        found = [parts(method, posed({"r_shoulder_flexion": it}), arms_supported="yes")["upper_arm"] for it in (0, 50)]
        assert found == [1, 2]
    hanging = posed({"pelvis_tilt": 50, "r_shoulder_flexion": 50})
    assert (parts(rula, hanging)["upper_arm"], parts(reba, hanging)["upper_arm"]) == (3, 2)


def test_a_seat_supports_by_its_backrest_and_the_floor():
    rest, reclined = (block("Back", "0.1 0.4 0.5", "-0.23 0 0.8"),), {"pelvis_tilt": -10}
    assert parts(rula, posed(reclined, seated=True, objects=rest))["trunk"] == 1
    assert parts(rula, posed(reclined, seated=True))["trunk"] == 2
    assert parts(reba, posed(reclined, seated=True, objects=rest)) | {"trunk": 2, "legs": 1} == parts(
        reba, posed(reclined, seated=True)
    )
    step = (block("Step", "0.5 0.5 0.28", "0.45 0 0.14"),)
    legs = [
        parts(rula, posed({}, seated=True, hips=hips, objects=it))["legs"]
        for hips, it in ((0.53, ()), (0.85, ()), (0.85, step))
    ]
    assert legs == [1, 2, 1]


def test_a_relaxed_person_scores_low():
    standing = measured(posed(({"r_elbow_flexion": 16, "l_elbow_flexion": 16, "r_wrist_flexion": -8}, 2)))
    assert (standing.rula, standing.reba, standing.zone, standing.fragile) == (2, 1, "acceptable", ())
    assert (standing.shoulder_moment_nm < 2, standing.low_back_moment_nm < 20) == (True, True)


def test_the_worse_side_and_the_worst_moment_count_and_time_is_shared_out():
    strained = {"l_shoulder_flexion": 100, "l_wrist_flexion": 40, "neck_flexion": -20, "pelvis_tilt": 30}
    motion = posed(({}, 3), (strained, 1))
    found = measured(motion)
    assert (found.rula, found.rula_shares, found.reba, found.reba_shares) == (
        6,
        (0.75, 0, 0.25, 0),
        6,
        (0.75, 0, 0.25, 0, 0),
    )
    scores = {part: it[-1] for part, it in segment_scores(motion, Settings()).items()}
    assert [scores[it] for it in ("left upper arm", "right upper arm", "left wrist", "neck", "trunk")] == [
        4,
        1,
        3,
        4,
        3,
    ]
    assert all(joint in motion.skeleton.index and scores[part] <= most for part, (joint, most) in SEGMENTS.items())


def test_a_posture_held_over_a_minute_is_static():
    pose = {"r_shoulder_flexion": 50, "neck_flexion": 25, "pelvis_tilt": 10}
    brief, held = (measured(posed((pose, seconds))) for seconds in (59, 62))
    assert (brief.rula, held.rula, held.reba - brief.reba) == (3, 4, 1)
    assert measured(posed((pose, 62)), muscle_use="no").rula == 3 == measured(posed(pose), muscle_use="yes").rula - 1


RAISED, HIGH, LEANING = {"l_shoulder_flexion": 40}, {"r_shoulder_flexion": 70}, {"pelvis_tilt": 22, "neck_flexion": -10}


@pytest.mark.parametrize(
    ("holds", "settings", "zone"),
    [
        ([(RAISED, 3)], {}, "acceptable"),
        ([(RAISED, 5)], {}, "conditional"),
        ([(RAISED, 5)], {"arms_supported": "yes"}, "acceptable"),
        ([(RAISED, 1), ({}, 2), (RAISED, 1)], {}, "conditional"),
        ([(RAISED, 1), ({}, 0.2), (RAISED, 1)], {}, "acceptable"),
        ([(RAISED, 145)], {}, "conditional"),
        ([(RAISED, 155)], {}, "not recommended"),
        ([(HIGH, 1)], {}, "conditional"),
        ([(HIGH, 5)], {}, "not recommended"),
        ([(HIGH, 1)], {"repeats": 2}, "not recommended"),
        ([(HIGH, 1), ({}, 61), (HIGH, 1)], {}, "conditional"),
        ([(LEANING, 1)], {"arms_supported": "yes"}, "acceptable"),
        ([(LEANING, 1)], {"repeats": 3}, "not recommended"),
        ([({"trunk_rotation": 15}, 1)], {}, "conditional"),
        ([({"pelvis_tilt": -9}, 5)], {}, "not recommended"),
        ([({"neck_flexion": 45}, 5)], {}, "not recommended"),
    ],
)
def test_a_zone_goes_by_angle_duration_and_frequency(holds, settings, zone):
    assert measured(posed(*holds), **settings).zone == zone


def test_a_verdict_is_fragile_only_where_a_nudge_flips_it():
    def found(neck, **settings):
        whole = measured(posed(({}, 0.5), {"neck_flexion": neck, "r_shoulder_flexion": 10}, ({}, 0.5)), **settings)
        return whole.rula, whole.fragile, whole.hinges_on

    assert [found(neck) for neck in (15, 30)] == [(2, (), ()), (3, (), ())]
    assert [found(neck) for neck in (19, 21)] == [(score, ("rula",), ("neck_flexion",)) for score in (2, 3)]
    assert found(10)[1] == found(19, nudge=0.5)[1] == ()  # the neck's own score flips at 10, but not the verdict
    assert "rula" in found(-4)[1]
    assert "rula" not in found(-4, neck_extended=10)[1]
    assert measured(posed({"r_shoulder_flexion": 59})).fragile == ("zone",)


@pytest.mark.parametrize(
    ("inches", "coupling", "pounds"),
    [((23, 15, 48), 1, 16.3), ((23, 63, 48), 1, 14.5), ((15, 27, 17), 2, 28.0), ((20, 10, 17), 2, 18.1)],
)
def test_the_niosh_manuals_examples(inches, coupling, pounds):
    ahead, height, travel = (INCH * it for it in inches)
    limit = niosh.weight_limit(niosh.Hold(ahead, height, 0), travel, coupling, 1.0)
    assert limit / POUND == pytest.approx(pounds, rel=0.02)


def test_the_niosh_multipliers_and_their_limits():
    def limit(ahead=0.2, height=0.75, asymmetry=0, travel=0.1):
        return niosh.weight_limit(niosh.Hold(ahead, height, asymmetry), travel, 0, 1.0)

    assert (limit(), limit(asymmetry=90)) == pytest.approx((23, 23 * 0.712))
    assert limit(ahead=0.64) == limit(height=1.76) == limit(asymmetry=136) == limit(travel=1.76) == 0
    cases = {(0, 1, 0): 1, (1.5, 2, 0): 0.86, (9, 8, 0.5): 0, (9, 8, 1): 0.15, (13, 1, 1): 0.34, (16, 1, 1): 0}
    assert {case: niosh.frequency_multiplier(*case) for case in cases} == pytest.approx(cases)


def test_settings_read_as_users_type_them():
    given = Settings.given({"Wrist-Neutral ": " 7.5", "abducted": 25, "shock": True, "coupling": "Fair"})
    assert given == Settings(wrist_neutral=7.5, abducted=25, shock="yes", coupling="fair")
    assert [it.name for it in given.listed() if it.value != it.default] == [
        "abducted",
        "wrist_neutral",
        "coupling",
        "shock",
    ]
    assert Settings.given({it.name: str(it.value) for it in given.listed()}) == given


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("uprigt", 5, "did you mean 'upright'"),
        *(("upright", it, "a number from 0 to 20") for it in (-1, 21, "nan", "inf", "", "7,5", None, True, 10**400)),
        ("coupling", 2, "one of auto, good, fair"),
    ],
    ids=lambda it: str(it)[:10],
)
def test_a_senseless_setting_is_refused(name, value, words):
    with pytest.raises(InputError, match=words):
        Settings.given({name: value})


def test_the_manual_lists_every_setting_with_its_default():
    manual = (Path(__file__).parent.parent / "docs/measures.md").read_text(encoding="utf-8")
    assert [it.name for it in Settings().listed() if f"| `{it.name}` | {it.default} " not in manual] == []
