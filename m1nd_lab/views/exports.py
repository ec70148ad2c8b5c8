"""Answers and snapshots as DataFrames, networks and files."""

import base64
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_type_hints

import msgspec
import numpy as np

from m1nd_lab.graph.model import Evidence, Relation
from m1nd_lab.graph.slice import Slice, SliceNode
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.store.folders import write_over
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.compact import answer_text
from m1nd_lab.text.diagrams import surest_edges, to_dot, to_mermaid
from m1nd_lab.views.assets import render, styles
from m1nd_lab.views.folding import fold
from m1nd_lab.views.page import Page, slice_svg

if TYPE_CHECKING:
    import networkx
    import pandas

_NODE_COLUMNS = ("id", "kind", "name", "qualname", "file_path", "line", "line_start", "line_end", "language")
_SAVED_ROWS = 500
_PICTURE_WIDTH = 1100
_IMAGE = re.compile(r'<img [^<>]*?src="data:image/svg\+xml;base64,([^"]+)"([^<>]*)')
_BOOKKEEPING = frozenset(Answer.__struct_fields__) - {"summary", "proof_state", "what_is_missing"}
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
        return pandas.json_normalize([_fields(row) for row in rows])
    if answer.paged:
        row_type = get_type_hints(type(answer))[next(iter(answer.paged))].__args__[0]
        if row_type is str:  # The lists hold ids, from which the answer makes its rows.
            row_type = get_type_hints(answer.rows)["return"].__args__[0]
        return pandas.DataFrame(columns=list(row_type.__struct_encode_fields__))
    return pandas.json_normalize([_fields(answer)])


def _fields(row: Record) -> dict[str, Any]:
    """Without the cursor, the next call and the like, where the row is a whole answer."""
    left_out = _BOOKKEEPING if isinstance(row, Answer) else frozenset[str]()
    return {name: value for name, value in row.to_dict().items() if name not in left_out}


def network_of(graph: Slice) -> "networkx.DiGraph":
    import networkx

    network = networkx.DiGraph()
    network.add_nodes_from((node.node_id, msgspec.structs.asdict(node)) for node in graph.nodes)
    for edge in surest_edges(graph.edges):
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


def slice_in(verb: str, answer: Answer) -> Slice:
    graph = answer.slice()
    if graph is None:
        hint = "impact, why, type_trace and diagram give one. For this one, use to_pandas(), .html, .csv or .json."
        raise Refusal("no_slice", f"This {verb} result holds no slice of the graph.", hint, call("diagram"))
    return graph


def mermaid_of(verb: str, answer: Answer) -> str:
    return answer.diagram_in("mermaid") or to_mermaid(readable(slice_in(verb, answer)))


def save(path: str | os.PathLike[str], verb: str, answer: Answer) -> Path:
    writers: dict[str, Callable[[], str]] = {
        ".html": lambda: _document(verb, answer),
        ".json": lambda: msgspec.json.format(msgspec.json.encode(answer)).decode() + "\n",
        ".csv": lambda: _csv(answer),
        ".txt": lambda: answer_text(answer) + "\n",
        ".svg": lambda: _svg(verb, answer),
        ".mmd": lambda: mermaid_of(verb, answer) + "\n",
        ".dot": lambda: (answer.diagram_in("dot") or to_dot(slice_in(verb, answer))) + "\n",
    }
    return write(path, writers)


def write(path: str | os.PathLike[str], writers: Mapping[str, Callable[[], str]]) -> Path:
    """Write what the writer for the path's ending gives."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise Refusal("invalid_params", f"{path!r} is no path.", f"Give one such as result{next(iter(writers))}.")
    file = Path(os.path.expanduser(path))
    if file.suffix.lower() not in writers:
        raise Refusal("invalid_params", f"{file.name} has no known ending.", f"Use one of {', '.join(writers)}.")
    return written(file, writers[file.suffix.lower()]().encode(errors="replace"))


def written(file: Path, data: bytes) -> Path:
    try:
        write_over(file, data)
    except OSError as error:
        raise unwritable(file, error.strerror or "the system refused") from None
    return file


def unwritable(file: Path, cause: str) -> Refusal:
    return Refusal("unwritable", f"{file} cannot be written: {cause}.", "Choose a file in a folder that you can write.")


def still_card(verb: str, answer: Answer) -> str:
    return str(render("card.html", "still", styles(), _whole_card(verb, answer)))


def _document(verb: str, answer: Answer) -> str:
    return str(render("card.html", "document", answer.summary, styles(), _whole_card(verb, answer)))


def _whole_card(verb: str, answer: Answer) -> str:
    page = Page(answer)
    page.rows = _SAVED_ROWS
    return page.card(verb)


def _svg(verb: str, answer: Answer) -> str:
    """The first drawing of the static view, which holds each as an image."""
    found = _IMAGE.search("".join(Page(answer).blocks()))
    if found is None:
        return slice_svg(slice_in(verb, answer))
    drawing, height = base64.b64decode(found[1]).decode().strip(), re.search(r' height="(\d+)"', found[2])
    # A picture that takes its size from the page needs one of its own.
    if height and " width=" not in drawing.partition(">")[0]:
        return drawing.replace("<svg", f'<svg width="{_PICTURE_WIDTH}" height="{height[1]}"', 1)
    return drawing


def _csv(answer: Answer) -> str:
    import pandas

    frame = frame_of(answer)
    # Column by column, or whole numbers beside a null would be written as fractions.
    cells = {name: pandas.Series(list(map(_cell, frame[name])), dtype=object) for name in frame}
    return str(pandas.DataFrame(cells).to_csv(index=False, lineterminator="\n"))


def _cell(value: Any) -> Any:
    """Lists as JSON, and text in a form that a spreadsheet does not run as a formula."""
    if isinstance(value, list | tuple | dict):
        return msgspec.json.encode(value).decode()
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def _column(snapshot: Snapshot, field: str) -> np.ndarray:
    return np.array([getattr(node, field) for node in snapshot.nodes], dtype=object)


def _frame(columns: dict[str, Any]) -> "pandas.DataFrame":
    import pandas

    return pandas.DataFrame(columns)
