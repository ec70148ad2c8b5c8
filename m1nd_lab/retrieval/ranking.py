"""Ranking nodes for a query: words first, then meaning, then a nudge from the graph and from history."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from m1nd_lab.analysis.centrality import pagerank
from m1nd_lab.graph.model import Trait
from m1nd_lab.graph.roles import role_ranks
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot
from m1nd_lab.graph.stated import is_stated
from m1nd_lab.retrieval.bias import Bias
from m1nd_lab.retrieval.lexical import Term, lexical_scores, terms_in
from m1nd_lab.retrieval.lexicon import WordTables
from m1nd_lab.retrieval.meaning import Meaning
from m1nd_lab.retrieval.ordering import best_first
from m1nd_lab.retrieval.queries import Asked

MIN_SCORE = 0.1
_UNRELATED_COSINE = 0.1
_MEANING_SHARE = 0.5
_FEWEST_WORDS_TO_MEAN = 4  # A node of one or two words is close to much, and about nothing.
_GRAPH_SHARE, _RECENCY_SHARE = 0.1, 0.05
_ROLE_WEIGHTS = np.array([1.0, 0.6, 0.55, 0.4, 0.35])  # In the order of `FILE_ROLES`.
_WEIGHTS_FOR_TESTS = np.array([1.0, 1.0, 1.0, 1.0, 0.35])
_PLAIN_TEXT_WEIGHT = 0.75
_VARIANT_WEIGHT = 0.7  # Of code for another platform.
_REPEAT_WEIGHT = 0.6  # For each better hit in the same file.
_CONSIDERED = 2000


class Hit(NamedTuple):
    node: int
    score: float
    lexical: float
    similarity: float | None
    centrality: float | None
    recency: float | None
    prior: float
    learned: float
    primed: float
    heat: float


@dataclass(frozen=True)
class Matches:
    """How well each node answers a query, whoever asks and whenever."""

    tables: WordTables
    terms: list[Term]
    model: str | None
    allowed: np.ndarray
    lexical: np.ndarray
    cosines: np.ndarray | None
    centrality: np.ndarray | None
    priors: np.ndarray
    relevance: np.ndarray  # From 0 to 1.


@dataclass(frozen=True)
class Ranking:
    hits: list[Hit]  # Best first.
    words: list[str]
    missing_words: list[str]  # Words of the query that the best hit's file lacks.
    model: str | None
    candidates: int


def match(tables: WordTables, meaning: Meaning, asked: Asked, allowed: np.ndarray, *, use_graph: bool) -> Matches:
    """Score the `allowed` nodes."""
    snapshot = tables.snapshot
    terms = terms_in(tables, asked)
    relevance = lexical = 1 - (1 - lexical_scores(tables, terms)) * (1 - asked.named)
    prior = _priors(snapshot, wants_tests=asked.wants_tests)
    cosines = None
    model = meaning.embedder.loaded()
    weights = {t.word: t.weight for t in terms if model and (len(t.nodes) or meaning.embedder.knows(t.word))}
    if weights and tables.words:
        cosines = meaning.similarity(tables, weights, np.where(allowed, lexical * prior, -1))
        measured = np.flatnonzero(cosines > _UNRELATED_COSINE)
        credit = credit_for_meaning(cosines[measured], np.diff(tables.by_node.indptr)[measured])
        relevance = lexical.copy()
        relevance[measured] += (1 - lexical[measured]) * credit
    centrality = _centrality(snapshot) if use_graph else None
    scores = relevance * prior * allowed
    if centrality is not None:
        scores *= 1 - _GRAPH_SHARE + _GRAPH_SHARE * centrality
    return Matches(tables, terms, model, allowed, lexical, cosines, centrality, prior, scores)


def credit_for_meaning(cosines: np.ndarray, word_counts: np.ndarray) -> np.ndarray:
    """Static cosines are low: 0.25 already means a related text, so the scale is steep at its start."""
    closeness = np.sqrt(((cosines - _UNRELATED_COSINE) / (1 - _UNRELATED_COSINE)).clip(0, 1))
    credit: np.ndarray = _MEANING_SHARE * closeness * np.minimum(1, word_counts / _FEWEST_WORDS_TO_MEAN)
    return credit


def rank(matches: Matches, recency: np.ndarray | None, bias: Bias) -> Ranking:
    """The best matches in order, once history, feedback, priming and better hits in the same file count."""
    tables, terms, cosines, centrality = matches.tables, matches.terms, matches.cosines, matches.centrality
    snapshot, scores = tables.snapshot, matches.relevance
    if recency is not None:
        scores = scores * (1 - _RECENCY_SHARE + _RECENCY_SHARE * recency)
    hits, per_file = [], dict[int, int]()
    biased = bias.applied(scores) * matches.allowed
    for node in best_first(biased.round(6), np.flatnonzero(biased > 0), _CONSIDERED).tolist():
        file = node if is_stated(snapshot.nodes[node].id) else int(snapshot.file_of[node])
        repeat = _REPEAT_WEIGHT ** min(per_file.get(file, 0), 3)
        per_file[file] = per_file.get(file, 0) + 1
        similarity = None if cosines is None or np.isnan(cosines[node]) else float(cosines[node])
        central, recent = (None if part is None else float(part[node]) for part in (centrality, recency))
        score, prior = float(scores[node] * repeat), float(matches.priors[node] * repeat)
        added = bias.parts(node, score)
        hits.append(
            Hit(node, score + sum(added), float(matches.lexical[node]), similarity, central, recent, prior, *added)
        )
    hits.sort(key=lambda hit: (-round(hit.score, 6), hit.node))
    best_file = tables.file_numbers[hits[0].node] if hits else None
    missing = [term.word for term in terms if best_file is None or not (term.in_files + term.in_paths)[best_file]]
    return Ranking(hits, [term.word for term in terms], missing, matches.model, int(matches.allowed.sum()))


def _priors(snapshot: Snapshot, *, wants_tests: bool) -> np.ndarray:
    weights = _WEIGHTS_FOR_TESTS if wants_tests else _ROLE_WEIGHTS
    priors: np.ndarray = _parse_weights(snapshot) * weights[role_ranks(snapshot)]
    return priors


@per_snapshot
def _parse_weights(snapshot: Snapshot) -> np.ndarray:
    parts = snapshot.files.values()
    weights = [1.0 if part.parsed or part.statement else _PLAIN_TEXT_WEIGHT for part in parts]
    for number, part in enumerate(parts):
        if len(part.nodes) > 1 and all(node.traits & Trait.VARIANT for node in part.nodes[1:]):
            weights[number] *= _VARIANT_WEIGHT
    return snapshot.for_nodes(weights)


@per_snapshot
def _centrality(snapshot: Snapshot) -> np.ndarray:
    """PageRank on a logarithmic scale from 0 to 1."""
    logarithm = np.log(pagerank(snapshot) / pagerank(snapshot).min())
    scaled: np.ndarray = logarithm / max(1.0, float(logarithm.max()))
    return scaled
