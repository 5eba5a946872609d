"""Saved readings as frames, made in the same way as a live device's."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from actioncap.body.hand import SIDES
from actioncap.models.five_inputs import FiveInputMapper
from actioncap.recording.frames import Frame, Recording
from actioncap.recording.readings import Received
from actioncap.scene.model import Scene
from actioncap.sources.gloves.calibration import Calibration
from actioncap.sources.hand_calibration import calibrate_keypoints
from actioncap.sources.live.mixer import Mixer
from actioncap.sources.live.setup import Setup
from actioncap.sources.rows import SAMPLE_SIZE
from actioncap.sources.saved.reader import Saved


def play_back(saved: Saved, scene: Scene, mapper: FiveInputMapper | None = None) -> Recording:
    """A frame for each reading. Unlike a live take's, the hands are measured over the whole recording.

    Controllers go through the `mapper`, or else the shipped one.
    """
    hands = {}
    for side in SIDES:
        if seen := [reading.keypoints[side] for reading in saved.readings if side in reading.keypoints]:
            hands[side] = calibrate_keypoints(side, np.array(seen[:: 1 + len(seen) // SAMPLE_SIZE]))[0]
    mixer = Mixer(Setup().with_device(saved.kind), scene, Calibration(mapper=mapper), hands)

    def frames() -> Iterator[Frame]:
        for reading in saved.readings:
            yield from mixer.feed(Received(saved.kind, reading.time or 0.0, reading))
        yield from mixer.finish()

    return replace(mixer.recording, frames=frames(), placed_by="that the scene's origin is the tracker's")
