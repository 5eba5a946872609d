"""19 real depth frames, far apart in time. They have no true joints, so the fit is judged by the skin that it poses."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from actioncap.body.anthropometry import survey
from actioncap.body.character import Character
from actioncap.body.hand import SIDES, STANDARD_BREADTH, Hand
from actioncap.geometry.shape import Shape
from actioncap.geometry.transforms import apply, invert
from actioncap.models.prototypes import RELAXED
from actioncap.recording.frames import HandState
from actioncap.simulation.depth_camera import Limbs
from actioncap.sources.depth.camera import View
from actioncap.sources.depth.recording import depth_recording
from actioncap.sources.depth.reel import Reel
from actioncap.sources.depth.sequence import load_depth
from actioncap.sources.depth.tracker import DepthTracker
from benchmarks.figure import Figure, at_most, baseline

FILE = """<Depth rate="30" units="mm">
  <Camera frames="{}" size="640 480" focalLength="476.007 476.007" principalPoint="313.683 242.755" depthUnit="0.125"/>
</Depth>"""
# A reading within this many metres of a joint, and beyond the wrist, is taken for the hand's.
AROUND = 0.05


class Still(NamedTuple):
    view: View
    hand: Hand
    state: HandState | None


def stills(frames: Path) -> Iterator[Still]:
    """Of one folder, as `import` tracks it."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "take.xml").write_text(FILE.format(frames.resolve().as_posix()), "utf-8")
        file = load_depth(Path(folder, "take.xml"))
    reel, recording = Reel(file), depth_recording(file)
    for index, frame in enumerate(recording.frames):
        yield Still(reel.views(index)[0], recording.hands["right"], frame.hands.get("right"))


def readings(view: View) -> np.ndarray:
    """Every pixel's (height, width, 3), in the scene."""
    pixels, depths = np.indices(view.image.shape)[::-1].transpose(1, 2, 0), view.image[..., None] * view.lens[4]
    return apply(view.pose, np.dstack([(pixels - view.lens[2:4]) / view.lens[:2] * depths, depths]))


def residuals(view: View, hand: Hand, state: HandState) -> np.ndarray:
    """From every fourth of the hand's readings to the skin, in metres. The tracker never sees that mesh."""
    size = {"handlength": hand.length, "handbreadth": hand.girth * STANDARD_BREADTH}
    limbs, points = Limbs(Character("", "male", survey("male").complete(size))), readings(view)[::2, ::2].reshape(-1, 3)
    near = KDTree(hand.keypoints(*state)).query(points, distance_upper_bound=AROUND)[0] < AROUND
    own = points[near & (apply(invert(state.wrist), points)[:, 0] > 0.03)]
    skin = limbs.triangles({"right": state}, {"right": apply(state.wrist, np.array([-1.0, 0, 0]))})
    return np.abs(Shape(skin).distance(np.eye(4), own)[0])


def without_hand(view: View, hand: Hand, state: HandState) -> View:
    """The head, the trunk and the stump of the arm remain."""
    gone = KDTree(hand.keypoints(*state)).query(readings(view), distance_upper_bound=AROUND)[0] < AROUND
    return view._replace(image=view.image * ~gone)


def run(data: Path) -> Iterator[Figure]:
    everything = [still for folder in sorted(data.glob("recordings/depth/*/")) for still in stills(folder)]
    found = [(view, hand, state) for view, hand, state in everything if state]
    yield baseline(f"Real: frames tracked, of {len(everything)}", len(found))
    distances = [1000 * residuals(*still) for still in found]
    yield baseline("Real: from readings to the skin, mean (mm)", np.concatenate(distances).mean())
    yield baseline("  worst frame (mm)", max(each.mean() for each in distances))
    yield baseline("  95th percentile (mm)", np.percentile(np.concatenate(distances), 95))
    relaxed = [residuals(view, hand, state._replace(angles=RELAXED)) for view, hand, state in found]
    yield baseline("  baseline: a relaxed hand on the same wrist (mm)", 1000 * np.concatenate(relaxed).mean())
    ghosts = (DepthTracker(hand, SIDES).track(0.0, [without_hand(view, hand, state)]) for view, hand, state in found)
    yield at_most("Real: hands reported once the hand is erased", sum(map(len, ghosts)), 0)
