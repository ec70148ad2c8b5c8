import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, get_args

from msgspec.structs import replace
from pydantic import BeforeValidator, ConfigDict, Field

from m1nd_lab.investigation.authority import Need
from m1nd_lab.investigation.runtime.heat import BOOST_STRENGTH, Usage
from m1nd_lab.investigation.runtime.mapping import Fit, SpanMapper, Strategy
from m1nd_lab.investigation.runtime.otlp import documents_in, flattened
from m1nd_lab.refusal import call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Row
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, Fields, verb
from m1nd_lab.verbs.risk.heated import HotNode, heat_blocks, hot_node
from m1nd_lab.wording import clipped, counted, label_of, quoted

MOST_SPANS = 50_000
_LARGEST_EXPORT = 64 * 2**20
_MOST_HOT_NODES, _MOST_UNMAPPED, _MOST_CANDIDATES = 200, 50, 3
_MOST_REPEATED = 10  # Spans that a next call may spell out again.
_Text = Annotated[str, Field(max_length=10_000)]


class Span(Fields):
    """The samples that fit one node count as one entry, as the spans of an OTLP export do."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: Annotated[_Text, Field(min_length=1)]
    duration_us: Annotated[int, Field(ge=0, le=10**15)]
    count: Annotated[int, Field(ge=0, le=10**15)] = 1
    is_error: bool = False
    attributes: dict[str, _Text] | None = None
    parent: _Text | None = None
    is_sample: bool = False

    def usage(self) -> Usage:
        longest = self.duration_us if self.count else 0
        return Usage(self.count, self.count * self.is_error, self.count * self.duration_us, longest)


def _as_spans(given: Any) -> Any:
    """Only a path object is read, so no MCP client can have a file opened."""
    if isinstance(given, os.PathLike):
        given = _read(Path(given).expanduser())
    if isinstance(given, bytes):
        given = given.decode("utf-16" if given[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8", errors="replace")
    if isinstance(given, str):
        if not given.lstrip("\ufeff \t\r\n").startswith(("{", "[")):
            raise ValueError("text must be JSON; from Python, a file is given as a pathlib.Path")
        given = [item for value in documents_in(given) for item in (value if isinstance(value, list) else [value])]
    items = [given] if isinstance(given, Mapping) else given
    spans = flattened(items) if isinstance(items, list | tuple) else items
    if isinstance(spans, list) and len(spans) > MOST_SPANS:
        raise ValueError(f"it holds {len(spans):,} spans, and a batch may have {MOST_SPANS:,}")
    return spans


def _read(file: Path) -> bytes:
    try:
        if not file.is_file() or file.stat().st_size > _LARGEST_EXPORT:
            raise ValueError(f"it is no file of at most {_LARGEST_EXPORT >> 20} MB")
        return file.read_bytes()
    except OSError as error:
        raise ValueError(f"it cannot be read: {error.strerror}") from None


class UnmappedSpan(Record, frozen=True):
    """All the spans that share a name and a reason. `index` is the first one's."""

    name: str
    reason: str
    index: int
    spans: int
    candidates: list[str]

    def row(self) -> Row:
        note = self.reason + f" ({self.spans:,} spans)" * (self.spans > 1)
        labels = [label_of(node_id) for node_id in self.candidates]
        named = ", ".join(labels if len(set(labels)) == len(labels) else self.candidates)
        return Row(clipped(self.name, 100), note=note + f", such as {named}" * bool(named))


class Overlaid(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"hot_nodes": 2, "spans_unmapped": 1}

    hot_nodes: list[HotNode] = []
    spans_unmapped: list[UnmappedSpan] = []
    spans_processed: int
    spans_mapped: int
    boosts_applied: int = 0
    service_name: str
    fitting_strategy: Strategy | None = None

    def blocks(self) -> list[Block]:
        title = f"Spans that heat nothing ({self.spans_processed - self.spans_mapped:,})"
        return [*heat_blocks(self.hot_nodes, "Hottest"), Listing([span.row() for span in self.spans_unmapped], title)]


