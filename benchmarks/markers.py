"""Labelling and gap filling on real markers, and whole hands from a few. All is measured from the written files."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from actioncap.geometry.transforms import apply, frame_from_xy, invert, make_pose
from actioncap.simulation.markers import ghosts, occluded, shuffled
from actioncap.sources.layouts import open_rows
from actioncap.sources.mocap.c3d_writer import to_c3d
from actioncap.workflows.markers import label_markers
from benchmarks import few_markers
from benchmarks.figure import Figure, at_least, at_most, baseline
from benchmarks.marker_files import Tally, labelled, read_tracks

PILLOW_MAP = Path(__file__).parent.parent / "examples/real/pillow.markers.xml"
RATE, HALF_SECOND, GHOSTS = 100, 50, 3
HAND, FINGERS = np.s_[:13], range(3, 13)  # in the recording's order


def run(data: Path) -> Iterator[Figure]:
    rows = open_rows(data / "recordings/pillow/recording.tsv", None, None, None)
    names, tracks = rows.labels, np.array([row.points for row in rows])
    with tempfile.TemporaryDirectory() as temporary:
        yield from labelling(names, tracks, Path(temporary))
        yield from mending(names, tracks, Path(temporary))
        yield from filling(names, tracks, Path(temporary))
        yield from few_markers.run(data, Path(temporary))


def labelling(names: list[str], tracks: np.ndarray, folder: Path) -> Iterator[Figure]:
    def both_ways(shown: slice = np.s_[:], ghost_frames: int = 1, hidden: float = 0.0) -> tuple[Tally, Tally, Tally]:
        random, found, truths, nearest = np.random.default_rng(0), [], [], []
        for example, truth in (np.split(tracks, 2), np.split(tracks, 2)[::-1]):
            truth = occluded(truth, hidden, HALF_SECOND, random)
            cloud = shuffled(np.hstack([truth, ghosts(truth[:, HAND], GHOSTS, ghost_frames, random)]), random)[0]
            found.append(labelled(cloud, example[shown], names, RATE, PILLOW_MAP, folder))
            truths.append(truth)
            nearest.append(_nearest_neighbours(cloud, truth))
        ours, truth = np.vstack(found), np.vstack(truths)
        return Tally.of(ours, truth), Tally.of(ours[:, HAND], truth[:, HAND]), Tally.of(np.vstack(nearest), truth)

    every, hand, rival = both_ways()
    yield at_least("Pillow: labelled right (%)", every.right, 99.5)
    yield at_least("  the hand's 13 markers alone (%)", hand.right, 99.5)
    yield baseline("  labels given to a wrong point (%)", every.wrong)
    yield baseline("  baseline: nearest neighbour, from a true first frame (%)", rival.right)
    yield baseline("  from one labelled frame (%)", both_ways(np.s_[:1])[0].right)
    every, _, rival = both_ways(ghost_frames=HALF_SECOND, hidden=0.1)
    yield baseline("  with lasting ghosts, and a tenth more hidden (%)", every.right)
    yield baseline("    labels given to a wrong point (%)", every.wrong)
    yield baseline("    baseline: nearest neighbour (%)", rival.right)
    start = time.process_time()
    label_markers(folder / "cloud.c3d", folder / "out.c3d", PILLOW_MAP, example=folder / "example.c3d")
    yield baseline(
        "    learning, labelling and filling: times real time", len(tracks) / 2 / RATE / (time.process_time() - start)
    )


def _nearest_neighbours(cloud: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Each label goes to the point nearest to where it last was, one to one, and within 3 cm."""
    found, last = np.full(truth.shape, np.nan), truth[np.isfinite(truth[..., 0]).argmax(axis=0), range(truth.shape[1])]
    for frame, points in enumerate(cloud):
        costs = np.fmin(np.linalg.norm(last[:, None] - points, axis=-1), 0.03)
        labels, slots = linear_sum_assignment(costs)
        near = costs[labels, slots] < 0.03
        found[frame, labels[near]] = last[labels[near]] = points[slots[near]]
    return found


def mending(names: list[str], tracks: np.ndarray, folder: Path) -> Iterator[Figure]:
    """Thirty times, two of the hand's markers change names for up to three seconds. There is no example."""
    random, swapped = np.random.default_rng(0), tracks.copy()
    for start in random.integers(len(tracks), size=30):
        first, frames = int(random.integers(11)), np.s_[start : start + random.integers(10, 3 * RATE)]
        pair = [first, first + int(random.integers(1, 3))]
        swapped[frames, pair] = swapped[frames, pair[::-1]]
    (folder / "swapped.c3d").write_bytes(to_c3d(names, swapped, RATE))
    label_markers(folder / "swapped.c3d", folder / "out.c3d", PILLOW_MAP, fill=0)
    yield baseline(
        "Swapped labels: right after mending (%)",
        Tally.of(read_tracks(folder / "out.c3d", names)[:, HAND], tracks[:, HAND]).right,
    )
    yield baseline("  baseline: before (%)", Tally.of(swapped[:, HAND], tracks[:, HAND]).right)


def filling(names: list[str], tracks: np.ndarray, folder: Path) -> Iterator[Figure]:
    """Every 1.3 s, markers are hidden for half a second. The take is labelled and filled with nothing else to go by."""
    fingers = [
        [i for i in FINGERS if names[i].startswith(digit)] for digit in ("thumb", "index", "middle", "ring", "little")
    ]
    top, left, right = tracks[:, :3].swapaxes(0, 1)
    poses = make_pose(left, frame_from_xy(top - left, right - left))[:, None]
    local = apply(invert(poses), tracks)
    for title, groups in (("Gaps of 0.5 s, one marker", [[i] for i in FINGERS]), ("  a whole finger", fingers)):
        errors, lines = [], []
        for turn in range(3):
            hidden = np.zeros(tracks.shape[:2], bool)
            for number, start in enumerate(range(20 + 40 * turn, len(tracks) - 2 * HALF_SECOND, 130), 3 * turn):
                hidden[start : start + HALF_SECOND, groups[number % len(groups)]] = True
            (folder / "gaps.c3d").write_bytes(to_c3d(names, np.where(hidden[..., None], np.nan, tracks), RATE))
            label_markers(folder / "gaps.c3d", folder / "out.c3d", PILLOW_MAP, fill=2)
            scored = hidden & np.isfinite(tracks[..., 0])
            errors.append(np.linalg.norm(read_tracks(folder / "out.c3d", names) - tracks, axis=-1)[scored])
            lines.append(
                np.linalg.norm(_interpolated(np.where(hidden[..., None], np.nan, local)) - local, axis=-1)[scored]
            )
        error = 1000 * np.concatenate(errors)
        yield at_most(f"{title}: mean error (mm)", np.nanmean(error), 2)
        yield baseline("    left open (%)", 100 * np.isnan(error).mean())
        yield baseline("    baseline: interpolation in the hand's frame (mm)", 1000 * np.concatenate(lines).mean())


def _interpolated(tracks: np.ndarray) -> np.ndarray:
    frames = np.arange(len(tracks))
    columns = [np.interp(frames, frames[np.isfinite(c)], c[np.isfinite(c)]) for c in tracks.reshape(len(tracks), -1).T]
    return np.transpose(columns).reshape(tracks.shape)
