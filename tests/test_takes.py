"""After any edit, a take that builds on the one before is a full replay to the last bit."""

import numpy as np

from actioncap.actions.reader import load_task
from actioncap.body.character import load_character
from actioncap.replay.motion import perform
from actioncap.replay.take import Take
from tests.studio import SCENE, write_task

TASK = """<Actions scene="desk.scene.xml">
  <LeftHand><Touch targetObject="Start" reachDuration="0.6"/></LeftHand>
  <Parallel>
    <RightHand><PickAndPlace targetObject="Box" relativeTo="Table" targetPosition="-0.2 -0.05 0.75"/></RightHand>
    <LeftHand startTime="1.5"><Touch targetObject="Start" interactionDuration="0.4"/></LeftHand>
  </Parallel>
  <LeftHand><Touch targetObject="Start" reachDuration="0.7"/><!-- end --></LeftHand>
</Actions>
"""
# Each is made on top of the last: the old text, the new, and how many steps need no new plan.
EDITS = [
    ('reachDuration="0.7"', 'reachDuration="0.9"', 3),
    ("<Parallel>", "\n\n<Parallel>", 4),
    ("<!-- end -->", '<Look targetObject="Box"/><Touch targetObject="Start"/><!-- end -->', 3),
    ('<Look targetObject="Box"/><Touch targetObject="Start"/>', "", 3),
    ('interactionDuration="0.4"', 'interactionDuration="0.5"', 2),
    ('startTime="1.5"', 'startTime="0"', 0),  # the hand no longer rests after the first step
    ('reachDuration="0.6"', 'reachDuration="0.5"', 0),
    ("A desk", "The desk", 4),
    ('floor="0"', 'floor="0.01"', 0),
]


def check_edits(task, scene, edits, name):
    character = load_character(name)
    take = Take(*load_task(write_task(task, scene)), character)
    for old, new, taken_over in edits:
        assert (task + scene).count(old) == 1
        task, scene = task.replace(old, new), scene.replace(old, new)
        take = Take(*load_task(write_task(task, scene)), character, take)
        full = perform(*load_task(write_task(task, scene)), character)
        assert np.array_equal(take.motion.postures, full.postures), new
        assert list(take.motion.objects) == list(full.objects)
        assert all(np.array_equal(poses, full.objects[name]) for name, poses in take.motion.objects.items())
        assert (take.motion.results, take.motion.doubtful) == (full.results, full.doubtful)
        assert take.rehearsal.taken_over == taken_over, new


def test_edits_of_every_kind():
    check_edits(TASK, SCENE, EDITS, "male-p50")


def test_a_body_that_borrows_its_grips():
    check_edits(TASK, SCENE, [EDITS[0], EDITS[4]], "male-p60")


def test_someone_who_stands_and_keeps_a_button_down():
    scene = SCENE.replace('"seated" position="0 0 0.53"', '"standing" position="-0.1 0 0"')
    task = """<Actions scene="desk.scene.xml"><LeftHand>
      <Touch targetObject="Start"/><Wait duration="5"/>
      <Touch targetObject="Start" release="false"/><Wait duration="0.3"/>
      <Touch targetObject="Start" interactionDuration="0.4"/>
    </LeftHand></Actions>"""
    check_edits(task, scene, [('"0.4"', '"0.8"', 1), ('release="false"', "", 1)], "male-p50")


def test_another_body_takes_nothing_over():
    task = load_task(write_task(TASK))
    assert Take(*task, load_character("male-p60"), Take(*task, load_character("male-p50"))).rehearsal.taken_over == 0


def test_a_round_that_is_done_again_is_done_in_the_same_grips():
    there, back = (
        f'<PickAndPlace targetObject="Box" relativeTo="Table" targetPosition="{place} 0.75"/>'
        for place in ("-0.2 -0.05", "-0.22 -0.2")
    )
    task = write_task(f'<Actions scene="desk.scene.xml"><Repeat count="2">{there}{back}</Repeat></Actions>')
    attempts = Take(*load_task(task), load_character("male-p50")).rehearsal.attempts
    grips = [attempt.strokes[0].plans[0].grips[0] for attempt in attempts]
    assert grips[2] is grips[0] is not grips[1] is grips[3]
