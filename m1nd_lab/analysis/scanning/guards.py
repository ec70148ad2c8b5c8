"""Routes that go without a guard which the routes beside them have."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from m1nd_lab.analysis.peers import Peers
from m1nd_lab.analysis.scanning.findings import Finding, Ground
from m1nd_lab.analysis.scanning.validation import call_sites
from m1nd_lab.graph.model import Relation
from m1nd_lab.languages.rules import Hit

_FEWEST_GUARDED = 2
_AGREEMENT = 2 / 3
_HELPER_DEPTH = 2
# Libraries' guards, whose bodies are not in the graph.
_KNOWN = frozenset({
    "login_required", "permission_required", "staff_member_required", "user_passes_test", "jwt_required",
    "auth_required", "roles_required", "LoginRequiredMixin", "PermissionRequiredMixin", "authenticate",
    "ensureLoggedIn", "requiresAuth", "expressjwt", "AuthGuard", "BasicAuth", "PreAuthorize", "Secured",
    "RolesAllowed", "Authenticated", "RequiresAuthentication", "BearerAuth", "has_permissions",
})  # fmt: skip
_DECLARED_OPEN = frozenset({"PermitAll", "login_not_required"})
# Whoever asks for these cannot have signed in yet.
_OPEN_SEGMENTS = frozenset({"login", "signin", "signup", "register", "logout", "health", "healthz", "ping"})


class _Route(NamedTuple):
    node: int
    hit: Hit
    handler: int | None
    guards: set[str]


def handler_of(ground: Ground, node: int, route: Hit) -> int | None:
    if route.name and ground.snapshot.nodes[node].name == route.name:
        return node
    # An attribute stands before the lines of the function that it marks.
    below = (n for n in ground.snapshot.children(node) if 0 <= ground.snapshot.nodes[n].line - route.last_line <= 5)
    marked = (n for n in below if ground.snapshot.nodes[n].name == route.name)
    return next(iter(ground.used_at(node, route, route.name)), next(marked, None))


def skipped_guards(ground: Ground, *, validate: bool) -> Iterator[Finding]:
    """Peers are the routes that one file adds to one router."""
    guards, groups = _Guards(ground), defaultdict(list)
    for node, found in ground.matches("route"):
        handler = handler_of(ground, node, found)
        own = guards.of(node, found, handler)
        groups[ground.snapshot.nodes[node].file_path, found.router].append(_Route(node, found, handler, own))
    for routes in groups.values():
        guarded = [route for route in routes if route.guards]
        bare = [route for route in routes if not route.guards and not _is_meant_open(route.hit)]
        if not any(route.hit.only_reads for route in guarded):  # Anyone may read, and members may write.
            bare = [route for route in bare if not route.hit.only_reads]
        if len(guarded) < max(_FEWEST_GUARDED, _AGREEMENT * (len(guarded) + len(bare))):
            continue
        counts = {name: sum(name in route.guards for route in guarded) for other in guarded for name in other.guards}
        usual = max(sorted(counts), key=lambda name: counts[name])
        for route in bare:
            message = (
                f"{route.hit.message} lacks {usual}, which {counts[usual]} of {len(routes) - 1} routes beside it use"
            )
            peers = [peer.handler for peer in guarded if peer.handler is not None]
            node = route.node if route.handler is None or not _same_file(ground, route) else route.handler
            finding = Finding("skipped_guard", node, route.hit.line, message, related=peers)
            relief = guards.relief(route) if validate else None
            yield finding._replace(status="mitigated", evidence=relief) if relief else finding


def _same_file(ground: Ground, route: _Route) -> bool:
    return bool(ground.snapshot.file_of[route.node] == ground.snapshot.file_of[route.handler])


def _is_meant_open(route: Hit) -> bool:
    return bool(_DECLARED_OPEN.intersection(route.guards) or _OPEN_SEGMENTS.intersection(route.path.split("/")))


class _Guards:
    """A guard is a library's known one, or a definition of the project that refuses with 401 or 403."""

    def __init__(self, ground: Ground) -> None:
        self._ground, self._snapshot = ground, ground.snapshot
        self._peers = Peers(ground.snapshot, ground.line_at)
        self._by_name: dict[str, bool] = {}

    def of(self, node: int, route: Hit, handler: int | None) -> set[str]:
        nodes, names = self._snapshot.nodes, set(route.guards)
        if handler is None:
            called = self._callees(node, route.line, route.last_line)
        else:
            symbol = nodes[handler]
            called = self._callees(handler, symbol.line + 1, symbol.line_end)
            names |= self._peers.decorators(handler) if handler != node else set()
            names |= {name for name in _KNOWN if symbol.kind == "class" and name in symbol.signature}
        return {*filter(self._is_guard, names), *(nodes[n].name for n in called if self._denies(n, 1))}

    def relief(self, route: _Route) -> str | None:
        """What stands in for the guard, if anything does."""
        ground, hit = self._ground, route.hit
        for shared in ground.facts(int(self._snapshot.file_of[route.node]), "guarded"):
            applies = shared.router == hit.router and shared.line < hit.line and hit.path.startswith(shared.path)
            if applies and (name := next(filter(self._is_guard, shared.guards), None)):
                return f"line {shared.line} puts {name} before all of {hit.router}"
        inline = [fact for fact in ground.facts(route.node, "denies") if hit.line <= fact.line <= hit.last_line]
        if own := inline if route.handler is None else ground.facts(route.handler, "denies"):
            return f"it refuses by itself on line {own[0].line}"
        callers = [caller for caller, _ in call_sites(ground, route.node)] if route.handler != route.node else []
        if callers and all(self._installs_guard(caller) for caller in callers):
            return f"its caller {self._snapshot.nodes[callers[0]].qualname} installs a guard"
        return None

    def _installs_guard(self, node: int) -> bool:
        return any(self._is_guard(name) for fact in self._ground.facts(node, "guarded") for name in fact.guards)

    def _is_guard(self, name: str) -> bool:
        if name not in self._by_name:
            defined = (node for node in self._snapshot.named(name) if self._snapshot.nodes[node].parent >= 0)
            self._by_name[name] = name in _KNOWN or any(self._denies(node, _HELPER_DEPTH) for node in defined)
        return self._by_name[name]

    def _denies(self, node: int, depth: int) -> bool:
        symbol = self._snapshot.nodes[node]
        if any(self._ground.facts(part, "denies") for part in (node, *self._snapshot.members(node))):
            return True
        inner = self._snapshot.contents(node) if depth else ()
        called = (callee for part in inner for callee in self._callees(part, symbol.line, symbol.line_end))
        return any(self._denies(callee, depth - 1) for callee in called)

    def _callees(self, node: int, first: int, last: int) -> list[int]:
        edges, rows = self._snapshot.edges, self._snapshot.outgoing.of(node)
        rows = rows[(edges.relation[rows] == Relation.CALLS) & (edges.line[rows] >= first) & (edges.line[rows] <= last)]
        return [n for n in sorted(set(edges.target[rows].tolist())) if self._snapshot.nodes[n].kind == "function"]
