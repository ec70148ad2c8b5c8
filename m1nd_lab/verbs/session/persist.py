import math
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from m1nd_lab.graph import saved as form
from m1nd_lab.graph.saving import from_saved, to_saved
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.investigation.authority import Need
from m1nd_lab.investigation.journal import timestamp
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.source.ignoring import VERSION_CONTROL
from m1nd_lab.source.roots import spelled
from m1nd_lab.store.folders import write_atomically
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Facts
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, verb
from m1nd_lab.verbs.reading.access import fingerprint
from m1nd_lab.verbs.session.ingest import needs_ingest
from m1nd_lab.wording import counted

Action = Literal["save", "load", "checkpoint", "status"]
Format = Literal["json", "bin"]
Status = Literal["saved", "loaded", "checkpointed", "available", "nothing_saved"]

_OWN_NAMES: dict[Format, str] = {"json": "snapshot.json", "bin": "snapshot.bin"}
_EFFECTS = {"load": "Replacing the graph and its learned weights with the snapshot", "status": "Reading the snapshot"}


class Persisted(Answer, frozen=True, kw_only=True):
    """The fields describe the snapshot, and are null if there is none."""

    status: Status
    snapshot_path: str | None = None
    format: Format | None = None
    format_version: int | None = None
    saved_at: str | None = None
    size_bytes: int | None = None
    nodes: int | None = None
    edges: int | None = None
    learned_weights: int | None = None
    pinned: bool

    def blocks(self) -> list[Block]:
        facts = {
            "file": self.snapshot_path,
            "format": self.format and f"{self.format}, version {self.format_version}",
            "saved": self.saved_at,
            "size": self.size_bytes and f"{math.ceil(self.size_bytes / 1000):,} kB",
            "learned weights": self.learned_weights or None,
            "live graph": "pinned" if self.pinned else "follows the disk",
        }
        return [Facts(facts)]


def _need(context: Context, arguments: Mapping[str, Any]) -> Need | None:
    action, path = arguments["action"], arguments["path"]
    if action != "load" and not path:
        return None
    file = _file_meant(context, action, arguments["format"], path)
    name = spelled(context.engine.indexer.current.roots, file)
    return Need("scoped", f"{_EFFECTS.get(action, 'Writing a snapshot to')} {name}", {name: fingerprint(file)})


@verb(
    example={"action": "status"},
    stages=("operate", "handoff"),
    cues="save restore snapshot checkpoint baseline freeze pin backup",
    writes="store",
    needs_graph=False,
    approval=Approval("load, or a path", _need),
)
def persist(context: Context, action: Action, *, format: Format = "json", path: PathRef | None = None) -> Persisted:
    """Save the graph and its learned weights to a file, or restore them.

    A snapshot holds names, signatures and docstrings, and opens in every later release. Loading one replaces the
    weights that `learn` taught, and pins the graph until the next ingest.

    Args:
        action: `checkpoint` saves, and also flushes the index cache and the journal. `status` describes the snapshot.
        format: `bin` is the same JSON, gzipped. Loading tells them apart by content.
        path: The snapshot's file, instead of the one in the state folder. Saving replaces no other kind of file.
    """
    engine, file = context.engine, _file_meant(context, action, format, path)
    if action == "load":
        return _load(context, file)
    if action == "status":
        return _status(context, file)
    saved = _save(context, file, format)
    if action == "checkpoint":
        engine.indexer.flush()
        engine.store.checkpoint()
    status: Status = "saved" if action == "save" else "checkpointed"
    summary = "Saved {}." if action == "save" else "Saved {}, and flushed the cache and the journal."
    answer = _described(context, status, summary, file, saved, context.snapshot)
    return answer.then(context.retry(action="status"), "Check the snapshot")


def _file_meant(context: Context, action: Action, format: Format, path: str | None) -> Path:
    roots, own = context.engine.indexer.current.roots, [context.engine.folder / name for name in _OWN_NAMES.values()]
    if not path:
        existing = [file for file in own if file.exists()]
        if existing and action in ("load", "status") and "format" not in context.given:
            return max(existing, key=lambda file: file.stat().st_mtime_ns)
        return context.engine.folder / _OWN_NAMES[format]
    file = roots.resolve(path)
    is_state = file not in own and any(file.is_relative_to(folder) for folder in roots.state_folders())
    if action in ("save", "checkpoint") and (is_state or set(file.parts) & set(VERSION_CONTROL)):
        reason = f"{file} lies in the state of m1nd Lab or of version control."
        raise Refusal("protected_state", reason, "Choose another file, or none.", context.retry(path=None))
    return file


def _may_replace(context: Context, file: Path) -> bool:
    return not os.path.lexists(file) or file.parent == context.engine.folder or form.is_snapshot(file)


