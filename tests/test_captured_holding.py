"""The simulated demonstrator holds, uses tools and works with two hands, and capture writes that down."""

import csv
from pathlib import Path

import pytest

import actioncap
from actioncap.actions.reader import load_task
from actioncap.body.character import load_character
from actioncap.simulation.demonstrator import Demonstrator
from benchmarks.examples import EXAMPLES
from tests.bench import actions_in, captured, task_file, write
from tests.test_holding import CARRYING, CARTON, CARTON_IN_SCENE, HAMMERING, PASSING, SCREWING, TOOLS, failures


def demonstrated(actions, more="", tracked=()):
    Demonstrator(load_character("male-p50")).record(*load_task(task_file(actions, more)), Path("take.csv"), tracked)
    return captured("take.csv", "bench.scene.xml")[1]


def outline(root):
    return [(node.tag, node.get("targetObject"), node.get("with")) for node in actions_in(root)]


def replayed():
    results = actioncap.replay_actions("take.actions.xml", "male-p50").results
    assert not failures(results)
    return results


def test_a_hand_that_holds_on_while_the_other_works_waits_for_it():
    root = demonstrated(
        """<Parallel>
          <LeftHand><Touch targetObject="Bottle" hold="parallel"/></LeftHand>
          <RightHand startTime="1" relaxDuration="0.5"><Touch targetObject="Button"/></RightHand>
        </Parallel>"""
    )
    (hold,) = root.findall("Parallel/LeftHand/Touch")
    assert (hold.get("targetObject"), hold.get("hold"), hold.get("interactionDuration")) == ("Bottle", "parallel", None)
    assert root.find("Parallel/RightHand/Touch").get("hold") is None
    press, hold = replayed()
    assert hold.start < press.start < press.end < hold.end


def test_the_blows_of_a_hammer():
    assert outline(demonstrated(HAMMERING, TOOLS.replace("-0.03 0.1", "0.03 -0.1"), ["Hammer"])) == [
        ("Touch", "Hammer", None),
        *[("Touch", "Nail", "Hammer")] * 2,
        ("PickAndPlace", "Hammer", None),
    ]
    replayed()


def test_the_strokes_of_a_tracked_screwdriver_add_up():
    root = demonstrated(SCREWING, TOOLS, ["Driver"])
    assert outline(root) == [("Touch", "Driver", None), ("Rotate", "Screw", "Driver"), ("PickAndPlace", "Driver", None)]
    assert float(actions_in(root)[1].get("targetValue")) == pytest.approx(270, abs=15)


@pytest.mark.parametrize("lost", [None, "left", "right"])
def test_an_untracked_carton_between_flat_hands_even_if_one_is_lost_on_the_way(lost):
    Demonstrator(load_character("male-p50")).record(*load_task(EXAMPLES / "lift/task.xml"), Path("whole.csv"), ())
    with Path("whole.csv").open() as whole, Path("take.csv").open("w", newline="") as take:
        rows = csv.DictReader(whole)
        (writer := csv.DictWriter(take, rows.fieldnames)).writeheader()
        for row in rows:
            hidden = 5 < float(row["time"]) < 6
            writer.writerow({name: cell for name, cell in row.items() if not (hidden and name.startswith(f"{lost}_"))})
    root = captured("take.csv", EXAMPLES / "lift/lift.scene.xml")[1]
    *before, carry = actions_in(root)
    assert [(it.tag, it.get("release")) for it in before] == [("PickAndPlace", "false")] * (lost == "right")  # it led
    assert root.findall("Bimanual/PickAndPlace") == [carry]
    goal = [float(word) for word in carry.get("targetPosition").split()]
    assert (carry.get("relativeTo"), goal) == ("Bench", pytest.approx([-0.17, -0.62, 0.8], abs=0.01))


def test_a_carry_in_two_hands():
    write("carton.xso", CARTON)
    root = demonstrated(f"<Bimanual>{CARRYING}</Bimanual>", CARTON_IN_SCENE, ["Carton"])
    assert outline(root) == outline(root.find("Bimanual")) == [("PickAndPlace", "Carton", None)]


def test_a_hand_over():
    root = demonstrated(PASSING)
    assert [len(root.findall(f".//{hand}/PickAndPlace")) for hand in ("LeftHand", "RightHand")] == [1, 1]
    results = replayed()
    taking = next(result for result in results if result.hand == "right")
    assert taking.start < max(result.end for result in results if result.hand == "left") < taking.end
