"""The verbs that keep folders of documents in step with the graph."""

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field

from m1nd_lab.investigation.authority import Need
from m1nd_lab.investigation.auto_ingest import DocumentEvent, Format, Tick, Watch
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.source.roots import spelled
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Prose, Row, Status
from m1nd_lab.text.watches import watched
from m1nd_lab.verbs.arguments import ONE_OR_MORE, PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, verb
from m1nd_lab.verbs.documents.document_provider_health import provider_states
from m1nd_lab.verbs.memory.remembered import documents_for
from m1nd_lab.verbs.session.ingest import Namespace, folder_meant
from m1nd_lab.verbs.session.ingested import FileNote
from m1nd_lab.wording import counted, one_line

_MOST_LISTED = 20


class Pass(Record, frozen=True):
    ingested_count: int
    skipped_count: int
    errored_paths: list[FileNote]


class WatchStarted(Answer, frozen=True, kw_only=True):
    running: bool
    backend: str | None
    roots: list[str]
    formats: list[Format]
    provider_status: dict[str, bool]
    bootstrap: Pass

    def blocks(self) -> list[Block]:
        only = f" It takes only the {self.formats[0]} format." if len(self.formats) == 1 else ""
        return [Prose(watched(self.roots, self.backend) + only), _notes(self.bootstrap.errored_paths, "Not read")]


class WatchStatus(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"recent_events": 1}

    running: bool
    roots: list[str]
    queue_depth: int
    manifest_entries: int
    events_seen: int
    ingests_applied: int
    removals_applied: int
    skipped_count: int
    error_count: int
    last_error: str | None
    last_tick_ms: int | None
    provider_status: dict[str, bool]
    recent_events: list[DocumentEvent]
    document_count: int
    section_count: int
    claim_count: int
    drift_count: int

    def blocks(self) -> list[Block]:
        said = [watched(self.roots)] * bool(self.roots)
        said += [one_line(f"Last error: {self.last_error}")] * bool(self.last_error)
        return [Prose("\n".join(said)), Listing(list(map(_event_row, self.recent_events)), "Latest first")]


