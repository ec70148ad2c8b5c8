"""The runs of a folder, compared lane against lane. A loss counts as plainly as a win."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple, get_args

from m1nd_lab.refusal import Refusal
from m1nd_lab.rounds.scenarios.events import Measures, Run, tokens
from m1nd_lab.rounds.scenarios.scenario import ScenarioClass, read_json
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Facts, Picture, Table
from m1nd_lab.text.charts import BarGroup, Bars
from m1nd_lab.wording import as_markdown_text, counted

RUN_FILES = "*.run.json"
_CLASSES = get_args(ScenarioClass)


class Prices(NamedTuple):
    input_price_per_1m: float | None = None
    time_value_per_hour_usd: float | None = None
    tasks_per_day: float | None = None


class Compared(Record, frozen=True):
    """`saving` is the share of the manual tokens that was not spent. It is at most 0 for a lane that missed."""

    scenario: str
    scenario_class: str
    structural: bool
    manual_tokens: int
    m1nd_tokens: int
    saving: float
    answer_quality: str
    manual: Measures
    m1nd: Measures

    @property
    def charged(self) -> int:
        return self.m1nd_tokens if self.answer_quality == "correct" else max(self.m1nd_tokens, self.manual_tokens)


class Total(Record, frozen=True):
    name: str
    scenarios: int
    manual_tokens: int
    m1nd_tokens: int
    saving: float


class Projection(Record, frozen=True):
    """Of the mean scenario outside the recovery class. A negative figure is a cost."""

    token_usd_per_task: float | None
    time_usd_per_task: float | None
    usd_per_day: float | None


class Summary(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"scenarios": 1}

    schema: str = "m1nd-scenario-summary-v0"
    scenarios: list[Compared]
    classes: list[Total]
    total: Total | None
    losses: list[str]
    missed: list[str]
    recoveries: int
    recoveries_in_one_step: int
    tool_list_tokens: int | None
    cold_ms: dict[str, float]
    projection: Projection | None

    def blocks(self) -> list[Block]:
        def bars(title: str, rows: Sequence[Compared]) -> Picture:
            groups = [
                BarGroup(
                    row.scenario,
                    (row.m1nd_tokens, row.manual_tokens),
                    _verdict(row),
                    "good" if row.saving > 0 else "bad",
                )
                for row in rows
            ]
            return Picture("bars", Bars(title, ("m1nd Lab", "by hand, scripted"), groups))

        totals = [(t.name, t.scenarios, t.manual_tokens, t.m1nd_tokens, f"{t.saving:.0%}") for t in self._totals()]
        facts = {
            "recoveries in one step": f"{self.recoveries_in_one_step} of {self.recoveries}",
            "tokens of the tool list": self.tool_list_tokens,
            **{f"first index of {name}": f"{time / 1000:.1f} s" for name, time in self.cold_ms.items()},
            **(self.projection.to_dict() if self.projection else {}),
        }
        return [
            Table(("class", "scenarios", "by hand", "m1nd Lab", "saved"), totals),
            bars("Tokens", [row for row in self.scenarios if row.scenario_class != "recovery"]),
            bars("Tokens of the recoveries", [row for row in self.scenarios if row.scenario_class == "recovery"]),
            Facts(facts),
        ]

    def markdown(self) -> str:
        lines = ["| Scenario | Class | By hand | m1nd Lab | Saved |", "|---|---|---:|---:|---:|"]
        for row in self.scenarios:
            name = as_markdown_text(row.scenario) + " †" * row.structural
            cells = name, _spelled(row.scenario_class), f"{row.manual_tokens:,}", f"{row.m1nd_tokens:,}", _verdict(row)
            lines.append(f"| {' | '.join(cells)} |")
        for total in self._totals():
            lines.append(
                f"| **{total.name}** | | {total.manual_tokens:,} | {total.m1nd_tokens:,} | **{total.saving:.0%}** |"
            )
        return "\n".join(lines)

    def _totals(self) -> list[Total]:
        return [*self.classes, *filter(None, [self.total])]


def summary_of(folder: Path, prices: Prices) -> Summary:
    by_scenario: dict[str, dict[str, Run]] = defaultdict(dict)
    for run in (read_json(file, Run, "run of a scenario") for file in sorted(folder.glob(RUN_FILES))):
        by_scenario[run.scenario_id][run.lane] = run
    pairs = {id: lanes for id, lanes in by_scenario.items() if {"manual", "m1nd_warm"} <= lanes.keys()}
    fair = [lanes for lanes in pairs.values() if lanes["manual"].answer_quality == "correct"]
    if not fair:
        reason = f"{folder} has no scenario with both lanes, of which the manual one reached its answer."
        raise Refusal("path_not_found", reason, "Make some with: m1nd-lab bench run")
    rows = sorted((_compared(**lanes) for lanes in fair), key=lambda row: _CLASSES.index(row.scenario_class))
    outside, warm = [row for row in rows if row.scenario_class != "recovery"], [lanes["m1nd_warm"] for lanes in fair]
    recoveries = [row.m1nd for row in rows if row.scenario_class == "recovery"]
    total, missed = _total("all but recovery", outside), [r.scenario for r in rows if r.answer_quality != "correct"]
    spent = (
        f"; outside recovery it spent {abs(total.saving):.0%} {'fewer' if total.saving >= 0 else 'more'} tokens"
        if total
        else ""
    )
    listed = max((run.tool_list_chars or 0 for run in warm), default=0)
    left_out = sorted(by_scenario.keys() - {row.scenario for row in rows})
    return Summary(
        summary=f"m1nd Lab answered {len(rows) - len(missed)} of {counted(len(rows), 'scenario')}{spent}.",
        scenarios=rows,
        classes=[
            t for name in _CLASSES if (t := _total(_spelled(name), [r for r in rows if r.scenario_class == name]))
        ],
        total=total,
        losses=[row.scenario for row in rows if row.saving < 0],
        missed=missed,
        recoveries=len(recoveries),
        recoveries_in_one_step=sum(0 < one.false_start_count == one.recovery_followed for one in recoveries),
        tool_list_tokens=tokens(listed) or None,
        cold_ms={run.source_ref.partition(",")[0]: run.cold_ms for run in warm if run.cold_ms},
        projection=_projection(outside, prices),
        what_is_missing=[
            "The lanes are scripts, and say nothing of how an agent would work. No total includes the tool list.",
            *(f"{id} is left out: it lacks a lane, or its manual lane missed the answer." for id in left_out),
        ],
    )


def _compared(manual: Run, m1nd_warm: Run) -> Compared:
    by_hand, spent, quality = manual.measures.token_proxy, m1nd_warm.measures.token_proxy, m1nd_warm.answer_quality
    saving = 1 - spent / max(1, by_hand)
    return Compared(
        manual.scenario_id, manual.scenario_class, manual.structural, by_hand, spent,
        round(saving if quality == "correct" else min(saving, 0), 3), quality, manual.measures, m1nd_warm.measures,
    )  # fmt: skip


def _total(name: str, rows: Sequence[Compared]) -> Total | None:
    by_hand, spent = sum(row.manual_tokens for row in rows), sum(row.charged for row in rows)
    return Total(name, len(rows), by_hand, spent, round(1 - spent / max(1, by_hand), 3)) if rows else None


def _projection(rows: Sequence[Compared], prices: Prices) -> Projection | None:
    per_million, per_hour, per_day = prices
    if not rows or (per_million is None and per_hour is None):
        return None
    saved_tokens = sum(row.manual_tokens - row.charged for row in rows) / len(rows)
    times = [(row.manual.time_to_full_proof, row.m1nd.time_to_full_proof) for row in rows]
    saved_hours = sum(by_hand - own for by_hand, own in times if by_hand and own) / len(rows) / 3.6e6
    for_tokens = None if per_million is None else saved_tokens * per_million / 1e6
    for_time = None if per_hour is None else saved_hours * per_hour
    return Projection(
        for_tokens, for_time, None if per_day is None else ((for_tokens or 0) + (for_time or 0)) * per_day
    )


def _verdict(row: Compared) -> str:
    return f"{row.saving:.0%}" if row.answer_quality == "correct" else "missed"


def _spelled(name: str) -> str:
    return name.replace("_", " ")
