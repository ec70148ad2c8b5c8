"""The neighbourhood of a topic: its best matches, and what edges, calls and history tie to them."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np

from m1nd_lab.analysis.spreading import Learned, Wave, along_calls, along_edges
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.retrieval.ordering import strongest
from m1nd_lab.retrieval.ranking import MIN_SCORE, Matches
from m1nd_lab.retrieval.temporal import Past

Dimension = Literal["structural", "semantic", "temporal", "causal"]

WEIGHTS: dict[Dimension, float] = {"structural": 0.35, "semantic": 0.25, "temporal": 0.15, "causal": 0.25}
FAINTEST = 0.01
_MOST_SEEDS = 6
_SEED_SHARE = 0.6  # Of the best match's score.


@dataclass(frozen=True)
class Activation:
    levels: dict[Dimension, np.ndarray]  # Of the dimensions that were asked for and have data.
    weights: dict[Dimension, float]
    total: np.ndarray
    wave: Wave  # Along all edges.


def seeds_of(relevance: np.ndarray) -> dict[int, float]:
    best = strongest(relevance, max(MIN_SCORE, _SEED_SHARE * relevance.max()), _MOST_SEEDS)
    return {node: float(relevance[node]) for node in best}


def activation(
    snapshot: Snapshot,
    matches: Matches,
    seeds: dict[int, float],
    learned: Learned,
    past: Past | None,
    dimensions: Collection[Dimension],
    *,
    discount_hubs: bool,
) -> Activation:
    start = np.zeros(len(snapshot.nodes))
    start[list(seeds)] = list(seeds.values())
    wave = along_edges(snapshot).spread(start, matches.priors, learned, discount_hubs=discount_hubs)
    levels: dict[Dimension, np.ndarray] = {}
    if "structural" in dimensions and along_edges(snapshot).fans[list(seeds)].any():
        levels["structural"] = wave.level
    if "semantic" in dimensions:
        levels["semantic"] = matches.relevance
    if "temporal" in dimensions and past:
        temporal = past.levels(seeds, np.maximum(wave.level, matches.relevance))
        levels |= {} if temporal is None else {"temporal": temporal * matches.priors}
    if "causal" in dimensions and any(channel.fans[list(seeds)].any() for channel in along_calls(snapshot)):
        down, up = (
            way.spread(start, matches.priors, learned, discount_hubs=discount_hubs) for way in along_calls(snapshot)
        )
        levels["causal"] = np.maximum(down.level, up.level)
    weights = {name: WEIGHTS[name] / sum(WEIGHTS[name] for name in levels) for name in levels}
    return Activation(levels, weights, sum((weights[name] * levels[name] for name in levels), start * 0), wave)
