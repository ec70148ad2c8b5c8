"""How alike two nodes are, edge or no edge: in their words, and in the company that they keep."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from m1nd_lab.analysis.links import neighbours
from m1nd_lab.graph.model import Relation
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot
from m1nd_lab.retrieval.lexicon import WordTables
from m1nd_lab.retrieval.meaning import unit_rows
from m1nd_lab.wording import first_of

_WORDS_SHOWN = 3


@dataclass(frozen=True)
class Likeness:
    """A sparse row of length one for each node."""

    rows: Any

    def to(self, node: int) -> np.ndarray:
        """Every node's cosine with this one."""
        cosines: np.ndarray = self.rows @ self._dense(node)
        return cosines.clip(max=1)

    def shared(self, node: int, other: int) -> list[int]:
        """The columns that both have, the most telling first."""
        columns = neighbours(self.rows, other)
        products = self._dense(node)[columns] * self._values(other)
        order = np.argsort(-products.round(6), kind="stable")
        return [int(columns[slot]) for slot in order if products[slot] > 0]

    def size(self, node: int) -> int:
        return len(neighbours(self.rows, node))

    def _values(self, node: int) -> Any:
        return self.rows.data[self.rows.indptr[node] : self.rows.indptr[node + 1]]

    def _dense(self, node: int) -> np.ndarray:
        row = np.zeros(self.rows.shape[1], dtype=np.float32)
        row[neighbours(self.rows, node)] = self._values(node)
        return row


_by_words: WeakKeyDictionary[Snapshot, Likeness] = WeakKeyDictionary()


def in_words(tables: WordTables) -> Likeness:
    """Its columns are positions in `tables.words`."""
    if tables.snapshot not in _by_words:
        _by_words[tables.snapshot] = Likeness(unit_rows(tables))
    return _by_words[tables.snapshot]


@per_snapshot
def in_company(snapshot: Snapshot) -> Likeness:
    """A column for each node as something used, and then one for each as a user. A hub counts for little."""
    from scipy import sparse

    edges, count = snapshot.edges, len(snapshot.nodes)
    kept = ~np.isin(edges.relation, (Relation.CONTAINS, Relation.MEMBER_OF)) & (edges.source != edges.target)
    source, target = edges.source[kept], edges.target[kept]
    # To be imported by the same file says little of two nodes.
    is_use = edges.relation[kept] != Relation.IMPORTS
    ends = np.concatenate([source, target[is_use]]), np.concatenate([target, source[is_use] + count])
    rows = sparse.csr_array((np.ones(len(ends[0]), dtype=np.float32), ends), shape=(count, 2 * count))
    rows.data = (1 / np.log(2 + np.bincount(rows.indices)[rows.indices])).astype(np.float32)
    rows.data /= np.repeat(np.sqrt(rows.power(2).sum(axis=1)), np.diff(rows.indptr))
    return Likeness(rows)


def shared_words(tables: WordTables, node: int, other: int) -> list[str]:
    """The most telling words of both, without the identifiers that are only those words joined."""
    words = [tables.words[column] for column in in_words(tables).shared(node, other)[: 10 * _WORDS_SHOWN]]
    parts = [word for word in words if len(word) > 2]
    return [word for word in words if not any(part != word and part in word for part in parts)][:_WORDS_SHOWN]


def shared_company(snapshot: Snapshot, node: int, other: int) -> tuple[list[int], list[int]]:
    """What both use, and what uses both."""
    columns, count = in_company(snapshot).shared(node, other), len(snapshot.nodes)
    return [column for column in columns if column < count], [column - count for column in columns if column >= count]


def company_phrase(snapshot: Snapshot, used: list[int], users: list[int]) -> str:
    def names(nodes: list[int]) -> str:
        named = (snapshot.nodes[node] for node in nodes)
        return first_of((node.file_path if node.parent < 0 else node.qualname for node in named), 2)

    return "; ".join([f"both use {names(used)}"] * bool(used) + [f"both are used by {names(users)}"] * bool(users))
