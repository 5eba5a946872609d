"""Whole hands from six and eight markers, on real motion that the posture model was not fitted on."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from actioncap.body.hand import TIPS, Hand, Side
from actioncap.models.postures import posture_model
from actioncap.recording.frames import HandSeries
from actioncap.scene.reader import load_scene
from actioncap.simulation.markers import ghosts, occluded, shuffled, worn
from actioncap.sources.files import open_recording
from actioncap.sources.markermap import MarkerMap, load_marker_map
from actioncap.sources.mocap.c3d_writer import to_c3d
from actioncap.workflows.markers import place_markers
from benchmarks.figure import Figure, baseline
from benchmarks.marker_files import Tally, labelled

REAL = Path(__file__).parent.parent / "examples/real"
# Before and after these frames, the hands hold controllers.
QUEST, QUEST_HANDS = "quest-hands.json", np.s_[955:1712]
NOT_TRACKED = np.full((4, 4), np.nan), np.zeros(22)
MOTIONS: dict[str, list[tuple[str, Side]]] = {
    "Quest": [(f"webxr/{QUEST}", "right"), (f"webxr/{QUEST}", "left")],
    "Leap": [
        ("leap/grab.json", "right"),
        ("leap/pinch-57fps.json", "right"),
        ("leap/finger-tap-54fps.json.lz", "right"),
    ],
    "Neuron": [("bvh/test.bvh", "left")],
}


def held_out_motions(data: Path, folder: Path) -> dict[str, list[tuple[Hand, HandSeries]]]:
    (folder / "empty.xml").write_text("<Scene/>", encoding="utf-8")
    return {
        name: [_hand_in(data / "recordings" / file, side, folder) for file, side in takes]
        for name, takes in MOTIONS.items()
    }


def run(data: Path, folder: Path) -> Iterator[Figure]:
    mixture, tallies = posture_model().full_mixture, []
    for name, takes in held_out_motions(data, folder).items():
        for count in (6, 8):
            errors = [_tip_errors(hand, series, count, folder) for hand, series in takes]
            yield baseline(
                f"{name}: fingertip error from {count} simulated markers (mm)", 1000 * np.nanmean(np.vstack(errors))
            )
            yield baseline("  not tracked (%)", 100 * np.isnan(np.vstack(errors)).mean())
        usual = [
            _tips(hand, series)
            - _tips(hand, series._replace(angles=np.tile(mixture.weights @ mixture.means, (len(series.times), 1))))
            for hand, series in takes
        ]
        yield baseline(
            "  baseline: the mean posture on the true wrist (mm)",
            1000 * np.linalg.norm(np.vstack(usual), axis=-1).mean(),
        )
        tallies += [_labelling(hand, series, folder) for hand, series in takes]
    tally = Tally.of(*map(np.vstack, zip(*tallies, strict=True)))
    yield baseline("Those motions, 8 simulated markers: labelled right (%)", tally.right)
    yield baseline("  labels given to a wrong point (%)", tally.wrong)
    yield from _pillow(data, folder)


def _hand_in(file: Path, side: Side, folder: Path, markers: MarkerMap | None = None) -> tuple[Hand, HandSeries]:
    """From markers, with NaN for the frames in which it is not tracked. Other files leave those out."""
    recording = open_recording(file, load_scene(folder / "empty.xml"), markers, None, None)
    frames = list(recording.frames)
    if file.name == QUEST:
        frames = frames[QUEST_HANDS]
    frames = [frame for frame in frames if markers or side in frame.hands]
    wrists, angles = zip(*(frame.hands.get(side, NOT_TRACKED) for frame in frames), strict=True)
    return recording.hands[side], HandSeries(
        np.array([frame.time for frame in frames]), np.array(wrists), np.array(angles)
    )


def _tips(hand: Hand, series: HandSeries) -> np.ndarray:
    return np.array([hand.keypoints(*state)[TIPS] for state in zip(series.wrists, series.angles, strict=True)])


def _marked(hand: Hand, series: HandSeries, count: int, folder: Path) -> tuple[MarkerMap, list[str], np.ndarray, float]:
    """With the recommended layout: its map, names, trajectories and rate."""
    names = place_markers(count, folder / "map.xml", sides=[hand.side]).markers
    markers, rate = load_marker_map(folder / "map.xml"), 1 / float(np.median(np.diff(series.times)))
    return markers, names, worn(hand, series, markers.hands[hand.side], np.random.default_rng(0)), rate


def _tip_errors(hand: Hand, series: HandSeries, count: int, folder: Path) -> np.ndarray:
    markers, names, tracks, rate = _marked(hand, series, count, folder)
    (folder / "few.c3d").write_bytes(to_c3d(names, tracks, rate))
    return np.linalg.norm(
        _tips(*_hand_in(folder / "few.c3d", hand.side, folder, markers)) - _tips(hand, series), axis=-1
    )


def _labelling(hand: Hand, series: HandSeries, folder: Path) -> tuple[np.ndarray, np.ndarray]:
    """The second half as it is labelled after the first, and as it truly is."""
    _, names, tracks, rate = _marked(hand, series, 8, folder)
    random, (example, truth) = np.random.default_rng(0), np.array_split(tracks, 2)
    truth = occluded(truth, 0.05, round(rate / 2), random)
    cloud = shuffled(np.hstack([truth, ghosts(truth, 3, 1, random)]), random)[0]
    return labelled(cloud, example, names, rate, folder / "map.xml", folder), truth


def _pillow(data: Path, folder: Path) -> Iterator[Figure]:
    """Real markers. There is no truth, so the hand from all thirteen stands in for it."""
    file, hand = data / "recordings/pillow/recording.tsv", load_marker_map(REAL / "pillow.markers.xml").hands["right"]
    full = _tips(*_hand_in(file, "right", folder, MarkerMap({"right": hand}, {}, {})))
    for count in (6, 8):
        place_markers(count, folder / "map.xml")
        sites = [joint for _, joint in load_marker_map(folder / "map.xml").hands["right"].on_joints]
        few = replace(hand, on_joints=[(marker, joint) for marker, joint in hand.on_joints if joint in sites])
        errors = np.linalg.norm(
            _tips(*_hand_in(file, "right", folder, MarkerMap({"right": few}, {}, {}))) - full, axis=-1
        )
        yield baseline(
            f"Pillow: fingertips from {len(few.markers)} real markers, against all 13 (mm)", 1000 * np.nanmean(errors)
        )
