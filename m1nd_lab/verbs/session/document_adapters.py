"""`ingest` for Markdown: files with L1GHT markers, and plain notes."""

import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from m1nd_lab.documents.light_reader import is_light
from m1nd_lab.investigation.authority import Need
from m1nd_lab.investigation.documents import Adapter, Document, Source, is_ignored
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.decoding import Unreadable
from m1nd_lab.source.listing import list_files, tally
from m1nd_lab.source.roots import Root, Roots
from m1nd_lab.text.wording import counted
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.reading.access import fingerprint, spelled
from m1nd_lab.verbs.session.ingested import FileNote, Ingested, UnresolvedEvidence

_MARKDOWN = (".md", ".markdown")
_NOT_LIGHT = "no L1GHT markers"
_MOST_ROWS = 5000


def need_for_documents(context: Context, path: Path) -> Need | None:
    roots = context.engine.indexer.current.roots
    if _is_memory(context, path) or str(path) in context.engine.documents.sources:  # Outside the roots, and open.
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


def ingest_documents(context: Context, chosen: Root, adapter: Adapter, mode: str, namespace: str | None) -> Ingested:
    """`chosen` is the file or folder, with the choices that decide which of its files are read."""
    engine, path = context.engine, chosen.path
    known = {name: s for name, s in engine.documents.sources.items() if s.file.is_relative_to(path)}
    known = {name: source for name, source in known.items() if source.adapter == adapter}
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
    found, skipped = _readable(context, chosen, adapter)
    sources = {}
    for name, file in found.items():
        space = (namespace or "").strip() or (known[name].namespace if name in known and mode != "replace" else adapter)
        sources[name] = Source(file, adapter, space, f"{adapter}::{space}::{name}")
    dropped = [name for name, s in known.items() if (mode == "replace" and sources) or not os.path.lexists(s.file)]
    engine.documents.change(dropped, sources)
    return _report(context, path, adapter, [d for d in engine.documents.loaded() if d.path in sources], skipped)


def _is_memory(context: Context, path: Path) -> bool:
    return any(path.is_relative_to(f.path) for f in (context.engine.memories.own, context.engine.memories.medulla))


def _readable(context: Context, chosen: Root, adapter: Adapter) -> tuple[dict[str, Path], dict[str, str]]:
    """The files that the adapter takes, and why it leaves others, both by path as the graph spells it."""
    roots, top = context.roots, chosen.path
    files, skipped = [top] if os.path.lexists(top) else [], {}
    if os.path.isdir(top):
        listing = list_files(Roots(roots.state, (chosen,)))
        files = [top / name for name in sorted(listing.files) if name.lower().endswith(_MARKDOWN)]
        left_out = {name: why for name, why in listing.skipped.items() if name.lower().endswith((*_MARKDOWN, "/"))}
        skipped = {spelled(roots, top / name) + "/" * name.endswith("/"): why for name, why in left_out.items()}
    is_let_in = (place := roots.find(top)) is None or place.is_private()
    found = {}
    for file in files:
        name, place = spelled(roots, file), roots.find(file)
        if not file.name.lower().endswith(_MARKDOWN):
            skipped[name] = "not Markdown"
        elif place and not is_let_in and name not in context.snapshot.files and place.is_private():
            skipped[name] = "git-ignored or excluded"
        else:
            try:
                content = context.engine.reader.read(file).content
            except Unreadable as error:
                skipped[name] = str(error)
                continue
            if not content.strip() or (adapter == "light" and not is_light(content)):
                skipped[name] = _NOT_LIGHT if content.strip() else "empty"
            else:
                found[name] = file
    return found, skipped


def _report(
    context: Context, path: Path, adapter: Adapter, documents: list[Document], skipped: Mapping[str, str]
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
    what = counted(len(claims), "claim") if adapter == "light" else counted(len(passages), "note")
    summary = f"{path.name}: {what} in {counted(len(documents), 'file')}"
    if cited:
        summary += f"; {len(cited) - len(unresolved):,} of {counted(len(cited), 'reference')} to code resolved"
    if stale := sum(claim.stale for claim in claims):
        summary += f"; {counted(stale, 'claim')} stale"
    if not documents:
        cause = tally(dict(reasons.most_common())) or "it holds no Markdown to load"
        summary = f"The {adapter} adapter finds nothing to read in {path} ({cause})"
    strays = [(d.path, d.file.light.stray_lines) for d in documents if d.adapter == "light"]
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
        skipped_by_reason=dict(reasons.most_common()),
        skipped=sorted((FileNote(*item) for item in skipped.items()), key=lambda n: reasons[n.reason])[:_MOST_ROWS],
        partial=[FileNote(name, f"line {lines[0]} qualifies no claim") for name, lines in strays if lines],
        light_evidence_resolved=len(cited) - len(unresolved) if adapter == "light" else None,
        light_evidence_unresolved=len(unresolved) if adapter == "light" else None,
        unresolved_evidence=unresolved[:_MOST_ROWS],
    ).capped(
        (min(len(skipped), _MOST_ROWS), len(skipped), "skipped files"),
        (min(len(unresolved), _MOST_ROWS), len(unresolved), "unresolved references"),
    )
    if stale:
        return answer.then(call("cross_verify", check=["evidence_freshness"]), "See what went stale", "triaging")
    if graphs:
        return answer.then(call("diagram", center=graphs[0].nodes[0].id, depth=3), "Draw the first file", "triaging")
    if ignored:
        return answer.then(call("seek", query=path.stem, scope=ignored[0].path), "See it recalled", "triaging")
    if _NOT_LIGHT in reasons:
        return answer.then(context.retry(adapter="memory", mode=None), "Read it as plain notes", "blocked")
    return answer.then(call("help", tool_name="ingest"), "See what the adapters read", "blocked")
