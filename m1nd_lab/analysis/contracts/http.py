"""Requests in one repository, matched to the routes of another by host, method and path."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from m1nd_lab.analysis.contracts.model import Contract, End, Sources
from m1nd_lab.analysis.contracts.requests import Request, requests_in
from m1nd_lab.analysis.contracts.routes import Route, Routes
from m1nd_lab.analysis.contracts.services import host_key, roots_by_host
from m1nd_lab.languages.strings import HOLE

_ANY_HOST = re.compile(r"127\..*|0\.0\.0\.0|host\.docker\.internal")
_PRIVATE_HOST = re.compile(rf"[^.]*|.*{HOLE}|.*\.(?:local|localhost|internal|svc|test)")
_VARIABLE = re.compile(rf"[{HOLE}<{{*(\[]|^:")
_COMMONPLACE = re.compile(
    r"(?i)[-_]*(?:api|v\d+|actuator|health(?:z|[-_]?check)?|live(?:z|ness)?|read(?:yz?|iness)|ping|metrics|stat(?:us|s)"
    r"|version|info|log(?:in|out)|sign[-_]?(?:in|out|up)|o?auth2?|token|graphql|docs|(?:openapi|swagger)\.json|\*|)"
)
_ANY = "*"


class Traffic(NamedTuple):
    """The links, and what is left in product code: requests without a route, and routes without a request."""

    contracts: list[Contract]
    unmatched_requests: list[End]
    unused_routes: list[End]


def api_traffic(sources: Sources) -> Traffic:
    """A request that its own repository serves, or that several others do, is tied to none."""
    routes = Routes(sources)
    matcher = _Matcher(sources, routes.served, roots_by_host(sources))
    matches = [(request, matcher.routes_of(request)) for request in requests_in(sources, routes)]
    proven = {
        (request.channel, sources.root_of(route.end.path))
        for request, found in matches
        for route in found
        if request.channel and not _is_commonplace(route)
    }
    contracts, unmatched, used = [], [], set()
    for request, found in matches:
        home, is_matched = sources.root_of(request.end.path), False
        for route in found:
            server = sources.root_of(route.end.path)
            is_shown = matcher.named(request.host) is not None or (request.channel, server) in proven
            if server == home or is_shown or not _is_commonplace(route):
                is_matched = True
                used.add(route.end)
                if server != home:
                    contracts.append(Contract("api_contract", _subject(request, route), request.end, route.end))
        if not is_matched and sources.is_product(request.end.path):
            unmatched.append(request.end)
    unused = dict.fromkeys(route.end for route in routes.served if sources.is_product(route.end.path))
    return Traffic(contracts, unmatched, [end for end in unused if end not in used])


class _Matcher:
    def __init__(self, sources: Sources, served: list[Route], hosts: Mapping[str, set[str]]) -> None:
        self._sources = sources
        self._hosts = hosts
        self._by_length: dict[int, list[tuple[tuple[str, ...], Route]]] = defaultdict(list)
        for route in served:
            segments = _segments(route.template)
            self._by_length[len(segments)].append((segments, route))

    def named(self, host: str) -> set[str] | None:
        """The roots that a host stands for, or None if it may be any. A public one stands for none."""
        name = host.partition(".")[0] if _PRIVATE_HOST.fullmatch(host) else None
        if _ANY_HOST.fullmatch(host) or name in ("", "localhost", "[::1]") or HOLE in (name or ""):
            return None
        return self._hosts.get(host_key(name or host), set())

    def routes_of(self, request: Request) -> list[Route]:
        """The most specific ones, of the request's own repository or else of the only one that has any."""
        sources, wanted, named = self._sources, _segments(request.template), self.named(request.host)
        home = sources.root_of(request.end.path)
        by_server: dict[str, dict[Route, tuple[bool, ...]]] = defaultdict(dict)
        for segments, route in self._by_length[len(wanted)]:
            if route.methods & request.methods and _fits(wanted, segments):
                server = sources.root_of(route.end.path)
                if (named is None or server in named) and (server == home or sources.is_product(route.end.path)):
                    # Servers prefer the route whose earlier segments are spelled out.
                    by_server[server][route] = tuple(part != _ANY for part in segments)
        found = next(iter(by_server.values())) if len(by_server) == 1 else by_server.get(home, {})
        return [route for route, fixed in found.items() if fixed == max(found.values())]


def _is_commonplace(route: Route) -> bool:
    return all(_COMMONPLACE.fullmatch(part) for part in _segments(route.template))


def _subject(request: Request, route: Route) -> str:
    path = "/".join(part for part in route.template.replace(HOLE, _ANY).split("/") if part)
    return f"{min(route.methods & request.methods).upper()} /{path}"


def _fits(request: tuple[str, ...], route: tuple[str, ...]) -> bool:
    pairs = list(zip(request, route, strict=True))
    return all(served in (asked, _ANY) for asked, served in pairs) and any(served != _ANY for _, served in pairs)


def _segments(template: str) -> tuple[str, ...]:
    parts = (part.lstrip("^").rstrip("$") for part in re.sub(r"\(\?P<\w+>[^)]*\)", HOLE, template).split("/"))
    return tuple(_ANY if _VARIABLE.search(part) else part for part in parts if part)