@verb(
    example={"spans": [{"name": "{node}", "duration_us": 5200, "count": 40}]},
    stages=("diagnose", "operate"),
    cues="hot slow failing latency performance production telemetry opentelemetry otlp spans profile heat runtime",
    writes="session",
    approval=Approval("every call", lambda *_: Need("scoped", "Letting runtime spans shift everyone's rankings")),
)
def runtime_overlay(
    context: Context,
    spans: Annotated[list[Span], BeforeValidator(_as_spans)],
    *,
    service_name: Annotated[str, Field(max_length=200)] = "",
    mapping_strategy: Strategy = "label_match",
    boost_strength: Annotated[float, Field(ge=0, le=1)] = BOOST_STRENGTH,
) -> Overlaid:
    """Which code is hot, slow or failing when it runs?

    Ties spans to nodes. Their heat lifts `seek` and `activate` until the session ends or their code changes, and each
    batch cools the earlier ones. A span that fits several nodes heats none. Spans add no edges.

    Args:
        spans: Up to 50,000 of {name, duration_us, count, is_error, attributes, parent}, or an OTLP JSON export: as
            data, as text, or from Python as a `Path`.
        service_name: The service that they come from. Spans that name another are left out.
        mapping_strategy: Match `name` with symbol names (`label_match`), use the `code.*` attributes
            (`code_attribute`), or take `name` as a node id (`exact_id`).
        boost_strength: How much the hottest code gains in rankings. 0 leaves them alone.
    """
    snapshot, mapper = context.snapshot, SpanMapper(context.snapshot, context.content)
    fits = _with_source(context, _fits(mapper, spans, mapping_strategy, service_name))
    mapped, unmapped = sum(not fit.reason for fit in fits), _unmapped(context, spans, fits)
    fitting = _better_strategy(context, mapper, spans, service_name, mapped) if unmapped else None
    answer = Overlaid(
        summary="There is no span in this batch.",
        spans_unmapped=unmapped[:_MOST_UNMAPPED],
        spans_processed=len(spans),
        spans_mapped=mapped,
        service_name=service_name,
        fitting_strategy=fitting,
        what_is_missing=[f"More of these spans fit with mapping_strategy={fitting}."] if fitting else [],
    )
    unmapped_count = _MOST_UNMAPPED, len(unmapped), "unmapped names"
    if not spans:
        return answer.then(call("help", tool_name="runtime_overlay"), "See what a span looks like", "blocked")
    if not mapped:
        summary = f"None of {counted(len(spans), 'span')} fits a node by {mapping_strategy}, so nothing changed."
        answer = replace(answer, summary=summary).capped(unmapped_count)
        if fitting and len(spans) <= _MOST_REPEATED:
            return answer.then(context.retry(mapping_strategy=fitting), f"Map them by {fitting}", "blocked")
        query = unmapped[0].name.strip()[:200] or "span"
        return answer.then(call("search", query=query), "Find where the span is made", "blocked")

    added = _added(spans, fits)
    hot = context.engine.observations.add_spans(added, context.anchors, boost_strength)
    order = sorted(hot, key=lambda node: (-round(hot[node][0], 4), -hot[node][1].total_us, node))
    rows = [hot_node(snapshot.nodes[node], *hot[node], knows_own_time=False) for node in order[:_MOST_HOT_NODES]]
    summary = f"{mapped:,} of {counted(len(spans), 'span')}" + f" from {quoted(service_name)}" * bool(service_name)
    summary += f" mapped to {counted(len(added), 'node')}; the hottest is {rows[0].label}"
    if hot[failing := max(order, key=lambda node: hot[node][1].errors)][1].errors:
        summary += f", and {snapshot.nodes[failing].qualname} fails most"
    boosted = sum(heat > 0 for heat, _ in added.values()) if boost_strength else 0
    answer = replace(answer, summary=f"{summary}.", hot_nodes=rows, boosts_applied=boosted)
    answer = answer.capped((len(rows), len(hot), "hot nodes"), unmapped_count)
    return answer.then(context.read_call(order[0]), f"Read {rows[0].label}", "triaging")


def _fits(mapper: SpanMapper, spans: Sequence[Span], strategy: Strategy, service_name: str) -> list[Fit]:
    return [
        Fit([], f"it is of the service {clipped(service, 60)}")
        if service_name and (service := (span.attributes or {}).get("service.name", service_name)) != service_name
        else mapper.fit(strategy, span.name, span.attributes or {})
        for span in spans
    ]


def _with_source(context: Context, fits: Sequence[Fit]) -> list[Fit]:
    """A pinned graph may hold code that the disk lacks, and heat is tied to source."""
    nodes = (context.snapshot.nodes[node] for node in {node for fit in fits if not fit.reason for node in fit.nodes})
    gone = {context.snapshot.position(node.id) for node in nodes if not context.anchors.now(node.id, node.file_path)}
    return [fit if fit.reason or gone.isdisjoint(fit.nodes) else Fit(fit.nodes, "its source is gone") for fit in fits]


def _better_strategy(
    context: Context, mapper: SpanMapper, spans: Sequence[Span], service_name: str, mapped: int
) -> Strategy | None:
    counts: dict[Strategy, int] = {
        strategy: sum(not fit.reason for fit in _with_source(context, _fits(mapper, spans, strategy, service_name)))
        for strategy in get_args(Strategy)
    }
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] > mapped else None


def _unmapped(context: Context, spans: Sequence[Span], fits: Sequence[Fit]) -> list[UnmappedSpan]:
    """The commonest first."""
    firsts, counts = dict[tuple[str, str], int](), Counter[tuple[str, str]]()
    for index, (span, fit) in enumerate(zip(spans, fits, strict=True)):
        if fit.reason:
            firsts.setdefault((span.name, fit.reason), index)
            counts[span.name, fit.reason] += 1
    nodes = context.snapshot.nodes
    return [
        UnmappedSpan(
            clipped(name, 300), clipped(reason, 200), index, count,
            [nodes[node].id for node in fits[index].nodes[:_MOST_CANDIDATES]],
        )
        for (name, reason), count in counts.most_common()
        for index in (firsts[name, reason],)
    ]  # fmt: skip


def _added(spans: Sequence[Span], fits: Sequence[Fit]) -> dict[int, tuple[float, Usage]]:
    """Each node's new heat and usage."""
    entries: dict[tuple[int, int], Usage] = defaultdict(Usage)
    for index, (span, fit) in enumerate(zip(spans, fits, strict=True)):
        if not fit.reason:
            entries[fit.nodes[0], -1 if span.is_sample else index] += span.usage()
    added: dict[int, tuple[float, Usage]] = {}
    for (node, _), usage in entries.items():
        heat, before = added.get(node, (0.0, Usage()))
        added[node] = heat + usage.heat, before + usage
    return added
