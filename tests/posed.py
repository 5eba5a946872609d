"""Motions that are posed by hand, for the measures."""

from pathlib import Path

import numpy as np

from actioncap.actions.timeline import Timeline
from actioncap.body.character import load_character
from actioncap.ergonomics.assessment import assess
from actioncap.ergonomics.settings import Settings
from actioncap.replay.motion import Motion
from actioncap.replay.stance import take_stance
from actioncap.scene.model import Actor, Scene, SceneObject
from actioncap.scene.reader import load_scene
from tests.bench import write

BODY = load_character("male-p50")


def block(name, size, position):
    """A fixed box, as a scene has it."""
    write(f"{name}.xso", f'<AnnotatedObject type="block"><Visual><Box size="{size}"/></Visual></AnnotatedObject>')
    text = f'<Scene><FixedObject id="{name}" annotation="{name}.xso" position="{position}"/></Scene>'
    return load_scene(Path(write("block.scene.xml", text))).objects[name]


def posed(*holds, seated=False, heading=0.0, objects: tuple[SceneObject, ...] = (), hips=0.53):
    """Each hold is degrees by angle, or those and the seconds for which they last. Other angles are zero."""
    actor = Actor(seated, np.array([0, 0, hips * seated]), np.radians(heading))
    stance, skeleton = take_stance(BODY, actor, 0.0), BODY.skeleton
    legs = np.array([name[2:].startswith(("hip", "knee", "ankle")) for name in skeleton.angle_names])
    base = stance.posture * legs if seated else 0.0
    timed = [hold if isinstance(hold, tuple) else (hold, 1 / 30) for hold in holds]
    postures = np.vstack([np.tile(base + skeleton.posture(**it), (round(30 * time), 1)) for it, time in timed])
    return Motion(BODY, Scene({it.id: it for it in objects}, actor, 0.0), stance.root, postures, {}, [])


def measured(motion, **settings):
    return assess(motion, Timeline([], 0.0), Settings.given(settings)).whole
