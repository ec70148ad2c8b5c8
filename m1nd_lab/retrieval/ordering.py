"""Picking the best nodes without sorting them all."""

import numpy as np


def best_first(scores: np.ndarray, among: np.ndarray, limit: int | None = None) -> np.ndarray:
    """The best of some nodes. Ties keep their order."""
    if limit is not None and limit < len(among):
        among = among[scores[among] >= np.partition(scores[among], -limit)[-limit]]
    return among[np.argsort(-scores[among], kind="stable")[:limit]]


def strongest(scores: np.ndarray, least: float, limit: int | None = None) -> list[int]:
    """The nodes that reach a score, best first."""
    ordered: list[int] = best_first(scores.round(6), np.flatnonzero(scores >= least), limit).tolist()
    return ordered
