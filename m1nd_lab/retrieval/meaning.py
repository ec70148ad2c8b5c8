"""How close each node is to a query in meaning.

A static model embeds a text as the sum of its words. So each word of the project is embedded once, and a node's
vector follows from its word counts. No vector is stored per node, and an edit embeds only its new words.
"""

import threading
from collections.abc import Mapping
from typing import Any

import numpy as np

from m1nd_lab.retrieval.lexicon import WordTables
from m1nd_lab.retrieval.models import Embedder
from m1nd_lab.retrieval.ordering import best_first

_RARE = 3  # A word in fewer nodes says no more about them than one in this many.
_MEASURED = 400


class Meaning:
    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        self._lock = threading.Lock()
        self._vectors: np.ndarray | None = None
        self._weighted: tuple[WordTables, Any, np.ndarray] | None = None

    def similarity(self, tables: WordTables, query: Mapping[str, float], favourites: np.ndarray) -> np.ndarray:
        """Cosines for the most promising nodes, and NaN for the rest. `favourites` is a score, or -1 to rule out."""
        vectors, weighted, norms = self._prepare(tables)
        direction = np.array(list(query.values()), dtype=np.float32) @ self.embedder.embed(list(query))
        direction /= max(float(np.linalg.norm(direction)), 1e-9)
        # Unrelated words are nearly orthogonal, so this is close to the cosine, and needs no node's vector.
        products = weighted @ (vectors @ direction)
        estimate = np.where(favourites < 0, -np.inf, products)
        every = np.arange(len(favourites))
        chosen = np.union1d(*(best_first(scores, every, _MEASURED) for scores in (estimate, favourites)))
        # The length of a node's vector is the costly part, and is the same for every query.
        new = chosen[np.isnan(norms[chosen])]
        norms[new] = np.linalg.norm(weighted[new] @ vectors, axis=1).clip(min=1e-9)
        cosines = np.full(len(favourites), np.nan)
        cosines[chosen] = products[chosen] / norms[chosen]
        return cosines

    def _prepare(self, tables: WordTables) -> tuple[np.ndarray, Any, np.ndarray]:
        with self._lock:
            if self._vectors is None:
                self._vectors = self.embedder.embed_legible(tables.words)
            elif new := tables.words[len(self._vectors) :]:
                self._vectors = np.concatenate([self._vectors, self.embedder.embed_legible(new)])
            if self._weighted is None or self._weighted[0] is not tables:
                self._weighted = tables, unit_rows(tables), np.full(len(tables.lengths), np.nan)
            return self._vectors[: len(tables.words)], *self._weighted[1:]


def unit_rows(tables: WordTables) -> Any:
    """Word counts, damped, weighted by rarity and scaled to length one."""
    weighted = tables.by_node.copy()
    rarity = np.log1p((weighted.shape[0] + _RARE) / np.diff(tables.by_word.indptr).clip(min=_RARE))
    weighted.data = (np.sqrt(weighted.data) * rarity[weighted.indices]).astype(np.float32)
    lengths = np.sqrt(weighted.power(2).sum(axis=1))
    weighted.data /= np.repeat(lengths, np.diff(weighted.indptr))
    return weighted
