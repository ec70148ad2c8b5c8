"""The live view of the investigation: who is here, what they did, what they think, and what awaits approval."""

import json
import time
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from m1nd_lab.graph.lookup import sure_id
from m1nd_lab.investigation.callers import OWNER, signed
from m1nd_lab.investigation.journal import Event, now_ms
from m1nd_lab.refusal import Refusal
from m1nd_lab.text.answer import Answer
from m1nd_lab.verbs import approvals
from m1nd_lab.verbs.catalog import VERBS
from m1nd_lab.verbs.dispatch import dispatch
from m1nd_lab.verbs.editing.effects import proposal_of
from m1nd_lab.verbs.stored import stored_answer
from m1nd_lab.verbs.together.note import MOST_NODES
from m1nd_lab.views.assets import render
from m1nd_lab.views.console_panels import ALERTS, WALKS, Panels
from m1nd_lab.views.deciding import Decisions
from m1nd_lab.views.navigator import Navigator
from m1nd_lab.views.pane import Pane, journaled
from m1nd_lab.views.publisher import LiveView, Publisher, display_with_twin, in_kernel
from m1nd_lab.views.repeating import python_of

if TYPE_CHECKING:
    from m1nd_lab.views.widget import LabWidget

_FEED_STEP = 60
_TWIN_EVENTS = 15
_RECHECK_SECONDS = 2  # Agents leave, requests expire and code changes without a word in the journal.
_SEEN_IN_PLACE = ("note", "alerts_ack", "daemon_start", "daemon_stop")  # Their tab shows what they did.
_PLACES = ("opened", "opened-result", "shown", "shown-result")


class Console:
    """Display it in a cell. It follows the journal with no cell running, and a click opens any call's full view."""

    def __init__(self, publisher: Publisher) -> None:
        self._publisher = publisher
        self._view = _LiveConsole(publisher)
        self._widget: LabWidget | None = None

    @property
    def widget(self) -> "LabWidget":
        """The live widget, for use in a layout of your own."""
        if self._widget is None:
            self._widget = self._publisher.widget(self._view, follows_journal=True)
        return self._widget

    def close(self) -> None:
        """Remove the widget, and stop following the journal."""
        self._view.mark_open(False)
        if self._widget is not None:
            self._publisher.drop(self._widget)
            self._widget = None

    def __repr__(self) -> str:
        events = self._publisher.engine.journal.events(limit=_TWIN_EVENTS)
        return "\n".join(["m1nd Lab console", *(f"{e.seq} {signed(e)} {e.verb}: {e.summary}" for e in events)])

    def _ipython_display_(self) -> None:
        if in_kernel():
            display_with_twin(self.widget, self._view.twin(), repr(self))
        else:
            print(self)


