import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from pydantic import Field

from m1nd_lab.graph.model import EDGE
from m1nd_lab.graph.stated import is_stated
from m1nd_lab.indexing.indexer import Index, Loaded
from m1nd_lab.investigation.authority import Need
from m1nd_lab.languages.registry import resolves_calls
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.globs import compile_name_glob
from m1nd_lab.source.listing import list_files, nothing_in
from m1nd_lab.source.roots import Root, Roots, require_folder
from m1nd_lab.verbs.arguments import ONE_OR_MORE, PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, verb
from m1nd_lab.verbs.rows import coverage_rows
from m1nd_lab.verbs.session.document_adapters import ingest_documents, need_for_documents
from m1nd_lab.verbs.session.ingested import FileNote, Ingested
from m1nd_lab.verbs.session.json_adapter import ingest_graph, need_for_graph
from m1nd_lab.wording import counted

AdapterName = Literal["code", "json", "light", "memory", "universal", "auto"]
Namespace = Annotated[str, Field(pattern=r"^[^\x00-\x1f]{0,100}$")]


def path_meant(context: Context, path: str) -> Path:
    """A relative path is taken from the project's root or, if nothing is there, from the current folder."""
    real = context.engine.indexer.current.roots.resolve(path)
    if not os.path.exists(real) and context.caller.is_owner and os.path.exists(path):
        return Path(path).resolve()
    return real


def folder_meant(context: Context, path: str) -> Path:
    real = path_meant(context, path)
    try:
        return require_folder(real)
    except Refusal as refusal:
        if context.caller.is_owner or context.engine.indexer.current.roots.find(real):
            if refusal.code == "not_a_folder" and real.suffix.lower() == ".json":
                hint = f"For a graph, pass adapter='json' to ingest. {refusal.hint}"
                given = context.retry()["arguments"] if context.verb.name == "ingest" else {"path": path}
                step = call("ingest", **{**given, "adapter": "json"})
                raise Refusal(refusal.code, refusal.reason, hint, step) from None
            raise
        # An agent learns nothing of what lies around a path outside the roots.
        step = call("ingest", path=str(context.engine.project or "."), incremental=True)
        raise Refusal(refusal.code, f"{path!r} is not a folder that can be read.", "Check the path.", step) from None


def need_for_folder(context: Context, folder: Path) -> Need | None:
    if context.engine.indexer.current.roots.find(folder):
        return None
    return Need("scoped", f"Loading {folder} as a new root", {str(folder): "folder"})


def _is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json" and not os.path.isdir(path)


def need_to_ingest(context: Context, arguments: Mapping[str, Any]) -> Need | None:
    adapter, real = arguments["adapter"], path_meant(context, arguments["path"])
    if adapter == "json" or (adapter == "auto" and _is_json(real)):
        return need_for_graph(context, real)
    if adapter == "auto" and os.path.isdir(real) and (need := need_for_folder(context, real)):
        return need
    if adapter != "code":
        return need_for_documents(context, real)
    return need_for_folder(context, folder_meant(context, arguments["path"]))


@verb(
    example={"path": "{root}", "incremental": True},
    stages=("orient", "operate"),
    cues="load index reindex add another repository project folder dotfiles rebuild stale",
    writes="store",
    needs_graph=False,
    approval=Approval("a new root, or a graph or document that is ignored or outside the roots", need_to_ingest),
)
def ingest(
    context: Context,
    path: PathRef,
    *,
    adapter: AdapterName = "code",
    mode: Literal["replace", "merge", "refresh"] = "replace",
    incremental: bool = False,
    namespace: Namespace | None = None,
    include_dotfiles: bool = False,
    dotfile_patterns: Annotated[list[PathRef], ONE_OR_MORE] | None = None,
) -> Ingested:
    """Build or refresh the graph from a folder, or add a JSON graph or documents.

    Loaded roots follow the disk by themselves, so this is for a further root, dotfiles, a JSON graph or documents.
    The paths of a further root start with its folder's name. For code, a folder inside a root means that root.

    Args:
        path: The folder or file.
        adapter: `universal` reads Markdown, reST, HTML, PDF and office files, `light` L1GHT claims, `memory` plain
            notes and `json` an object with `nodes` and `edges`. `auto` picks by content.
        mode: `replace` reads the root with these options, `merge` adds them to its earlier ones, and `refresh`
            keeps those and refuses a new root. For a JSON graph, `merge` keeps what the file no longer states.
        incremental: Parse only files whose content is new to the cache.
        namespace: Goes before each id of a JSON graph, and second in those of documents. It has no effect on code.
        include_dotfiles: Index files and folders whose names start with a dot. Git-ignored ones stay out.
        dotfile_patterns: Index only the dotfiles that match these globs.
    """
    real = path_meant(context, path)
    if adapter == "json" or (adapter == "auto" and _is_json(real)):
        return msgspec.structs.replace(
            ingest_graph(context, real, mode, namespace), adapters=["json"] * (adapter == "auto")
        )
    patterns = checked_dotfile_patterns(context, dotfile_patterns)
    chosen = Root(real, include_dotfiles=include_dotfiles, dotfile_patterns=patterns)
    if adapter == "auto":
        return _ingest_mixed(context, chosen, mode, namespace, reparse=not incremental)
    if adapter != "code":
        return ingest_documents(context, chosen, [adapter], mode, namespace)
    return _ingest_code(context, replace(chosen, path=folder_meant(context, path)), mode, reparse=not incremental)


