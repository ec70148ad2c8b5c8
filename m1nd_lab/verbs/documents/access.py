"""From a caller's `path` or `node_id` to the ingested documents that it means."""

import difflib
import os
from pathlib import Path
from posixpath import dirname

from m1nd_lab.documents.universal import is_document
from m1nd_lab.graph.lookup import matching_nodes
from m1nd_lab.graph.model import key_of
from m1nd_lab.investigation.document_versions import Document
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.source.roots import spelled
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.memory.remembered import documents_for
from m1nd_lab.wording import quoted

_MOST_LISTED = 3


def artifacts_folder(context: Context, document: Document) -> Path:
    return context.engine.state.cache / "documents" / f"{key_of(str(document.file.path)):016x}"


def documents_meant(
    context: Context, path: str | None, node_id: str | None, *, takes_many: bool = True
) -> list[Document]:
    """A folder means every document below it, and "." all."""
    documents = documents_for(context)
    ingested = [document.path for document in documents if document.tier == "document"]
    if (path is None) == (node_id is None):
        default = "." if takes_many and ingested else next(iter(ingested or [d.path for d in documents]), None)
        step = context.retry(path=path or default, node_id=None) if default else ingest_all()
        hint = "Either names an ingested document" + (', and path="." means all.' if takes_many else ".")
        raise Refusal("invalid_params", "Give one of path and node_id.", hint, step)
    given = (path or node_id or "").strip()
    if found := _named(context, documents, given):
        return found
    if _names_code(context, given):
        reason, hint = f"{quoted(given, 200)} is code, and no document.", "See which documents mention it."
        raise Refusal("not_ingested", reason, hint, call("document_bindings", node_id=given))
    real = context.code.roots.resolve(given.removeprefix("file::"))
    is_known = context.caller.is_owner or context.code.roots.find(real)
    if is_known and os.path.lexists(real):
        step = call("ingest", path=spelled(context.code.roots, real) or ".", adapter="universal")
        raise Refusal("not_ingested", f"{quoted(given, 200)} is not ingested as a document.", "Ingest it first.", step)
    reason = f"{quoted(given, 200)} is no ingested document."
    if not ingested:
        raise Refusal("not_ingested", reason, "No document is ingested yet.", ingest_all())
    folders = sorted(set(map(dirname, ingested)) - {""}) if takes_many else []
    nearest = difflib.get_close_matches(given[-200:], [*folders, *ingested], _MOST_LISTED, cutoff=0)
    hint = f"The nearest that {'is' if len(nearest) == 1 else 'are'} ingested: {', '.join(nearest)}."
    raise Refusal("not_ingested", reason, hint, context.retry(path=nearest[0], node_id=None))


def code_meant(context: Context, path: str | None, node_id: str | None) -> int | None:
    """The node in the code's graph, if that is what `node_id` names."""
    if path is not None or node_id is None or not _names_code(context, given := node_id.strip()):
        return None
    if _named(context, documents_for(context), given):
        return None
    return context.code.snapshot.position(context.snapshot.nodes[context.node(node_id, "node_id")].id)


def ingest_all() -> Call:
    return call("ingest", path=".", adapter="universal")


def _named(context: Context, documents: list[Document], given: str) -> list[Document]:
    # A row of an earlier result gives its id after its file's path.
    found = [d for d in documents if f"::{d.node_id}::" in f"::{given}::"]
    real = context.code.roots.resolve(given.removeprefix("file::"))
    found = found or [d for d in documents if real == d.file.path]
    if not found and real.is_relative_to(context.engine.state.cache):
        found = [d for d in documents if real.parent == artifacts_folder(context, d)]
    return found or [
        d for d in documents if d.tier == "document" and (given == "." or d.file.path.is_relative_to(real))
    ]


def _names_code(context: Context, given: str) -> bool:
    snapshot = context.code.snapshot
    paths = (snapshot.nodes[node].file_path for node in matching_nodes(snapshot, given, context.content))
    is_folder = os.path.isdir(context.code.roots.resolve(given))
    return not is_folder and any(snapshot.files[path].parsed and not is_document(path) for path in paths)


def subject_of(documents: list[Document]) -> str:
    return documents[0].path if len(documents) == 1 else f"{len(documents):,} documents"
