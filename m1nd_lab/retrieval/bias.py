"""What feedback, an agent's current task and runtime heat add to a score."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from m1nd_lab.graph.snapshot import Snapshot

_MOST_PRIMED_AGENTS = 256


@dataclass(frozen=True)
class Bias:
    """By position: each node's learned weight for one query, its priming for one agent, and its boost by heat."""

    weights: Mapping[int, float]
    priming: Mapping[int, float]
    heat: Mapping[int, float] = field(default_factory=dict)

    def parts(self, node: int, score: float) -> tuple[float, float, float]:
        """What feedback, then priming, then heat add to a score. The sum stays between 0 and 1."""
        learned = taught(score, self.weights[node]) if node in self.weights else score
        primed = _lifted(learned, self.priming[node]) if node in self.priming else learned
        heated = _lifted(primed, self.heat[node]) if node in self.heat else primed
        return learned - score, primed - learned, heated - primed

    def applied(self, scores: np.ndarray) -> np.ndarray:
        changed = scores.copy()
        for node in {*self.weights, *self.priming}:
            changed[node] += sum(self.parts(node, float(scores[node]))[:2])
        if self.heat:  # A recording heats thousands of nodes.
            hot = np.fromiter(self.heat, dtype=np.int64)
            changed[hot] = 1 - (1 - changed[hot]).clip(0) ** (1 + np.fromiter(self.heat.values(), dtype=float))
        return changed

    def without_priming(self) -> "Bias":
        """Feedback alone."""
        return Bias(self.weights, {})

    def without_heat(self) -> "Bias":
        return Bias(self.weights, self.priming)


NO_BIAS = Bias({}, {})


def taught(score: float, weight: float) -> float:
    """A weight above 1 closes part of the gap to 1, so it can bring in a node that shares no word with the query."""
    return 1 - (1 - score) / weight**2 if weight > 1 else score * weight**2


def _lifted(score: float, boost: float) -> float:
    """Only what matches is lifted, so that primed or hot nodes do not answer every question."""
    return float(1 - max(0.0, 1 - score) ** (1 + boost))


def by_position(snapshot: Snapshot, by_id: Mapping[str, float]) -> dict[int, float]:
    """Nodes that are gone are left out."""
    return {node: value for node_id, value in by_id.items() if (node := snapshot.position(node_id)) is not None}


class Priming:
    """Each agent's boosts by node id, until its next task or the end of the session."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._boosts: dict[str, Mapping[str, float]] = {}

    def of(self, agent: str) -> Mapping[str, float]:
        with self._lock:
            return self._boosts.get(agent, {})

    def replace(self, agent: str, boosts: Mapping[str, float]) -> int:
        """Return how many nodes were primed before."""
        with self._lock:
            before = self._boosts.pop(agent, {})
            if boosts:
                self._boosts[agent] = boosts
            if len(self._boosts) > _MOST_PRIMED_AGENTS:
                del self._boosts[next(iter(self._boosts))]
            return len(before)