def _ingest_mixed(context: Context, chosen: Root, mode: str, namespace: str | None, *, reparse: bool) -> Ingested:
    """A folder's code, unless it is part of a root that is loaded, and then its documents."""
    place, code = context.roots.find(chosen.path), None
    may_be_root = os.path.isdir(chosen.path) and not (place and place.relative)
    if may_be_root and any(map(resolves_calls, list_files(Roots(context.roots.state, (chosen,))).files)):
        code = _ingest_code(context, chosen, mode, reparse=reparse)
        context.start_over()
    read = ingest_documents(
        context, chosen, ["light", "universal"], "merge" if code and mode == "refresh" else mode, namespace
    )
    if code is None:
        return read
    if not read.files_parsed:
        return msgspec.structs.replace(code, adapters=["code"])
    both = {
        "summary": f"{code.summary} {read.summary}",
        "adapters": ["code", *read.adapters],
        "coverage": code.coverage,
    }
    return msgspec.structs.replace(read, **both)


def _ingest_code(context: Context, chosen: Root, mode: str, *, reparse: bool) -> Ingested:
    folder, include_dotfiles, patterns = chosen.path, chosen.include_dotfiles, chosen.dotfile_patterns

    def make_root(roots: Roots) -> Root:
        place = roots.find(folder)
        if place is None and mode == "refresh":
            reason = f"{folder} is not loaded, so there is nothing to refresh."
            raise Refusal("invalid_params", reason, "Add it with mode='merge'.", context.retry(mode="merge"))
        known = place.root if place else Root(folder, roots.free_prefix(folder), context.engine.exclude)
        if mode == "replace":
            return replace(known, include_dotfiles=include_dotfiles, dotfile_patterns=patterns, included=frozenset())
        merged = tuple(dict.fromkeys((*known.dotfile_patterns, *patterns)))
        return replace(known, include_dotfiles=known.include_dotfiles or include_dotfiles, dotfile_patterns=merged)

    return _report(context.engine.indexer.load(make_root, context.progress, reparse=reparse))


def checked_dotfile_patterns(context: Context, patterns: list[str] | None) -> tuple[str, ...]:
    for pattern in patterns or ():
        try:
            compile_name_glob(pattern)
        except ValueError as error:
            reason = f"The dotfile pattern {pattern!r} is malformed: {error}."
            raise Refusal(
                "invalid_params", reason, "Use one like '.github/**'.", context.retry(dotfile_patterns=None)
            ) from None
    return tuple(patterns or ())


def needs_ingest(index: Index) -> Refusal:
    """The refusal for a verb that needs a graph when there is none."""
    if not index.roots.loaded:
        return Refusal("needs_ingest", "No project is loaded.", "Load a folder first.", call("ingest", path="."))
    root, reasons = index.roots.loaded[0].path, Counter(index.snapshot.skipped.values())
    # Reading the same folder in the same way would find nothing again.
    has_dotfiles = "dotfile" in reasons and root.is_dir()
    return Refusal(
        "needs_ingest",
        nothing_in(root, reasons),
        "Files are picked up as soon as they appear. For another folder, or for dotfiles, call ingest.",
        call("ingest", path=str(root), include_dotfiles=True) if has_dotfiles else call("help", tool_name="ingest"),
    )


def project_root(context: Context) -> Root:
    """For a verb that needs a folder, which a JSON graph or a loaded snapshot does not bring."""
    if not context.roots.loaded:
        raise needs_ingest(context.index)
    return context.roots.loaded[0]


def _report(loaded: Loaded) -> Ingested:
    root, snapshot = loaded.root, loaded.after.snapshot
    current = snapshot if loaded.adopted else loaded.before.snapshot
    parts = [part for path, part in snapshot.files.items() if loaded.after.roots.owner_of(path) == root]
    parts = [part for part in parts if not os.path.isabs(part.path)]  # A JSON graph may lie outside every root.
    skipped = {path: reason for path, reason in snapshot.skipped.items() if loaded.after.roots.owner_of(path) == root}
    reasons = Counter(skipped.values())
    nodes = sum(not is_stated(node.id) for part in parts for node in part.nodes)
    edges = sum(len(part.links.edges) for part in parts) // EDGE.itemsize
    summary = f"{root.path.name}: {counted(len(parts), 'file')}, {counted(nodes, 'node')} and {counted(edges, 'edge')}."
    if root.prefix:
        summary += f" Its paths start with {root.prefix}"
    answer = Ingested(
        summary=summary if parts else nothing_in(root.path, reasons) + " The graph is as it was." * bool(current.files),
        root=str(root.path),
        path_prefix=root.prefix,
        files_scanned=len(parts) + sum(not path.endswith("/") for path in skipped),
        files_parsed=loaded.parsed,
        nodes_created=nodes,
        edges_created=edges,
        node_count=len(current.nodes),
        edge_count=len(current.edges.source),
        unresolved_count=len(current.unresolved_calls),
        coverage=coverage_rows(current),
        skipped_by_reason=dict(reasons.most_common()),
        # The rarest reasons first: they are the ones that surprise.
        skipped=sorted((FileNote(*item) for item in skipped.items()), key=lambda note: reasons[note.reason]),
        partial=[FileNote(part.path, part.problem) for part in parts if part.problem],
    )
    if parts:
        return answer.then(call("metrics", scope=root.prefix or None, top_k=15), "See the largest files", "triaging")
    if "dotfile" in reasons and not root.include_dotfiles:
        return answer.then(call("ingest", path=str(root.path), include_dotfiles=True), "Index the dotfiles", "blocked")
    return answer.then(call("help", tool_name="ingest"), "See how to load another folder", "blocked")
