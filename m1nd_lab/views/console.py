"""The live view of the investigation: who is here, what they did, and what awaits approval."""

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from m1nd_lab.investigation.callers import signed
from m1nd_lab.investigation.journal import Event
from m1nd_lab.refusal import Refusal, as_python
from m1nd_lab.text.answer import Answer
from m1nd_lab.verbs import approvals
from m1nd_lab.verbs.stored import stored_answer
from m1nd_lab.views.assets import render
from m1nd_lab.views.pane import Pane, journaled
from m1nd_lab.views.people import clock, colour
from m1nd_lab.views.publisher import Publisher, display_with_twin, in_kernel

if TYPE_CHECKING:
    from m1nd_lab.views.widget import LabWidget

_FEED_STEP = 60
_TWIN_EVENTS = 15
_RECHECK_SECONDS = 2  # Agents leave and requests expire without a word in the journal.


class Console:
    """Display it in a cell. It follows the journal with no cell running, and a click opens any call's full view."""

    def __init__(self, publisher: Publisher) -> None:
        self._publisher = publisher
        self._feed = _Feed(publisher)
        self._widget: LabWidget | None = None

    @property
    def widget(self) -> "LabWidget":
        """The live widget, for use in a layout of your own."""
        if self._widget is None:
            self._widget = self._publisher.widget(self._feed, follows_journal=True)
        return self._widget

    def close(self) -> None:
        """Remove the widget, and stop following the journal."""
        self._feed.mark_open(False)
        if self._widget is not None:
            self._publisher.drop(self._widget)
            self._widget = None

    def __repr__(self) -> str:
        events = self._publisher.engine.journal.events(limit=_TWIN_EVENTS)
        return "\n".join(["m1nd Lab console", *(f"{e.seq} {signed(e)} {e.verb}: {e.summary}" for e in events)])

    def _ipython_display_(self) -> None:
        if in_kernel():
            display_with_twin(self.widget, self._feed.twin(), repr(self))
        else:
            print(self)


class _Feed:
    def __init__(self, publisher: Publisher) -> None:
        self._engine = publisher.engine
        self._length = _FEED_STEP
        self._views = 0
        self._panes: dict[str, Pane] = {}
        self._opened_seq: int | None = None
        self._notice = ""
        self._parts: dict[str, Markup] = {}
        self._rendered: tuple[int, int] | None = None
        # What was shown while no console was open is still news.
        recent = self._engine.journal.events(limit=_FEED_STEP)
        self._last_show = max((e.seq for e in recent if e.verb == "show" and self._was_delivered(e)), default=0)
        self.mark_open(True)

    def mark_open(self, is_open: bool) -> None:
        consoles = self._engine.attention.consoles
        (consoles.add if is_open else consoles.discard)(str(id(self)))

    def slots(self) -> dict[str, Markup]:
        if not self._engine.is_closed:
            moment = self._engine.journal.last_seq(), int(time.monotonic() / _RECHECK_SECONDS)
            if moment != self._rendered:
                self._rendered, self._parts = moment, self._render(self._length, live=True)
        slots = {"root": render("console.html", "console", None), **self._parts}
        for name in ("shown", "shown-result", "opened", "opened-result"):
            slots |= self._panes[name].slots() if name in self._panes else {name: Markup()}
        return slots

    def twin(self) -> Markup:
        return render("console.html", "console", self._render(_TWIN_EVENTS, live=False))

    def act(self, message: Mapping[str, Any]) -> None:
        action = message["action"]
        self._rendered, self._notice = None, ""
        if action in ("attach", "detach"):
            self._views = self._views + 1 if action == "attach" else max(0, self._views - 1)
            self.mark_open(self._views > 0)
        elif action == "dismiss":
            self._put(message["name"], None)
        elif message.get("pane") in self._panes:
            self._panes[message["pane"]].act(message)
        elif action == "earlier":
            self._length += _FEED_STEP
        else:
            try:
                self._act_on_journal(action, message)
            except Refusal as refusal:
                self._notice = str(refusal)

    def _act_on_journal(self, action: str, message: Mapping[str, Any]) -> None:
        if action == "event":
            self._put("opened", self._engine.journal.event(int(message["seq"])))
        elif action == "approve":
            approvals.approve(self._engine, message["request_id"])
        elif action == "deny":
            approvals.deny(self._engine, message["request_id"], str(message.get("text", "")))

    def _put(self, name: str, event: Event | None) -> None:
        """Open an event's result in a place of the console, or empty that place."""
        self._panes = {known: pane for known, pane in self._panes.items() if not known.startswith(name)}
        if name == "opened":
            self._opened_seq = event.seq if event else None
        for place in (name, f"{name}-result"):
            if event is None:
                return
            outcome, byline = journaled(self._engine, event)
            self._panes[place] = Pane(self._engine, place, event.verb, outcome, byline)
            shown = outcome.shown_seq() if isinstance(outcome, Answer) else None
            event = self._engine.journal.event(shown) if shown else None

    def _render(self, length: int, *, live: bool) -> dict[str, Markup]:
        engine = self._engine
        events = engine.journal.events(limit=length)
        shown = [e for e in events if e.verb == "show" and e.outcome == "ok" and e.seq > self._last_show]
        if live and shown:
            self._last_show = shown[-1].seq
            self._put("shown", shown[-1])
        rows = [(e, signed(e), colour(e.client), clock(e.time)) for e in reversed(events) if e.verb != "select"]
        agents = [(name, colour(name)) for name in engine.agents.present()]
        requests = [(r, as_python({"tool": r.verb, "arguments": r.arguments})) for r in engine.authority.pending()]
        project = engine.project.name if engine.project else "No project"
        return {
            "people": render("console.html", "people", project, agents, live),
            "requests": render("console.html", "requests", requests, self._notice, live),
            "feed": render("console.html", "feed", rows, self._opened_seq, live, live and len(events) == length),
        }

    def _was_delivered(self, event: Event) -> bool:
        return bool(getattr(stored_answer(self._engine.journal, event.seq), "delivered", True))
