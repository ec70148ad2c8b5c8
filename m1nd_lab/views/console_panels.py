"""The parts of the console, each rendered from the session as it is now."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from markupsafe import Markup

from m1nd_lab.investigation.anchors import Anchors
from m1nd_lab.investigation.callers import signed
from m1nd_lab.investigation.journal import Event
from m1nd_lab.refusal import as_python
from m1nd_lab.verbs.catalog import PUBLIC_VERBS
from m1nd_lab.verbs.coordination.alerts import alert_row
from m1nd_lab.verbs.engine import Engine
from m1nd_lab.verbs.together.note import board_entries
from m1nd_lab.views.assets import render
from m1nd_lab.views.people import badge, clock
from m1nd_lab.views.pictures.alerts import alert_cards
from m1nd_lab.views.pictures.board import cards
from m1nd_lab.views.repeating import python_of
from m1nd_lab.wording import clipped

ALERTS = "Alerts"
WALKS = "Walks"  # A tab, and the slot of the navigator in it.
_LONGEST_COPIED_FROM_A_ROW = 2000  # A longer call is copied from its opened result, so that the feed stays small.
_LONGEST_ASKED = 300


@dataclass
class Panels:
    """`length` is how many events the feed holds, and how many entries the board."""

    engine: Engine
    length: int
    live: bool = True
    opened_seq: int | None = None

    def people(self) -> Markup:
        project = self.engine.project.name if self.engine.project else "No project"
        return render("console.html", "people", project, [*map(badge, self.engine.agents.present())], self.live)

    def requests(self, notice: str) -> Markup:
        rows = [
            (r, badge(r.agent), clipped(as_python({"tool": r.verb, "arguments": r.arguments}), _LONGEST_ASKED))
            for r in self.engine.authority.pending()
        ]
        return render("console.html", "requests", rows, notice, self.live)

    def underway(self) -> dict[str, Markup]:
        """What ticks has a slot of its own, so that a repaint cannot swallow a click."""
        batches = self.engine.underway.all()
        frames = render("batch.html", "underway", [(batch, badge(batch.caller.client)) for batch in batches])
        return {"underway": frames, **{batch.batch_id: render("batch.html", "steps", batch) for batch in batches}}

    def recipients(self) -> Markup:
        return render("console.html", "recipients", self.engine.agents.present())

    def tabs(self) -> dict[str, tuple[int, Callable[[], Markup]]]:
        """By name: how many open things a tab holds, and its panel."""
        engine = self.engine
        return {
            "Feed": (0, self.feed),
            "Board": (sum(note.state == "open" for note in engine.board.notes()), self.board),
            ALERTS: (len(engine.alerts.open()), self.alerts),
            "Missions": (len(engine.missions.open()), self.missions),
            WALKS: (len(engine.perspectives.all()), partial(render, "card.html", "slot", WALKS)),
            "Grants": (len(engine.authority.grants()), self.grants),
        }

    def feed(self) -> Markup:
        events = self.engine.journal.events(limit=self.length)
        rows = [
            (event, badge(event.client, signed(event)), clock(event.time), self._copied(event))
            for event in reversed(events)
            if event.verb != "select"
        ]
        return render("console.html", "feed", rows, self.opened_seq, self.live, len(events) == self.length)

    def board(self) -> Markup:
        index = self.engine.indexer.current
        notes = self.engine.board.notes()
        latest = sorted(notes, key=lambda note: note.state == "open")[-self.length :]
        entries = board_entries(latest, Anchors(index.snapshot, partial(self.engine.text, index)))
        return render("console.html", "board", entries and cards(entries, live=self.live), len(notes) > self.length)

    def alerts(self) -> Markup:
        daemon, order = self.engine.daemon, ("open", "acked", "resolved")
        alerts = sorted(self.engine.alerts.all(), key=lambda alert: order.index(alert.state))
        listener = daemon.listener()
        trouble = listener and (listener.error or daemon.deferred_reason())
        drawn = alert_cards([*map(alert_row, alerts[: self.length])], live=self.live) if alerts else ""
        more = render("console.html", "earlier") if len(alerts) > self.length else ""
        return render("alerts.html", "panel", drawn, daemon.watch, trouble, more)

    def alert_banner(self, seen_ms: int) -> Markup:
        """The worst of the open alerts that were raised after a moment."""
        news = [alert for alert in self.engine.alerts.open() if alert.raised_at_ms > seen_ms]
        worst = min(news, key=lambda alert: alert.problem.severity, default=None)
        return render("alerts.html", "banner", worst.problem, len(news) - 1, self.live) if worst else Markup()

    def missions(self) -> Markup:
        missions = self.engine.missions
        glances = [missions.glance(mission) for mission in reversed(missions.open()[-self.length :])]
        return render(
            "console.html", "missions", [(glance, badge(glance.client, signed(glance))) for glance in glances]
        )

    def grants(self) -> Markup:
        rows = [(g, badge(g.agent), g.expires and clock(g.expires)) for g in self.engine.authority.grants()]
        verbs = sorted(verb.name for verb in PUBLIC_VERBS if verb.approval)
        return render("console.html", "grants", rows, self.engine.agents.present(), verbs)

    def _copied(self, event: Event) -> str | None:
        python = python_of(self.engine.journal, event) if self.live else None
        return python if python and len(python) <= _LONGEST_COPIED_FROM_A_ROW else None
