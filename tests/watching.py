"""Captures a simulated take frame by frame, and keeps what a live display would have shown."""

from contextlib import closing
from typing import NamedTuple

import numpy as np

from actioncap.actions.model import Task
from actioncap.actions.timeline import schedule
from actioncap.body.sensors import default_sensors
from actioncap.capture.pipeline import Capture
from actioncap.events.dispatcher import Dispatcher
from actioncap.geometry.transforms import apply
from actioncap.models.classifier import grasp_classifier
from actioncap.recording.frames import Frame, Recording
from actioncap.sources.gloves.calibration import Calibration
from actioncap.sources.live.hands import Hands

RATE = 90


class Watched(NamedTuple):
    times: np.ndarray
    poses: list
    touches: list
    stopped: list
    events: list
    task: Task

    @property
    def types(self):
        return [event.type for event in self.events]

    @property
    def actions(self):
        return [action for unit in self.task.script.units() for action in unit.actions]

    def of_type(self, kind):
        return [event for event in self.events if event.type == kind]

    def path(self, piece, point=(0, 0, 0)):
        """Where a point of a piece was shown in each frame."""
        return apply(np.array([poses[piece] for poses in self.poses]), np.array(point, float))

    def longest_step(self, piece, point=(0, 0, 0)):
        return np.linalg.norm(np.diff(self.path(piece, point), axis=0), axis=1).max()


def watch(scene, rows, tracked=(), physical=False):
    """From a tracker's rows. The task that comes of it must be one that can be played."""
    hands, dispatcher, events, shown = Hands(Calibration(), {}), Dispatcher(), [], []
    dispatcher.subscribe("the test", events.append)
    recording = Recording(hands.sizes, frozenset(tracked), ())
    with closing(
        Capture(scene, recording, default_sensors(), dispatcher, "intermediate", grasp_classifier(), physical=physical)
    ) as capture:
        for time, keypoints, objects in rows:
            states = {side: hands.state(side, time, points, None, None) for side, points in keypoints.items()}
            capture.feed(Frame(time, states, objects))
            shown.append((time, capture.poses, capture.touches, capture.stopped))
        task = capture.finish()
    schedule(task)
    times, poses, touches, stopped = zip(*shown, strict=True)
    return Watched(np.array(times), poses, touches, stopped, events, task)
