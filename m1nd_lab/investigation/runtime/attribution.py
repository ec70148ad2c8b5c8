"""From a trace to calls between nodes, with no edge that the stack does not bear out."""

import inspect
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple

from m1nd_lab.graph.model import Node
from m1nd_lab.investigation.anchors import Anchors
from m1nd_lab.investigation.runtime.heat import Usage
from m1nd_lab.investigation.runtime.placing import Placer
from m1nd_lab.investigation.runtime.tracer import SUSPENDS, Ran, Stack, Trace

# `wrapped`: the line names the target, and wrappers lie between. `relayed`: such a wrapper's own call of the target.
How = Literal["direct", "wrapped", "relayed"]
_ANSWER_BY_RAISING = ("__next__", "__anext__", "__getattr__")
_MICROSECONDS = 1e6


class SeenSite(NamedTuple):
    source: str
    line: int
    target: str
    how: How


@dataclass
class Attributed:
    """By node id. `without_caller` counts calls that no line of the project can be held to."""

    nodes: dict[str, Node] = field(default_factory=dict)
    usage: dict[str, Usage] = field(default_factory=lambda: defaultdict(Usage))
    sites: Counter[SeenSite] = field(default_factory=Counter)
    without_caller: int = 0
    outdated: list[str] = field(default_factory=list)


def attribute(trace: Trace, anchors: Anchors) -> Attributed:
    placer, found = Placer(anchors), Attributed()
    for ran in trace.ran:
        if placed := placer.place(ran):
            node, own = placed.node, ran.own * _MICROSECONDS
            found.nodes[node.id] = node
            if placed.is_its_function and ran.calls:
                errors = 0 if node.name in _ANSWER_BY_RAISING else ran.errors
                usage = Usage(ran.calls, errors, ran.total * _MICROSECONDS, ran.longest * _MICROSECONDS, own)
                found.usage[node.id] += usage
            elif node.kind == "function":
                found.usage[node.id] += Usage(own_us=own)
    callers = _Callers(placer, anchors)
    for stack, count in trace.stacks.items():
        if (placed := placer.place(stack[0])) and placed.is_its_function:
            sites = list(callers.sites(stack, placed.node))
            found.sites.update(dict.fromkeys(sites, count))
            found.without_caller += count * (not sites)
    found.usage = {node_id: usage for node_id, usage in found.usage.items() if usage.calls}
    found.outdated = sorted(placer.outdated)
    return found


class _Frame(NamedTuple):
    node: Node
    line: int
    text: str


class _Callers:
    def __init__(self, placer: Placer, anchors: Anchors) -> None:
        self._placer, self._anchors = placer, anchors
        self._frame = cache(self._frame_at)

    def sites(self, stack: Stack, target: Node) -> Iterator[SeenSite]:
        if target.name == "__del__":  # The collector runs it under whichever line comes next.
            return
        frames = [ran and self._frame(ran, at) for ran, at in zip(stack[1::2], stack[2::2], strict=True)]
        nearest: _Frame | None = frames[0] if frames else None
        mention = _mention(target.qualname)
        if nearest and (mention.search(nearest.text) or f".{target.name}(" in nearest.text):
            yield SeenSite(nearest.node.id, nearest.line, target.id, "direct")
            return
        naming = None
        for frame in filter(None, frames):
            if mention.search(frame.text):
                naming = frame
            if naming or frame.node.name == target.name:  # Further up, the name would mean this namesake.
                break
        if naming:
            yield SeenSite(naming.node.id, naming.line, target.id, "wrapped")
        # A generator starts under the code that first reads it, which need not be the code that called it.
        is_only_read = stack[0].code.co_flags & SUSPENDS & ~inspect.CO_COROUTINE and not target.name.startswith("__")
        if nearest and not is_only_read:
            yield SeenSite(nearest.node.id, nearest.line, target.id, "relayed" if naming else "direct")

    def _frame_at(self, ran: Ran, instruction: int) -> _Frame | None:
        placed = self._placer.place(ran)
        line = next((line for start, end, line in ran.code.co_lines() if start <= instruction < end), None)
        if placed is None or not line:
            return None
        line += placed.shift
        lines = self._anchors.source(placed.node.file_path)[1]
        return _Frame(placed.node, line, "".join(lines[line - 1 : line]))


@cache
def _mention(qualname: str) -> re.Pattern[str]:
    """A call of a function by its name, or a use of it as an attribute. A constructor goes by its class's name."""
    parts = qualname.split(".")
    name = re.escape(parts[-2] if len(parts) > 1 and parts[-1] in ("__init__", "__new__") else parts[-1])
    return re.compile(rf"\b{name}\s*\(|\.{name}\b")
