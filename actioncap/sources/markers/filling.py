"""Fills the gaps of labelled markers from those that stay in view.

A gap gets a regression of its own, on the other markers of the same hand or object and in their frame. It is fitted to
the moments of the take that are most like the gap's. What it misses at the gap's two ends is carried across.
"""

from collections.abc import Iterator

import numpy as np

from actioncap.geometry.transforms import align_many, apply, invert
from actioncap.sources.markers.cloud import distances, spread_over

# A gap stays open if those like it in the take would be filled worse than this, in metres.
WORST_ERROR = 0.01
# With fewer than three markers to go by, or only one end to go from, no longer gap is filled; seconds.
LONGEST_BLIND = 0.1
# The regression looks at so many frames, half of them spread over the take and half about the gap.
FRAMES_USED, FEWEST_FRAMES = 1000, 10
# This share of them counts as being like the gap. A marker's noise, in metres, keeps the slopes small.
ALIKE, NOISE = 0.15, 0.0007


def fill_gaps(times: np.ndarray, tracks: np.ndarray, firmness: np.ndarray, longest: float) -> np.ndarray:
    """Trajectories (frames, markers, 3) of one body, with the gaps of up to `longest` seconds filled where they can be.

    `firmness` (markers,) is how much each counts in finding the body's frame.
    """
    filled, seen = tracks.copy(), ~np.isnan(tracks[..., 0])
    for marker, start, stop in sorted(gaps_of(seen), key=lambda gap: gap[2] - gap[1]):  # the short help with the long
        span = np.arange(max(start - 1, 0), min(stop + 1, len(times)))
        others = np.flatnonzero(~np.isnan(filled[span, :, 0]).any(axis=0))
        ends, seconds = span[seen[span, marker]], times[span[-1]] - times[span[0]]
        if not len(ends) or times[stop - 1] - times[start] >= longest:
            continue
        if len(others) >= 3:
            filled[start:stop, marker] = _regressed(times, filled, seen[:, marker], marker, others, firmness, span)[
                start - span[0] : stop - span[0]
            ]
        if np.isnan(filled[start, marker, 0]) and len(ends) == 2 and seconds <= LONGEST_BLIND:
            filled[start:stop, marker] = _across(times[start:stop], times[ends], tracks[ends, marker])
    return filled


def gaps_of(seen: np.ndarray) -> Iterator[tuple[int, int, int]]:
    """Each run of frames in which a marker is not `seen` (frames, markers): the marker, its start and its stop."""
    markers, edges = np.nonzero(np.diff(seen, axis=0, prepend=True, append=True).T)
    return zip(markers[::2].tolist(), edges[::2].tolist(), edges[1::2].tolist(), strict=True)


def _regressed(
    times: np.ndarray,
    tracks: np.ndarray,
    seen: np.ndarray,
    marker: int,
    others: np.ndarray,
    firmness: np.ndarray,
    span: np.ndarray,
) -> np.ndarray:
    """The marker's places (span, 3) over a gap and its ends, or NaN if they can't be told well enough."""
    about = np.linspace(span[0] - 5 * len(span), span[-1] + 5 * len(span), FRAMES_USED // 2)
    frames = np.unique(
        np.append(about, np.linspace(0, len(times), FRAMES_USED // 2)).astype(int).clip(0, len(times) - 1)
    )
    frames = frames[seen[frames] & ~np.isnan(tracks[frames][:, others, 0]).any(axis=1)]
    if len(frames) < FEWEST_FRAMES:
        return np.full((len(span), 3), np.nan)
    both = tracks[np.append(span, frames)]
    poses = align_many(both[0, others], both[:, others], firmness[others])
    local = apply(invert(poses)[:, None], both)
    inputs, known = np.split(local[:, others].reshape(len(both), -1), [len(span)])
    at_ends, targets = local[: len(span), marker][seen[span]], local[len(span) :, marker]

    unlike = distances(known, spread_over(inputs, 8)).min(axis=1)
    weights = 1 / (1 + (unlike / (np.quantile(unlike, ALIKE) + NOISE)) ** 2) ** 2
    weights /= weights.sum()
    centre, mean = weights @ known, weights @ targets
    weighted = (known - centre).T * weights
    slopes = np.linalg.solve(weighted @ (known - centre) + NOISE**2 * np.eye(len(centre)), weighted @ (targets - mean))
    guesses, misses = mean + (inputs - centre) @ slopes, targets - mean - (known - centre) @ slopes

    # The same is tried on the known frames: each one's miss is guessed from those as far off as the gap's ends.
    ends = times[span[seen[span]]]
    reach = np.ptp(times[span]) * (np.array([-0.5, 0.5]) if len(ends) == 2 else np.array([1.0]))
    carried = np.mean([_across(times[frames] + shift, times[frames], misses) for shift in reach], axis=0)
    if weights @ ((misses - carried) ** 2).sum(axis=1) > WORST_ERROR**2:
        return np.full((len(span), 3), np.nan)
    return apply(poses[: len(span)], guesses + _across(times[span], ends, at_ends - guesses[seen[span]]))


def _across(times: np.ndarray, known: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.column_stack([np.interp(times, known, axis) for axis in values.T])
