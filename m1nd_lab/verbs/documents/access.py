"""From a caller's `path` or `node_id` to the ingested documents that it means."""

import os
from pathlib import Path

from m1nd_lab.graph.model import key_of
from m1nd_lab.investigation.document_versions import Document
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.roots import spelled
from m1nd_lab.text.wording import quoted
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.memory.remembered import documents_for


def artifacts_folder(context: Context, document: Document) -> Path:
    return context.engine.state.cache / "documents" / f"{key_of(str(document.file.path)):016x}"


def documents_meant(context: Context, path: str | None, node_id: str | None) -> list[Document]:
    """A folder means every document below it."""
    documents = documents_for(context)
    if (path is None) == (node_id is None):
        first = next((document.path for document in documents), None)
        step = context.retry(path=path or first, node_id=None) if first else call("help", tool_name="ingest")
        raise Refusal("invalid_params", "Give one of path and node_id.", "Either names an ingested document.", step)
    given = (path or node_id or "").strip()
    # A row of an earlier result gives its id after its file's path.
    found = [d for d in documents if f"::{d.node_id}::" in f"::{given}::"]
    real = context.code.roots.resolve(given.removeprefix("file::"))
    found = found or [d for d in documents if real.parent == artifacts_folder(context, d) or real == d.file.path]
    found = found or [d for d in documents if d.tier == "document" and d.file.path.is_relative_to(real)]
    if found:
        return found
    is_known = context.caller.is_owner or context.code.roots.find(real)
    if is_known and os.path.lexists(real):
        step = call("ingest", path=spelled(context.code.roots, real) or ".", adapter="universal")
        raise Refusal("not_ingested", f"{quoted(given, 200)} is not ingested as a document.", "Ingest it first.", step)
    listed = [document.path for document in documents if document.tier == "document"][:5]
    step = context.retry(path=listed[0], node_id=None) if listed else call("ingest", path=".", adapter="universal")
    hint = "These are ingested." if listed else "No document is ingested yet."
    raise Refusal("not_ingested", f"{quoted(given, 200)} is no ingested document.", hint, step, candidates=listed)


def subject_of(documents: list[Document]) -> str:
    return documents[0].path if len(documents) == 1 else f"{len(documents):,} documents"
