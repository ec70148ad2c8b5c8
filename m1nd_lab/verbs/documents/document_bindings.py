from collections import Counter
from collections.abc import Container
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from m1nd_lab.documents.outline import Passage
from m1nd_lab.investigation.document_ties import Tie, Ties
from m1nd_lab.investigation.document_versions import Document
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Code
from m1nd_lab.text.facing import Facing, Side, facing_blocks
from m1nd_lab.verbs.arguments import NodeRef, PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.documents.access import code_meant, documents_meant, ingest_all, subject_of
from m1nd_lab.verbs.documents.mentions import Mentioned, mentioned
from m1nd_lab.verbs.memory.remembered import documents_for
from m1nd_lab.wording import clipped, counted, label_of, quoted, spaced

_MOST_TARGETS, _MOST_SECTIONS = 5, 30


class Binding(Record, frozen=True):
    """A target with its strongest mention. `mentions` counts them all, and `candidates` the targets of that one."""

    target_node_id: str
    target_label: str
    file_path: str
    line: int
    signature: str
    relation: Literal["documents", "mentions"]
    score: float
    confidence: Literal["high", "medium", "low", "ambiguous"]
    reason: str
    mention: Mentioned
    mentions: int
    candidates: int

    def facing(self) -> Facing:
        doubt = f", one of {self.candidates}" * (self.candidates > 1)
        said = f"{self.mention.place} {self.relation} it by {spaced(self.reason)}{doubt}"
        code = Code(self.file_path, self.line, [self.signature]) if self.signature else None
        return Facing(
            f"{self.file_path}:{self.line} {self.target_label} - {said}" + f" ({self.mentions}x)" * (self.mentions > 1),
            f"{self.target_label}: {counted(self.mentions, 'mention')}, by {spaced(self.reason)}{doubt}",
            f"{self.confidence} confidence",
            self.mention.side(),
            [Side(self.target_label, self.file_path, self.line, self.target_node_id, code)],
            "warn" if self.candidates > 1 else "plain",
        )


class Bindings(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"bindings": 1}

    bindings: list[Binding]
    total_bindings: int
    references_read: int

    def blocks(self) -> list[Block]:
        return facing_blocks([binding.facing() for binding in self.bindings])


@verb(
    example={"path": "."},
    after="auto_ingest_start",
    stages=("ground",),
    cues="document docs readme mentions refers talks about which code linked",
    needs_graph=False,
)
def document_bindings(
    context: Context,
    *,
    path: PathRef | None = None,
    node_id: NodeRef | None = None,
    top_k: Annotated[int, Field(ge=1, le=10_000)] = 10,
) -> Bindings:
    """Which code does this document talk about?

    The strongest evidence comes first: a path or marker, a qualified name, a cross-reference, then an identifier in a
    code span that only one symbol bears. An ordinary word binds nothing.

    Args:
        path: An ingested document, or a folder of them.
        node_id: A document's node. That of a section keeps to the section. A node of the code gives the
            documents that mention it.
        top_k: The most targets to return.
    """
    if (node := code_meant(context, path, node_id)) is not None:
        return _mentions_of(context, node, top_k)
    documents, ties = documents_meant(context, path, node_id), context.engine.ties(context.code)
    context.engine.baselines.settle(documents, ties)
    read = [(document, tie) for document in documents for tie in ties.of(document)]
    subject = subject_of(documents)
    if node_id and "::section::" in node_id:
        section = _section_meant(context, documents[0], node_id.strip())
        read = [(document, tie) for document, tie in read if tie.section.id == section.id]
        subject = f"the section {quoted(section.label)} of {documents[0].path}"
    found = bindings_of(read, ties)
    if found:
        unsure = sum(binding.candidates > 1 for binding in found)
        summary = f"{counted(len(found) - unsure, 'target')} in {subject}"
        summary += f", and {unsure:,} uncertain" * bool(unsure)
    elif any(part.parsed for part in ties.snapshot.files.values()):
        summary = f"No mention in {subject} resolves to code, of {len(read):,} in code spans and links"
    else:
        summary = f"No code is loaded, so nothing in {subject} can bind"
    answer = Bindings(
        summary=f"{summary}.", bindings=found[:top_k], total_bindings=len(found), references_read=len(read)
    )
    if not found:
        return answer.then(call("health"), "See what code is loaded", "blocked")
    step = call("document_drift", path=path, node_id=node_id)
    return answer.capped((min(top_k, len(found)), len(found), "bindings")).then(
        step, "Check them for drift", "triaging"
    )


