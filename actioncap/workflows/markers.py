"""Optical markers before they are imported: where to put them, and labelling what was recorded."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from actioncap.body.hand import DIGITS, SIDES
from actioncap.errors import InputError, Location, unknown
from actioncap.models.repertoire import Repertoire, load_repertoire
from actioncap.sources.hand_tracker import FEWEST_POINTS
from actioncap.sources.layouts import check_axes, open_rows
from actioncap.sources.markermap import MarkerMap, load_marker_map, marker_map_to_xml
from actioncap.sources.markers.cloud import UNNAMED, Cloud, read_cloud, tracks_of, without_doubles
from actioncap.sources.markers.linking import LONGEST_STEP
from actioncap.sources.markers.marker_set import MarkerSet
from actioncap.sources.markers.placing import best_layout, hand_markers
from actioncap.sources.markers.writing import check_writable, write_tracks
from actioncap.sources.rows import Rows
from actioncap.xmlio.writer import write_xml

log = logging.getLogger(__name__)
# A hand that is labelled in less than this share of the frames gets a warning.
SELDOM = 0.25


@dataclass(frozen=True)
class MarkerCount:
    """In frames."""

    marker: str
    labelled: int
    mended: int  # of those, where the file gave the point another marker's name, or this name to another point
    filled: int
    missing: int


@dataclass(frozen=True)
class Labelled:
    frames: int
    rejected: int  # points that were given no label
    markers: list[MarkerCount]


@dataclass(frozen=True)
class Placement:
    markers: list[str]
    fingertip_errors_mm: dict[str, float]


def label_markers(
    file: Path,
    output: Path,
    markers: Path,
    *,
    example: Path | None = None,
    fill: float = 1.0,
    units: str | None = None,
    up: str | None = None,
) -> Labelled:
    """Write a recording's points under the map's names, with gaps of up to `fill` seconds filled.

    The names are learned from the labelled `example`, or else from those that the file itself has.
    """
    check_axes(units, up)
    if not fill >= 0:
        raise InputError(f"--fill takes the longest gap to fill, in seconds, and not {fill:g}")
    marker_map = load_marker_map(markers)
    rows, cloud = _read(file, units, up)
    if len(cloud.times) < 2:
        raise rows.grid.error("it has only one frame, which will do as an --example, but is no take to label")
    if cloud.step > LONGEST_STEP:
        raise rows.grid.error(f"labelling needs {1 / LONGEST_STEP:g} frames a second or more, with the time in seconds")
    check_writable(output, cloud.times, [file, example])
    shown_rows, shown = _read(example, units, up) if example else (rows, cloud)
    marker_set = MarkerSet.shown_in(shown_rows, shown, marker_map)
    count, given = len(marker_set.names), marker_set.labels_in(rows, cloud)
    examples = tracks_of(shown.points, marker_set.labels_in(shown_rows, shown), count)

    labels = marker_set.label(without_doubles(cloud, given != UNNAMED), given, examples, shown_rows)
    tracks, before = tracks_of(cloud.points, labels, count), tracks_of(cloud.points, given, count)
    seen = ~np.isnan(tracks[..., 0])
    for side, own in marker_set.hands.items():
        if (found := np.count_nonzero(seen[:, own].sum(axis=1) >= FEWEST_POINTS)) < SELDOM * len(seen):
            often = f"found in only {found} of {len(seen)} frames" if found else "never found"
            log.warning("%s: the %s hand is %s; its markers must sit as in the labelled take", file, side, often)
    if not seen.any():
        raise InputError("none of its points could be labelled; check its unit, and the example", Location(str(file)))
    filled = marker_set.filled(cloud.times, tracks, fill)
    write_tracks(output, marker_set.names, cloud.times, filled, seen)

    displaced = seen & (abs(tracks - before) > 0).any(axis=-1)
    renamed = tracks_of(cloud.points, np.where((given != UNNAMED) & (given != labels), labels, UNNAMED), count)
    present = ~np.isnan(filled[..., 0])
    kinds = seen, displaced | ~np.isnan(renamed[..., 0]), present & ~seen, ~present
    counts = [MarkerCount(name, *(int(kind[:, i].sum()) for kind in kinds)) for i, name in enumerate(marker_set.names)]
    return Labelled(len(tracks), int(np.count_nonzero(cloud.columns != UNNAMED) - seen.sum()), counts)


def place_markers(
    count: int,
    output: Path | None,
    *,
    sides: Iterable[str] = ("right",),
    nails: bool = True,
    models: Path | None = None,
) -> Placement:
    """The best places for so many markers on each hand. `output` is a marker map to write."""
    for side in (sides := [side.lower() for side in sides]):
        if side not in SIDES:
            raise InputError(unknown("side", side, SIDES))
    layout = best_layout(count, (load_repertoire(models) if models else Repertoire()).postures, nails)
    marker_map = MarkerMap({side: hand_markers(side, layout.joints) for side in SIDES if side in sides}, {}, {})
    if output:
        write_xml(marker_map_to_xml(marker_map.hands), output)
    errors = dict(zip(DIGITS, (1000 * layout.tip_errors).round(1).tolist(), strict=True))
    return Placement([marker.name for marker in marker_map.markers()], errors)


def _read(path: Path, units: str | None, up: str | None) -> tuple[Rows, Cloud]:
    rows = open_rows(path, None, units, up)
    if rows.poses:
        log.warning("%s: only points are labelled and written, not the poses of %s", path, ", ".join(rows.poses))
    cloud = read_cloud(rows)
    if not (cloud.columns != UNNAMED).any():
        raise rows.grid.error("no point is ever tracked")
    return rows, cloud
