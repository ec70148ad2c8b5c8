import time
from collections import Counter
from collections.abc import Callable
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from m1nd_lab.analysis.defects import Standing, Tier, records, standing
from m1nd_lab.graph.model import TYPE_KINDS, Node
from m1nd_lab.refusal import call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Row, Status
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.rows import NodeRow, node_fields
from m1nd_lab.wording import counted, quoted, spaced

Scope = Literal["file", "function", "class", "all"]
Order = Literal["trust_asc", "trust_desc", "defects_desc", "recency"]

_KINDS: dict[Scope, tuple[str, ...]] = {"file": ("file",), "function": ("function",), "class": TYPE_KINDS}
_NOUNS: dict[Scope, tuple[str, str]] = {
    "file": ("file", "files"),
    "function": ("function", "functions"),
    "class": ("class", "classes"),
    "all": ("node", "nodes"),
}
_ORDERS: dict[Order, Callable[[Standing], tuple[float, ...]]] = {
    "trust_asc": lambda found: (found.trust, -found.confirmed),
    "trust_desc": lambda found: (-found.trust, -found.false_alarms),
    "defects_desc": lambda found: (-found.confirmed, -found.partial, found.trust),
    "recency": lambda found: (-found.last_defect.time if found.last_defect else 0,),
}
_TIERS: tuple[Tier, ...] = ("high_risk", "medium_risk", "low_risk")
_FEW_EVENTS = 3


class TrustScore(NodeRow, frozen=True):
    """A node without events has the tier `unknown`, and no score."""

    trust_score: float | None = None
    tier: Tier = "unknown"
    event_count: int = 0
    defect_count: int = 0
    false_alarm_count: int = 0
    partial_count: int = 0
    defect_density: float | None = None
    recency_factor: float | None = None
    risk_multiplier: float | None = None
    last_defect_age_hours: float | None = None
    last_defect: str | None = None


class Totals(Record, frozen=True):
    """`unknown` counts the nodes in scope that have no events."""

    high_risk: int
    medium_risk: int
    low_risk: int
    unknown: int
    mean_trust: float | None


class Trusted(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"trust_scores": 1}

    trust_scores: list[TrustScore]
    totals: Totals

    def blocks(self) -> list[Block]:
        return [Listing([_row(score) for score in self.trust_scores])]


