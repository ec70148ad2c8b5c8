import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from m1nd_lab.graph.model import EDGE
from m1nd_lab.graph.stated import is_stated
from m1nd_lab.indexing.indexer import Index, Loaded
from m1nd_lab.investigation.authority import Need
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.globs import compile_name_glob
from m1nd_lab.source.listing import nothing_in
from m1nd_lab.source.roots import Root, Roots, require_folder
from m1nd_lab.text.wording import counted
from m1nd_lab.verbs.arguments import ONE_OR_MORE, PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, verb
from m1nd_lab.verbs.rows import coverage_rows
from m1nd_lab.verbs.session.document_adapters import ingest_documents, need_for_documents
from m1nd_lab.verbs.session.ingested import FileNote, Ingested
from m1nd_lab.verbs.session.json_adapter import ingest_graph, need_for_graph

AdapterName = Literal["code", "json", "light", "memory", "universal", "auto"]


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
                hint = f"For a graph, pass adapter='json'. {refusal.hint}"
                raise Refusal(refusal.code, refusal.reason, hint, context.retry(adapter="json")) from None
            raise
        # An agent learns nothing of what lies around a path outside the roots.
        step = call("ingest", path=str(context.engine.project or "."), incremental=True)
        raise Refusal(refusal.code, f"{path!r} is not a folder that can be read.", "Check the path.", step) from None


def need_for_folder(context: Context, folder: Path) -> Need | None:
    if context.engine.indexer.current.roots.find(folder):
        return None
    return Need("scoped", f"Loading {folder} as a new root", {str(folder): "folder"})


def need_to_ingest(context: Context, arguments: Mapping[str, Any]) -> Need | None:
    if arguments["adapter"] == "json":
        return need_for_graph(context, path_meant(context, arguments["path"]))
    if arguments["adapter"] != "code":
        return need_for_documents(context, path_meant(context, arguments["path"]))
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
    namespace: Annotated[str, Field(pattern=r"^[^\x00-\x1f]{0,100}$")] | None = None,
    include_dotfiles: bool = False,
    dotfile_patterns: Annotated[list[PathRef], ONE_OR_MORE] | None = None,
) -> Ingested:
    """Build or refresh the graph from a folder, or add a JSON graph or Markdown notes.

    Loaded roots follow the disk by themselves, so this is for a further root, dotfiles, a JSON graph or notes. The
    paths of a further root start with its folder's name. For code, a folder inside a root means that root.

    Args:
        path: The folder, or the JSON or Markdown file.
        adapter: `json` reads one object with `nodes` (id, label, type, tags) and `edges` (source, target, relation,
            weight). `light` reads the claims of Markdown with L1GHT markers, and `memory` plain Markdown notes.
        mode: `replace` reads the root with these options, `merge` adds them to its earlier ones, and `refresh`
            keeps those and refuses a new root. For a JSON graph, `merge` keeps what the file no longer states.
        incremental: Parse only files whose content is new to the cache.
        namespace: Goes before each id of a JSON graph, and second in those of notes. It has no effect on code.
        include_dotfiles: Index files and folders whose names start with a dot. Git-ignored ones stay out.
        dotfile_patterns: Index only the dotfiles that match these globs.
    """
    if adapter == "json":
        return ingest_graph(context, path_meant(context, path), mode, namespace)
    patterns = checked_dotfile_patterns(context, dotfile_patterns)
    if adapter != "code":
        chosen = Root(path_meant(context, path), include_dotfiles=include_dotfiles, dotfile_patterns=patterns)
        return ingest_documents(context, chosen, adapter, mode, namespace)
    folder = folder_meant(context, path)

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

    return _report(context.engine.indexer.load(make_root, context.progress, reparse=not incremental))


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
