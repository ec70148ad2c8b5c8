"""A document's bindings to code, and how that code has changed since the document last did."""

import os
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from m1nd_lab.analysis.bindings import STRENGTHS, Binder, Meaning
from m1nd_lab.analysis.spacing import WORD, spacing_of
from m1nd_lab.documents.canonical import Block, Reference
from m1nd_lab.documents.outline import Passage
from m1nd_lab.graph.model import TYPE_KINDS, Node
from m1nd_lab.indexing.indexer import Index
from m1nd_lab.investigation.anchors import Anchors
from m1nd_lab.investigation.document_versions import Document
from m1nd_lab.source.decoding import text_digest
from m1nd_lab.store.database import Store
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf

DriftClass = Literal[
    "binding_missing", "binding_moved", "code_change_unreflected", "doc_claim_unbacked", "binding_ambiguous"
]

_MOST_GONE = 100  # So many baselines outlast their documents, which may come back or turn up under a new name.


class Tie(NamedTuple):
    """A reference in its place. `meaning` is None if it names nothing of the project."""

    reference: Reference
    block: Block
    section: Passage
    meaning: Meaning | None

    @property
    def key(self) -> str:
        """The same for all references that mean the same, wherever in the document they stand."""
        reference = self.reference
        return " ".join((reference.markup, reference.kind or "", *reference.within, reference.written))

    @property
    def strength(self) -> float:
        return STRENGTHS[self.meaning.method] if self.meaning else 0.0

    @property
    def targets(self) -> tuple[int, ...]:
        return self.meaning.targets if self.meaning else ()


class Target(Record, frozen=True):
    """What a mention was bound to.

    `digest` is of the words of its source, apart from a type's members, and `spacing` of the white space that matters.
    """

    node_id: str
    name: str
    label: str
    file_path: str
    line: int
    signature: str
    digest: str
    spacing: str = ""


class Baseline(Record, frozen=True):
    document_digest: str
    targets: dict[str, Target]
    path: str = ""
    file: str = ""
    is_gone: bool = False


class Drift(NamedTuple):
    """`now` is the target today, or what it seems to have become."""

    kind: DriftClass
    tie: Tie
    was: Target | None = None
    now: int | None = None


class Ties:
    """The bindings of documents in one graph."""

    def __init__(self, index: Index, anchors: Anchors) -> None:
        self.index, self.snapshot = index, index.snapshot
        self.position = cache(self.snapshot.position)
        self._anchors = anchors
        self._known: WeakKeyDictionary[Document, list[Tie]] = WeakKeyDictionary()
        self._targets: dict[int, Target] = {}
        self._binder = Binder(self.snapshot, index.roots, anchors.content)

    def of(self, document: Document) -> list[Tie]:
        if document not in self._known:
            sections = [p for p in document.outline.passages if p.kind in ("document", "section")]
            starts, meaning = [0, *(section.line_start for section in sections[1:])], self._binder.meaning
            self._known[document] = [
                Tie(written, block, sections[bisect_right(starts, written.line) - 1], meaning(written, document.path))
                for block in document.canonical.blocks
                for written in block.references
            ]
        return self._known[document]

    def target(self, position: int) -> Target:
        """The digests are empty for a file, which changes too often for a mention of it to care."""
        if position not in self._targets:
            node, digest, spacing = self.snapshot.nodes[position], "", ""
            if node.parent >= 0:
                source = self._own_source(position)
                digest, spacing = _hash(WORD.findall(source)), _hash(spacing_of(source, node.language))
            self._targets[position] = Target(
                node.id, node.name, node.qualname, node.file_path, node.line, node.signature, digest, spacing
            )
        return self._targets[position]

    def has_changed(self, was: Target, position: int, old_names: Mapping[str, str]) -> bool:
        now = self.target(position)
        if was.spacing and was.spacing != now.spacing:
            return True
        return was.digest != now.digest and was.digest != self._digest(position, old_names)

    def successor(self, was: Target) -> int | None:
        """The one node that has the source of a vanished one: renamed in its file, or moved to another."""
        snapshot = self.snapshot
        if not was.digest:
            found = [node for node in snapshot.named(was.name) if snapshot.nodes[node].parent < 0]
        else:
            nearby = snapshot.in_file(was.file_path)[1:] if was.file_path in snapshot.files else ()
            rivals = dict.fromkeys((*nearby, *snapshot.named(was.name)))
            found = [node for node in rivals if self._digest(node, {snapshot.nodes[node].name: was.name}) == was.digest]
        return found[0] if len(found) == 1 else None

    def _digest(self, position: int, old_names: Mapping[str, str]) -> str:
        return _hash([old_names.get(word, word) for word in WORD.findall(self._own_source(position))])

    def _own_source(self, position: int) -> str:
        nodes = self.snapshot.nodes
        today, lines = self._anchors.source(nodes[position].file_path)  # A pinned graph's lines may be out of date.
        has_members = nodes[position].kind in (*TYPE_KINDS, "module")
        chosen = (position, *(self.snapshot.children(position) if has_members else ()))
        node, *members = (today.get(nodes[one].id, nodes[one]) for one in chosen)
        left_out = {line for member in members for line in _lines_of(member)} - {node.line}
        return "\n".join(lines[line - 1] for line in _lines_of(node) if line not in left_out and line <= len(lines))