def _save(context: Context, file: Path, format: Format) -> form.SavedSnapshot:
    if not context.snapshot.files:
        raise needs_ingest(context.index)
    if not _may_replace(context, file):
        reason = f"{file} is {'a folder' if file.is_dir() else 'no snapshot'}, and saving would replace it."
        raise Refusal("invalid_params", reason, "Name a new file, or none.", context.retry(path=None))
    now = time.time()
    roots = {root.prefix: str(root.path) for root in context.roots.loaded}
    saved = to_saved(context.snapshot, roots, context.index.restored_from or timestamp(now))
    saved.weights = context.engine.feedback.saved()
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file, form.encode(saved, compressed=format == "bin"))
    except OSError as error:
        reason = f"{file} cannot be written: {error.strerror}."
        raise Refusal("unwritable", reason, "Choose a place that you can write.", call("health")) from None
    context.engine.persisted_at = now
    return saved


def _load(context: Context, file: Path) -> Persisted:
    if not os.path.lexists(file):
        hint = "The graph is as it was. Save one first, or read the project again."
        raise Refusal("path_not_found", f"There is no snapshot at {file}.", hint, _reading_again(context))
    with _explained(context, file):
        saved = form.read(file)
        index = context.engine.indexer.restore(lambda generation: from_saved(saved, generation), saved.saved_at)
    gaps, origin, project = [], saved.roots.get(""), context.engine.project
    if saved.weights is None:
        gaps.append("It holds no learned weights, so the present ones stay.")
    else:
        before = context.engine.feedback.saved()
        context.engine.feedback.restore(saved.weights)
        if lost := len({*before.queries} - {*saved.weights.queries}) + len({*before.edges} - {*saved.weights.edges}):
            gaps.append(f"It replaced {counted(lost, 'learned weight')} that it did not hold.")
    if origin and project and origin != str(project):
        gaps.append(f"It was saved from {origin}, and its paths are now taken from {project}.")
    if index.closed:
        gaps.append(f"No loaded root offers {len(index.closed):,} of its files, so their source cannot be shown.")
    summary = "Loaded {}. The graph is pinned until the next ingest."
    answer = _described(context, "loaded", summary, file, saved, index.snapshot, gaps)
    return answer.then(call("cross_verify"), "Compare it with the disk")


def _status(context: Context, file: Path) -> Persisted:
    if not os.path.lexists(file):
        summary = f"Nothing has been saved{f' to {file}' if 'path' in context.given else ''}."
        answer = Persisted(summary=summary, status="nothing_saved", pinned=context.engine.indexer.is_pinned)
        step = context.retry(action="save") if context.snapshot.files else _reading_again(context)
        return answer.then(step, "Save the graph" if context.snapshot.files else "Load a project", "blocked")
    with _explained(context, file):
        saved = form.read(file)
        snapshot = from_saved(saved, generation=0)
    answer = _described(context, "available", "The snapshot is sound, and holds {}.", file, saved, snapshot)
    return answer.then(call("health"), "See the live graph")


def _described(
    context: Context,
    status: Status,
    summary: str,
    file: Path,
    saved: form.SavedSnapshot,
    snapshot: Snapshot,
    gaps: list[str] | None = None,
) -> Persisted:
    nodes, edges = len(snapshot.nodes), len(snapshot.edges.source)
    return Persisted(
        summary=summary.format(f"{counted(nodes, 'node')} and {counted(edges, 'edge')}"),
        status=status,
        snapshot_path=str(file),
        format="bin" if form.is_compressed(file) else "json",
        format_version=saved.version,
        saved_at=saved.saved_at,
        size_bytes=file.stat().st_size,
        nodes=nodes,
        edges=edges,
        learned_weights=len(saved.weights.queries) + len(saved.weights.edges) if saved.weights else None,
        pinned=context.engine.indexer.is_pinned,
        what_is_missing=gaps or [],
    )


@contextmanager
def _explained(context: Context, file: Path) -> Iterator[None]:
    try:
        yield
    except form.UnreadableSnapshot as error:
        is_newer = isinstance(error, form.NewerSnapshot)
        saving = "Save it again" if _may_replace(context, file) else "Save to another file"
        raise Refusal(
            "newer_snapshot" if is_newer else "unreadable",
            f"{file} cannot be loaded: {error}.",
            f"The graph is as it was. {'Upgrade m1nd Lab' if is_newer else saving}, or read the project anew.",
            _reading_again(context),
        ) from None


def _reading_again(context: Context) -> Call:
    project = context.engine.project
    return call("ingest", path=str(project), mode="refresh", incremental=True) if project else call("ingest", path=".")
