"""One result in a live widget: what it shows, and what a click does. The kernel holds all the state."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from typing import Any

from markupsafe import Markup
from msgspec.structs import replace

from m1nd_lab.graph.lookup import sure_id
from m1nd_lab.graph.slice import Slice
from m1nd_lab.investigation.callers import OWNER, signed
from m1nd_lab.investigation.journal import Event
from m1nd_lab.refusal import Refusal, as_python
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Diagram, Drawing
from m1nd_lab.verbs.dispatch import dispatch
from m1nd_lab.verbs.engine import Engine
from m1nd_lab.verbs.stored import stored_answer
from m1nd_lab.verbs.together.attention import Inspected
from m1nd_lab.views.assets import render
from m1nd_lab.views.folding import fold
from m1nd_lab.views.page import BlockState, Page, refusal_card
from m1nd_lab.views.people import clock
from m1nd_lab.wording import clipped

_OPENED_AT_ONCE = 8
_MORE_ROWS = 25


@dataclass
class _Visit:
    verb: str
    outcome: Answer | Refusal
    byline: str = ""
    states: dict[int, BlockState] = field(default_factory=lambda: defaultdict(BlockState))
    detail: Answer | Refusal | None = None


class _Bare(Answer, frozen=True, kw_only=True):
    """An event that has no result to show."""

    def blocks(self) -> list[Block]:
        return []


def journaled(engine: Engine, event: Event) -> tuple[Answer | Refusal, str]:
    """An earlier call's outcome, and a byline that says who asked what."""
    asked = clipped(as_python({"tool": event.verb, "arguments": event.arguments}), 160)
    byline = f"{signed(event)} at {clock(event.time)}" + f": {asked}" * (event.verb != "show")
    return stored_answer(engine.journal, event.seq) or _Bare(summary=event.summary), byline


