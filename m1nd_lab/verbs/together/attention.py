from typing import Annotated, ClassVar

from pydantic import Field

from m1nd_lab.analysis.steps import site_of, steps_from
from m1nd_lab.graph.lookup import sure_id, sure_reference
from m1nd_lab.graph.roles import role_ranks
from m1nd_lab.graph.stated import NO_LINE
from m1nd_lab.investigation.attention import Selected
from m1nd_lab.investigation.board import Message
from m1nd_lab.investigation.callers import OWNER, OWNER_NAME, signed
from m1nd_lab.investigation.journal import Event
from m1nd_lab.refusal import call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Code, Listing, Prose, Row
from m1nd_lab.verbs.arguments import NodeRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import DECLARED, verb
from m1nd_lab.verbs.perspectives.keeping import OpenWalk, open_walk
from m1nd_lab.verbs.rows import NodeRow, node_fields
from m1nd_lab.verbs.together.journal import event_blocks
from m1nd_lab.wording import clipped, counted, quoted

_RECENT_RESULTS = 3
_MOST_NOTES = 20
_MOST_SOURCE_LINES = 150
_MOST_SITES = 25


class SelectedNode(NodeRow, frozen=True):
    """The lines are those that the person marked, or else the whole node's."""

    line_start: int
    line_end: int


class Attending(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"selection": 3, "notes": 10, "last_results": 1}

    notebook_attached: bool
    selection: list[SelectedNode]
    last_results: list[Event]
    perspective: OpenWalk | None = None
    notes: list[Message] = []

    def blocks(self) -> list[Block]:
        rows = [
            Row(node.label, node.file_path, node.line_start, node.node_id, f"selected, to line {node.line_end}")
            for node in self.selection
        ]
        said = [f"{signed(note)} ({note.note_id}): {' '.join(note.text.split())}" for note in self.notes]
        if (walk := self.perspective) and (stop := walk.focus):
            note = f"where their walk for {quoted(walk.query)} stands: {' > '.join(walk.trail)}"
            rows.append(Row(stop.label, stop.file_path, stop.line, stop.node_id, note))
        return [Prose("\n".join(said)), Listing(rows), *event_blocks(self.last_results, "Their last results")]


@verb(example={}, stages=("orient",), cues="person user selected selection clicked pointing this", needs_graph=False)
def attention(context: Context) -> Attending:
    """What is the person looking at?

    Gives the nodes and lines selected in any widget, your unread notes, and the person's walk and last results. Use it
    when they say "this".
    """
    engine, snapshot = context.engine, context.snapshot
    selection = []
    for chosen in engine.attention.selection:
        if (position := snapshot.position(chosen.node_id)) is not None:
            node = snapshot.nodes[position]
            selection.append(SelectedNode(*node_fields(node), *(chosen.lines or (node.line_start, node.line_end))))
    recent = [
        event
        for event in engine.journal.events(author=OWNER_NAME, limit=50)
        if event.outcome == "ok" and event.verb in DECLARED and event.verb not in ("select", "attention")
    ]
    attached = engine.attention.has_notebook
    if selection:
        summary = f"The person has selected {clipped(', '.join(node.label for node in selection), 200)}."
    else:
        summary = "Nothing is selected; a click in any widget selects." if attached else "No notebook is attached."
    notes = engine.board.collect(context.caller, _MOST_NOTES)
    answer = Attending(
        summary=f"{counted(len(notes), 'note')} for you. " * bool(notes) + summary,
        notebook_attached=attached,
        selection=selection,
        last_results=recent[-_RECENT_RESULTS:],
        perspective=next((open_walk(context, walk) for walk in engine.perspectives.of(OWNER)), None),
        notes=notes,
    )
    if notes and not selection:
        return answer.then(call("note"), "See the whole board")
    if not selection:
        return answer.then(call("journal", author=OWNER_NAME, limit=10), "See what the person has done")
    last = selection[-1]
    if last.line_start == NO_LINE:
        step = call("impact", node_id=sure_id(context.snapshot, last.node_id))
        return answer.then(step, f"See what depends on {last.label}", "proving")
    step = call("view", file_path=last.file_path, offset=last.line_start - 1, limit=last.line_end - last.line_start + 1)
    return answer.then(step, f"Read {last.label}", "proving")


class UseSite(Record, frozen=True):
    node_id: str
    label: str
    relation: str
    file_path: str
    line: int
    text: str


class Inspected(Answer, frozen=True, kw_only=True):
    node: NodeRow | None = None
    first_line: int = 1
    source: list[str] = []
    marked: list[int] = []
    used_at: list[UseSite] = []
    total_uses: int = 0

    def blocks(self) -> list[Block]:
        if self.node is None:
            return []
        rows = [
            Row(s.label, s.file_path, s.line, s.node_id, quote=s.text, code=Code(s.file_path, s.line, [s.text]))
            for s in self.used_at
        ]
        code = Code(self.node.file_path, self.first_line, self.source, dict.fromkeys(self.marked, ()))
        return [code, Listing(rows, f"Used at ({self.total_uses:,})")]


@verb(example={}, writes="session", reach="widgets")
def select(
    context: Context,
    *,
    node_id: NodeRef | None = None,
    add: bool = False,
    marked: Annotated[list[int], Field(max_length=50)] | None = None,
    lines: tuple[int, int] | None = None,
) -> Inspected:
    """Select a node, and show its source and the sites that use it.

    Args:
        node_id: The node. Without it, the selection is cleared.
        add: Put it in or take it out, and keep the rest of the selection.
        marked: Lines to bring into view.
        lines: The first and last line, if only these are meant.
    """
    focus = context.engine.attention
    if node_id is None:
        focus.select(None)
        return Inspected(summary="Cleared the selection.")
    snapshot, position = context.snapshot, context.node(node_id, "node_id")
    node = snapshot.nodes[position]
    focus.select(Selected(node.id, lines), add=add)
    shown = [line for line in marked or () if node.line_start <= line <= node.line_end]
    first = node.line_start if not shown or shown[0] < node.line_start + _MOST_SOURCE_LINES else shown[0] - 20
    source = context.lines(node.file_path, first, min(node.line_end, first + _MOST_SOURCE_LINES - 1))
    steps = steps_from(snapshot, [position], reverse=True)
    steps = steps.where(role_ranks(snapshot)[steps.far].argsort(kind="stable"))
    uses = []
    for user, row in list(zip(steps.far.tolist(), steps.row.tolist(), strict=True))[:_MOST_SITES]:
        site, owner = site_of(snapshot, row), snapshot.nodes[user]
        text = context.quote(site.file_path, site.line)
        uses.append(UseSite(owner.id, owner.qualname, site.relation, site.file_path, site.line, text))
    part = f", {counted(lines[1] - lines[0] + 1, 'line')} from {lines[0]}" if lines else ""
    return Inspected(
        summary=f"Selected {node.qualname} ({node.file_path}:{node.line}){part}.",
        node=NodeRow(*node_fields(node)),
        first_line=first,
        source=[clipped(line, 400) for line in source],
        marked=shown,
        used_at=uses,
        total_uses=len(steps.far),
    ).then(call("impact", node_id=sure_reference(snapshot, position)), "Impact")