@verb(example={}, stages=("review", "diagnose"), cues="defects buggy record ledger unreliable confirmed")
def trust(
    context: Context,
    *,
    scope: Scope = "file",
    min_history: Annotated[int, Field(ge=0)] = 1,
    top_k: Annotated[int, Field(ge=1, le=500)] = 20,
    node_filter: PathRef | None = None,
    sort_by: Order = "trust_asc",
    decay_half_life_days: Annotated[float, Field(ge=0.001)] = 30,
    risk_cap: Annotated[float, Field(ge=1)] = 3.0,
) -> Trusted:
    """Where have defects been confirmed?

    Scores the reports that `learn` stored with `defect=true`, and nothing else: churn does not count. A file or class
    carries the reports on its contents. Code without a report is unknown, not safe.

    Args:
        scope: The kind of node to score, not a path. `class` is any type; `all` is each node that a report names.
        min_history: The fewest events that a node needs. 0 also lists the nodes that have none.
        top_k: The most nodes to return.
        node_filter: A prefix of the node's id, path or name.
        sort_by: `recency` puts the latest defect first.
        decay_half_life_days: The days in which a defect's recency halves.
        risk_cap: The highest `risk_multiplier`.
    """
    snapshot, ledger, now = context.snapshot, context.engine.feedback.ledger(), time.time()
    by_node, named, prefix = records(snapshot, ledger), {entry.node_id for entry in ledger}, node_filter or ""
    if prefix.startswith(("/", "./", "~")):
        prefix = context.scope(prefix) or ""
    in_scope = [
        position
        for position, node in enumerate(snapshot.nodes)
        if (node.kind in _KINDS[scope] if scope != "all" else node.id in named or position not in by_node)
        and any(name.startswith(prefix) for name in (node.id, node.file_path, f"{node.file_path}/", node.qualname))
    ]
    scored = {
        node: standing(by_node[node], now, decay_half_life_days, risk_cap)
        for node in in_scope
        if len(by_node.get(node, ())) >= max(1, min_history)
    }
    unknown = [node for node in in_scope if node not in by_node]
    order = sorted(scored, key=lambda node: _ORDERS[sort_by](scored[node])) + unknown * (min_history == 0)
    rows = [_score(snapshot.nodes[node], scored.get(node), now) for node in order[:top_k]]
    tiers = Counter(found.tier for found in scored.values())
    mean = round(sum(found.trust for found in scored.values()) / len(scored), 3) if scored else None

    gaps, (noun, nouns) = [], _NOUNS[scope]
    gone = sum(snapshot.position(node_id) is None for node_id in named)
    if gone:
        gaps.append(f"Gone from the graph: {counted(gone, 'reported node')}. A file that remains keeps their reports.")
    if thin := sum(0 < row.event_count < _FEW_EVENTS for row in rows):
        gaps.append(f"Fewer than {_FEW_EVENTS} events lie behind {counted(thin, 'score')}.")
    if scored:
        risks = ", ".join(f"{tiers[tier]:,} {spaced(tier)}" for tier in _TIERS if tiers[tier])
        summary = f"{counted(len(scored), noun, nouns)} with a record: {risks}; {len(unknown):,} unknown."
    elif ledger:
        within = f" under {quoted(prefix)}" * bool(prefix)
        summary = f"No {noun}{within} has {counted(max(1, min_history), 'event')} or more, of "
        summary += f"{counted(len({entry.report for entry in ledger}), 'report')} in the ledger."
    else:
        summary = "No defect has been reported, so the trust of all code is unknown."
        gaps.append("learn with defect=true records a confirmed bug or a false alarm; cross_verify finds drift.")
    answer = Trusted(
        summary=summary,
        trust_scores=rows,
        totals=Totals(tiers["high_risk"], tiers["medium_risk"], tiers["low_risk"], len(unknown), mean),
        what_is_missing=gaps,
    ).capped((len(rows), len(order), nouns))
    if scored:
        # The node that the report names says more than the head of its file.
        last = scored[order[0]].last_defect
        reported = snapshot.position(last.node_id) if last else None
        return answer.then(context.read_call(order[0] if reported is None else reported), "Read the first", "triaging")
    if by_node:
        return answer.then(call("trust", scope="all" if gone < len(named) else "file"), "Drop the limits", "blocked")
    return answer.then(call("cross_verify"), "Check the graph against the disk", "blocked")


def _score(node: Node, found: Standing | None, now: float) -> TrustScore:
    if found is None:
        return TrustScore(*node_fields(node))
    last, counts = found.last_defect, (found.confirmed, found.false_alarms, found.partial)
    return TrustScore(
        *node_fields(node), found.trust, found.tier, sum(counts), *counts, round(found.density, 3),
        None if found.recency is None else round(found.recency, 3), round(found.multiplier, 3),
        round(max(0.0, now - last.time) / 3600, 1) if last else None, last.suspicion if last else None,
    )  # fmt: skip


def _row(score: TrustScore) -> Row:
    note = "no events"
    if score.trust_score is not None:
        counts = {"confirmed": score.defect_count, "partial": score.partial_count, "false": score.false_alarm_count}
        events = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
        note = f"trust {score.trust_score:.2f} from {counted(score.event_count, 'event')} ({events})"
    line = None if score.kind == "file" else score.line
    quote = " ".join((score.last_defect or "").split())
    return Row(
        score.label, score.file_path, line, score.node_id, note, quote, [score.kind] * bool(line), score.trust_score,
        status=Status(spaced(score.tier)), shown_note=note + f"; the latest is {quoted(quote)}" * bool(quote),
    )  # fmt: skip
