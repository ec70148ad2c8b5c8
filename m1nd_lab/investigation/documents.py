"""Memories and ingested documents, as a layer over the code graph.

The layer is joined to the code only for a call that asks about one of its nodes. So no answer about code can be
swayed by it, and writing to it costs the indexer nothing.
"""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from m1nd_lab.documents.light_graph import light_outline
from m1nd_lab.documents.notes import notes_outline
from m1nd_lab.documents.outline import Outline
from m1nd_lab.graph.lookup import matching_nodes
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot
from m1nd_lab.graph.stated import StatedEdge, StatedGraph, StatedNode, stated_name
from m1nd_lab.indexing.indexer import Index
from m1nd_lab.indexing.stated_files import text_part
from m1nd_lab.investigation.anchors import Anchors
from m1nd_lab.investigation.claims import Remembered, Tier
from m1nd_lab.investigation.memories import Live, Memories
from m1nd_lab.investigation.memory_files import LightFile
from m1nd_lab.retrieval.passages import PassageWords
from m1nd_lab.source.decoding import Unreadable
from m1nd_lab.source.reading import Reader

Adapter = Literal["light", "memory"]
PASSAGE_KINDS = ("claim", "note", "blocker", "warning")
_ABOUT_CODE = ("binds_to", "declares_test", "references")  # For the other relations, a passage's label comes first.


class Source(NamedTuple):
    """How to read an ingested file. `node_id` is that of the document's own node."""

    file: Path
    adapter: Adapter
    namespace: str
    node_id: str


@dataclass(frozen=True, eq=False)
class Document:
    """One version of a file, with all that follows from its text alone. `path` is as the graph spells it."""

    path: str
    file: LightFile
    adapter: Adapter
    tier: Tier
    node_id: str

    @cached_property
    def outline(self) -> Outline:
        return _ADAPTERS[self.adapter](self)

    @cached_property
    def words(self) -> PassageWords:
        return PassageWords(self.outline)

    @cached_property
    def names(self) -> frozenset[str]:
        """Whatever a reference to it, or to a part of it, can be."""
        ids = (*(p.id for p in self.outline.passages), *(m.fallback for m in self.outline.mentions if m.fallback))
        # A heading such as "Install" must not answer for a function that is missing.
        labels = (stated_name(p.label) for p in self.outline.passages if p.kind in ("claim", "document"))
        return frozenset((self.path, *ids, *labels))


_ADAPTERS: Mapping[Adapter, Callable[[Document], Outline]] = {
    "light": lambda d: light_outline(d.file.light, d.node_id, d.file.slug, d.file.text.line_count),
    "memory": lambda d: notes_outline(d.file.text.lines(), d.node_id, d.file.path.name),
}


