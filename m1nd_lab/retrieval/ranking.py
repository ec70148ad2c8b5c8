"""Ranking nodes for a query: words first, then meaning, then a nudge from the graph and from history."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from posixpath import basename, splitext
from typing import NamedTuple

import numpy as np

from m1nd_lab.analysis.centrality import pagerank
from m1nd_lab.graph.lookup import matching_nodes
from m1nd_lab.graph.model import Trait
from m1nd_lab.graph.roles import role_ranks
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot
from m1nd_lab.graph.stated import is_stated, stated_name
from m1nd_lab.retrieval.bias import Bias
from m1nd_lab.retrieval.lexicon import WordTables
from m1nd_lab.retrieval.meaning import Meaning
from m1nd_lab.retrieval.words import IDENTIFIER, count_words, stems_of, words_in

MIN_SCORE = 0.1
_SATURATION, _LENGTH_EFFECT = 1.4, 0.45  # BM25's k1 and b.
_NODE_SHARE, _FILE_SHARE, _PATH_SHARE = 0.55, 0.25, 0.2
_TITLE_SHARE = 0.15
_TELLING_WORDS = 6  # A long query is fully met by this many of its rarest words.
_MOST_WORDS = 64
_UNRELATED_COSINE = 0.1
_MEANING_SHARE = 0.5
_FEWEST_WORDS_TO_MEAN = 4  # A node of one or two words is close to much, and about nothing.
_GRAPH_SHARE, _RECENCY_SHARE = 0.1, 0.05
_ROLE_WEIGHTS = np.array([1.0, 0.6, 0.55, 0.4, 0.35])  # In the order of `FILE_ROLES`.
_WEIGHTS_FOR_TESTS = np.array([1.0, 1.0, 1.0, 1.0, 0.35])
_PLAIN_TEXT_WEIGHT = 0.75
_VARIANT_WEIGHT = 0.7  # Of code for another platform.
_REPEAT_WEIGHT = 0.6  # For each better hit in the same file.
_NAMED_BY_FOLDER = ("__init__", "index", "mod")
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


@dataclass(frozen=True)
class Matches:
    """How well each node answers a query, whoever asks and whenever."""

    tables: WordTables
    terms: list["_Term"]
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


def match(tables: WordTables, meaning: Meaning, query: str, allowed: np.ndarray, *, use_graph: bool) -> Matches:
    snapshot = tables.snapshot
    terms = _terms(tables, query)
    lexical = _lexical(tables, terms)
    relevance = lexical = 1 - (1 - lexical) * (1 - _named(snapshot, query))
    prior = _priors(snapshot, wants_tests=any(term.stem == "test" for term in terms))
    cosines = None
    model = meaning.embedder.loaded()
    weights = {t.word: t.rarity for t in terms if model and (t.in_files.any() or meaning.embedder.knows(t.word))}
    if weights and tables.words:
        cosines = meaning.similarity(tables, weights, np.where(allowed, lexical * prior, -1))
        # Static cosines are low: 0.25 already means a related text, so the scale is steep at its start.
        closeness = np.sqrt(((np.nan_to_num(cosines) - _UNRELATED_COSINE) / (1 - _UNRELATED_COSINE)).clip(0, 1))
        closeness *= np.minimum(1, np.diff(tables.by_node.indptr) / _FEWEST_WORDS_TO_MEAN)
        relevance = 1 - (1 - lexical) * (1 - _MEANING_SHARE * closeness)
    centrality = _centrality(snapshot) if use_graph else None
    scores = relevance * prior * allowed
    if centrality is not None:
        scores *= 1 - _GRAPH_SHARE + _GRAPH_SHARE * centrality
    return Matches(tables, terms, model, allowed, lexical, cosines, centrality, prior, scores)


def rank(matches: Matches, recency: np.ndarray | None, bias: Bias) -> Ranking:
    """The best matches in order, once history, feedback, priming and better hits in the same file count."""
    tables, terms, cosines, centrality = matches.tables, matches.terms, matches.cosines, matches.centrality
    snapshot, scores = tables.snapshot, matches.relevance
    if recency is not None:
        scores = scores * (1 - _RECENCY_SHARE + _RECENCY_SHARE * recency)
    hits, per_file = [], dict[int, int]()
    biased = bias.applied(scores) * matches.allowed
    relevant = np.flatnonzero(biased > 0)
    for node in relevant[np.argsort(-biased[relevant].round(6), kind="stable")[:_CONSIDERED]].tolist():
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


class _Term(NamedTuple):
    word: str
    stem: str
    rarity: float
    in_nodes: np.ndarray
    in_files: np.ndarray
    in_paths: np.ndarray


def _terms(tables: WordTables, query: str) -> list[_Term]:
    words = list(count_words(query))
    stems = dict(zip(reversed(stems_of(words)), reversed(words), strict=True))
    node_count, spread = len(tables.lengths), np.diff(tables.by_word.indptr)
    # The rarest words that the project has at all come first.
    by_use = sorted(stems, key=lambda stem: (int(spread[tables.forms.get(stem, [])].sum()) or node_count + 1, stem))
    terms = []
    for stem in by_use[:_MOST_WORDS]:
        columns = tables.forms.get(stem, [])
        in_nodes = np.asarray(tables.by_word[:, columns].sum(axis=1))
        found = int(np.count_nonzero(in_nodes)) or min(node_count, 1 + node_count // 100)
        rarity = float(np.log1p((node_count - found + 0.5) / (found + 0.5)))
        in_files = np.bincount(tables.file_numbers, weights=in_nodes)
        terms.append(
            _Term(stems[stem], stem, rarity, in_nodes, in_files, tables.path_words[:, columns].sum(axis=1) > 0)
        )
    return terms


def _lexical(tables: WordTables, terms: list[_Term]) -> np.ndarray:
    """BM25 of the node and of its file, and the words of its path, as a share of a perfect match."""
    if not terms:
        return np.zeros(len(tables.lengths))
    file_lengths = np.bincount(tables.file_numbers, weights=tables.lengths)
    node_norm, file_norm = (
        _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * lengths / max(1.0, lengths.mean()))
        for lengths in (tables.lengths, file_lengths)
    )
    perfect = sum(sorted((term.rarity for term in terms), reverse=True)[:_TELLING_WORDS])
    nodes = sum(term.rarity * term.in_nodes / (term.in_nodes + node_norm) for term in terms) / perfect
    files = sum(term.rarity * term.in_files / (term.in_files + 3 * file_norm) for term in terms) / perfect
    paths = sum(term.rarity * term.in_paths for term in terms) / perfect
    context = _FILE_SHARE * np.tanh(files) / np.tanh(1) + _PATH_SHARE * paths + _TITLE_SHARE * _titled(tables, terms)
    context = context[tables.file_numbers]
    # A file's words lift the nodes that match, and the file itself, but not its unrelated nodes.
    matches = (nodes > 0) | (tables.snapshot.file_of == np.arange(len(tables.lengths)))
    raw = (_NODE_SHARE * nodes + context) * matches
    scaled: np.ndarray = raw / max(1.0, float(raw.max()))
    return scaled


def _titled(tables: WordTables, terms: list[_Term]) -> np.ndarray:
    """How much of each file's own name the query spells. People name a file after its subject."""
    shares = np.zeros(len(tables.snapshot.files))
    for term in terms:
        for file, share in _title_words(tables.snapshot).get(term.stem, ()):
            shares[file] += share
    return shares.clip(max=1)


