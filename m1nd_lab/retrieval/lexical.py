"""How well the words of a query match each node, its file and its path."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from posixpath import basename, splitext
from typing import Any, NamedTuple

import numpy as np

from m1nd_lab.graph.snapshot import Snapshot, per_snapshot
from m1nd_lab.retrieval.lexicon import WordTables
from m1nd_lab.retrieval.queries import Asked
from m1nd_lab.retrieval.words import IDENTIFIER, stems_of, words_in

_SATURATION, _LENGTH_EFFECT = 1.4, 0.45  # BM25's k1 and b.
_NODE_SHARE, _FILE_SHARE, _PATH_SHARE, _TITLE_SHARE = 0.55, 0.25, 0.2, 0.15
_TELLING_WORDS = 6  # A long query is fully met by this many of its weightiest words.
_MOST_WORDS = 64
_NAMED_BY_FOLDER = ("__init__", "index", "mod")


class Term(NamedTuple):
    word: str
    stem: str
    emphasis: float
    weight: float  # Emphasis times rarity.
    nodes: np.ndarray  # Those that have it.
    counts: np.ndarray  # How often each of those does.
    in_files: np.ndarray
    in_paths: np.ndarray


def terms_in(tables: WordTables, asked: Asked) -> list[Term]:
    """The weightiest words that the project has at all come first."""
    node_count, file_count = len(tables.lengths), len(tables.snapshot.files)

    def rarity(found: int) -> float:
        found = min(node_count, found or 1 + node_count // 100)
        return float(np.log1p((node_count - found + 0.5) / (found + 0.5)))

    def promise(stem: str) -> float:
        starts = tables.by_word.indptr
        uses = sum(int(starts[column + 1] - starts[column]) for column in tables.forms.get(stem, ()))
        return asked.emphasis[stem] * rarity(uses) if uses else 0

    terms = []
    for stem in sorted(asked.words, key=lambda stem: (-promise(stem), stem))[:_MOST_WORDS]:
        columns, emphasis = tables.forms.get(stem, []), asked.emphasis[stem]
        nodes, counts = _summed(tables.by_word, columns)
        in_files = np.bincount(tables.file_numbers[nodes], weights=counts, minlength=file_count)
        in_paths = np.bincount(_summed(tables.path_words, columns)[0], minlength=file_count)
        weight = emphasis * rarity(len(nodes))
        terms.append(Term(asked.words[stem], stem, emphasis, weight, nodes, counts, in_files, in_paths))
    return terms


def lexical_scores(tables: WordTables, terms: Sequence[Term]) -> np.ndarray:
    """BM25 of the node and of its file, and the words of its path, as a share of a perfect match."""
    nodes = np.zeros(len(tables.lengths))
    if not terms:
        return nodes
    node_norm, file_norm = (
        _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * lengths / max(1.0, lengths.mean()))
        for lengths in (tables.lengths, np.bincount(tables.file_numbers, weights=tables.lengths))
    )
    perfect = sum(sorted((term.weight for term in terms), reverse=True)[:_TELLING_WORDS])
    for term in terms:
        nodes[term.nodes] += term.weight / perfect * term.counts / (term.counts + node_norm[term.nodes])
    files = sum(term.weight * term.in_files / (term.in_files + 3 * file_norm) for term in terms) / perfect
    paths = sum(term.weight * term.in_paths for term in terms) / perfect
    context = _FILE_SHARE * np.tanh(files) / np.tanh(1) + _PATH_SHARE * paths + _TITLE_SHARE * _titled(tables, terms)
    # A file's words lift the nodes that match, and the file itself, but not its unrelated nodes.
    matches = (nodes > 0) | (tables.snapshot.file_of == np.arange(len(nodes)))
    raw = (_NODE_SHARE * nodes + context[tables.file_numbers]) * matches
    scaled: np.ndarray = raw / max(1.0, float(raw.max()))
    return scaled


def _summed(table: Any, columns: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """The rows that have any of these columns, and their sums."""
    spans = [slice(*table.indptr[column : column + 2]) for column in columns] or [slice(0)]
    rows, places = np.unique(np.concatenate([table.indices[span] for span in spans]), return_inverse=True)
    return rows, np.bincount(places, weights=np.concatenate([table.data[span] for span in spans]))


def _titled(tables: WordTables, terms: Sequence[Term]) -> np.ndarray:
    """How much of each file's own name the query spells. People name a file after its subject."""
    shares = np.zeros(len(tables.snapshot.files))
    for term in terms:
        for file, share in _title_words(tables.snapshot).get(term.stem, ()):
            shares[file] += share * term.emphasis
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
