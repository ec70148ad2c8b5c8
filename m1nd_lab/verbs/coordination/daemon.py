"""Turning the watch on and off, and asking how it stands."""

import os
from typing import Annotated, ClassVar

from pydantic import Field

from m1nd_lab.investigation.authority import Need
from m1nd_lab.investigation.journal import now_ms
from m1nd_lab.investigation.watching.daemon import Trigger, Watch
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.git import run_git
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Prose, Row
from m1nd_lab.text.watches import watched
from m1nd_lab.verbs.arguments import ONE_OR_MORE, PathRef
from m1nd_lab.verbs.compared import tally
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.coordination.alerts import AlertRow, alert_blocks, alert_row, unjudged_gaps
from m1nd_lab.verbs.declaration import Approval, verb
from m1nd_lab.verbs.session.ingest import project_root
from m1nd_lab.wording import clipped, counted, quoted, spaced

_NO_THREAD = "This process ends with its call. The watch runs in an open lab, and else in alerts_list and daemon_tick."
_NOTHING = "Nothing has changed since the last tick"
_MOST_ALERTS = 50


class DaemonStarted(Answer, frozen=True, kw_only=True):
    active: bool
    watch_paths: list[str]
    tracked_files: int | None
    watch_backend: str | None
    git_root: str | None

    def blocks(self) -> list[Block]:
        return [Prose(watched(self.watch_paths, self.watch_backend))]


class DaemonStopped(Answer, frozen=True, kw_only=True):
    active: bool
    last_tick_ms: int | None

    def blocks(self) -> list[Block]:
        return []


class DaemonStatus(Answer, frozen=True, kw_only=True):
    """Times are milliseconds since 1970. `alert_count` counts the open alerts."""

    active: bool
    watch_paths: list[str]
    watch_backend: str | None
    last_tick_ms: int | None
    last_tick_trigger: Trigger | None
    next_tick_due_ms: int | None
    overdue_ms: int | None
    tick_count: int
    tracked_files: int | None
    alert_count: int
    graph_generation: int
    deferred_reason: str | None

    def blocks(self) -> list[Block]:
        cause = f" (last trigger: {spaced(self.last_tick_trigger)})" if self.last_tick_trigger else ""
        ticks = f"{counted(self.tick_count, 'tick')} so far{cause}."
        return [Prose(f"{watched(self.watch_paths, self.watch_backend)} {ticks}")] if self.active else []


class Ticked(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"alerts": 3, "ingested_files": 1, "deleted_files": 1}

    changed_files_detected: int
    deleted_files_detected: int
    files_reingested: int
    files_waiting: int
    ingested_files: list[str]
    deleted_files: list[str]
    alerts_emitted: int
    alert_ids: list[str]
    resolved_alert_ids: list[str]
    alerts: list[AlertRow]
    deferred_reason: str | None

    def blocks(self) -> list[Block]:
        rows = [Row("", path) for path in self.ingested_files]
        rows += [Row("", path, note="deleted") for path in self.deleted_files]
        return [*alert_blocks(self.alerts), Listing(rows, "Files", shown_title="Files that changed")]


def _always(effect: str) -> Approval:
    return Approval("every call", lambda *_: Need("scoped", effect))


@verb(
    example={},
    stages=("operate",),
    cues="watch monitor background track changes saves warn me when something breaks file watcher",
    writes="store",
    approval=_always("Watching the project between calls"),
)
def daemon_start(
    context: Context,
    *,
    watch_paths: Annotated[list[PathRef], Field(max_length=100), ONE_OR_MORE] | None = None,
    poll_interval_ms: Annotated[int, Field(ge=10, le=86_400_000)] = 500,
) -> DaemonStarted:
    """Watch this project between calls, and raise an alert when a save breaks something.

    It reports new syntax errors, broken references, and memories and notes whose code changed. It is a thread of
    the lab, and stays on across restarts. Answers are fresh without it.

    Args:
        watch_paths: The folders whose changes count. By default, every root.
        poll_interval_ms: How often to ask the file watcher, or without one, to look at the disk.
    """
    project, folders = project_root(context), sorted({_folder(context, given) for given in watch_paths or ()})
    watch = context.engine.daemon.start(folders, poll_interval_ms, context.progress)
    listener = context.engine.daemon.listener()
    top = run_git(project.path, "rev-parse", "--show-toplevel")
    return DaemonStarted(
        summary=f"Watching {counted(watch.tracked_files or 0, 'file')} for what breaks from now on.",
        active=True,
        watch_paths=_folders(context, watch),
        tracked_files=watch.tracked_files,
        watch_backend=listener.backend if listener else None,
        git_root=top and top.rstrip("\n"),
        what_is_missing=[] if listener else [_NO_THREAD],
    ).then(call("alerts_list"), "See what needs attention")


@verb(
    example={},
    stages=("operate",),
    cues="stop watching turn off monitoring",
    writes="store",
    needs_graph=False,
    approval=_always("Ending the watch on the project"),
)
def daemon_stop(context: Context) -> DaemonStopped:
    """Turn the watch off. Its alerts stay."""
    daemon = context.engine.daemon
    was_active, watch, left = daemon.watch.active, daemon.stop(), len(context.engine.alerts.open())
    summary = "The watch is off" if was_active else "The watch was off already"
    return DaemonStopped(
        summary=summary + f", with {counted(left, 'alert')} still open" * bool(left) + ".",
        active=False,
        last_tick_ms=watch.last_tick_ms,
    ).then(call("alerts_list"), "See what it found")