class _LiveConsole:
    def __init__(self, publisher: Publisher) -> None:
        self._engine = publisher.engine
        self._panels = Panels(self._engine, _FEED_STEP)
        self._decisions = Decisions(self._engine)
        self._tab = "Feed"
        self._views = 0
        self._panes: dict[str, LiveView] = {WALKS: Navigator(self._engine, WALKS, None)}
        self._copy_opened = Markup()
        self._notice = ""
        self._parts: dict[str, Markup] = {}
        self._rendered: tuple[int, int, int] | None = None
        self._alerts_seen_ms = 0
        # What was shown while no console was open is still news.
        recent = self._engine.journal.events(limit=_FEED_STEP)
        self._last_show = max((e.seq for e in recent if e.verb == "show" and self._was_delivered(e)), default=0)
        self.mark_open(True)

    def mark_open(self, is_open: bool) -> None:
        consoles = self._engine.attention.consoles
        (consoles.add if is_open else consoles.discard)(str(id(self)))

    def slots(self) -> dict[str, Markup]:
        if not self._engine.is_closed:
            self._put_decided()
            self._engine.daemon.listener()  # Another process may have turned the watch on.
            ticks = self._engine.daemon.watch.tick_count
            moment = self._engine.journal.last_seq(), ticks, int(time.monotonic() / _RECHECK_SECONDS)
            if moment != self._rendered:
                self._put_latest_shown()
                self._put_proposals()
                self._rendered, self._parts = moment, self._render()
            self._parts |= self._panels.underway()
        slots = {"root": render("console.html", "console"), **self._parts, "opened-copy": self._copy_opened}
        for name in dict.fromkeys([*_PLACES, *(name for name in self._panes if name != WALKS or self._tab == WALKS)]):
            slots |= self._panes[name].slots() if name in self._panes else {name: Markup()}
        return slots

    def twin(self) -> Markup:
        panels = Panels(self._engine, _TWIN_EVENTS, live=False)
        board = panels.board() if self._engine.board.notes() else ""
        waiting = panels.requests("") + panels.alert_banner(0)
        return render("console.html", "twin", panels.people(), waiting, panels.feed(), board)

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
        elif action == "tab":
            self._tab = message["name"]
        elif action == "earlier":
            self._panels.length += _FEED_STEP
        elif action == "event":
            self._put("opened", self._engine.journal.event(int(message["seq"])))
        elif action == "mission":
            journal = self._engine.journal
            latest = journal.latest_with("mission_id", message["id"]) or journal.latest_with("task", message["task"])
            self._put("opened", latest)
        else:
            try:
                self._act_as_owner(action, message)
            except Refusal as refusal:
                self._notice = str(refusal)

    def _act_as_owner(self, action: str, message: Mapping[str, Any]) -> None:
        engine, snapshot = self._engine, self._engine.indexer.current.snapshot
        if action == "approve":
            self._decisions.carry_out(message["request_id"], partial(approvals.approve, engine, message["request_id"]))
        elif action == "allow":
            allow = partial(approvals.allow, engine, message["request_id"], float(message["minutes"]))
            self._decisions.carry_out(message["request_id"], allow)
        elif action == "stop":
            engine.underway.stop(message["batch_id"])
        elif action == "deny":
            approvals.deny(engine, message["request_id"], str(message.get("reason", "")))
        elif action == "grant":
            paths = [path.strip() for path in message["paths"].split(",") if path.strip()]
            approvals.grant(engine, message["agent"], [message["verb"]], paths or None, float(message["minutes"]))
        elif action == "revoke":
            approvals.revoke(engine, message["agent"])
        elif action == "write":
            # What is selected in any widget goes with the note, so that "this" means something.
            selected = (item.node_id for item in engine.attention.selection)
            about = [sure_id(snapshot, node_id) for node_id in selected if snapshot.position(node_id) is not None]
            note = {"text": message["text"], "kind": message["kind"], "to": message["to"] or None}
            self._call("note", note | {"node_ids": about[:MOST_NODES] or None})
        elif action == "select":
            self._call("select", {"node_id": sure_id(snapshot, message["node_id"]), "add": message.get("add")})
        elif action == "call":
            step = json.loads(message["step"])
            self._call(step["tool"], step["arguments"])

    def _call(self, verb: str, arguments: Mapping[str, Any]) -> None:
        answer = dispatch(self._engine, OWNER, verb, arguments)
        if verb not in _SEEN_IN_PLACE:
            self._put("opened", self._engine.journal.event(answer.seq or 0))

    def _put(self, name: str, event: Event | None) -> None:
        """Open an event's result in a place of the console, or empty that place."""
        self._panes = {known: pane for known, pane in self._panes.items() if not known.startswith(name)}
        if name == "opened":
            self._panels.opened_seq = event.seq if event else None
            python = python_of(self._engine.journal, event) if event and event.verb != "select" else None
            self._copy_opened = render("console.html", "copy", python, "Copy as Python")
        for place in (name, f"{name}-result"):
            if event is None:
                return
            outcome, byline = journaled(self._engine, event)
            self._panes[place] = Pane(self._engine, place, event.verb, outcome, byline)
            shown = outcome.shown_seq() if isinstance(outcome, Answer) else None
            event = self._engine.journal.event(shown) if shown else None

    def _put_latest_shown(self) -> None:
        recent = self._engine.journal.events(limit=_FEED_STEP)
        if shown := [e for e in recent if e.verb == "show" and e.outcome == "ok" and e.seq > self._last_show]:
            self._last_show = shown[-1].seq
            self._put("shown", shown[-1])

    def _put_decided(self) -> None:
        """Tell why an approved call did not run, or open what it wrote."""
        for request_id, error in self._decisions.ended():
            self._rendered, found = None, self._engine.authority.find(request_id)
            if error:
                self._notice = str(error) if isinstance(error, Refusal) else f"The call failed with {error!r}."
            elif found and found[0].result_seq and VERBS[found[0].verb].writes == "source":
                self._put("opened", self._engine.journal.event(found[0].result_seq))

    def _put_proposals(self) -> None:
        """A pane for each waiting edit, named as its request is."""
        waiting = {request.request_id: request for request in self._engine.authority.pending()}
        self._panes = {name: pane for name, pane in self._panes.items() if name in (*_PLACES, WALKS, *waiting)}
        for name in waiting.keys() - self._panes.keys():
            if proposal := proposal_of(self._engine.authority, name):
                self._panes[name] = Pane(self._engine, name, waiting[name].verb, proposal)

    def _render(self) -> dict[str, Markup]:
        panels, tabs = self._panels, self._panels.tabs()
        if self._tab == ALERTS:
            self._alerts_seen_ms = now_ms()
        return {
            "people": panels.people(),
            "requests": panels.requests(self._notice),
            "alert": panels.alert_banner(self._alerts_seen_ms),
            "tabs": render("console.html", "tabs", {name: count for name, (count, _) in tabs.items()}, self._tab),
            "panel": tabs[self._tab][1](),
            "recipients": panels.recipients(),
        }

    def _was_delivered(self, event: Event) -> bool:
        return bool(getattr(stored_answer(self._engine.journal, event.seq), "delivered", True))
