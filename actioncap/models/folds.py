"""Splits samples for cross-validation, keeping those that are alike together."""

import numpy as np

MOST_FOLDS = 4


def folds(groups: np.ndarray) -> list[np.ndarray]:
    """Masks (n,) that hold out each group once, in folds of like size. There are none for a single group."""
    _, members, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    filled, homes = np.zeros(min(len(sizes), MOST_FOLDS)), np.zeros(len(sizes), int)
    for group in np.argsort(-sizes, kind="stable"):
        homes[group] = np.argmin(filled)
        filled[homes[group]] += sizes[group]
    return [homes[members] == fold for fold in range(len(filled))] if len(sizes) > 1 else []


def with_singles(groups: np.ndarray, count: int) -> np.ndarray:
    """Labels for these samples and for so many more, each of which is a group of its own."""
    return np.append(np.unique(groups, return_inverse=True)[1], -1 - np.arange(count))
