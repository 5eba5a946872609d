"""Makes what a marker system would have recorded of the demo's simulated driver (see docs/markers.md).

    python examples/markers/simulate.py out

The folder must hold the demo and a marker map, `markers.xml`. It gets `raw.c3d`, whose points have no names, gaps and
three ghosts in every frame, and `start.c3d`, the first second with labels.
"""

import sys
from pathlib import Path

import numpy as np

from actioncap.recording.frames import HandSeries
from actioncap.scene.reader import load_scene
from actioncap.simulation.demonstrator import RATE
from actioncap.simulation.markers import ghosts, occluded, shuffled, worn
from actioncap.sources.files import open_recording
from actioncap.sources.markermap import load_marker_map
from actioncap.sources.mocap.c3d_writer import to_c3d

folder, random = Path(sys.argv[1]), np.random.default_rng(0)
markers = load_marker_map(folder / "markers.xml")
take = open_recording(folder / "demo.csv", load_scene(folder / "demo.scene.xml"), None, None, None)
frames = list(take.frames)
times, hands = np.array([frame.time for frame in frames]), []
for side, on_it in markers.hands.items():
    wrists, angles = map(np.array, zip(*(frame.hands[side] for frame in frames), strict=True))
    hands.append(worn(take.hands[side], HandSeries(times, wrists, angles), on_it, random))
tracks = np.hstack(hands)

points = np.hstack([occluded(tracks, 0.03, RATE // 2, random), ghosts(tracks, 3, RATE // 10, random)])
(folder / "raw.c3d").write_bytes(to_c3d([""] * points.shape[1], shuffled(points, random)[0], RATE))
(folder / "start.c3d").write_bytes(to_c3d([marker.name for marker in markers.markers()], tracks[:RATE], RATE))
