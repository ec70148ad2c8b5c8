"""Memories and ingested documents, as a layer over the code graph.

The layer is joined to the code only for a call that asks about one of its nodes. So no answer about code can be
swayed by it, and writing to it costs the indexer nothing.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from m1nd_lab.graph.lookup import matching_nodes
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot
from m1nd_lab.graph.stated import StatedEdge, StatedGraph, StatedNode, stated_name
from m1nd_lab.indexing.indexer import Index
from m1nd_lab.indexing.stated_files import text_part
from m1nd_lab.investigation.anchors import Anchors
from m1nd_lab.investigation.claims import Remembered
from m1nd_lab.investigation.document_sources import Sources
from m1nd_lab.investigation.document_ties import Ties
from m1nd_lab.investigation.document_versions import Document
from m1nd_lab.investigation.memories import Live, Memories
from m1nd_lab.investigation.memory_files import LightFile
from m1nd_lab.source.decoding import Unreadable
from m1nd_lab.source.reading import Reader

PASSAGE_KINDS = ("claim", "note", "section", "blocker", "warning")
_LONGEST_TEXT = 2000
_ABOUT_CODE = ("binds_to", "declares_test", "references")  # For the other relations, a passage's label comes first.


class Documents:
    """Ingested files are read again whenever they have changed, as memories are."""

    def __init__(self, memories: Memories, reader: Reader, sources: Sources) -> None:
        self.sources = sources
        self._memories = memories
        self._reader = reader
        self._known: dict[str, Document] = {}
        self._joined: tuple[Index, Sequence[Document], Sequence[Remembered], Index] | None = None

    def all(self, index: Index, may_read: Callable[[str], bool] = lambda path: False) -> list[Document]:
        """The documents that a caller may be shown. An ignored file is among them only by `may_read`."""
        return [d for d in self.loaded() if d.tier != "document" or not is_ignored(index, d) or may_read(d.path)]

    def loaded(self) -> list[Document]:
        """The live memories, then the ingested files that can still be read, whoever may see them."""
        found = [self._same(Document(str(f.path), f, "light", tier, id)) for f, tier, id in self._memories.live()]
        for path, source in sorted(self.sources.all().items()):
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

    def joined(self, ties: Ties, anchors: Anchors) -> Index:
        """The code's index with every document in it, apart from ignored ones: all callers share this graph."""
        index = ties.index
        documents = [document for document in self.all(index) if document.path not in index.snapshot.stated]
        if not documents:
            return index
        claims, last = self.claims(anchors, documents), self._joined
        if last and last[0] is index and (last[1], last[2]) == (documents, claims):
            return last[3]
        files = {d.path: text_part(d.path, d.file.text) for d in documents if d.path not in index.snapshot.files}
        snapshot = index.snapshot.with_stated(_graphs(ties, documents, claims), files)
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


def _graphs(ties: Ties, documents: Sequence[Document], claims: Sequence[Remembered]) -> Iterable[StatedGraph]:
    evidence = {claim.node_id: claim.evidence for claim in claims}
    code, anywhere = ties.snapshot, _by_label(documents)
    for document in documents:
        passages, mentions = document.outline
        nodes = {
            p.id: StatedNode(p.id, p.label, p.kind, (p.text[:_LONGEST_TEXT],), p.line_start, p.line_end)
            for p in passages
        }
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
        for tie in ties.of(document) if document.adapter == "universal" else ():
            if len(tie.targets) == 1:
                edges.append(
                    StatedEdge(tie.section.id, code.nodes[tie.targets[0]].id, "references", 1.0, tie.reference.line)
                )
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
