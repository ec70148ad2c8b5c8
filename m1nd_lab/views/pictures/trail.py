"""A trail's timeline: a lane per participant, with time running down. A long one folds its runs of calls."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

from markupsafe import Markup

from m1nd_lab.investigation.callers import OWNER_NAME, signed
from m1nd_lab.verbs.memory.trail_rows import ClaimRow, StepRow, Timeline
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page, section
from m1nd_lab.views.people import badge, clock, colour
from m1nd_lab.wording import counted

_MOST_LANES = 5  # Further participants share the last.
_SHOWN_WHOLE = 16
_SHORTEST_FOLD, _LONGEST_FOLD = 3, 60
_LAST_UNFOLDED = 3
_VERBS_IN_A_FOLD = 3


@dataclass(frozen=True)
class Mark:
    """A step, a claim, or a step with the claim that it wrote."""

    step: StepRow | None
    claim: ClaimRow | None
    lane: int
    tone: str
    clock: str
    who: str | None  # Only in a lane that several share.

    @property
    def stale(self) -> bool:
        return self.claim.stale if self.claim else bool(self.step and self.step.stale_nodes)


@dataclass(frozen=True)
class Lane:
    badge: Markup
    tone: str
    marks: list[tuple[float, Mark]]  # Each with its place along the whole trail, in percent.


@dataclass(frozen=True)
class Share:
    """What one lane holds of a folded run."""

    lane: int
    tone: str
    calls: str
    verbs: str
    stale: int


def draw(page: Page, number: int, trail: Timeline, state: BlockState) -> Markup:
    if not trail.steps and not trail.claims:
        return Markup()
    return section(number, lanes(trail.steps, trail.claims, live=page.live))


def lanes(steps: Sequence[StepRow], claims: Sequence[ClaimRow], *, live: bool) -> Markup:
    pairs = _in_order(steps, claims)
    people = Counter((signed(by), by.client) for by, _, _ in pairs)
    own = [person for person, _ in people.most_common(_MOST_LANES - (len(people) > _MOST_LANES))]
    own = sorted((person for person in people if person in own), key=lambda person: person[0] != OWNER_NAME)
    marks = []
    for by, step, claim in pairs:
        person = signed(by), by.client
        lane, who = (own.index(person), None) if person in own else (len(own), person[0])
        marks.append(Mark(step, claim, lane, colour(by.client), clock(by.time), who))
    heads = [(badge(client, name), colour(client)) for name, client in own]
    heads += [(badge(OWNER_NAME, f"{len(people) - len(own)} others"), OWNER_NAME)] * (len(people) > len(own))
    placed = [(round(100 * (position + 0.5) / len(marks), 2), mark) for position, mark in enumerate(marks)]
    drawn = [Lane(*head, [pair for pair in placed if pair[1].lane == lane]) for lane, head in enumerate(heads)]
    is_long = len(marks) > _SHOWN_WHOLE
    return render("trail.html", "timeline", drawn, _folded(marks) if is_long else [([], marks)], marks, is_long, live)


def _in_order(
    steps: Sequence[StepRow], claims: Sequence[ClaimRow]
) -> list[tuple[StepRow | ClaimRow, StepRow | None, ClaimRow | None]]:
    unplaced = dict(enumerate(claims))
    written = {(claim.seq, claim.author): number for number, claim in unplaced.items() if claim.seq}
    rows: list[tuple[StepRow | ClaimRow, StepRow | None, ClaimRow | None]] = [
        (step, step, unplaced.pop(written.get((step.seq, step.author), -1), None) if step.verb == "note" else None)
        for step in steps
    ]
    rows += [(claim, None, claim) for claim in unplaced.values()]
    return sorted(rows, key=lambda row: datetime.fromisoformat(row[0].time))


def _folded(marks: Sequence[Mark]) -> list[tuple[list[Share], Sequence[Mark]]]:
    """Groups of marks, each with what stands for it while it is folded. Claims and the last steps always show."""
    groups: list[tuple[list[Share], Sequence[Mark]]] = []
    for is_claim, found in groupby(marks[:-_LAST_UNFOLDED], key=lambda mark: mark.claim is not None):
        run = list(found)
        size = -(-len(run) // -(-len(run) // _LONGEST_FOLD))
        for part in (run[start : start + size] for start in range(0, len(run), size)):
            groups.append(([] if is_claim or len(part) < _SHORTEST_FOLD else _shares(part), part))
    return [*groups, ([], marks[-_LAST_UNFOLDED:])]


def _shares(run: Sequence[Mark]) -> list[Share]:
    shares = []
    for lane in sorted({mark.lane for mark in run}):
        own = [mark for mark in run if mark.lane == lane]
        verbs = Counter(mark.step.verb for mark in own if mark.step)
        named = ", ".join(f"{count} {name}" for name, count in verbs.most_common(_VERBS_IN_A_FOLD))
        named += ", …" * (len(verbs) > _VERBS_IN_A_FOLD)
        shares.append(Share(lane, own[0].tone, counted(len(own), "call"), named, sum(mark.stale for mark in own)))
    return shares
