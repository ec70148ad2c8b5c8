"""`ingest` for prose: files with L1GHT markers, plain notes, and ordinary documents."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from m1nd_lab.investigation.authority import Need
from m1nd_lab.investigation.document_finding import NOT_LIGHT, find_documents
from m1nd_lab.investigation.document_sources import source_of
from m1nd_lab.investigation.document_versions import Adapter, Document
from m1nd_lab.investigation.documents import is_ignored
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.listing import tally
from m1nd_lab.source.roots import Root, spelled
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.reading.access import fingerprint
from m1nd_lab.verbs.session.ingested import FileNote, Ingested, UnresolvedEvidence
from m1nd_lab.wording import counted

_UNITS = {"light": "claim", "memory": "note", "universal": "section"}
_MOST_ROWS = 5000


def need_for_documents(context: Context, path: Path) -> Need | None:
    roots = context.engine.indexer.current.roots
    if _is_memory(context, path) or str(path) in context.engine.documents.sources.all():  # Outside, and open.
        return None
    place = roots.locate(str(path)) if roots.find(path) else None
    if place and not place.is_private():
        return None
    touched = "folder" if os.path.isdir(path) else fingerprint(path)
    return Need(
        "scoped",
        f"Loading the documents of {path}{' for every agent' * (place is None)}",
        {spelled(roots, path): touched},
    )


def ingest_documents(
    context: Context, chosen: Root, adapters: Sequence[Adapter], mode: str, namespace: str | None
) -> Ingested:
    """`chosen` is the file or folder, with the choices that decide which of its files are read.

    Each file goes to the first of the adapters that takes it.
    """
    engine, path, adapter = context.engine, chosen.path, adapters[0] if len(adapters) == 1 else "auto"
    known = {name: s for name, s in engine.documents.sources.all().items() if s.file.is_relative_to(path)}
    known = {name: source for name, source in known.items() if source.adapter in adapters}
    if (place := context.roots.find(path)) and not place.is_private():
        # A folder's ignored files were loaded one by one, and a call that cannot read them leaves them be.
        known = {name: s for name, s in known.items() if not context.roots.locate(name).is_private()}
    is_memory = _is_memory(context, path)
    if not os.path.lexists(path) and not (known and mode == "refresh"):
        step = call("help", tool_name="ingest")
        raise Refusal("path_not_found", f"There is no file or folder {path}.", "Check the spelling.", step)
    if is_memory:
        files = [file for folder in (engine.memories.own, engine.memories.medulla) for file in folder.files()]
        wanted = {str(file.path): file.path for file in files if file.path.is_relative_to(path)}
        engine.memories.load(wanted.values())
        return _report(context, path, adapter, [d for d in engine.documents.loaded() if d.path in wanted], {})
    if any(path.is_relative_to(folder) for folder in context.roots.state_folders()):
        reason, hint = f"{path} is part of m1nd Lab's own state.", "Share another project's memory with promote."
        raise Refusal("protected_state", reason, hint, call("help", tool_name="promote"))
    if mode == "refresh" and not known:
        reason = f"{path} is not loaded by the {adapter} adapter, so there is nothing to refresh."
        raise Refusal("invalid_params", reason, "Add it with mode='merge'.", context.retry(mode="merge"))
    found, skipped = find_documents(context.index, engine.reader, chosen, adapters, context.progress)
    sources = {}
    for name, (file, taker) in found.items():
        earlier = known[name].namespace if name in known and mode != "replace" else None
        sources[name] = source_of(name, file, taker, (namespace or "").strip() or earlier)
    dropped = [name for name, s in known.items() if (mode == "replace" and sources) or not os.path.lexists(s.file)]
    engine.documents.sources.change(dropped, sources)
    documents = [document for document in engine.documents.loaded() if document.path in sources]
    engine.baselines.settle(documents, engine.ties(context.code))
    return _report(context, path, adapter, documents, skipped)


def _is_memory(context: Context, path: Path) -> bool:
    return any(path.is_relative_to(f.path) for f in (context.engine.memories.own, context.engine.memories.medulla))


def _report(
    context: Context, path: Path, adapter: str, documents: list[Document], skipped: Mapping[str, str]
) -> Ingested:
    snapshot, reasons = context.with_documents().snapshot, Counter(skipped.values())
    graphs = [snapshot.stated[document.path] for document in documents if document.path in snapshot.stated]
    claims = context.engine.documents.claims(context.anchors, documents)
    cited = [(claim, cited) for claim in claims for cited in claim.evidence]
    unresolved = [
        UnresolvedEvidence(spelled(context.roots, Path(claim.path)), claim.line, claim.claim, one.reference)
        for claim, one in cited
        if one.node_id is None or snapshot.position(one.node_id) is None
    ]
    passages = [passage for document in documents for passage in document.words.passages]
    used = sorted({document.adapter for document in documents})
    kinds = Counter(passage.kind for passage in passages) | Counter(claim=len(claims))
    what = " and ".join(counted(kinds[_UNITS[one]], _UNITS[one]) for one in used)
    summary = f"{path.name}: {what} in {counted(len(documents), 'file')}"
    if failed := sum(
        count for why, count in reasons.items() if why != NOT_LIGHT and adapter not in ("light", "memory")
    ):
        summary += f"; {failed:,} skipped"
    if cited:
        summary += f"; {len(cited) - len(unresolved):,} of {counted(len(cited), 'reference')} to code resolved"
    if stale := sum(claim.stale for claim in claims):
        summary += f"; {counted(stale, 'claim')} stale"
    if not documents:
        cause = (
            tally(dict(reasons.most_common()))
            or f"it holds no {'Markdown' if adapter in ('light', 'memory') else 'document'} to load"
        )
        summary = f"The {adapter} adapter finds nothing to read in {path} ({cause})"
    strays = [(d.path, d.file.light.stray_lines) for d in documents if d.adapter == "light"]
    has_claims = adapter == "light" or "light" in used
    ignored = [document for document in documents if is_ignored(context.index, document)]
    if ignored:
        summary += ". Being ignored, it is recalled only for the owner and for agents with a grant of view"
    elif any(document.tier == "document" and os.path.isabs(document.path) for document in documents):
        summary += ". Every agent can now read it, and what is written there later"
    answer = Ingested(
        summary=summary + ".",
        root=str(path),
        path_prefix=spelled(context.roots, path),
        files_scanned=len(documents) + sum(not name.endswith("/") for name in skipped),
        files_parsed=len(documents),
        nodes_created=sum(len(graph.nodes) for graph in graphs),
        edges_created=sum(len(graph.edges) - snapshot.loose_edges[graph.path] for graph in graphs),
        node_count=len(snapshot.nodes),
        edge_count=len(snapshot.edges.source),
        unresolved_count=len(snapshot.unresolved_calls),
        coverage=[],
        adapters=[*used] * (adapter == "auto"),
        skipped_by_reason=dict(reasons.most_common()),
        skipped=sorted((FileNote(*item) for item in skipped.items()), key=lambda n: reasons[n.reason])[:_MOST_ROWS],
        partial=[FileNote(name, f"line {lines[0]} qualifies no claim") for name, lines in strays if lines],
        light_evidence_resolved=len(cited) - len(unresolved) if has_claims else None,
        light_evidence_unresolved=len(unresolved) if has_claims else None,
        unresolved_evidence=unresolved[:_MOST_ROWS],
    ).capped(
        (min(len(skipped), _MOST_ROWS), len(skipped), "skipped files"),
        (min(len(unresolved), _MOST_ROWS), len(unresolved), "unresolved references"),
    )
    if stale:
        return answer.then(call("cross_verify", check=["evidence_freshness"]), "See what went stale", "triaging")
    if graphs and "universal" in used:
        step = call("document_bindings", path=spelled(context.roots, path) or ".")
        return answer.then(step, "See which code they mention", "triaging")
    if graphs:
        return answer.then(call("diagram", center=graphs[0].nodes[0].id, depth=3), "Draw the first file", "triaging")
    if ignored:
        return answer.then(call("seek", query=path.stem, scope=ignored[0].path), "See it recalled", "triaging")
    if NOT_LIGHT in reasons:
        return answer.then(context.retry(adapter="memory", mode=None), "Read it as plain notes", "blocked")
    return answer.then(call("help", tool_name="ingest"), "See what the adapters read", "blocked")
