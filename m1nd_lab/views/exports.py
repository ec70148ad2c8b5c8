"""Answers and snapshots as DataFrames, networks and files."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_type_hints

import msgspec
import numpy as np

from m1nd_lab.graph.model import Evidence, Relation
from m1nd_lab.graph.slice import Slice, SliceNode
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.refusal import Refusal
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.compact import answer_text
from m1nd_lab.text.diagrams import to_dot
from m1nd_lab.views.assets import render, styles
from m1nd_lab.views.folding import fold
from m1nd_lab.views.page import Page, slice_svg

if TYPE_CHECKING:
    import networkx
    import pandas

_NODE_COLUMNS = ("id", "kind", "name", "qualname", "file_path", "line", "line_start", "line_end", "language")
_SAVED_ROWS = 500
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def nodes_frame(snapshot: Snapshot) -> "pandas.DataFrame":
    return _frame({name: [getattr(node, name) for node in snapshot.nodes] for name in _NODE_COLUMNS})


def edges_frame(snapshot: Snapshot) -> "pandas.DataFrame":
    edges, ids, paths = snapshot.edges, _column(snapshot, "id"), _column(snapshot, "file_path")
    relations = np.array([relation.label for relation in Relation], dtype=object)[edges.relation]
    resolved_by = np.array([evidence.label for evidence in Evidence], dtype=object)[edges.evidence]
    written_in = paths[edges.source]
    for row, (path, edge) in enumerate(snapshot.stated_edges, snapshot.first_stated_row):
        relations[row], written_in[row], resolved_by[row] = edge.relation, path, Relation.STATED.label
    return _frame(
        {
            "source": ids[edges.source],
            "target": ids[edges.target],
            "relation": relations,
            "file_path": written_in,
            "line": edges.line.astype(np.int64),
            "certainty": np.array([evidence.certainty for evidence in Evidence], dtype=object)[edges.evidence],
            "resolved_by": resolved_by,
        }
    )


def unresolved_frame(snapshot: Snapshot) -> "pandas.DataFrame":
    sites = snapshot.unresolved_calls
    return _frame(
        {
            "source": _column(snapshot, "id")[sites["source"]],
            "name": [snapshot.open_names[key] for key in sites["name"].tolist()],
            "file_path": _column(snapshot, "file_path")[sites["source"]],
            "line": sites["line"].astype(np.int64),
        }
    )


def frame_of(answer: Answer) -> "pandas.DataFrame":
    """Nested fields become columns with dotted names."""
    import pandas

    if rows := answer.rows():
        return pandas.json_normalize([row.to_dict() for row in rows])
    if answer.paged:
        row_type = get_type_hints(type(answer))[next(iter(answer.paged))].__args__[0]
        return pandas.DataFrame(columns=list(row_type.__struct_encode_fields__))
    return pandas.json_normalize([answer.to_dict()])


def network_of(graph: Slice) -> "networkx.DiGraph":
    import networkx

    network = networkx.DiGraph()
    network.add_nodes_from((node.node_id, msgspec.structs.asdict(node)) for node in graph.nodes)
    for edge in graph.edges:
        network.add_edge(edge.source, edge.target, relation=edge.relation, certainty=edge.certainty)
    return network


def readable(graph: Slice) -> Slice:
    """A slice as its view draws it, with each folded group as one node."""
    folded = fold(graph)
    groups = (
        SliceNode(g.key, f"{len(g.members):,} more in {g.place or 'other folders'}", "group", g.place, 0)
        for g in folded.groups
    )
    return Slice((*folded.nodes, *groups), tuple(folded.edges))


def save(
    path: str | os.PathLike[str], verb: str, answer: Answer, graph: Callable[[], Slice], mermaid: Callable[[], str]
) -> Path:
    writers: dict[str, Callable[[], str]] = {
        ".html": lambda: _document(verb, answer),
        ".json": lambda: msgspec.json.format(msgspec.json.encode(answer)).decode() + "\n",
        ".csv": lambda: frame_of(answer).map(_inert).to_csv(index=False, lineterminator="\n"),
        ".txt": lambda: answer_text(answer) + "\n",
        ".svg": lambda: slice_svg(graph()),
        ".mmd": lambda: mermaid() + "\n",
        ".dot": lambda: to_dot(graph()) + "\n",
    }
    file = Path(path).expanduser()
    if file.suffix.lower() not in writers:
        raise Refusal("invalid_params", f"{file.name} has no known ending.", f"Use one of {', '.join(writers)}.")
    content = writers[file.suffix.lower()]()
    try:
        file.write_text(content, encoding="utf-8")
    except OSError as error:
        hint = "Choose a folder that exists and that you can write."
        raise Refusal("unwritable", f"{file} cannot be written: {error.strerror}.", hint) from None
    return file


def still_card(verb: str, answer: Answer) -> str:
    return str(render("card.html", "still", styles(), _whole_card(verb, answer)))


def _document(verb: str, answer: Answer) -> str:
    return str(render("card.html", "document", answer.summary, styles(), _whole_card(verb, answer)))


def _whole_card(verb: str, answer: Answer) -> str:
    page = Page(answer)
    page.rows = _SAVED_ROWS
    return page.card(verb)


def _inert(cell: Any) -> Any:
    """Keep a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def _column(snapshot: Snapshot, field: str) -> np.ndarray:
    return np.array([getattr(node, field) for node in snapshot.nodes], dtype=object)


def _frame(columns: dict[str, Any]) -> "pandas.DataFrame":
    import pandas

    return pandas.DataFrame(columns)
