from itertools import pairwise
from typing import Annotated, ClassVar

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.graph.lookup import sure_id
from m1nd_lab.investigation.anchors import Anchors, Standing
from m1nd_lab.investigation.board import Note, NoteKind, NoteState, Remark
from m1nd_lab.investigation.callers import OWNER_NAME, signed
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Picture, Prose
from m1nd_lab.verbs.arguments import ONE_OR_MORE, Name, NodeRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.wording import clipped, counted, place_of, quoted

MOST_NODES = 20
_MOST_REMARKS = 100
_MOST_NODES_IN_TEXT = 4
_MOST_REMARKS_IN_TEXT = 6


class CitedNode(Record, frozen=True):
    node_id: str
    label: str
    file_path: str
    line: int
    standing: Standing


class BoardEntry(Record, frozen=True):
    """`stale` means that some of its code has changed or gone since it was cited."""

    note_id: str
    kind: NoteKind
    text: str
    state: NoteState
    stale: bool
    author: str
    client: str
    to: str | None
    created: str
    nodes: list[CitedNode]
    history: list[Remark]

    def remarks(self) -> list[tuple[Remark, str]]:
        """Each later step that says something, and what it says."""
        steps = ((step, step.in_words(before.state)) for before, step in pairwise(self.history))
        return [(step, words) for step, words in steps if words]


class Noted(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"board": 1}

    note_id: str | None
    board: list[BoardEntry]

    def blocks(self) -> list[Block]:
        # After a write, an agent has no need to read the whole board again.
        listed = "" if self.note_id else "\n".join(map(_line, self.board))
        return [Picture("board", self.board), Prose(listed, in_views=False)]


@verb(
    example={},
    stages=("handoff", "diagnose"),
    cues="board finding hypothesis question message tell write record dead end answer",
    writes="store",
    needs_graph=False,
)
def note(
    context: Context,
    text: Annotated[str, Field(max_length=2000)] | None = None,
    *,
    kind: NoteKind = "finding",
    node_ids: Annotated[list[NodeRef], Field(max_length=MOST_NODES), ONE_OR_MORE] | None = None,
    to: Name | None = None,
    note_id: Annotated[str, Field(max_length=40)] | None = None,
    state: NoteState | None = None,
) -> Noted:
    """Add to the shared board, or change an entry's state.

    With no arguments it lists the board. An entry shows as stale once the code of its nodes changes.

    Args:
        text: The entry. With `note_id`, a remark on that entry.
        kind: What a new entry is.
        node_ids: The code that it is about. With `note_id`, these replace its nodes, as they are now.
        to: Who should read it: an agent, or `owner`. What the owner addresses to nobody goes to every agent.
        note_id: The entry to change.
        state: Its state from now on.
    """
    board, text = context.engine.board, (text or "").strip() or None
    anchors = [context.anchors.of(node) for node in context.nodes(node_ids, "node_ids")] if node_ids else None
    written = None
    if note_id is not None:
        _require_room(context, note_id, has_change=bool(text or state or anchors or to))
        written = board.remark(context.caller, note_id, state, text, anchors, to)
    elif text:
        written = board.add(context.caller, kind, text, state or "open", anchors or (), to)
    elif context.given:
        hint = "Give text for a new entry, or the note_id of one that is on the board."
        raise Refusal("invalid_params", "The note has no text.", hint, call("note"))
    entries = board_entries(board.notes(), context.anchors)
    entries.sort(key=lambda entry: not written or entry.note_id != written.note_id)
    answer = Noted(summary=_summary(entries, written), note_id=written.note_id if written else None, board=entries)
    if to and to != OWNER_NAME and not _is_present(context, to):
        present = ", ".join(context.engine.agents.present()) or "nobody"
        gap = f"No agent is here as {quoted(to)}, so the note waits for one. Present: {present}."
        answer = replace(answer, what_is_missing=[gap])
    changed = (node for entry in entries if entry.stale for node in entry.nodes if node.standing == "changed")
    node = None if written else next(changed, None)
    position = None if node is None else context.snapshot.position(node.node_id)
    if node and position is not None:
        return answer.then(context.read_call(position), f"Read {node.label} again", "proving")
    if anchors and written and written.kind == "hypothesis":
        step = call("impact", node_id=sure_id(context.snapshot, anchors[0].node_id))
        return answer.then(step, "Look for evidence", "proving")
    cited = (node for entry in entries if entry.state == "open" and not written for node in entry.nodes)
    if (first := next((n for node in cited for n in context.nodes_named(node.node_id)), None)) is not None:
        return answer.then(context.read_call(first), "Read the code of an open entry", "proving")
    return answer.then(call("journal", limit=10), "See what the others have done")


