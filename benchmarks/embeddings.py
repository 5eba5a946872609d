"""PCA, Isomap and LLE on postures that they have not seen. Each recording is held out in turn, and counts equally."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import numpy as np

from actioncap.models.embedding import EmbeddingKind, Map, fit_embedding
from actioncap.models.postures import DIMENSIONS, PostureModel
from benchmarks.figure import Figure, baseline
from scripts.fit_models import contactpose_postures, tracked_postures

FEW_DIMENSIONS = 3


def run(data: Path) -> Iterator[Figure]:
    tracked, names = tracked_postures(data)
    recordings, splits = np.array(names), []
    for name in np.unique(recordings):
        kept = recordings != name
        drawn, blocks = contactpose_postures(data, tracked[kept])  # they borrow angles, so never the held-out ones
        splits.append(
            (np.vstack([tracked[kept], drawn])[::2], np.append(recordings[kept], blocks)[::2], tracked[~kept])
        )
    for kind in get_args(EmbeddingKind):
        scores = []
        for postures, groups, held in splits:
            model = PostureModel.fit(postures, groups, kind)
            few = _error(held, *fit_embedding(postures, kind, FEW_DIMENSIONS))
            scores.append((_error(held, model.encode, model.decode), few, model.log_likelihood(held).mean()))
        error, few, likelihood = np.mean(scores, axis=0)
        yield baseline(f"Postures, {kind}: RMS error through {DIMENSIONS} dimensions (degrees)", error)
        yield baseline(f"  through {FEW_DIMENSIONS} dimensions (degrees)", few)
        yield baseline("  log-likelihood of a posture", likelihood)
    spread = np.mean([np.sqrt(np.mean((held - postures.mean(axis=0)) ** 2)) for postures, _, held in splits])
    yield baseline("Postures, the mean posture alone: RMS error (degrees)", np.degrees(spread))


def _error(postures: np.ndarray, encode: Map, decode: Map) -> float:
    return np.degrees(np.sqrt(np.mean((decode(encode(postures)) - postures) ** 2)))
