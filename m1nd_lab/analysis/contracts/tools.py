"""MCP tools that one repository declares and another calls."""

from collections import defaultdict
from collections.abc import Iterator

from m1nd_lab.analysis.contracts.model import Contract, End, Sources
from m1nd_lab.languages.endpoints import Invocation

_CALLING = ("call_tool", "callTool")
_DECLARING = ("tool", "registerTool", "NewTool")


def mcp_contracts(sources: Sources) -> Iterator[Contract]:
    declared: dict[str, list[End]] = defaultdict(list)
    used: list[tuple[str, End]] = []
    for path, calls in sources.invocations.items():
        for call in calls:
            receiver, _, word = call.callee.rpartition(".")
            if word in _CALLING and (name := _name_in(call)):
                used.append((name, sources.around(path, call.line)))
            elif word in _DECLARING and receiver and "mcp" in sources.content(path).lower():
                node = sources.annotated(path, call) if call.is_annotation else None
                end = sources.handler(path, call) if node is None else End(node, path, call.line)
                declared[_name_in(call) or ("" if node is None else sources.snapshot.nodes[node].name)].append(end)
    for name, user in used:
        home = sources.root_of(user.path)
        offers = [end for end in declared[name] if sources.is_product(end.path) or sources.root_of(end.path) == home]
        if len(offers) == 1 and sources.root_of(offers[0].path) != home:
            yield Contract("mcp_contract", name, user, offers[0])


def _name_in(call: Invocation) -> str:
    is_first = call.arguments and call.arguments[0].form == "string"
    return call.arguments[0].value if is_first else call.option("name")
