"""Counting the words of one file's nodes: a pure function, which workers run when there are many files."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from posixpath import splitext

import msgspec
import numpy as np

from m1nd_lab.graph.model import FileGraph, Node
from m1nd_lab.graph.stated import is_stated
from m1nd_lab.indexing.workers import Task
from m1nd_lab.retrieval.words import count_words
from m1nd_lab.source.decoding import Text
from m1nd_lab.source.minified import MINIFIED

COUNTS = np.dtype([("node", "<i4"), ("word", "<i4"), ("count", "<f4")])
_NAME_WEIGHT, _OWNER_WEIGHT, _DOC_WEIGHT = 5, 2, 1
_HEAD_OF_PLAIN_TEXT = 32_000
_MOST_ON_A_LINE = (
    20  # Symbols. The words of a more crowded line tell nothing of any one, and would be counted for each.
)
_DATA = frozenset({".po", ".pot", ".json", ".geojson", ".lock", ".svg", ".csv", ".tsv", ".map", ".xml", ".sum"})


class FileWords(msgspec.Struct, array_like=True):
    words: list[str]
    counts: bytes  # `COUNTS` rows, with nodes and words numbered within the file.


class _Job(msgspec.Struct, array_like=True):
    nodes: tuple[Node, ...]
    content: bytes  # A notebook's text may hold half a surrogate pair, which a string here cannot.
    parsed: bool


def is_data(part: FileGraph) -> bool:
    """Such a file is found by its path. Its content would only drown the code's words."""
    return not part.parsed and (splitext(part.path)[1] in _DATA or part.problem == MINIFIED)


def counting_job(part: FileGraph, text: Text) -> tuple[str, bytes]:
    content = text.content if part.parsed else text.content[:_HEAD_OF_PLAIN_TEXT]
    return part.language, msgspec.msgpack.encode(_Job(part.nodes, content.encode(errors="replace"), part.parsed))


def _count_batch(jobs: Sequence[tuple[str, bytes]]) -> list[bytes]:
    return [msgspec.msgpack.encode(_count(msgspec.msgpack.decode(job, type=_Job))) for _, job in jobs]


COUNTING = Task(_count_batch, lambda *job: _count_batch([job])[0])


def _count(job: _Job) -> FileWords:
    """Count each node's own lines, name and documentation."""
    nodes, text = job.nodes, Text(job.content.decode())
    bodies = _own_texts(nodes, text) if job.parsed else [text.content, *[""] * (len(nodes) - 1)]
    words: dict[str, int] = {}
    rows = []
    for position, (node, body) in enumerate(zip(nodes, bodies, strict=True)):
        name, owner = (node.name, node.qualname.rpartition(".")[0]) if position else (splitext(node.name)[0], "")
        title = f"{name} " * _NAME_WEIGHT + f"{owner} " * _OWNER_WEIGHT + node.doc * _DOC_WEIGHT
        counts = count_words(f"{node.id} {node.kind} {title}" if is_stated(node.id) else f"{body} {title}")
        rows += [(position, words.setdefault(word, len(words)), count) for word, count in counts.items()]
    return FileWords(list(words), np.array(rows, dtype=COUNTS).tobytes())


def _own_texts(nodes: Sequence[Node], text: Text) -> list[str]:
    """For each node, its lines without those of the nodes inside it."""
    starting = Counter(node.line_start for node in nodes)
    lines = [line if starting[number] <= _MOST_ON_A_LINE else "" for number, line in enumerate(text.lines(), 1)]
    inner: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for node in nodes[1:]:
        inner[node.parent].append((node.line_start - 1, node.line_end))
    texts = []
    for position, node in enumerate(nodes):
        own, start = [], node.line_start - 1
        for gap_start, gap_end in inner[position]:
            own += lines[start:gap_start]
            start = gap_end
        texts.append("\n".join(own + lines[start : node.line_end]))
    return texts
