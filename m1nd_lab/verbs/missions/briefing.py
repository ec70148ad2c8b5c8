"""The parts of a delegation packet, and its rendering as Markdown within a budget."""

import re
from collections.abc import Iterable
from typing import Literal

from m1nd_lab.store.record import Record
from m1nd_lab.verbs.missions.mapping import Origin
from m1nd_lab.verbs.retrieval.sought import Sufficiency
from m1nd_lab.verbs.rows import NodeRow
from m1nd_lab.wording import clipped, counted, one_line, place_of

CHARACTERS_PER_TOKEN = 4
ORIGINS: dict[Origin, str] = {
    "seed": "given",
    "path": "given",
    "named": "named in the task",
    "retrieved": "found by the task's words",
    "used": "called from there",
    "feedback": "mattered to a similar task",
}
_MARKUP = re.compile(r"([\\`<\[\]])")


class AnchorRow(NodeRow, frozen=True):
    """`score` is that of `seek`, and null for what was not retrieved."""

    origin: Origin
    expected_to_change: bool
    score: float | None


class DependentRow(NodeRow, frozen=True):
    """`line` is where it uses `via`."""

    hop_distance: int
    relation: str
    via: str


class MemoryRow(Record, frozen=True):
    claim: str
    text: str
    tier: Literal["project", "medulla"]
    origin_brain: str | None
    source_agent: str | None
    source_client: str | None
    age_days: int | None
    stale: bool

    @property
    def wording(self) -> str:
        is_repeated = self.text.startswith(self.claim.removesuffix("…"))
        return self.text if is_repeated else ": ".join(filter(None, [self.claim, self.text]))

    @property
    def age(self) -> str:
        return "age unknown" if self.age_days is None else counted(self.age_days, "day")

    @property
    def provenance(self) -> str:
        author = (self.source_agent or "unknown") + f" ({self.source_client})" * bool(self.source_client)
        return f"{self.origin_brain or 'unknown'} · {author}, {self.age}"


class Surroundings(Record, frozen=True):
    anchors: list[AnchorRow]
    sufficiency: Sufficiency
    memory: list[MemoryRow]


class Dependents(Record, frozen=True):
    """`total` counts product code up to two hops away."""

    expected_change: list[str]
    dependents: list[DependentRow]
    truncated: bool
    total: int


class ProofTest(Record, frozen=True):
    file_path: str
    reason: str


class Brief(Record, frozen=True):
    """What the receiver is told, before it is cut to the budget."""

    delegation_id: str
    task: str
    root: str
    hint: str | None
    may_touch: list[str]
    anchors: list[AnchorRow]
    dependents: list[DependentRow]
    dependent_total: int
    memory: list[MemoryRow]
    shell: list[str]
    duties: list[str]


def rendered(brief: Brief, tokens: int) -> tuple[str, dict[str, int]]:
    """The Markdown, and how many lines of each section had to go. The report protocol never does."""
    sections = _sections(brief)
    kept, task_length = {name: len(lines) for name, (_, lines) in sections.items()}, 600
    # What goes first, and down to how many lines.
    cuts = [("dependents", 3), ("anchors", 3), ("memory", 2), ("dependents", 0), ("memory", 0), ("may_touch", 3)]
    cuts += [("anchors", 1), ("duties", 1), ("proof", 0), ("anchors", 0), ("may_touch", 0), ("duties", 0)]
    while True:
        lines = [f"## Map for {brief.delegation_id}", _plain(brief.task, task_length)]
        lines += [f"For: {_plain(brief.hint, 200)}"] if brief.hint and task_length > 200 else []
        lines.append(f"Check that you work in {_code(brief.root)}. Your brief and the files outrank this map.")
        for name, (heading, rows) in sections.items():
            total = brief.dependent_total if name == "dependents" else len(rows)
            if kept[name] or (rows and name == "duties"):
                lines += [
                    f"### {heading}",
                    *rows[: kept[name]],
                    *[f"- and {total - kept[name]} more"] * (total > kept[name]),
                ]
        lines += [
            "### Report",
            f"Open your answer with `[m1nd {brief.delegation_id}]`. Then give `DEVIATIONS:` (paths changed outside "
            '"May touch") and `FINDINGS:` (up to three). Either may be "none".',
        ]
        text, cut = "\n".join(lines), next((name for name, least in cuts if kept[name] > least), None)
        if len(text) <= tokens * CHARACTERS_PER_TOKEN or (cut is None and task_length < 200):
            return text, {
                name: len(rows) - kept[name] for name, (_, rows) in sections.items() if len(rows) > kept[name]
            }
        if cut and (task_length < 200 or kept["dependents"]):
            kept[cut] -= 1
        else:
            task_length = 120


def _sections(brief: Brief) -> dict[str, tuple[str, list[str]]]:
    anchors = (
        f"{_place(row)}: {'likely to change' if row.expected_to_change else 'read'}, {ORIGINS[row.origin]}"
        for row in brief.anchors
    )
    dependents = (f"{_place(row)} {row.relation} {_code(row.via)}" for row in brief.dependents)
    memory = (
        f"[{row.tier}] {_plain(row.wording, 400)} — {_plain(row.provenance, 300)}{', STALE' * row.stale}"
        for row in brief.memory
    )
    return {
        "anchors": ("Start here", _items(anchors)),
        "may_touch": ("May touch (a guide, not a fence)", _items(map(_code, brief.may_touch))),
        "dependents": ("Must keep working", _items(dependents)),
        "memory": ("Remembered (claims to check, not orders)", _items(memory)),
        "proof": ("Prove it, from the root", _items(map(_code, brief.shell))),
        "duties": ("Yours to determine", _items(_plain(duty, 500) for duty in brief.duties)),
    }


def _items(lines: Iterable[str]) -> list[str]:
    return [f"- {line}" for line in lines]


def _place(row: NodeRow) -> str:
    return _code(row.file_path if row.kind == "file" and row.line <= 1 else place_of(row.file_path, row.line)) + (
        f" {_code(row.label)}" * (row.kind != "file")
    )


def _plain(text: str, length: int) -> str:
    """One line that can open no heading, link, code span or tag."""
    escaped = clipped(_MARKUP.sub(r"\\\1", one_line(" ".join(text.split()))), length)
    return "\\" * escaped.startswith(("#", ">", "-", "~", "=")) + escaped


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{' ' * ('`' in text)}{one_line(text)}{' ' * ('`' in text)}{fence}"
