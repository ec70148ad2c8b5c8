"""How far a node's record of defects lets one trust it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from m1nd_lab.analysis.pace import DAY
from m1nd_lab.graph.model import file_id
from m1nd_lab.graph.snapshot import Snapshot

Tier = Literal["high_risk", "medium_risk", "low_risk", "unknown"]

_LEAST_TRUST = 0.05
_LASTING_SHARE = 0.3  # Of a defect's weight, however old it is.
_HIGH_RISK_BELOW, _MEDIUM_RISK_BELOW = 0.4, 0.7


class Entry(NamedTuple):
    """One node of one report. `outcome` is `confirmed`, `partial` or `false_alarm`."""

    report: int
    time: float
    outcome: str
    suspicion: str
    node_id: str
    file_path: str


class Standing(NamedTuple):
    trust: float
    tier: Tier
    confirmed: int
    false_alarms: int
    partial: int
    density: float
    recency: float | None
    multiplier: float
    last_defect: Entry | None


def records(snapshot: Snapshot, ledger: Iterable[Entry]) -> dict[int, list[Entry]]:
    """Each node's reports, with those of what it holds. A report counts once, however many of its parts it names."""
    found: dict[int, dict[int, Entry]] = defaultdict(dict)
    for entry in ledger:
        node = snapshot.position(entry.node_id)
        # A file keeps the record of a function that has since been renamed or removed.
        pending = {snapshot.position(file_id(entry.file_path)) if node is None else node}
        while pending:
            if (holder := pending.pop()) is not None and entry.report not in found[holder]:
                found[holder][entry.report] = entry
                pending |= {snapshot.parent(holder), snapshot.owner(holder)}
    return {node: list(reports.values()) for node, reports in found.items()}


def standing(record: Sequence[Entry], now: float, half_life_days: float, risk_cap: float) -> Standing:
    confirmed, partial = (sum(entry.outcome == outcome for entry in record) for outcome in ("confirmed", "partial"))
    density = (confirmed + partial / 2) / len(record)
    last = max((entry for entry in record if entry.outcome != "false_alarm"), key=lambda e: e.time, default=None)
    recency = None if last is None else 0.5 ** (max(0.0, now - last.time) / DAY / half_life_days)
    weight = density * (_LASTING_SHARE + (1 - _LASTING_SHARE) * (recency or 0))
    trust = round(max(_LEAST_TRUST, 1 - weight), 3)
    tier: Tier = (
        "high_risk" if trust < _HIGH_RISK_BELOW else "medium_risk" if trust < _MEDIUM_RISK_BELOW else "low_risk"
    )
    false_alarms = len(record) - confirmed - partial
    return Standing(
        trust, tier, confirmed, false_alarms, partial, density, recency, min(1 + 2 * weight, risk_cap), last
    )