class Documents:
    """Ingested files are read again whenever they have changed, as memories are."""

    def __init__(self, memories: Memories, reader: Reader) -> None:
        self.sources: Mapping[str, Source] = {}
        self._memories = memories
        self._reader = reader
        self._lock = threading.Lock()
        self._known: dict[str, Document] = {}
        self._joined: tuple[Index, Sequence[Document], Sequence[Remembered], Index] | None = None

    def change(self, dropped: Iterable[str], added: Mapping[str, Source]) -> None:
        with self._lock:
            gone = set(dropped)
            self.sources = {**{path: source for path, source in self.sources.items() if path not in gone}, **added}

    def all(self, index: Index, may_read: Callable[[str], bool] = lambda path: False) -> list[Document]:
        """The documents that a caller may be shown. An ignored file is among them only by `may_read`."""
        return [d for d in self.loaded() if d.tier != "document" or not is_ignored(index, d) or may_read(d.path)]

    def loaded(self) -> list[Document]:
        """The live memories, then the ingested files that can still be read, whoever may see them."""
        found = [self._same(Document(str(f.path), f, "light", tier, id)) for f, tier, id in self._memories.live()]
        for path, source in sorted(self.sources.items()):
            try:
                file = LightFile(source.file, self._reader.read(source.file))
            except Unreadable:
                continue
            found.append(self._same(Document(path, file, source.adapter, "document", source.node_id)))
        self._known = {document.path: document for document in found}
        return found

    def claims(self, anchors: Anchors, documents: Iterable[Document], *, settle: bool = True) -> list[Remembered]:
        files = (Live(d.file, d.tier, d.node_id) for d in documents if d.adapter == "light")
        return self._memories.claims(anchors, files, settle=settle)

    def joined(self, index: Index, anchors: Anchors) -> Index:
        """The code's index with every document in it, apart from ignored ones: all callers share this graph."""
        documents = [document for document in self.all(index) if document.path not in index.snapshot.stated]
        if not documents:
            return index
        claims, last = self.claims(anchors, documents), self._joined
        if last and last[0] is index and (last[1], last[2]) == (documents, claims):
            return last[3]
        files = {d.path: text_part(d.path, d.file.text) for d in documents if d.path not in index.snapshot.files}
        snapshot = index.snapshot.with_stated(_graphs(index.snapshot, documents, claims), files)
        joined = replace(index, snapshot=snapshot)
        self._joined = index, documents, claims, joined
        return joined

    def _same(self, document: Document) -> Document:
        """The one that is already worked out, if the file is as it was."""
        old = self._known.get(document.path, document)
        is_same = (old.node_id, old.adapter) == (document.node_id, document.adapter)
        return old if is_same and old.file.text.digest == document.file.text.digest else document


def is_ignored(index: Index, document: Document) -> bool:
    """Whether the project keeps a document's file from agents, by today's rules."""
    if document.path in index.snapshot.files and document.path not in index.closed:
        return False
    place = index.roots.find(document.file.path)
    return place is not None and place.is_private()


def _graphs(code: Snapshot, documents: Sequence[Document], claims: Sequence[Remembered]) -> Iterable[StatedGraph]:
    evidence = {claim.node_id: claim.evidence for claim in claims}
    anywhere = _by_label(documents)
    for document in documents:
        passages, mentions = document.outline
        nodes = {p.id: StatedNode(p.id, p.label, p.kind, (p.text,), p.line_start, p.line_end) for p in passages}
        nearby, edges = _by_label([document]), []
        for source, relation, written, line, fallback in mentions:
            target: str | None = written
            if written not in nodes:
                label = stated_name(written)
                passage = fallback and (nearby.get(label) or anywhere.get(label))
                if relation in _ABOUT_CODE or passage in (None, source):
                    passage = _in_code(code, written) or (passage if passage != source else None)
                target = passage or fallback
                if target and target == fallback:
                    nodes.setdefault(target, StatedNode(target, written, "concept", (), line, line))
            edges += [StatedEdge(source, target, relation, 1.0, line)] if target else []
        for p in passages:
            targets = dict.fromkeys(cited.node_id for cited in evidence.get(p.id, ()))
            edges += (StatedEdge(p.id, target, "grounded_in", 1.0, p.line_start) for target in targets if target)
        # A pinned graph may hold an older text of the file, and the lines are still today's.
        digest = code.files[document.path].digest if document.path in code.files else document.file.text.digest
        yield StatedGraph(document.path, digest, None, tuple(nodes.values()), tuple(edges))


def _by_label(documents: Sequence[Document]) -> dict[str, str | None]:
    """The claim that bears each label, or else the document. None where several do."""
    found: dict[str, dict[str, str | None]] = {"document": {}, "claim": {}}
    for passage in (passage for document in documents for passage in document.outline.passages):
        if (bearers := found.get(passage.kind)) is not None:
            label = stated_name(passage.label)
            bearers[label] = None if label in bearers else passage.id
    return found["document"] | found["claim"]


def _in_code(code: Snapshot, reference: str) -> str | None:
    known = _resolved(code)
    if reference not in known:
        found = matching_nodes(code, reference)
        known[reference] = code.nodes[found[0]].id if len(found) == 1 else None
    return known[reference]


@per_snapshot
def _resolved(code: Snapshot) -> dict[str, str | None]:
    return {}
