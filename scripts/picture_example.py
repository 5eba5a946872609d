"""Writes examples/camera/landmarks.csv: the five-input example's task, as a webcam and MediaPipe might see it.

uv run python -m scripts.picture_example
"""

import tempfile
from pathlib import Path

import numpy as np

from actioncap.actions.reader import load_task
from actioncap.body.character import load_character
from actioncap.geometry.transforms import apply, invert
from actioncap.simulation.demonstrator import Demonstrator
from actioncap.sources.camera.settings import CameraSettings
from actioncap.sources.files import open_recording
from benchmarks.pictured import RATE, landmarks_of

EXAMPLES = Path(__file__).parent.parent / "examples"
CAMERA = CameraSettings(position="0.4 -0.15 1.45", rotation="0 90 0")


def main() -> None:
    task, timeline = load_task(EXAMPLES / "five-inputs/task.xml")
    with tempfile.TemporaryDirectory() as folder:
        Demonstrator(load_character("male-p50")).record(task, timeline, table := Path(folder, "take.csv"))
        recording = open_recording(table, task.scene, None, None, "z")
        frames = {int(frame.time * RATE): frame.hands["right"] for frame in recording.frames if "right" in frame.hands}
    keypoints = np.array([recording.hands["right"].keypoints(*state) for state in frames.values()])
    lines = [",".join(["frame", "handedness", *(f"{axis}{n}" for n in range(21) for axis in "xyz")])]
    for frame, landmarks in zip(frames, landmarks_of(apply(invert(CAMERA.pose), keypoints)), strict=True):
        lines.append(",".join([str(frame), "Right", *(f"{value:.3f}" for value in landmarks.ravel())]))
    (EXAMPLES / "camera/landmarks.csv").write_text("\n".join(lines) + "\n", encoding="ascii")


if __name__ == "__main__":
    main()
