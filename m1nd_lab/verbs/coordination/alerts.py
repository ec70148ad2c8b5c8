"""Reading and silencing what the watch has found."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field

from m1nd_lab.investigation.journal import now_ms
from m1nd_lab.investigation.watching.alerts import Alert, AlertState, Severity, Site
from m1nd_lab.investigation.watching.ticks import Tick
from m1nd_lab.refusal import Call, call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Picture, Prose
from m1nd_lab.verbs.arguments import ONE_OR_MORE
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.wording import clipped, counted, one_line, place_of

_SITES_IN_TEXT = 3


class AlertRow(Record, frozen=True):
    """A resolved alert keeps the message and the evidence that it last had."""

    alert_id: str
    severity: Severity
    kind: str
    state: AlertState
    message: str
    file_path: str
    evidence: list[Site]
    evidence_total: int
    suggested_call: Call
    raised_at_ms: int
    acked_at_ms: int | None
    acked_by: str | None
    resolved_at_ms: int | None

    def lines(self) -> list[str]:
        if self.state == "resolved":
            return [f"{self.alert_id} resolved, no longer so: {self.message}"]
        lines = [f"{self.alert_id} {self.severity}{', acked' * (self.state == 'acked')}: {self.message}"]
        for site in self.evidence[:_SITES_IN_TEXT]:
            note = f" ({site.note})" if site.note else ""
            lines.append(f"  {place_of(site.file_path, site.line)}{note} {clipped(site.text, 80)}".rstrip())
        return lines + [f"  and {self.evidence_total - _SITES_IN_TEXT:,} more"] * (self.evidence_total > _SITES_IN_TEXT)


class AlertList(Answer, frozen=True, kw_only=True):
    """`total` counts the alerts that match, and `active` says whether the watch is on."""

    paged: ClassVar = {"alerts": 1}

    alerts: list[AlertRow]
    total: int
    active: bool

    def blocks(self) -> list[Block]:
        return alert_blocks(self.alerts)


class Acknowledged(Answer, frozen=True, kw_only=True):
    """`acked` counts the alerts that this call silenced."""

    acked: int
    requested: int
    acked_at_ms: int | None
    unknown_ids: list[str]

    def blocks(self) -> list[Block]:
        return []


def alert_row(alert: Alert) -> AlertRow:
    problem = alert.problem
    return AlertRow(
        alert.alert_id, problem.severity, problem.kind, alert.state, problem.message, problem.file, problem.evidence,
        problem.evidence_total, problem.suggested_call, alert.raised_at_ms, alert.acked_at_ms, alert.acked_by,
        alert.resolved_at_ms,
    )  # fmt: skip


def alert_blocks(rows: Sequence[AlertRow]) -> list[Block]:
    text = "\n".join(one_line(line) for row in rows for line in row.lines())
    return [Picture("alerts", rows), Prose(text, in_views=False)] if rows else []


def unjudged_gaps(paths: Sequence[str]) -> list[str]:
    named = ", ".join(paths[:5]) + ", …" * (len(paths) > 5)
    return [f"The cache lost the earlier text of {named}, so what that change broke is unknown; try review."] * bool(
        named
    )


@verb(
    example={},
    stages=("operate", "review", "diagnose"),
    cues="alerts warnings what needs attention what broke while I was editing problems",
    needs_graph=False,
)
def alerts_list(
    context: Context, *, include_acked: bool = False, limit: Annotated[int, Field(ge=1, le=500)] = 50
) -> AlertList:
    """What has the watch found that needs attention?

    While the watch is on, it first catches up with the disk. Newest first.

    Args:
        include_acked: Also list the alerts that were acknowledged, and those whose problem has gone.
        limit: The most alerts to return.
    """
    daemon = context.engine.daemon
    is_active = daemon.watch.active
    tick = daemon.tick("traffic", None, context.progress) if is_active else Tick()
    daemon.listener()
    every = context.engine.alerts.all()
    listed = [alert for alert in every if include_acked or alert.state == "open"]
    states = [alert.state for alert in every]
    counts = [counted(states.count("open"), "open alert") if "open" in states else "No open alert"]
    counts += [f"{states.count(state):,} {state}" for state in ("acked", "resolved") if state in states]
    gaps = unjudged_gaps(daemon.watch.unjudged)
    gaps += [f"Not up to date, since {tick.deferred_reason}."] * bool(tick.deferred_reason)
    gaps += ["With the watch off, these may have been mended since."] * bool(listed and not is_active)
    rows = [alert_row(alert) for alert in listed[:limit]]
    answer = AlertList(
        summary=f"{', '.join(counts)}; the watch is {'on' if is_active else 'off'}.",
        alerts=rows,
        total=len(listed),
        active=is_active,
        what_is_missing=gaps,
    ).capped((len(rows), len(listed), "alerts"))
    if first := min((row for row in rows if row.state == "open"), key=lambda row: row.severity, default=None):
        is_readable = first.suggested_call["arguments"].get("file_path") in (None, *context.snapshot.files)
        if is_readable:
            return answer.then(first.suggested_call, f"Look into {first.alert_id}", "proving")
    if is_active or not context.snapshot.files:
        return answer.then(call("daemon_status"), "See how the watch stands")
    return answer.then(call("daemon_start"), "Turn the watch on")


def _id_of(value: Any) -> Any:
    return value.alert_id if isinstance(value, AlertRow) else value


_AlertId = Annotated[str, Field(max_length=40), BeforeValidator(_id_of)]


@verb(
    example={"alert_ids": ["alert_1"]},
    after="alerts_list",
    stages=("operate",),
    cues="acknowledge silence dismiss mute an alert",
    writes="store",
    needs_graph=False,
)
def alerts_ack(
    context: Context, alert_ids: Annotated[list[_AlertId], Field(min_length=1, max_length=500), ONE_OR_MORE]
) -> Acknowledged:
    """Silence alerts. One returns only with new evidence.

    Args:
        alert_ids: Ids from `alerts_list`.
    """
    wanted, moment = list(dict.fromkeys(alert_ids)), now_ms()
    states = context.engine.alerts.acknowledge(wanted, context.caller.author, moment)
    acked, unknown = sum(state == "open" for state in states.values()), [one for one in wanted if one not in states]
    parts = [f"Acknowledged {counted(acked, 'alert')}"]
    parts += [f"{len(states) - acked:,} no longer open"] * (acked < len(states))
    parts += [f"unknown: {clipped(', '.join(unknown), 200)}"] * bool(unknown)
    return Acknowledged(
        summary=f"{'; '.join(parts)}.",
        acked=acked,
        requested=len(wanted),
        acked_at_ms=moment if acked else None,
        unknown_ids=unknown,
    ).then(call("alerts_list"), "See what is still open")
