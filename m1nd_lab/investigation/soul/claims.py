"""The state of each claim: the worst of its anchors', and what the other claims make of it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from m1nd_lab.documents.soul import Statement
from m1nd_lab.investigation.soul.anchors import AnchorChecks, Checked, State
from m1nd_lab.store.record import Record

STATES: tuple[State, ...] = get_args(State)

_QUANTITY = re.compile(r"(?<![\w.#:/,-])(\d+(?:,\d{3})*) ((?:[a-zA-Z-]+ )?[a-z]{3,}s\b(?: (?:pass|fail|skip)\w*)?)")
# Of these the project has no one number.
_MEASURES = re.compile(r"(?:^| )(?:(?:milli)?seconds|minutes|hours|days|weeks|months|years|times|\w*bytes|lines)$")
_FIXED = ("path", "line-hint", "symbol", "git")
_RESTATING = 0.5  # The share of the shorter claim's words that the other has too.


class Judged(Record, frozen=True):
    claim: str
    section: str
    line: int
    state: State
    anchors: list[Checked]
    superseded_by: int | None = None  # The line of the later claim.

    @property
    def failed(self) -> Checked | None:
        return next((anchor for anchor in self.anchors if anchor.state == "evidence_stale"), None)


class Disagreement(Record, frozen=True):
    quantity: str
    values: list[int]
    lines: list[int]


def judged(
    statements: Sequence[Statement], checks: AnchorChecks, changed: Mapping[str, set[str]]
) -> tuple[list[Judged], list[Disagreement]]:
    """`changed` has, by section in lower case, the nodes whose source has changed since they were its evidence."""
    anchors = {s: checks.of(s.text, changed.get(s.section.lower(), ())) for s in statements if s.tissue == "verifiable"}
    later = dict(_restatements(anchors))
    disagreements = []
    for (quantity, _), stated in _quantities({s: found for s, found in anchors.items() if s not in later}).items():
        values = sorted({value for _, value, _ in stated})
        for statement, _, written in stated if len({statement for statement, *_ in stated}) > 1 else ():
            detail = f"it is given as {' and '.join(f'{value:,}' for value in values[:5])}"
            stale = Checked("consistency", written, "evidence_stale", "contradicted", detail)
            anchors[statement].append(stale if len(values) > 1 else Checked("consistency", written, "verified_fresh"))
        if len(values) > 1 and len(lines := sorted({statement.line for statement, *_ in stated})) > 1:
            disagreements.append(Disagreement(quantity, values, lines))
    claims = []
    for statement in statements:
        found = anchors.get(statement, [])
        states = [anchor.state for anchor in found] + [STATES[1]] * (statement in later)
        if statement.tissue == "declared":
            states = ["declared"]
        elif statement.tissue == "history" or not (found or statement.is_bullet):
            continue
        state = min(states, key=STATES.index, default=STATES[0])
        claims.append(Judged(statement.text, statement.section, statement.line, state, found, later.get(statement)))
    return claims, disagreements


def _resting_on(anchors: Sequence[Checked]) -> frozenset[str]:
    return frozenset(anchor.anchor for anchor in anchors if anchor.kind in _FIXED)


def _restatements(anchors: Mapping[Statement, Sequence[Checked]]) -> Iterator[tuple[Statement, int]]:
    earlier: dict[frozenset[str], list[tuple[Statement, set[str]]]] = defaultdict(list)
    for statement, found in anchors.items():
        if key := _resting_on(found):
            words = set(re.findall(r"[^\W\d]{3,}", re.sub(r"`[^`]*`", "", statement.text).lower())) - {"the", "and"}
            for other, others in earlier[key]:
                if len(words & others) >= _RESTATING * max(1, min(len(words), len(others))):
                    yield other, statement.line
            earlier[key].append((statement, words))


def _quantities(
    anchors: Mapping[Statement, Sequence[Checked]],
) -> dict[tuple[str, frozenset[str]], list[tuple[Statement, int, str]]]:
    """Two numbers are of one quantity if they count the same thing, in claims that rest on the same code or on none."""
    stated = defaultdict(list)
    for statement, found in anchors.items():
        for number in _QUANTITY.finditer(re.sub(r"`[^`]*`", "", statement.text)):
            if not _MEASURES.search(number[2]) and len(number[1]) < 20:
                key = number[2].lower(), _resting_on(found)
                stated[key].append((statement, int(number[1].replace(",", "")), number[0]))
    return stated
