from pathlib import Path

import msgspec

from m1nd_lab.documents.canonical import as_markdown
from m1nd_lab.documents.converting import PROVIDERS
from m1nd_lab.documents.universal import suffix_of
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.store.folders import write_atomically
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Cell, Facts, Prose
from m1nd_lab.text.facing import facing_blocks
from m1nd_lab.verbs.arguments import NodeRef, PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.documents.access import artifacts_folder, documents_meant
from m1nd_lab.verbs.documents.document_bindings import Binding, bindings_of
from m1nd_lab.verbs.documents.document_drift import DriftTotals, drift_totals
from m1nd_lab.verbs.documents.mentions import mentioned
from m1nd_lab.wording import counted, one_line

_PREVIEWED, _MOST_IDS = 3, 50


class Resolved(Answer, frozen=True, kw_only=True):
    """Claims are the sentences that name code, entities the distinct things in code spans, and citations the links."""

    source_path: str
    canonical_markdown_path: str
    canonical_json_path: str
    claims_path: str
    metadata_path: str
    detected_type: str
    producer: str
    node_ids: list[str]
    section_count: int
    claim_count: int
    entity_count: int
    citation_count: int
    binding_count: int
    binding_preview: list[Binding]
    drift_summary: DriftTotals

    def blocks(self) -> list[Block]:
        files = self.canonical_markdown_path, self.canonical_json_path, self.claims_path, self.metadata_path
        made = f"{self.producer} wrote {', '.join(Path(file).name for file in files)} to {Path(files[0]).parent}"
        facts: dict[str, Cell] = {
            "sentences about code": self.claim_count,
            "links": self.citation_count,
            "drift findings": self.drift_summary.total_findings,
        }
        return [Prose(one_line(made)), Facts(facts), *facing_blocks([one.facing() for one in self.binding_preview])]


@verb(
    example={"path": "README.md"},
    after="auto_ingest_start",
    stages=("ground",),
    cues="converted canonical artifacts pdf docx text markdown of a document",
    needs_graph=False,
)
def document_resolve(context: Context, *, path: PathRef | None = None, node_id: NodeRef | None = None) -> Resolved:
    """Where are this document's converted artifacts?

    Writes them into the cache, from the document as it is now. `view` on the document itself shows the same text.

    Args:
        path: An ingested document, or one of its artifacts.
        node_id: A document's node, or a section's.
    """
    document, *others = documents_meant(context, path, node_id, takes_many=False)
    ties = context.engine.ties(context.code)
    if others:
        step = context.retry(path=document.path, node_id=None)
        raise Refusal("invalid_params", f"That folder holds {len(others) + 1:,} documents.", "Name one.", step)
    canonical, text, read = document.canonical, document.file.text, ties.of(document)
    bindings, passages = bindings_of([(document, tie) for tie in read], ties), document.outline.passages
    claims: dict[str, list[object]] = {}
    for mention in (mentioned(document, tie) for tie in read if tie.meaning):
        claims.setdefault(mention.sentence, []).append(mention)
    metadata = {"source_path": document.path, "sha256": text.digest, "adapter": document.adapter}
    is_markdown = canonical.detected_type == "markdown" or suffix_of(document.path) in PROVIDERS
    files = _written(
        artifacts_folder(context, document),
        {
            "canonical.md": (text.content if is_markdown else as_markdown(canonical.blocks)).encode(errors="replace"),
            "canonical.json": msgspec.json.encode(canonical),
            "claims.json": msgspec.json.encode([{"text": text, "mentions": rows} for text, rows in claims.items()]),
            "metadata.json": msgspec.json.encode(
                metadata | {"type": canonical.detected_type, "producer": canonical.producer}
            ),
        },
    )
    sections = sum(passage.kind == "section" for passage in passages)
    held = f"{counted(sections, 'section')}, bound to {counted(len(bindings), 'target')}"
    held = held if canonical.blocks else "it holds no text"
    answer = Resolved(
        summary=f"{document.path}, read as {canonical.detected_type}: {held}.",
        source_path=document.path,
        canonical_markdown_path=files[0],
        canonical_json_path=files[1],
        claims_path=files[2],
        metadata_path=files[3],
        detected_type=canonical.detected_type,
        producer=canonical.producer,
        node_ids=[passage.id for passage in passages[:_MOST_IDS]],
        section_count=sections,
        claim_count=len(claims),
        entity_count=len({tie.reference.written for tie in read if tie.reference.markup != "link"}),
        citation_count=sum(tie.reference.markup == "link" for tie in read),
        binding_count=len(bindings),
        binding_preview=bindings[:_PREVIEWED],
        drift_summary=drift_totals([drift for _, drift in context.engine.baselines.drift([document], ties)[0]]),
    ).capped((min(len(passages), _MOST_IDS), len(passages), "node ids"))
    if answer.drift_summary.total_findings:
        return answer.then(call("document_drift", path=document.path), "See what has drifted", "triaging")
    return answer.then(call("view", file_path=document.path, limit=120), "Read it")


def _written(folder: Path, files: dict[str, bytes]) -> list[str]:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name, data in files.items():
            write_atomically(folder / name, data)
    except OSError as error:
        hint = "Free some space there, or check its permissions."
        raise Refusal("unwritable", f"{folder} cannot be written: {error.strerror}.", hint, call("health")) from None
    return [str(folder / name) for name in files]
