"""What people said of results, and the weights that follow from it. All of it is keyed by node id."""

import json
import math
import sqlite3
import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple

from m1nd_lab.analysis.defects import Entry
from m1nd_lab.graph.model import Node
from m1nd_lab.graph.saved import SavedWeights
from m1nd_lab.retrieval.words import count_words, stems_of
from m1nd_lab.store.database import Store

Verdict = Literal["correct", "wrong", "partial"]

LIGHTEST, HEAVIEST = 0.05, 3.0
CREDIT: dict[Verdict, float] = {"correct": 1.0, "partial": 0.5, "wrong": -1.0}
_OUTCOMES: dict[Verdict, str] = {"correct": "confirmed", "partial": "partial", "wrong": "false_alarm"}
_WEIGHT_TABLES = ("associations", "edge_weights")
_LEAST_OVERLAP = 0.5
_KEPT_SEEKS = 2000
_KEPT_CHARACTERS = 1000  # Of a query that is stored for people to read.


class Lesson(NamedTuple):
    """Each node's weight before and after, and how many edges' weights moved."""

    weights: dict[str, tuple[float, float]]
    edges_modified: int


class Feedback:
    """Every read goes to the store, so a second kernel's feedback counts at once."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def weights_for(self, query: str) -> dict[str, float]:
        """Feedback on a similar query counts by the share of words that the two have in common."""
        own, logarithms = set(terms_of(query).split()), defaultdict[str, float](float)
        for (terms,) in self._store.query("SELECT DISTINCT terms FROM associations ORDER BY terms"):
            other = set(terms.split())
            if (overlap := len(own & other) / len(own | other)) >= _LEAST_OVERLAP:
                sql = "SELECT node_id, weight FROM associations WHERE terms = ? AND weight != 1"
                for node_id, weight in self._store.query(sql, terms):
                    logarithms[node_id] += overlap * math.log(weight)
        return {node_id: bounded_weight(math.exp(logarithm)) for node_id, logarithm in logarithms.items()}

    def edge_weights(self) -> dict[tuple[str, str], float]:
        rows = self._store.query("SELECT one, other, weight FROM edge_weights WHERE weight != 1 ORDER BY one, other")
        return {(one, other): weight for one, other, weight in rows}

    def counts(self) -> tuple[int, int]:
        """Of the associations between queries and nodes, and of the edge weights."""
        [row] = self._store.query("SELECT (SELECT count(*) FROM associations), (SELECT count(*) FROM edge_weights)")
        return row[0], row[1]

    def saved(self) -> SavedWeights:
        with self._store.transaction() as database:
            tables = (
                database.execute(f"SELECT * FROM {name} WHERE weight != 1 ORDER BY 1, 2") for name in _WEIGHT_TABLES
            )
            return SavedWeights(*([(one, other, weight) for one, other, weight in rows] for rows in tables))

    def restore(self, weights: SavedWeights) -> None:
        """Replace every weight. The record of feedback and the ledger of defects stay."""
        edges = [(min(one, other), max(one, other), weight) for one, other, weight in weights.edges]
        with self._store.transaction() as database:
            for name, rows in zip(_WEIGHT_TABLES, (weights.queries, edges), strict=True):
                # A row that stays at 1 lets `drift` see that its weight moved.
                database.execute(f"UPDATE {name} SET weight = 1")
                bounded = [(one, other, bounded_weight(weight)) for one, other, weight in rows]
                database.executemany(f"INSERT OR REPLACE INTO {name} VALUES (?, ?, ?)", bounded)

    def teach(
        self,
        author: str,
        query: str,
        verdict: Verdict,
        strength: float,
        node_ids: Sequence[str],
        pairs: Collection[tuple[str, str]],
    ) -> Lesson:
        """Move the weights of these nodes for a query, and of these edges for every query."""
        terms, step, now = terms_of(query), CREDIT[verdict] * strength, time.time()
        with self._store.transaction() as database:
            weights = {n: _move(database, "associations", "terms, node_id", (terms, n), step) for n in node_ids}
            edges = [_move(database, "edge_weights", "one, other", (min(pair), max(pair)), step) for pair in pairs]
            sql = (
                "SELECT id, json_extract(scores, '$.hits') FROM seeks WHERE terms = ?"
                " ORDER BY author = ? DESC, id DESC LIMIT 1"
            )
            seek_id, scores = database.execute(sql, (terms, author)).fetchone() or (None, None)
            hits = json.loads(scores or "{}")
            shown = {node_id: (rank, score) for rank, (node_id, score) in enumerate(hits.items(), 1)}
            said = now, author, query[:_KEPT_CHARACTERS], verdict, strength, seek_id
            database.executemany(
                "INSERT INTO feedback VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [(*said, node_id, *shown.get(node_id, (None, None))) for node_id in node_ids],
            )
        return Lesson(weights, sum(before != after for before, after in edges))

    def record_seek(self, author: str, query: str, model: str | None, scores: Mapping[str, float]) -> None:
        """Keep the scores as they were shown, best first. Feedback changes them, so they cannot be had later."""
        with self._store.transaction() as database:
            row = time.time(), author, terms_of(query), json.dumps({"model": model, "hits": scores})
            newest = database.execute("INSERT INTO seeks VALUES (NULL, ?, ?, ?, ?)", row).lastrowid or 0
            # A seek that was judged stays, since it says which model gave the scores.
            sql = "DELETE FROM seeks WHERE id = ? AND NOT EXISTS (SELECT 1 FROM feedback WHERE seek_id = seeks.id)"
            database.execute(sql, (newest - _KEPT_SEEKS,))

    def record_defect(self, author: str, suspicion: str, verdict: Verdict, nodes: Sequence[Node]) -> None:
        with self._store.transaction() as database:
            report = database.execute("SELECT COALESCE(MAX(report), 0) + 1 FROM defects").fetchone()[0]
            said = report, time.time(), _OUTCOMES[verdict], author, suspicion[:_KEPT_CHARACTERS]
            database.executemany(
                "INSERT INTO defects VALUES (?, ?, ?, ?, ?, ?, ?)", [(*said, node.id, node.file_path) for node in nodes]
            )

    def ledger(self) -> list[Entry]:
        sql = "SELECT report, time, outcome, suspicion, node_id, file_path FROM defects ORDER BY report, node_id"
        return [Entry(*row) for row in self._store.query(sql)]


def terms_of(query: str) -> str:
    """A query without its word order, case and word forms. One that has no telling word stands for itself."""
    return " ".join(sorted(set(stems_of(list(count_words(query))) or query.lower().split())))


def _move(
    database: sqlite3.Connection, table: str, columns: str, key: tuple[str, str], step: float
) -> tuple[float, float]:
    (before,) = database.execute(f"SELECT weight FROM {table} WHERE ({columns}) = (?, ?)", key).fetchone() or (1.0,)
    after = bounded_weight(before + step)
    database.execute(f"INSERT OR REPLACE INTO {table} VALUES (?, ?, ?)", (*key, after))
    return before, after


def bounded_weight(weight: float) -> float:
    """Rounded, so that opposite feedback brings a weight back to exactly 1."""
    return round(min(HEAVIEST, max(LIGHTEST, weight)), 6)
