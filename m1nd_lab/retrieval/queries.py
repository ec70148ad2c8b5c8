"""Reading a query. In a short one every word counts alike, but much of a pasted report says nothing of the code."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from m1nd_lab.analysis.tracebacks.files import Lines
from m1nd_lab.analysis.tracebacks.places import place_frames
from m1nd_lab.analysis.tracebacks.reading import read_traceback
from m1nd_lab.analysis.tracebacks.suspects import deepest_frames
from m1nd_lab.graph.lookup import matching_nodes
from m1nd_lab.graph.roles import outside_product
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot
from m1nd_lab.graph.stated import stated_name
from m1nd_lab.retrieval.words import IDENTIFIER, count_words, stems_of

_LONGEST_QUESTION = 16  # Distinct stems. A query with more is read as a report.
_WHOLE_QUERY, _INNERMOST_FRAME, _QUALIFIED_NAME, _BARE_NAME = 0.9, 0.8, 0.6, 0.35  # How surely each names a node.
_MOST_NAMES = 64
_MOST_PARTS = 8  # Of a dotted name.
_MOST_FRAMES = 100
_SHORT_PARAGRAPH = 3  # Added to each paragraph's length, so that a heading of one apt word does not lead.
_LINK = re.compile(r"\bhttps?://\S+")
_PARAGRAPH_END = re.compile(r"\n[ \t\r]*+\n")
_SENTENCE_END = re.compile(r"[.?!]\s|\n")
_NAME = re.compile(r"(`?)(?<![\w./-])((?:[\w.-]*+/)*+\w[\w-]*+(?:(?:\.|::|#)[^\W\d]\w*+)*+)(\(?)")
_SEPARATOR = re.compile(r"\.|::|#")


class Asked(NamedTuple):
    words: Mapping[str, str]  # Each stem's first word.
    emphasis: Mapping[str, float]  # By stem, up to 1.
    named: np.ndarray  # How surely the query names each node.
    wants_tests: bool


def read_query(snapshot: Snapshot, query: str, lines: Lines, roots: Mapping[str, str]) -> Asked:
    """`lines` and `roots` serve to place the frames of a traceback."""
    words, named = _words(query), np.zeros(len(snapshot.nodes))
    if len(words) <= _LONGEST_QUESTION:
        mentions = [(snapshot.named(name), _BARE_NAME) for name in _code_words(query)]
        asked = Asked(words, dict.fromkeys(words, 1.0), named, "test" in words)
    else:
        text = _LINK.sub(" ", query).strip()
        mentions = list(_mentions(snapshot, text))
        # Most reports speak of tests somewhere. Few are about them.
        asked = Asked(
            _words(text), _emphasis(snapshot, text), named, "test" in _words(_SENTENCE_END.split(text, maxsplit=1)[0])
        )
    mentions += [*_frames(snapshot, query, lines, roots), (snapshot.named(stated_name(query.strip())), _WHOLE_QUERY)]
    if len(query.split()) == 1:
        mentions.append((matching_nodes(snapshot, query), _WHOLE_QUERY))
    for nodes, sureness in mentions:
        named[nodes] = np.maximum(named[nodes], sureness)
    return asked


def _words(text: str) -> dict[str, str]:
    words = list(count_words(text))
    return dict(zip(reversed(stems_of(words)), reversed(words), strict=True))


def _emphasis(snapshot: Snapshot, text: str) -> dict[str, float]:
    """A word counts as its best paragraph does. That is by how much of it is in the language of the code."""
    density: dict[str, float] = {}
    for paragraph in map(_words, _PARAGRAPH_END.split(text)):
        share = (len(paragraph.keys() & _vocabulary(snapshot)) or 0.5) / (len(paragraph) + _SHORT_PARAGRAPH)
        density |= {stem: share for stem in paragraph if share > density.get(stem, 0)}
    best = max(density.values(), default=1)
    return {stem: (share / best) ** 2 for stem, share in density.items()}


@per_snapshot
def _vocabulary(snapshot: Snapshot) -> frozenset[str]:
    """The stems that the product's names are made of."""
    names = {snapshot.nodes[node].name for node in np.flatnonzero(~outside_product(snapshot)).tolist()}
    return frozenset(_words(" ".join(names)))


def _code_words(text: str) -> list[str]:
    return list(dict.fromkeys(filter(_is_spelled_like_code, IDENTIFIER.findall(text))))[:_MOST_NAMES]


def _is_spelled_like_code(word: str) -> bool:
    return "_" in word or (word[1:] != word[1:].lower() and not word.isupper())


def _mentions(snapshot: Snapshot, text: str) -> Iterator[tuple[list[int], float]]:
    """The nodes that each name or path in a report may mean, and how surely. The more files bear it, the less."""
    names = Counter(
        name
        for quote, name, bracket in _NAME.findall(text)
        if quote or bracket or _SEPARATOR.search(name) or _is_spelled_like_code(name)
    )
    for name, _ in names.most_common(_MOST_NAMES):
        for nodes, sureness in _meanings(snapshot, name):
            if nodes:
                yield nodes, sureness / math.sqrt(len(set(snapshot.file_of[nodes].tolist())))


def _meanings(snapshot: Snapshot, name: str) -> Iterator[tuple[list[int], float]]:
    folder, _, last = name.rpartition("/")
    if "." in last and (files := snapshot.named(last)):
        paths = {node: f"/{snapshot.nodes[node].file_path}" for node in files}
        exact = [node for node, path in paths.items() if path.endswith(f"/{name}") or f"/{name}".endswith(path)]
        yield exact, _QUALIFIED_NAME if folder else _BARE_NAME
    elif not folder:
        parts = _SEPARATOR.split(last)[-_MOST_PARTS:]
        for owner, part in zip(["", *parts], parts, strict=False):
            nodes = snapshot.named(part)
            owned = [node for node in nodes if _SEPARATOR.split(snapshot.nodes[node].qualname)[-2:] == [owner, part]]
            yield (owned, _QUALIFIED_NAME) if owned else (nodes, _BARE_NAME)


def _frames(snapshot: Snapshot, text: str, lines: Lines, roots: Mapping[str, str]) -> list[tuple[list[int], float]]:
    read = read_traceback(text)
    failures = [failure for report in read.reports for failure in report.failures]
    frames = list(dict.fromkeys(frame for failure in failures for frame in failure.frames))[:_MOST_FRAMES]
    # Renames are not followed, since that would wait for the whole history.
    placed = place_frames(snapshot, frames, read.language or "", lines, roots, dict) if frames else {}
    return [([node], _INNERMOST_FRAME * depth) for node, (depth, *_) in deepest_frames(failures, placed).items()]