def _section_meant(context: Context, document: Document, node_id: str) -> Passage:
    sections = [passage for passage in document.outline.passages if passage.kind == "section"]
    if section := next((section for section in sections if node_id.endswith(section.id)), None):
        return section
    reason = f"{document.path} has no section {quoted(label_of(node_id))}."
    hint = "Pass one of these ids, or the document's own." if sections else "Pass the document's own id."
    candidates = [section.id for section in sections[:_MOST_SECTIONS]]
    raise Refusal("unknown_node", reason, hint, context.retry(node_id=document.node_id), candidates=candidates)


def _mentions_of(context: Context, node: int, top_k: int) -> Bindings:
    """A row for each document and target. A file or a type is also mentioned through what it holds."""
    documents, ties = documents_for(context), context.engine.ties(context.code)
    nodes, inside = ties.snapshot.nodes, set(ties.snapshot.extent(node))
    found: list[Binding] = []
    for document in documents:
        read = [(document, tie) for tie in ties.of(document) if not inside.isdisjoint(tie.targets)]
        found += bindings_of(read, ties, inside)
    found.sort(key=lambda b: (b.target_node_id != nodes[node].id, b.relation != "documents", -b.score, -b.mentions))
    label = nodes[node].qualname if nodes[node].parent >= 0 else nodes[node].file_path
    sure = {binding.mention.document_path for binding in found if binding.candidates == 1}
    unsure = len({binding.mention.document_path for binding in found} - sure)
    summary = f"{label} is mentioned in {len(sure):,} of {counted(len(documents), 'document')}"
    summary += f", and perhaps in {unsure:,} more" * bool(unsure)
    answer = Bindings(
        summary=f"{summary}." if documents else f"No document is ingested, so none is known to mention {label}.",
        bindings=found[:top_k],
        total_bindings=len(found),
        references_read=sum(len(ties.of(document)) for document in documents),
    ).capped((min(top_k, len(found)), len(found), "bindings"))
    if found:
        return answer.then(found[0].mention.reading(), "Read the first mention", "triaging")
    if documents:
        return answer.then(call("search", query=nodes[node].name), "Look for its name in plain text", "triaging")
    return answer.then(ingest_all(), "Ingest the documents", "blocked")


def bindings_of(read: list[tuple[Document, Tie]], ties: Ties, among: Container[int] | None = None) -> list[Binding]:
    """One for each target, best first. Overloads of one name are no rivals."""
    nodes, counts, best = ties.snapshot.nodes, Counter[int](), dict[int, tuple[float, bool, int, Document, Tie]]()
    for document, tie in read:
        targets = list({(nodes[node].file_path, nodes[node].qualname): node for node in reversed(tie.targets)}.values())
        for target in [node for node in targets if among is None or node in among][-_MOST_TARGETS:]:
            rank = tie.strength / len(targets), tie.reference.markup == "directive"
            counts[target] += len(targets) == 1
            if target not in best or rank > best[target][:2]:
                best[target] = *rank, len(targets), document, tie
    found = []
    for target, (score, is_described, rivals, document, tie) in best.items():
        node, method = nodes[target], tie.meaning.method if tie.meaning else ""
        found.append(
            Binding(
                node.id, node.qualname if node.parent >= 0 else node.file_path, node.file_path, node.line,
                clipped(node.signature, 200), "documents" if is_described else "mentions", round(score, 2),
                "ambiguous" if rivals > 1 else "high" if score >= 0.9 else "medium" if score >= 0.8 else "low",
                method, mentioned(document, tie), counts[target] or 1, rivals,
            )
        )  # fmt: skip
    return sorted(found, key=lambda binding: (-binding.score, -binding.mentions))
