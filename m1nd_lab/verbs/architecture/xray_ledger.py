"""The bulk writes that were committed."""

from datetime import UTC, datetime
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from m1nd_lab.investigation.bulk_writes import LedgerEntry
from m1nd_lab.refusal import call
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Row, Status
from m1nd_lab.verbs import declaration
from m1nd_lab.verbs.context import Context
from m1nd_lab.wording import counted


class Ledger(Answer, frozen=True, kw_only=True):
    """`total_entries` counts those that pass the filter. `ledger_path` is the store that holds them."""

    paged: ClassVar = {"entries": 1}

    entries: list[LedgerEntry]
    total_entries: int
    ledger_path: str
    undone_batch_ids: list[str] = []

    def blocks(self) -> list[Block]:
        return [Listing([_row(entry, is_undone=entry.batch_id in self.undone_batch_ids) for entry in self.entries])]


@declaration.verb(example={}, stages=("review",), cues="ledger committed bulk writes retagged", needs_graph=False)
def xray_ledger(
    context: Context,
    *,
    limit: Annotated[int, Field(ge=1, le=500)] = 20,
    verb: Literal["xray_paint", "xray_retag", "xray_apply"] | None = None,
) -> Ledger:
    """Which bulk writes were committed?

    Lists each commit of `xray_paint`, `xray_retag` and `xray_apply` that changed something, newest first.
    An `xray_apply` that the owner has undone is marked so.

    Args:
        limit: The most entries to return.
        verb: Only the commits of this verb.
    """
    entries = [entry for entry in context.engine.bulk_writes.entries() if verb in (None, entry.verb)]
    what = f"{verb} commit" if verb else "bulk write"
    written = {entry.batch_id for entry in entries if entry.batch_id}
    undone = sorted(written and written & context.engine.writer.undone_ids())
    summary = f"{counted(len(entries), what)}, newest first" + f"; {len(undone):,} undone" * bool(undone)
    answer = Ledger(
        summary=f"{summary}." if entries else f"No {what} has changed anything yet.",
        entries=entries[:limit],
        total_entries=len(entries),
        ledger_path=str(context.engine.store.path),
        undone_batch_ids=undone,
    ).capped((limit, len(entries), "entries"))
    return answer.then(call("journal", limit=10), "See the calls around them")


def _row(entry: LedgerEntry, *, is_undone: bool) -> Row:
    when = datetime.fromtimestamp(entry.at_ms / 1000, UTC).strftime("%Y-%m-%d %H:%M UTC")
    note = ", ".join(filter(None, (entry.author, when, f"version {entry.version}", entry.batch_id)))
    status = Status("undone", "warn") if is_undone else None
    return Row(entry.title, note=note, tags=[entry.verb], status=status, shown_note=f"by {entry.author}, {when}")