class Pane:
    """Following a next step stacks its result on top, and Back returns."""

    def __init__(self, engine: Engine, name: str, verb: str, outcome: Answer | Refusal, byline: str = "") -> None:
        self.name = name
        self.mermaid_follows = False  # Whether the cell shows the first result's Mermaid below this pane.
        self._engine = engine
        self._visits = [_Visit(verb, outcome, byline)]
        self._slots: dict[str, Markup] | None = None

    def slots(self) -> dict[str, Markup]:
        """The pane's HTML by slot, outer slots first."""
        if self._slots is None:
            self._slots = self._render()
        return self._slots

    def act(self, message: Mapping[str, Any]) -> None:
        visit, action = self._visits[-1], message["action"]
        self._slots = None
        if action == "select":
            given = {name: message[name] for name in ("node_id", "add", "marked", "lines") if name in message}
            if "node_id" in given:
                given["node_id"] = self._clicked(given["node_id"])
            selected = self._call("select", given)
            visit.detail = visit.detail if "lines" in given and isinstance(selected, Answer) else selected
        elif action == "deselect":
            self._call("select", {})
            visit.detail = None
        elif action in ("next", "follow"):
            origin = visit.outcome if action == "next" else visit.detail
            if origin and (step := origin.next_call):
                self._visits.append(_Visit(step["tool"], self._call(step["tool"], step["arguments"])))
        elif action == "call":
            step = json.loads(message["step"])
            if "fills" in message:  # The way into the arguments, to the place of what was typed beside the button.
                *way, last = json.loads(message["fills"])
                reduce(getitem, way, step["arguments"])[last] = str(message["typed"]).strip()
            self._visits.append(_Visit(step["tool"], self._call(step["tool"], step["arguments"])))
        elif action == "event" and (event := self._engine.journal.event(int(message["seq"]))):
            self._visits.append(_Visit(event.verb, *journaled(self._engine, event)))
        elif action == "back" and len(self._visits) > 1:
            self._visits.pop()
        elif action == "expand":
            self._expand(visit, message["node_id"])
        elif "block" in message:
            self._adjust(visit, int(message["block"]), message)

    def _adjust(self, visit: _Visit, block: int, message: Mapping[str, Any]) -> None:
        state, action = visit.states[block], message["action"]
        if action == "more":
            state.shown += _MORE_ROWS
        elif action == "filter":
            state.filter = str(message["text"])
        elif action == "sort":
            column = int(message["column"])
            state.sort = (
                column,
                not state.sort[1] if state.sort and state.sort[0] == column else bool(message["numeric"]),
            )
        elif action == "open" and "folder" in message:
            state.opened = {str(message["folder"])}  # A treemap shows one folder at a time.
        elif action == "open" and (drawn := _drawn(visit)):
            for group in fold(drawn[1], state.opened).groups:
                if group.key == message["group"]:
                    state.opened.update(member.node_id for member in group.members[:_OPENED_AT_ONCE])

    def _expand(self, visit: _Visit, node_id: str) -> None:
        """Add a node's neighbours to the drawing. Each click adds a few that it does not show yet."""
        around = self._call("diagram", {"center": self._clicked(node_id), "depth": 1, "max_nodes": 100})
        drawn = _drawn(visit)
        if isinstance(around, Refusal):
            visit.detail = around
        elif drawn and (neighbours := around.slice()):
            state = visit.states[drawn[0]]
            shown = {node.node_id for node in fold(drawn[1], state.opened).nodes}
            new = [node for node in neighbours.nodes if node.node_id not in shown][
                : _OPENED_AT_ONCE + (node_id not in shown)
            ]
            state.opened |= {node_id, *(node.node_id for node in new)}
            ends = shown | state.opened
            edges = tuple(
                e for e in neighbours.edges if node_id in (e.source, e.target) and {e.source, e.target} <= ends
            )
            state.added = state.added.merged(Slice(tuple(replace(node, role="neighbour") for node in new), edges))

    def _clicked(self, node_id: Any) -> Any:
        """A click means one node, even if its id is also a name in the code."""
        return sure_id(self._engine.indexer.current.snapshot, node_id) if isinstance(node_id, str) else node_id

    def _call(self, verb: str, arguments: Mapping[str, Any]) -> Answer | Refusal:
        try:
            return dispatch(self._engine, OWNER, verb, arguments)
        except Refusal as refusal:
            return refusal

    def _render(self) -> dict[str, Markup]:
        visit, can_go_back = self._visits[-1], len(self._visits) > 1
        if isinstance(visit.outcome, Refusal):
            card = refusal_card(visit.outcome, visit.verb, live=True, byline=visit.byline, can_go_back=can_go_back)
            return {self.name: render("card.html", "pane", self.name, card)}
        page = Page(visit.outcome, self.name, live=True, states=visit.states)
        page.draws_diagrams = can_go_back or not self.mermaid_follows
        card = page.card(
            visit.verb, byline=visit.byline, can_go_back=can_go_back, below=page.slot("detail", _detail(visit))
        )
        return {self.name: render("card.html", "pane", self.name, card), **page.slots}


def _drawn(visit: _Visit) -> tuple[int, Slice] | None:
    """The number of the block that holds the drawing, and all that it draws by now."""
    for number, block in enumerate(visit.outcome.blocks() if isinstance(visit.outcome, Answer) else ()):
        if isinstance(block, Drawing) or (isinstance(block, Diagram) and not block.picture):
            return number, block.slice.merged(visit.states[number].added)
    return None


def _detail(visit: _Visit) -> Markup:
    detail = visit.detail
    if isinstance(detail, Refusal):
        return render("card.html", "notice", str(detail))
    if not isinstance(detail, Inspected) or detail.node is None:
        return Markup()
    page = Page(detail)
    page.rows = _MORE_ROWS
    place = page.place(detail.node.file_path, detail.node.line)
    return render("card.html", "detail", detail.node, place, page.blocks(), _drawn(visit) is not None)
