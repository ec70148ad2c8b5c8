"""Requests in one repository, matched to the routes of another by method and path."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from m1nd_lab.analysis.contracts.model import Contract, Sources
from m1nd_lab.analysis.contracts.routes import ANY_METHOD, Route, Routes
from m1nd_lab.languages.endpoints import HOLE, Invocation

_CLIENT = re.compile(r"(?i)(?:requests|httpx?|https|session|client|axios|api|ky|got|agent|reqwest|template|faraday)$")
_METHOD = re.compile(r"(?i)(get|post|put|patch|delete|head|options)(?:For\w+|\w*Json\w*|StringAsync|Async|Form)?")
_BY_ARGUMENT = ("request", "Request", "NewRequest", "NewRequestWithContext", "exchange")
_ADDRESS = re.compile(r"(?:https?:)?//([^/:]*)[^/]*(.*)", re.DOTALL)
_PRIVATE_HOST = re.compile(rf"[^.]*|127\..*|0\.0\.0\.0|.*{HOLE}.*|.*\.(?:local|localhost|internal|svc|test)")
_VARIABLE = re.compile(rf"[{HOLE}<{{*(\[]|^:")
_ANY = "*"


class _Match(NamedTuple):
    fixed: tuple[bool, ...]  # Which of the route's segments are spelled out. Servers prefer the earlier ones.
    route: Route


def api_contracts(sources: Sources) -> Iterator[Contract]:
    """A request that its own repository serves, or that several others do, is tied to none."""
    routes = Routes(sources)
    by_length: dict[int, list[tuple[tuple[str, ...], Route]]] = defaultdict(list)
    for route in routes.served:
        segments = _segments(route.template)
        by_length[len(segments)].append((segments, route))
    for request in (*routes.declared, *_requests(sources, routes)):
        wanted, home = _segments(request.template), sources.root_of(request.end.path)
        found = [
            _Match(tuple(part != _ANY for part in segments), route)
            for segments, route in by_length[len(wanted)]
            if route.methods & request.methods and _fits(wanted, segments)
            if sources.root_of(route.end.path) == home or sources.is_product(route.end.path)
        ]
        servers = {sources.root_of(match.route.end.path) for match in found}
        if len(servers) == 1 and home not in servers:
            best = max(match.fixed for match in found)
            for route in dict.fromkeys(match.route for match in found if match.fixed == best):
                path = "/".join(part for part in route.template.replace(HOLE, _ANY).split("/") if part)
                subject = f"{min(route.methods & request.methods).upper()} /{path}"
                yield Contract("api_contract", subject, request.end, route.end)


def _fits(request: tuple[str, ...], route: tuple[str, ...]) -> bool:
    pairs = list(zip(request, route, strict=True))
    return all(served in (asked, _ANY) for asked, served in pairs) and any(served != _ANY for _, served in pairs)


def _segments(template: str) -> tuple[str, ...]:
    parts = (part.lstrip("^").rstrip("$") for part in re.sub(r"\(\?P<\w+>[^)]*\)", HOLE, template).split("/"))
    return tuple(_ANY if _VARIABLE.search(part) else part for part in parts if part)


def _requests(sources: Sources, routes: Routes) -> Iterator[Route]:
    for path, calls in sources.invocations.items():
        makers = {call.kept_as: call for call in calls if call.kept_as}
        for position, call in enumerate(calls):
            if call.is_annotation or (path, position) in routes.defining:
                continue
            maker = makers.get(re.sub(r"^(?:self|this)\.", "", call.callee.rpartition(".")[0]))
            base = (maker.options.get("base_url") or maker.options.get("baseurl")) if maker else None
            if (asked := _asked(call, is_client=base is not None)) and (template := _path_in(asked[1], base)):
                yield Route(frozenset({asked[0]}), template, sources.around(path, call.line))


def _asked(call: Invocation, *, is_client: bool) -> tuple[str, str] | None:
    """The method and the address."""
    receiver, _, name = call.callee.rpartition(".")
    strings = [argument.value for argument in call.arguments if argument.form == "string"]
    is_client = is_client or bool(_CLIENT.search(receiver.removesuffix(".new")))
    address = next((text for text in (call.options.get("url", ""), *strings) if "/" in text), None)
    if name == "fetch" or call.callee in ("axios", "axios.request"):
        method = call.options.get("method", "get")
    elif name in _BY_ARGUMENT and (is_client or name.startswith("NewRequest")):
        written = " ".join(argument.value for argument in call.arguments if "/" not in argument.value)
        method = next((word for word in re.findall(r"[A-Z]+\b|[A-Z][a-z]+", written) if word.lower() in ANY_METHOD), "")
    elif name == "uri":
        method = receiver.rpartition(".")[2]
    else:
        method = found[1] if is_client and (found := _METHOD.fullmatch(name)) else ""
    return (method.lower(), address) if address and method.lower() in ANY_METHOD else None


def _path_in(address: str, base: str | None) -> str | None:
    """None for a public host, which nothing shows to be one of these repositories."""
    if base and "/" in base and not _ADDRESS.fullmatch(address):
        address = f"{base.rstrip('/')}/{address.lstrip('/')}"
    if found := _ADDRESS.fullmatch(address):
        address = found[2] if _PRIVATE_HOST.fullmatch(found[1]) else ""
    return re.split(r"[?#]", address.lstrip(HOLE))[0] or None