@verb(example={}, stages=("operate",), cues="is the watcher running monitoring", needs_graph=False, refreshes=False)
def daemon_status(context: Context) -> DaemonStatus:
    """Is the watch on, and how fresh is it?"""
    daemon, alerts, now = context.engine.daemon, len(context.engine.alerts.open()), now_ms()
    watch, listener = daemon.watch, daemon.listener()
    backend, deferred = listener.backend if listener else None, daemon.deferred_reason() if watch.active else None
    due = round(listener.due * 1000) if listener else None
    last = f"last tick {(now - watch.last_tick_ms) / 1000:,.0f} s ago" if watch.last_tick_ms else "no tick yet"
    state = f"Watching {counted(watch.tracked_files or 0, 'file')}, {last}" if watch.active else "The watch is off"
    gaps = (
        [f"The last tick failed, and is tried again: {clipped(listener.error, 300)}"]
        if listener and listener.error
        else []
    )
    answer = DaemonStatus(
        summary=f"{state}{f', deferred since {deferred}' * bool(deferred)}; {counted(alerts, 'open alert')}.",
        active=watch.active,
        watch_paths=_folders(context, watch) if watch.active else [],
        watch_backend=backend,
        last_tick_ms=watch.last_tick_ms,
        last_tick_trigger=watch.last_tick_trigger,
        next_tick_due_ms=due,
        overdue_ms=None if due is None else max(0, now - due),
        tick_count=watch.tick_count,
        tracked_files=watch.tracked_files if watch.active else None,
        alert_count=alerts,
        graph_generation=context.snapshot.generation,
        deferred_reason=deferred,
        what_is_missing=gaps + [_NO_THREAD] * bool(watch.active and not listener and context.roots.loaded),
    )
    if watch.active or alerts or not context.snapshot.files:
        return answer.then(call("alerts_list"), "See what needs attention")
    return answer.then(call("daemon_start"), "Turn the watch on")


@verb(
    example={},
    after="daemon_start",
    stages=("operate",),
    cues="reconcile check the disk now what changed since the watcher last looked",
    writes="store",
    needs_graph=False,
    approval=_always("Comparing the disk with the watch's baseline"),
)
def daemon_tick(context: Context, *, max_files: Annotated[int, Field(ge=1, le=10_000)] = 32) -> Ticked:
    """What has changed since the watch last looked, and what did it break?

    Args:
        max_files: The most files to report on. The others, and the alerts that arise in them, wait for the next tick.
    """
    engine = context.engine
    if not engine.daemon.watch.active:
        raise Refusal("daemon_off", "The watch is off, so it has no baseline.", "Turn it on.", call("daemon_start"))
    tick = engine.daemon.tick("manual", max_files, context.progress)
    waiting = tick.changed_count + tick.deleted_count - len(tick.changed) - len(tick.deleted)
    alerts = [alert_row(alert) for alert in engine.alerts.all() if alert.alert_id in tick.raised]
    news = tally(
        (len(tick.changed), "file", "changed"), (len(tick.deleted), "file", "deleted"), (waiting, "file", "waiting"),
        (len(tick.raised), "alert", "raised"), (len(tick.resolved), "alert", "resolved"),
    )  # fmt: skip
    is_pinned = engine.indexer.is_pinned
    pinned = ["The graph is pinned, so other verbs see these changes only after ingest."]
    answer = Ticked(
        summary=f"Deferred, since {tick.deferred_reason}." if tick.deferred_reason else f"{news or _NOTHING}.",
        changed_files_detected=tick.changed_count,
        deleted_files_detected=tick.deleted_count,
        files_reingested=0 if is_pinned else len(tick.changed),
        files_waiting=waiting,
        ingested_files=tick.changed,
        deleted_files=tick.deleted,
        alerts_emitted=len(tick.raised),
        alert_ids=tick.raised,
        resolved_alert_ids=tick.resolved,
        alerts=alerts[:_MOST_ALERTS],
        deferred_reason=tick.deferred_reason,
        what_is_missing=unjudged_gaps(tick.lost) + pinned * bool(is_pinned and news),
    ).capped((min(len(alerts), _MOST_ALERTS), len(alerts), "alerts"))
    if alerts:
        return answer.then(alerts[0].suggested_call, f"Look into {alerts[0].alert_id}", "proving")
    if waiting:
        return answer.then(context.retry(), "Take the files that wait")
    return answer.then(call("alerts_list"), "See what is still open")


def _folder(context: Context, given: str) -> str:
    place = context.roots.locate(given)
    if place.absolute.is_dir() and any(context.snapshot.paths_under(f"{place.path}/" if place.path else None)):
        return os.fspath(place.absolute)
    if place.absolute.is_dir():
        code, cause = "invalid_params", "holds no indexed file"
    else:
        code, cause = ("not_a_folder", "is a file") if place.absolute.exists() else ("path_not_found", "does not exist")
    hint = "Name folders of the project, or none to watch all of it."
    raise Refusal(code, f"watch_paths: {quoted(given)} {cause}.", hint, context.retry(watch_paths=None))


def _folders(context: Context, watch: Watch) -> list[str]:
    return watch.folders or [os.fspath(root.path) for root in context.roots.loaded]