class WatchTick(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {
        "errored_paths": 2,
        "ingested_paths": 1,
        "removed_paths": 1,
        "changed_paths": 1,
        "skipped_paths": 0.2,
    }

    changed_paths: list[str]
    ingested_paths: list[str]
    removed_paths: list[str]
    skipped_paths: list[FileNote]
    errored_paths: list[FileNote]
    queue_depth: int

    def blocks(self) -> list[Block]:
        return [
            _notes(self.errored_paths, "Not read"),
            Listing([Row(path) for path in self.ingested_paths], "Ingested"),
            Listing([Row(path) for path in self.removed_paths], "Removed"),
        ]


class WatchStopped(Answer, frozen=True, kw_only=True):
    stopped: bool
    manifest_entries: int

    def blocks(self) -> list[Block]:
        return []


def _event_row(event: DocumentEvent) -> Row:
    status = Status(event.action, "bad" if event.action == "failed" else "plain")
    when = datetime.fromtimestamp(event.at_ms / 1000, UTC).strftime("%d %b %H:%M:%S UTC")
    return Row("", event.path, note=event.detail or "", status=status, tags=[when])


def _need_to_start(context: Context, arguments: Mapping[str, Any]) -> Need:
    folders = [spelled(context.roots, folder) or "." for folder in _folders(context, arguments["roots"])]
    return Need("scoped", f"Watching the documents of {', '.join(folders)}", dict.fromkeys(folders, "folder"))


def _need_while_running(effect: str) -> Approval:
    def need(context: Context, arguments: Mapping[str, Any]) -> Need | None:
        return Need("scoped", effect) if context.engine.auto_ingest.watch.running else None

    return Approval("while it runs", need)


@verb(
    example={"roots": ["{root}"]},
    stages=("operate",),
    cues="watch documents docs folder keep in step automatically sync",
    writes="store",
    needs_graph=False,
    approval=Approval("always", _need_to_start),
)
def auto_ingest_start(
    context: Context,
    roots: Annotated[list[PathRef], Field(min_length=1, max_length=32), ONE_OR_MORE],
    *,
    formats: Annotated[list[Format], Field(min_length=1), ONE_OR_MORE] | None = None,
    debounce_ms: Annotated[int, Field(ge=0, le=5000)] = 200,
    namespace: Namespace | None = None,
) -> WatchStarted:
    """Keep a set of document folders in step with the graph.

    New files are ingested and deleted ones dropped, also after the lab is reopened. A second start replaces the
    settings.

    Args:
        roots: The folders.
        formats: `light` takes the files with L1GHT markers, and `universal` the others. By default, both.
        debounce_ms: How long the folders must rest before a change is read.
        namespace: Goes second in the ids of the documents.
    """
    watcher, folders = context.engine.auto_ingest, [str(folder) for folder in _folders(context, roots)]
    chosen: list[Format] = sorted(set(formats or ("light", "universal")))
    settings = Watch(
        roots=folders, formats=chosen, debounce_ms=debounce_ms, namespace=(namespace or "").strip() or None
    )
    tick = watcher.start(settings, context.progress)
    watcher.listen(context.roots)
    failed = f"; {len(tick.errors):,} could not be read" * bool(tick.errors)
    return (
        WatchStarted(
            summary=f"Watching {counted(len(tick.ingested), 'document')} in {counted(len(folders), 'folder')}{failed}.",
            running=True,
            backend=watcher.listener.backend if watcher.listener else None,
            roots=folders,
            formats=chosen,
            provider_status=_provider_status(),
            bootstrap=Pass(len(tick.ingested), len(tick.skipped), _listed(tick.errors)[:_MOST_LISTED]),
        )
        .capped((min(len(tick.errors), _MOST_LISTED), len(tick.errors), "errors"))
        .then(*_after(context, tick))
    )


@verb(example={}, stages=("operate",), cues="document watcher status running queue", needs_graph=False)
def auto_ingest_status(context: Context) -> WatchStatus:
    """What is the document watcher doing?

    The counts of documents, sections, claims and drift findings are of the watched folders.
    """
    engine, watcher, watch = context.engine, context.engine.auto_ingest, context.engine.auto_ingest.watch
    documents, ties = [d for d in documents_for(context) if d.path in watch.manifest], engine.ties(context.code)
    drifts = engine.baselines.drift(documents, ties)[0]
    errors = [f"{path}: {why}" for path, why in watch.errors.items()]
    held = f"{counted(len(documents), 'document')}, with {counted(len(drifts), 'drift finding')}"
    answer = WatchStatus(
        summary=f"Watching {held}." if watch.running else "No documents are being watched.",
        running=watch.running,
        roots=watch.roots,
        queue_depth=watcher.waiting(context.roots),
        manifest_entries=len(watch.manifest),
        events_seen=watch.events_seen,
        ingests_applied=watch.ingests_applied,
        removals_applied=watch.removals_applied,
        skipped_count=watch.skipped_count,
        error_count=len(errors),
        last_error=(watcher.listener.error if watcher.listener else None) or next(reversed(errors), None),
        last_tick_ms=watch.last_tick_ms,
        provider_status=_provider_status(),
        recent_events=watch.recent_events[::-1],
        document_count=len(documents),
        section_count=sum(passage.kind == "section" for d in documents for passage in d.outline.passages),
        claim_count=sum(len({tie.block for tie in ties.of(document) if tie.meaning}) for document in documents),
        drift_count=len(drifts),
    )
    if drifts:
        return answer.then(call("document_drift", path=drifts[0][0].path), "See what has drifted", "triaging")
    if watch.running:
        return answer.then(call("auto_ingest_tick"), "Look at the folders now")
    return answer.then(call("help", tool_name="auto_ingest_start"), "See how to start")


@verb(
    example={},
    stages=("operate",),
    cues="reconcile documents now refresh docs",
    writes="store",
    needs_graph=False,
    approval=_need_while_running("Reconciling the watched documents"),
)
def auto_ingest_tick(context: Context) -> WatchTick:
    """Reconcile the watched documents now.

    Compares each file's content with the manifest, so it does not matter what the watcher has heard.
    """
    watcher = context.engine.auto_ingest
    tick, is_running = watcher.tick(context.progress), watcher.watch.running
    parts = {"ingested": tick.ingested, "removed": tick.removed, "not read": list(tick.errors)}
    done = ", ".join(f"{len(paths):,} {what}" for what, paths in parts.items() if paths)
    answer = WatchTick(
        summary=f"Documents: {done or 'nothing changed'}." if is_running else "The watcher is not started.",
        changed_paths=sorted((*tick.ingested, *tick.removed)),
        ingested_paths=tick.ingested,
        removed_paths=tick.removed,
        skipped_paths=_listed(tick.skipped),
        errored_paths=_listed(tick.errors),
        queue_depth=watcher.waiting(context.roots),
    )
    if is_running:
        return answer.then(*_after(context, tick))
    return answer.then(call("help", tool_name="auto_ingest_start"), "See how to start", "blocked")


@verb(
    example={},
    stages=("operate",),
    cues="stop watching documents",
    writes="store",
    needs_graph=False,
    approval=_need_while_running("Ending the watch of documents"),
)
def auto_ingest_stop(context: Context) -> WatchStopped:
    """Stop watching documents.

    They stay in the graph, and the manifest is kept.
    """
    was_running, kept = context.engine.auto_ingest.stop(), len(context.engine.auto_ingest.watch.manifest)
    summary = f"Stopped; {counted(kept, 'document')} kept." if was_running else "No documents were being watched."
    answer = WatchStopped(summary=summary, stopped=True, manifest_entries=kept)
    return answer.then(call("auto_ingest_status"), "See what it holds")


def _folders(context: Context, roots: list[str]) -> list[Path]:
    folders = list(dict.fromkeys(folder_meant(context, root) for root in roots))
    for folder in folders:
        if any(folder.is_relative_to(state) for state in context.roots.state_folders()):
            reason = f"{folder} is part of m1nd Lab's own state."
            raise Refusal("protected_state", reason, "Name a folder of documents.", call("auto_ingest_status"))
    return folders


def _after(context: Context, tick: Tick) -> tuple[Call, str]:
    if readable := [document.path for document in documents_for(context) if document.path in tick.ingested[:20]]:
        return call("document_bindings", path=readable[0]), "See which code the first one mentions"
    return call("auto_ingest_status"), "See what it holds"


def _provider_status() -> dict[str, bool]:
    return {state.name: state.available for state in provider_states()}


def _listed(reasons: Mapping[str, str]) -> list[FileNote]:
    return [FileNote(*item) for item in reasons.items()]


def _notes(notes: list[FileNote], title: str) -> Listing:
    return Listing([Row(note.file_path, note=note.reason) for note in notes], title)
