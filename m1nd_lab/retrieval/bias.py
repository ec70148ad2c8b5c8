"""What feedback and an agent's current task add to a score."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from m1nd_lab.graph.snapshot import Snapshot

_MOST_PRIMED_AGENTS = 256


@dataclass(frozen=True)
class Bias:
    """By position: each node's learned weight for one query, and its priming for one agent."""

    weights: Mapping[int, float]
    priming: Mapping[int, float]

    def parts(self, node: int, score: float) -> tuple[float, float]:
        """What feedback adds to a score, and what priming then adds. The sum stays between 0 and 1."""
        learned = taught(score, self.weights[node]) if node in self.weights else score
        # Priming lifts only what matches, so the task's nodes do not answer every question.
        primed = 1 - max(0.0, 1 - learned) ** (1 + self.priming[node]) if node in self.priming else learned
        return learned - score, primed - learned

    def applied(self, scores: np.ndarray) -> np.ndarray:
        changed = scores.copy()
        for node in {*self.weights, *self.priming}:
            changed[node] += sum(self.parts(node, float(scores[node])))
        return changed

    def without_priming(self) -> "Bias":
        return Bias(self.weights, {})


NO_BIAS = Bias({}, {})


def taught(score: float, weight: float) -> float:
    """A weight above 1 closes part of the gap to 1, so it can bring in a node that shares no word with the query."""
    return 1 - (1 - score) / weight**2 if weight > 1 else score * weight**2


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
