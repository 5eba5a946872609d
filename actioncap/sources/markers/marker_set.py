"""The markers that are to be labelled, and the labeller that a labelled take makes for them."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from actioncap.body.hand import Side
from actioncap.errors import InputError, Location, Problems, unknown
from actioncap.sources.delimited import plain_name
from actioncap.sources.markermap import Marker, MarkerMap
from actioncap.sources.markers.cloud import UNNAMED, Cloud, spread_over, tracks_of
from actioncap.sources.markers.filling import fill_gaps
from actioncap.sources.markers.hand_learning import learn_hand
from actioncap.sources.markers.hand_space import FINGER_WEIGHT, GHOST_LIFE, HandSpace
from actioncap.sources.markers.labelling import SETTLED, Labeller
from actioncap.sources.markers.linking import link
from actioncap.sources.markers.spacing import BODY, Spacing
from actioncap.sources.rows import SAMPLE_SIZE, Rows

# What marker systems call a trajectory that has no label: *12, Unlabeled_2043, New 0007, Marker 5, P3.
_NAMELESS = re.compile(r".*\*\d+|(.*:)?(unlabell?ed|unidentified|unnamed|new|marker|point|[mpu])?_?\d+")


@dataclass(frozen=True, eq=False)
class MarkerSet:
    """A marker's label is its place in `names`."""

    map: MarkerMap
    unmapped: tuple[str, ...] = ()  # taken to be somewhere on the body

    @classmethod
    def shown_in(cls, rows: Rows, cloud: Cloud, markers: MarkerMap) -> "MarkerSet":
        """The map's markers, which a labelled take must show, and the others that it has names for."""
        index, problems = rows.index, Problems()
        shares = np.bincount(cloud.columns[cloud.columns != UNNAMED], minlength=len(rows.points)) / len(cloud.times)
        mapped = {marker.name: index.get(plain_name(marker.name)) for marker in markers.markers()}
        if set(mapped.values()) == {None}:
            advice = "label one frame in the marker system's software, or give a labelled take as --example"
            raise InputError(f"it has none of the map's names to learn from; {advice}", Location(str(rows.grid.path)))
        for marker in markers.markers():
            if (column := mapped[marker.name]) is None:
                problems.add(f"{rows.grid.path.name}: {unknown('marker', marker.name, rows.labels)}", marker.where)
            elif not shares[column]:
                problems.add(
                    f"{rows.grid.path.name}: '{marker.name}' is never tracked, so it can't be learned", marker.where
                )
        for side, hand in markers.hands.items():
            if len(hand.back) < 3 or len(hand.on_joints) < 2:
                message = f"to be labelled, the {side} hand needs three <Back> markers and two on the fingers"
                problems.add(message, hand.markers[0].where)
        problems.raise_any()
        least = np.median(shares[[column for column in mapped.values() if column is not None]]) / 2
        named = [(i, name) for i, name in enumerate(rows.labels) if not _NAMELESS.fullmatch(plain_name(name))]
        return cls(markers, tuple(name for i, name in named if shares[i] >= least and i not in mapped.values()))

    @cached_property
    def names(self) -> list[str]:
        return [*(marker.name for marker in self.map.markers()), *self.unmapped]

    @cached_property
    def hands(self) -> dict[Side, np.ndarray]:
        return {side: self._labels(hand.markers) for side, hand in self.map.hands.items()}

    @cached_property
    def bodies(self) -> np.ndarray:
        """(markers,) the number of the object that each is on, or BODY."""
        bodies = np.full(len(self.names), BODY)
        for number, markers in enumerate(self.map.objects.values(), BODY + 1):
            bodies[self._labels(markers)] = number
        return bodies

    def labels_in(self, rows: Rows, cloud: Cloud) -> np.ndarray:
        """(frames, n) those that a file's points come with, or UNNAMED."""
        labels, index = np.full(len(rows.points) + 1, UNNAMED), rows.index
        for label, name in enumerate(map(plain_name, self.names)):
            if name in index:
                labels[index[name]] = label
        return labels[cloud.columns]

    def label(self, cloud: Cloud, given: np.ndarray, examples: np.ndarray, source: Rows) -> np.ndarray:
        """Labels (frames, n) in place of those `given`, after labelled `examples` (frames, markers, 3) from a file.

        If lasting points are left over where markers are missing, what was labelled is learned from for a second try.
        """
        links = link(cloud)
        labels = self._labeller(source, examples).label(cloud, links, given)
        named = labels != UNNAMED
        left_over = np.minimum((~named & (links.lives > GHOST_LIFE)).sum(axis=1), len(self.names) - named.sum(axis=1))
        if left_over.sum() <= SETTLED * named.sum():
            return labels
        examples = np.vstack([examples, tracks_of(cloud.points, labels, len(self.names))])
        return self._labeller(source, examples).label(cloud, links, given)

    def filled(self, times: np.ndarray, tracks: np.ndarray, longest: float) -> np.ndarray:
        """Each hand's gaps are filled from that hand, each object's from that object, and the others' from the body."""
        filled, bodies, firmness = tracks.copy(), self.bodies.copy(), np.ones(len(self.names))
        for number, (side, own) in enumerate(self.hands.items(), bodies.max() + 1):
            bodies[own], firmness[own[len(self.map.hands[side].back) :]] = number, FINGER_WEIGHT
        for own in (bodies == body for body in np.unique(bodies)):
            filled[:, own] = fill_gaps(times, tracks[:, own], firmness[own], longest)
        return filled

    def _labeller(self, rows: Rows, tracks: np.ndarray) -> Labeller:
        hands = [(own, self._hand(side, rows, tracks[:, own])) for side, own in self.hands.items()]
        others = [label for label in range(len(self.names)) if not any(label in own for own, _ in hands)]
        return Labeller(len(self.names), hands, Spacing.learn(tracks, np.array(others, int), self.bodies))

    def _hand(self, side: Side, rows: Rows, tracks: np.ndarray) -> HandSpace:
        if len(shown := tracks[(~np.isnan(tracks[..., 0])).sum(axis=1) >= 3]):
            rows.check_hand_size(side, spread_over(shown, SAMPLE_SIZE))
        if space := learn_hand(side, self.map.hands[side], tracks):
            return space
        raise rows.grid.error(f"the {side} hand's <Back> markers are never all seen with two fingers")

    def _labels(self, markers: list[Marker]) -> np.ndarray:
        return np.array([self.names.index(marker.name) for marker in markers])