@per_snapshot
def _title_words(snapshot: Snapshot) -> dict[str, list[tuple[int, float]]]:
    """For each stem, the files that it is a share of the name of. A word that many names have is a small share."""
    titles = [_title_stems(path) for path in snapshot.files]
    counts = Counter(stem for stems in titles for stem in stems)
    files = defaultdict(list)
    for number, stems in enumerate(titles):
        weights = {stem: counts[stem] ** -0.5 for stem in stems}
        for stem, weight in weights.items():
            files[stem].append((number, weight / sum(weights.values())))
    return dict(files)


@lru_cache(maxsize=200_000)
def _title_stems(path: str) -> frozenset[str]:
    folder, _, name = splitext(path)[0].rpartition("/")
    title = basename(folder) if name in _NAMED_BY_FOLDER else name
    parts = [words_in(identifier) for identifier in IDENTIFIER.findall(title)]
    return frozenset(stems_of([word for words in parts for word in words[: max(1, len(words) - 1)]]))


def _named(snapshot: Snapshot, query: str) -> np.ndarray:
    """How surely the query names each node: wholly, or by a word that is spelled like code."""
    named = np.zeros(len(snapshot.nodes))
    for identifier in list(dict.fromkeys(IDENTIFIER.findall(query)))[:_MOST_WORDS]:
        if "_" in identifier or (identifier[1:] != identifier[1:].lower() and not identifier.isupper()):
            named[snapshot.named(identifier)] = 0.35
    named[snapshot.named(stated_name(query.strip()))] = 0.9
    if len(query.split()) == 1:
        named[matching_nodes(snapshot, query)] = 0.9
    return named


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
    return np.repeat(weights, [len(part.nodes) for part in parts])


@per_snapshot
def _centrality(snapshot: Snapshot) -> np.ndarray:
    """PageRank on a logarithmic scale from 0 to 1."""
    logarithm = np.log(pagerank(snapshot) / pagerank(snapshot).min())
    scaled: np.ndarray = logarithm / max(1.0, float(logarithm.max()))
    return scaled