def board_entries(notes: list[Note], anchors: Anchors) -> list[BoardEntry]:
    """Open entries first, and the newest first among equals."""
    entries = []
    newest_first = notes[::-1]
    for kept in sorted(newest_first, key=lambda kept: kept.state != "open"):
        nodes = []
        for anchor in kept.anchors:
            line = (anchors.now(anchor.node_id, anchor.file_path) or anchor).line
            nodes.append(CitedNode(anchor.node_id, anchor.label, anchor.file_path, line, anchors.standing(anchor)))
        is_stale = any(node.standing != "fresh" for node in nodes)
        entries.append(
            BoardEntry(
                kept.note_id, kept.kind, kept.text, kept.state, is_stale, kept.author, kept.client, kept.to,
                kept.created, nodes, kept.history,
            )
        )  # fmt: skip
    return entries


def _require_room(context: Context, note_id: str, *, has_change: bool) -> None:
    found = context.engine.board.find(note_id)
    if found is None:
        raise Refusal("invalid_params", f"The board has no entry {quoted(note_id)}.", "List the board.", call("note"))
    if not has_change:
        raise Refusal("invalid_params", f"Nothing to change in {note_id}.", "Give a state or a text.", call("note"))
    if len(found.history) >= _MOST_REMARKS:
        reason = f"{note_id} has {_MOST_REMARKS} remarks already."
        raise Refusal("limit_reached", reason, "Start a new entry.", call("note"))


def _is_present(context: Context, name: str) -> bool:
    """Under its own name, or as an `agent_id`."""
    signers = [event.client for event in context.engine.journal.events(author=name, limit=1)]
    return not {name, *signers}.isdisjoint(context.engine.agents.present())


def _summary(entries: list[BoardEntry], written: Note | None) -> str:
    if written and len(written.history) > 1:
        return f"{written.note_id} is {written.state}: {clipped(written.history[-1].text or written.text, 120)}"
    if written:
        to = f" for {written.to}" if written.to else ""
        return f"Added {written.note_id}, a {written.kind.replace('_', ' ')}{to}: {clipped(written.text, 120)}"
    if not entries:
        return "The board is empty; a note with text adds the first entry."
    is_open, stale = sum(entry.state == "open" for entry in entries), sum(entry.stale for entry in entries)
    return f"{counted(len(entries), 'entry', 'entries')} on the board: {is_open} open, {stale} stale."


def _line(entry: BoardEntry) -> str:
    places = [
        place_of(node.file_path, node.line) + f" {node.standing}" * (node.standing != "fresh")
        for node in sorted(entry.nodes, key=lambda node: node.standing == "fresh")[:_MOST_NODES_IN_TEXT]
    ]
    to = f" to {entry.to}" if entry.to else ""
    line = f"{entry.note_id} {entry.kind}, {entry.state}{', STALE' * entry.stale}, {signed(entry)}{to}: {entry.text}"
    line += f" [{', '.join(places)}]" * bool(places)
    remarks = entry.remarks()
    line += f" | {len(remarks) - _MOST_REMARKS_IN_TEXT} earlier remarks" * (len(remarks) > _MOST_REMARKS_IN_TEXT)
    line += "".join(f" | {signed(step)}: {clipped(words, 300)}" for step, words in remarks[-_MOST_REMARKS_IN_TEXT:])
    return " ".join(line.split())
