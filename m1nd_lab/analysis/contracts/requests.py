"""The HTTP requests that a repository makes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from m1nd_lab.analysis.contracts.model import End, Sources
from m1nd_lab.analysis.contracts.routes import METHODS, Routes
from m1nd_lab.languages.endpoints import LIBRARY_CALL, Argument, Invocation
from m1nd_lab.languages.strings import HOLE

_WORDS = "|".join(METHODS)
_CLIENT = re.compile(r"(?i)(?:requests|httpx?|https|session|client|axios|api|ky|got|agent|reqwest|template|faraday)$")
_BY_NAME = re.compile(rf"(?i)({_WORDS})(?:For\w+|\w*Json\w*|StringAsync|Async|Form)?")
_BY_ARGUMENT = ("request", "Request", "NewRequest", "NewRequestWithContext", "exchange", "stream")
_METHOD_CONSTANT = re.compile(rf"(?:\w+(?:\.|::))*(?:Method)?(?=[A-Z])((?i:{_WORDS}))")
_ADDRESS = re.compile(r"(?:https?:)?//(?:[^/@]*@)?(\[[^\]]*\]|[^/:]*)([^/]*)(.*)", re.DOTALL)


class Request(NamedTuple):
    """`methods` and `template` are empty where they cannot be read. `host` is empty where none is written.

    Requests with the same `channel` go to one server. It is None where that cannot be told.
    """

    methods: frozenset[str]
    host: str
    template: str
    channel: tuple[str, ...] | None
    end: End


def requests_in(sources: Sources, routes: Routes) -> Iterator[Request]:
    for route in routes.declared:
        yield Request(route.methods, "", route.template, (route.end.path,), route.end)
    for path, calls in sources.invocations.items():
        for position, call in enumerate(calls):
            if call.is_annotation or (path, position) in routes.defining or (asked := _asked(call)) is None:
                continue
            method, address = asked
            base = call.options["baseurl"].value if "baseurl" in call.options else call.base
            if "/" not in address and base is None and not LIBRARY_CALL.fullmatch(call.callee):
                continue  # Such as `session.get("user")`.
            if base and not _ADDRESS.fullmatch(address):
                address = f"{base.rstrip('/')}/{address.lstrip('/')}" if address != HOLE else HOLE
            found = _ADDRESS.fullmatch(address)
            host, port, rest = found.groups() if found else (HOLE * address.startswith(HOLE), "", address)
            channel = None if HOLE in host + port else (path, call.callee.rpartition(".")[0], host, port)
            template = re.split(r"[?#]", rest.lstrip(HOLE))[0]
            yield Request(frozenset({method} - {""}), host.lower(), template, channel, sources.around(path, call.line))


def _asked(call: Invocation) -> tuple[str, str] | None:
    """The method and the address, if the call is a request."""
    receiver, _, name = call.callee.rpartition(".")
    is_client = call.base is not None or bool(_CLIENT.search(receiver.removesuffix(".new")))
    given = [argument for argument in call.arguments if argument.value not in ("ctx", "context.Background()")]
    is_axios = call.callee == "axios" or (call.base is not None and not receiver)
    is_configured = (
        name == "request" and is_client and "url" in call.options and (not given or "method" in call.options)
    )
    if name == "fetch" or is_axios or is_configured:
        method = _method_in(call.options["method"]) if "method" in call.options else "" if call.is_open else "get"
        given = [] if name != "fetch" and "url" in call.options and not _text(given).strip(HOLE) else given
    elif name in _BY_ARGUMENT and (is_client or name.startswith("NewRequest")):
        place = int(name == "exchange")
        written = call.options.get("method") if len(given) <= place else given.pop(place)
        method = _method_in(written) if written else ""
    elif name == "uri" and receiver.rpartition(".")[2].lower() in METHODS:
        method = receiver.rpartition(".")[2]
    elif is_client and (found := _BY_NAME.fullmatch(name)):
        method = found[1]
    else:
        return None
    return method.lower(), _text(given or [call.options[key] for key in ("url",) if key in call.options])


def _text(arguments: list[Argument]) -> str:
    return arguments[0].value if arguments and arguments[0].form == "string" else HOLE


def _method_in(argument: Argument) -> str:
    if argument.form == "string":
        return argument.value if argument.value.lower() in METHODS else ""
    return found[1] if (found := _METHOD_CONSTANT.fullmatch(argument.value)) else ""
