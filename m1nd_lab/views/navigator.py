"""A walk in a live widget. It shows the perspective's own state, so it follows whoever moves it."""

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from m1nd_lab.graph.lookup import sure_id
from m1nd_lab.investigation.callers import OWNER, signed
from m1nd_lab.investigation.perspectives import Excerpt, Perspective, now
from m1nd_lab.refusal import Refusal
from m1nd_lab.retrieval.routing import Route
from m1nd_lab.text.answer import Answer
from m1nd_lab.verbs.dispatch import dispatch
from m1nd_lab.verbs.engine import Engine
from m1nd_lab.verbs.perspectives.finding import STALE
from m1nd_lab.verbs.perspectives.keeping import WalksCompared
from m1nd_lab.verbs.perspectives.lenses import lens_summary
from m1nd_lab.verbs.perspectives.looking import FAMILY_EXPLANATIONS, PART_NAMES, Peeked, code_of
from m1nd_lab.verbs.perspectives.moving import Branched
from m1nd_lab.verbs.perspectives.pages import OfAWalk, RoutePage
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import Page
from m1nd_lab.views.people import badge, clock

_PLACES = ("walks", "position", "above", "routes", "source", "below")


class Navigator:
    """Has `Pane`'s interface. Without a `perspective_id`, it shows the first walk that there is."""

    def __init__(self, engine: Engine, name: str, perspective_id: str | None) -> None:
        self.name = name
        self.perspective_id = perspective_id
        self._engine = engine
        self._previous_id: str | None = None
        self._peeked: Peeked | None = None
        self._found = Markup()
        self._found_at = "below"
        self._notice = ""
        self._slots: dict[str, Markup] = {}
        self._rendered: tuple[int, int] | None = None

    def slots(self) -> dict[str, Markup]:
        """The HTML by slot, outer slots first. The outermost never changes, and so keeps the keyboard's focus."""
        moment = self._engine.perspectives.revision, self._generation()
        if moment != self._rendered:
            self._rendered, self._slots = moment, self._render()
        return self._slots

    def act(self, message: Mapping[str, Any]) -> None:
        self._rendered, self._notice = None, ""
        action, walk = message["action"], self._walk()
        try:
            if action == "watch":
                self._watch(str(message["walk"]))
            elif action == "clear":
                self._found = Markup()
            elif action == "select":
                self._select(message)
            elif walk:
                self._act_on(walk, action, message)
        except Refusal as refusal:
            self._notice = str(refusal)

    def present(self, answer: Answer, at: str = "below") -> None:
        """Show what a call found. A cell's own answer goes above the routes, and that of a key moves none of them."""
        if isinstance(answer, Peeked):
            self._peeked = answer
        elif isinstance(answer, WalksCompared):
            self._found, self._found_at = self._comparison(answer), at
        elif not isinstance(answer, RoutePage):
            self._found, self._found_at = render("navigator.html", "result", answer, Page(answer).blocks()), at

    def _act_on(self, walk: Perspective, action: str, message: Mapping[str, Any]) -> None:
        own = {"perspective_id": walk.perspective_id}
        if action == "here":
            self._peeked = None
        elif action in ("peek", "follow", "affinity"):
            # A peek is sent a moment after the key, when the walk may have moved on.
            if action != "peek" or _route(walk, message["route"]):
                self._peeked = None if action == "peek" else self._peeked
                self.present(self._along(walk, f"perspective_{action}", message["route"]))
        elif action == "back":
            for _ in range(len(walk.trail) - int(message["to"]) if "to" in message else 1):
                self._call("perspective_back", **own)
        elif action == "refresh":
            self._call("perspective_routes", **own)
        elif action == "branch" and isinstance(branch := self._call("perspective_branch", **own), Branched):
            self._watch(branch.branch_perspective_id)
        elif action == "compare" and (other := message.get("walk") or self._counterpart(walk)):
            self.present(
                self._call("perspective_compare", perspective_id_a=walk.perspective_id, perspective_id_b=other)
            )
        elif action == "compare":
            self._notice = "There is no other walk to compare with. Branch from this one first."
        elif action == "close":
            self._call("perspective_close", **own)
            self._watch(self._counterpart(walk) or walk.perspective_id)

    def _along(self, walk: Perspective, verb: str, route_id: str) -> Answer:
        """A route's id names its focus and target, so it means the same in a newer graph."""
        arguments = {"perspective_id": walk.perspective_id, "route_id": route_id}
        try:
            return self._call(verb, **arguments, route_set_version=walk.version_at(self._generation()))
        except Refusal as refusal:
            if refusal.code != STALE:
                raise
            return self._call(verb, **arguments, route_set_version=refusal.details.get("route_set_version"))

    def _select(self, message: Mapping[str, Any]) -> None:
        node_id = sure_id(self._engine.indexer.current.snapshot, str(message["node_id"]))
        self._call("select", node_id=node_id, add=message.get("add"), lines=message.get("lines"))

    def _watch(self, perspective_id: str) -> None:
        if perspective_id != self.perspective_id:
            self._previous_id, self.perspective_id = self.perspective_id, perspective_id
            self._peeked, self._found = None, Markup()

    def _counterpart(self, walk: Perspective) -> str | None:
        """The walk that was on show before, or else its origin, or else the newest other."""
        others = [other.perspective_id for other in self._engine.perspectives.all()]
        others = [other for other in reversed(others) if other != walk.perspective_id]
        return next((other for other in (self._previous_id, walk.branched_from, *others) if other in others), None)

    def _call(self, verb: str, **arguments: Any) -> Answer:
        return dispatch(self._engine, OWNER, verb, arguments)

    def _generation(self) -> int:
        return self._engine.indexer.current.snapshot.generation

    def _walk(self) -> Perspective | None:
        if self.perspective_id is None:
            self.perspective_id = next((walk.perspective_id for walk in self._engine.perspectives.all()), None)
        return self._engine.perspectives.get(self.perspective_id or "")

    def _render(self) -> dict[str, Markup]:
        walk, parts = self._walk(), dict.fromkeys(_PLACES, Markup())
        tabs = [(other, _badge(other)) for other in self._engine.perspectives.all()]
        parts["walks"], parts[self._found_at] = render("navigator.html", "walks", tabs, walk), self._found
        if walk is None:
            parts["position"] = render("navigator.html", "nowhere", self.perspective_id, self._notice)
        else:
            peeked, can_move = self._peeked, walk.belongs_to(OWNER)
            is_current = peeked and peeked.route_set_version == walk.version
            route = _route(walk, peeked.route_id) if peeked and is_current else None
            is_stale = walk.outlook.generation < self._generation()
            rows = [(row, self._place(row), _parts(walk, row)) for row in walk.outlook.routes]
            parts["position"] = render(
                "navigator.html", "position", walk, signed(walk), can_move, len(tabs) > 1, is_stale, self._notice
            )
            parts["routes"] = render("navigator.html", "routes", walk, rows, route, can_move, lens_summary(walk.lens))
            parts["source"] = self._target(walk, route, peeked) if route and peeked else self._focus(walk)
        frame = render("card.html", "pane", self.name, render("navigator.html", "frame", self.name))
        return {self.name: frame, **{f"{self.name}.{place}": html for place, html in parts.items()}}

    def _focus(self, walk: Perspective) -> Markup:
        if (focus := walk.focus) is None:
            return Markup()
        place = self._page(focus.file_path).place(focus.file_path, focus.line)
        return render("navigator.html", "focus", focus, place, self._code(walk.outlook.source))

    def _target(self, walk: Perspective, route: Route, peeked: Peeked) -> Markup:
        explanation, code = FAMILY_EXPLANATIONS[route.family], self._code(peeked.content)
        return render("navigator.html", "target", route, self._place(route), explanation, _parts(walk, route), code)

    def _code(self, excerpt: Excerpt | None) -> Markup:
        code = excerpt and self._page(excerpt.file_path).code(code_of(excerpt))
        return render("navigator.html", "source", excerpt, code)

    def _place(self, route: Route) -> str:
        path, line = route.provenance.file_path, route.provenance.line
        return path if route.target_node == f"file::{path}" else self._page(path).place(path, line)

    def _page(self, path: str) -> Page:
        part = self._engine.indexer.current.snapshot.files.get(path)
        return Page(Answer(summary="", notebook_cells={path: list(part.cells)} if part else {}))

    def _comparison(self, compared: WalksCompared) -> Markup:
        ids = compared.perspective_id_a, compared.perspective_id_b
        names = [_badge(walk) if (walk := self._engine.perspectives.get(id_)) else id_ for id_ in ids]
        return render("navigator.html", "comparison", compared, names, clock(now()))


def navigator_for(engine: Engine, name: str, answer: Answer) -> Navigator | None:
    """A navigator that shows this answer, if it is about a walk that is still open."""
    if not isinstance(answer, OfAWalk | WalksCompared):
        return None
    perspective_id = answer.perspective_id if isinstance(answer, OfAWalk) else answer.perspective_id_a
    if engine.perspectives.get(perspective_id) is None:
        return None
    navigator = Navigator(engine, name, perspective_id)
    navigator.present(answer, "above")
    return navigator


def _badge(walk: Perspective) -> Markup:
    return badge(walk.client, signed(walk) + (f" · {walk.branch_name}" if walk.branch_name else ""))


def _route(walk: Perspective, route_id: str) -> Route | None:
    return next((route for route in walk.outlook.routes if route.route_id == route_id), None)


def _parts(walk: Perspective, route: Route) -> list[tuple[str, str, float, float]]:
    """Each known part of a score: its field, its name in plain words, its value and its weight."""
    shares = route.score_breakdown.shares(walk.lens.weights)
    return [(part, PART_NAMES[part], route.score_breakdown[part], share) for part, share in shares.items()]
