"""Link prediction: what a node is probably related to, though no edge says so."""

from typing import Literal, NamedTuple

import numpy as np

from m1nd_lab.analysis.links import links, neighbours
from m1nd_lab.analysis.steps import steps_from
from m1nd_lab.retrieval.leads import Ground
from m1nd_lab.retrieval.likeness import company_phrase, in_company, in_words, shared_company, shared_words
from m1nd_lab.retrieval.ordering import strongest
from m1nd_lab.store.record import Record

Signal = Literal["shared_neighbours", "co_change", "text_similarity"]

_LEAST, _MOST = 0.15, 0.85
_FLOOR = 0.05  # A signal that has data and finds nothing lowers the mean, but is no veto.


class Signals(Record, frozen=True):
    """A signal is null where it has no data. Within one file, history can tell nothing."""

    shared_neighbours: float | None = None
    co_change: float | None = None
    text_similarity: float | None = None


class Candidate(Record, frozen=True):
    """`kind` is the strongest signal."""

    candidate_node: str
    label: str
    file_path: str
    line: int
    kind: Signal
    reason: str
    confidence: float
    confidence_breakdown: Signals
    is_hypothetical: bool = True


class Affinities(NamedTuple):
    candidates: list[Candidate]
    without_data: list[Signal]


def affinities(ground: Ground, node: int, limit: int) -> Affinities:
    snapshot, count = ground.snapshot, len(ground.snapshot.nodes)
    company, words, unknown = in_company(snapshot), in_words(ground.matches.tables), np.full(count, np.nan)
    signals: dict[Signal, np.ndarray] = {
        "shared_neighbours": company.to(node) if company.size(node) else unknown,
        "co_change": _co_change(ground, node),
        "text_similarity": words.to(node) if words.size(node) else unknown,
    }
    values = np.stack(list(signals.values()))
    known = np.maximum(1, (~np.isnan(values)).sum(axis=0))
    confidence = np.exp(np.nansum(np.log(np.maximum(values, _FLOOR)), axis=0) / known)
    # History knows only files, so alone it speaks for a file and not for each thing in it.
    is_file = snapshot.file_of == np.arange(count)
    confidence *= (np.nan_to_num(values[[0, 2]]).max(axis=0) >= _LEAST) | (is_file & (values[1] > 0))
    implied = (steps_from(snapshot, [node], reverse=way, overloads=True).far for way in (False, True))
    for linked in (neighbours(links(snapshot), node), snapshot.extent(node), [snapshot.file_of[node]], *implied):
        confidence[linked] = 0
    # Tests resemble whatever they test, so they get only the places that product code leaves.
    ranked = strongest(np.where(confidence >= _LEAST, confidence * ground.matches.priors**3, 0), 1e-6, limit)
    candidates = [
        _candidate(ground, node, other, float(confidence[other]), {name: signals[name][other] for name in signals})
        for other in sorted(ranked, key=lambda other: -round(confidence[other], 3))
    ]
    return Affinities(candidates, [name for name, signal in signals.items() if np.isnan(signal).all()])


def _co_change(ground: Ground, node: int) -> np.ndarray:
    snapshot = ground.snapshot
    companions = ground.companions(node)
    by_file = np.full(len(snapshot.nodes), 0.0 if companions else np.nan)
    by_file[snapshot.file_of[node]] = np.nan
    for other in companions:
        by_file[snapshot.in_file(other.path)[0]] = other.share
    shares: np.ndarray = by_file[snapshot.file_of]
    return shares


def _candidate(ground: Ground, node: int, other: int, confidence: float, signals: dict[Signal, float]) -> Candidate:
    snapshot, found = ground.snapshot, ground.snapshot.nodes[other]
    known = {name: round(float(value), 3) for name, value in signals.items() if not np.isnan(value)}
    words = shared_words(ground.matches.tables, node, other)
    reasons = (
        company_phrase(snapshot, *shared_company(snapshot, node, other)),
        f"shares the words {', '.join(words)}" * bool(words),
        f"its file is in {known['co_change']:.0%} of the target's commits" if known.get("co_change") else "",
    )
    return Candidate(
        found.id,
        found.qualname,
        found.file_path,
        found.line,
        max(known, key=lambda name: known[name]),
        "; ".join(filter(None, reasons)),
        round(min(_MOST, confidence), 3),
        Signals(**known),
    )