class Baselines:
    def __init__(self, store: Store) -> None:
        self._shelf = Shelf(store, "document baseline", Baseline)

    def settle(self, documents: Sequence[Document], ties: Ties) -> dict[str, Baseline]:
        """Record the targets of each document that has changed. A mention that no longer binds keeps its old one."""
        found, new, inherited = {}, {}, []
        gone: dict[str, Baseline] | None = None
        for document in documents:
            kept, digest = self._shelf.get(document.path), document.file.text.digest
            old, mentions = kept or Baseline("", {}), {tie.key: tie.targets for tie in ties.of(document)}
            if old.document_digest != digest:
                gone = self._gone() if gone is None else gone
                if earlier := _predecessor(gone.values(), digest, mentions if kept is None else ()):
                    old = earlier
                    if old.document_digest == digest:  # Else the text itself may yet turn up.
                        inherited.append(gone.pop(old.path).path)
            is_same = old.document_digest == digest
            targets = {
                key: was for key, was in old.targets.items() if key in mentions and (is_same or not mentions[key])
            }
            unseen = {key: nodes[0] for key, nodes in mentions.items() if len(nodes) == 1 and key not in targets}
            targets |= {key: ties.target(node) for key, node in unseen.items()}
            found[document.path] = Baseline(digest, targets, document.path, str(document.file.path))
            if found[document.path] != kept:
                new[document.path] = found[document.path]
        if new:
            with self._shelf.locked():
                self._retire(list((gone or {}).values()), inherited)
                for path, baseline in new.items():
                    self._shelf.put(path, baseline)
        return found

    def _gone(self) -> dict[str, Baseline]:
        """Those whose files are no more, the longest gone first."""
        found = [baseline for baseline in self._shelf.all() if baseline.file and not os.path.lexists(baseline.file)]
        return {baseline.path: baseline for baseline in sorted(found, key=lambda baseline: not baseline.is_gone)}

    def _retire(self, gone: list[Baseline], inherited: list[str]) -> None:
        for path in (*inherited, *(baseline.path for baseline in gone[:-_MOST_GONE])):
            self._shelf.delete(path)
        for baseline in (baseline for baseline in gone[-_MOST_GONE:] if not baseline.is_gone):
            self._shelf.delete(baseline.path)  # Put anew, it is the latest on the shelf.
            self._shelf.put(baseline.path, replace(baseline, is_gone=True))

    def drift(self, documents: Sequence[Document], ties: Ties) -> tuple[list[tuple[Document, Drift]], int]:
        """The findings, and how many bindings were checked."""
        baselines, snapshot = self.settle(documents, ties), ties.snapshot
        # A rename also changes the callers, whose documents have no need to follow.
        recorded = (*self._shelf.all(), *baselines.values())
        known = {target.node_id: target for baseline in recorded for target in baseline.targets.values()}
        gone = {id: ties.successor(was) for id, was in known.items() if ties.position(id) is None}
        old_names = {snapshot.nodes[node].name: known[id].name for id, node in gone.items() if node is not None}
        found, checked = [], 0
        for document in documents:
            for tie in ties.of(document):
                if (was := baselines[document.path].targets.get(tie.key)) or tie.meaning:
                    checked += bool(was or tie.targets)
                    found += [(document, drift) for drift in _drift(tie, was, ties, gone, old_names)]
        return found, checked


def _predecessor(gone: Collection[Baseline], digest: str, mentions: Collection[str]) -> Baseline | None:
    """That of the same text under another name. Or else, if it was also edited, the one with most of its mentions."""

    def shared(baseline: Baseline) -> float:
        return sum(key in mentions for key in baseline.targets) / max(1, len(baseline.targets))

    if same := [baseline for baseline in gone if baseline.document_digest == digest]:
        return same[-1]
    nearest = max(gone, key=shared, default=None)
    return nearest if nearest and shared(nearest) > 0.5 else None


def _drift(
    tie: Tie, was: Target | None, ties: Ties, gone: Mapping[str, int | None], old_names: Mapping[str, str]
) -> Iterator[Drift]:
    nodes = ties.snapshot.nodes
    if was and was.node_id in gone:
        now = gone[was.node_id]
        now = tie.targets[0] if now is None and len(tie.targets) == 1 else now
        yield Drift("binding_missing" if now is None or nodes[now].name != was.name else "binding_moved", tie, was, now)
    elif len(tie.targets) > 1 and len({(nodes[node].file_path, nodes[node].qualname) for node in tie.targets}) > 1:
        yield Drift("binding_ambiguous", tie)
    elif was and (now := ties.position(was.node_id)) is not None:
        if tie.meaning and not tie.targets:
            yield Drift("binding_missing", tie, was, now)  # It is there, but no longer under the name that is written.
        elif ties.has_changed(was, now, old_names):
            yield Drift("code_change_unreflected", tie, was, now)
    elif tie.meaning and not tie.targets:
        yield Drift("doc_claim_unbacked", tie)


def _hash(words: list[str]) -> str:
    return text_digest(" ".join(words))[:32]


def _lines_of(node: Node) -> range:
    return range(node.line_start, node.line_end + 1)
