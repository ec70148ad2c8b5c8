from typing import Annotated, ClassVar

from pydantic import Field

from m1nd_lab.investigation.callers import signed
from m1nd_lab.investigation.journal import Event
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Picture, Table
from m1nd_lab.verbs.arguments import Seq
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.wording import clipped, counted


class Events(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"events": 1}

    events: list[Event]
    total_events: int
    last_seq: int

    def blocks(self) -> list[Block]:
        return event_blocks(self.events)


@verb(
    example={"limit": 20},
    stages=("handoff", "orient"),
    cues="history log earlier previous others did already resume yesterday",
    needs_graph=False,
)
def journal(
    context: Context,
    *,
    since: Seq | None = None,
    author: str | None = None,
    limit: Annotated[int, Field(ge=1, le=10_000)] = 50,
) -> Events:
    """What has happened in this investigation?

    Lists calls and decisions, oldest first. The journal survives restarts.

    Args:
        since: Give the events after this sequence number. Without it, the latest ones.
        author: Only this author's events. The person is `owner`.
        limit: The most events to return.
    """
    record = context.engine.journal
    last_seq, events = record.last_seq(), record.events(since=since, author=author, limit=limit)
    total, last_seq = record.count(since=since, author=author), max([last_seq, *(event.seq for event in events[-1:])])
    filters = f" by {clipped(author, 64)}" if author else ""
    filters += f" after {since}" if since is not None else ""
    summary = f"{counted(total, 'event')}{filters}; the journal's last is {last_seq}."
    answer = Events(summary=summary, events=events, total_events=total, last_seq=last_seq)
    step = context.retry(since=events[-1].seq if events else last_seq)
    return answer.capped((len(events), total, "events")).then(step, "See what came after")


def event_blocks(events: list[Event], title: str = "") -> list[Block]:
    rows = [
        (
            event.seq,
            event.time[5:16].replace("T", " "),
            signed(event),
            event.verb + ("" if event.outcome == "ok" else f" ({event.outcome})"),
            clipped(event.summary, 160),
        )
        for event in events
    ]
    table = Table(("seq", "time (UTC)", "author", "verb", "summary"), rows, title, in_views=False)
    return [Picture("journal", (events, title)), table]
