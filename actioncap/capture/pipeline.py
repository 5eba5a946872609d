"""The whole of capture: frames go in, events go out to the listeners, and a task is left at the end."""

import logging
from dataclasses import replace

import numpy as np

from actioncap.actions.model import Task
from actioncap.body.sensors import Sensors
from actioncap.capture.actor import ActorFinder
from actioncap.capture.recogniser import Performed, Recogniser
from actioncap.capture.script import arrange
from actioncap.capture.segmenter import Segmenter
from actioncap.events.dispatcher import Dispatcher
from actioncap.geometry.transforms import make_pose
from actioncap.recording.frames import Frame, Recording
from actioncap.scene.model import Scene

log = logging.getLogger(__name__)


class Capture:
    def __init__(self, scene: Scene, recording: Recording, sensors: Sensors, dispatcher: Dispatcher) -> None:
        self._scene, self._dispatcher = scene, dispatcher
        self._segmenter = Segmenter(scene, recording, sensors, dispatcher.publish)
        self._recogniser, self._actor_finder = Recogniser(scene), ActorFinder()
        self._first_frame = np.inf
        dispatcher.subscribe("the action recogniser", self._recogniser, essential=True)

    def feed(self, frame: Frame) -> None:
        self._first_frame = min(self._first_frame, frame.time)
        self._segmenter.feed(frame)
        self._actor_finder.feed(frame)

    def finish(self) -> Task:
        """The task, in a scene that has the objects where they began and an actor."""
        self._segmenter.finish()
        self._dispatcher.raise_if_incomplete()
        if self._scene.objects and not self._segmenter.came_near:
            log.warning("no hand ever comes near an object; check the objects' positions, --units and --up")
        scene, performed = self._scene.with_poses(self._segmenter.world.first_seen), self._recogniser.finish()
        if scene.actor is None and performed:
            share_left = float(np.mean([done.side == "left" for done in performed]))
            scene = replace(scene, actor=self._actor_finder.actor(scene, _work(scene, performed), share_left))
        return Task(scene, arrange(performed, self._first_frame))


def _work(scene: Scene, performed: list[Performed]) -> np.ndarray:
    """The middle of where the hands worked, at the height of the lowest of it."""
    places = []
    for action in (done.action for done in performed):
        item = scene.objects[action.target]
        local = action.point if action.grasp is None else action.grasp[:3, 3]
        x, y, z = (item.pose @ make_pose(local))[:3, 3]
        places.append([x, y, item.shape.lowest(item.pose) if item.movable else z])
        places += [] if action.position is None else [[*action.position[:2], places[-1][2]]]
    return np.append(np.mean(places, axis=0)[:2], np.min(places, axis=0)[2])
