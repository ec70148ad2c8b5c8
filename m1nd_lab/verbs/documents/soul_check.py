from collections import Counter, defaultdict
from datetime import date
from typing import Annotated, ClassVar

import msgspec
from pydantic import Field

from m1nd_lab.documents.soul import read_soul
from m1nd_lab.investigation.soul.anchors import AnchorChecks, AnchorClass, Reason
from m1nd_lab.investigation.soul.claims import STATES, Disagreement, Judged, judged
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.git import head_of, run_git
from m1nd_lab.source.roots import Place
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Picture, Prose, Row
from m1nd_lab.verbs.arguments import Name, PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Fields, verb
from m1nd_lab.verbs.documents.soul_read import READING_THE_SOUL, soul_place
from m1nd_lab.verbs.memory.remembered import documents_for
from m1nd_lab.verbs.reading.access import read_text
from m1nd_lab.wording import clipped, counted

_MOST_STATEMENTS = 2000


class Pruned(Fields):
    claim: str | None = None
    why: str | None = None
    where_it_went: str | None = None
    tissue: str | None = None
    proposed: bool = False


class CuratorReport(Fields):
    curated_by: Name | None = None
    pruned: Annotated[list[Pruned], Field(max_length=_MOST_STATEMENTS)] = []
    still_stale: list[str | dict[str, str | int | None]] | None = None


class ClaimCounts(Record, frozen=True):
    total: int
    verifiable: int
    declared: int
    unanchored_in_verifiable: int


class StaleClaim(Record, frozen=True):
    """`class` and `anchor` are those of the anchor that failed, and null for a claim without one."""

    claim: str
    section: str
    line: int
    class_: AnchorClass | None = msgspec.field(name="class")
    anchor: str | None
    reason: Reason
    detail: str | None


class SoulLag(Record, frozen=True):
    commits_behind_head: int | None
    last_soul_touch: str | None


class SoulChecked(Answer, frozen=True, kw_only=True):
    """The fields from `passed` on are those of the seat check, which leaves the others null or empty."""

    paged: ClassVar = {"stale": 1000, "checked": 1}

    schema: str = "m1nd-soul-check-v0"
    soul_path: str | None = None
    repo_sha: str | None = None
    claims: ClaimCounts | None = None
    by_state: dict[str, int] = {}
    stale: list[StaleClaim] = []
    superseded_claims: list[Judged] = []
    consistency_findings: list[Disagreement] = []
    checks_skipped: list[str] = []
    soul_lag: SoulLag | None = None
    receipt_line: str | None = None
    checked: list[Judged] = []
    passed: bool | None = None
    grader: str | None = None
    curated_by: str | None = None
    seat_independent: bool | None = None
    violations: list[str] = []

    def blocks(self) -> list[Block]:
        lines = (
            f"{self.soul_path}:{one.line} {one.reason}{f' at {one.anchor}, {one.detail}' * bool(one.anchor)}: "
            + clipped(one.claim, 100)
            for one in self.stale
        )
        return [
            Listing([Row(violation) for violation in self.violations]),
            Picture("soul", self),
            Prose.of_lines(lines, in_views=False),
        ]


@verb(
    example={"soul_path": "README.md"},
    stages=("handoff", "review"),
    cues="hand-off handoff document pathos soul still true stale claims verify curator",
    needs_graph=False,
    approval=READING_THE_SOUL,
)
def soul_check(
    context: Context, *, soul_path: PathRef | None = None, verify_curator_report: CuratorReport | None = None
) -> SoulChecked:
    """How much of the project's hand-off document is still true?

    Checks the paths, lines, symbols, tags and numbers that its claims cite. It runs no command, so a claim that needs
    one is neither fresh nor stale.

    Args:
        soul_path: The file. By default docs/PATHOS.md, or else PATHOS.md.
        verify_curator_report: Judge another agent's report instead: `curated_by`, `still_stale`, and `pruned` with a
            `why`, `where_it_went`, `tissue` and `proposed` for each removal.
    """
    if verify_curator_report is not None:
        return _seat_check(context, verify_curator_report)
    place = soul_place(context, soul_path)
    statements = read_soul(read_text(context, place).content).statements
    if len(statements) > _MOST_STATEMENTS:
        reason = f"{place.path} has {len(statements):,} statements, and up to {_MOST_STATEMENTS:,} are checked."
        raise Refusal(
            "invalid_params", reason, "Move its history to another file.", call("soul_read", soul_path=soul_path)
        )
    checks = AnchorChecks(context.index, context.anchors, place.path)
    claims, disagreements = judged(statements, checks, _changed_evidence(context, place.path))
    states, sha = Counter(claim.state for claim in claims), (head_of(place.root.path) or (None, None))[1]
    stale = [_stale(claim) for claim in claims if claim.state == "evidence_stale"]
    verifiable, unanchored = len(claims) - states["declared"], sum(one.anchor is None for one in stale)
    receipt = (
        f"{states['verified_fresh']} fresh · {len(stale)} stale · {states['receipt_required']} receipt-priced, "
        f"checked {date.today()} @{(sha or 'no-git')[:7]}"
    )
    skipped = [*checks.skipped, *["the lag behind HEAD, since there is no commit"] * (sha is None)]
    unprovable = [f"{counted(states['unprovable_now'], 'claim')} cannot be checked from here."] * bool(
        states["unprovable_now"]
    )
    answer = SoulChecked(
        summary=f"{place.path}: {receipt}." if verifiable else f"{place.path} has no claim that can be checked.",
        soul_path=place.path,
        repo_sha=sha,
        claims=ClaimCounts(len(claims), verifiable, states["declared"], unanchored),
        by_state={state: states[state] for state in STATES},
        stale=stale,
        superseded_claims=[claim for claim in claims if claim.superseded_by],
        consistency_findings=disagreements,
        checks_skipped=skipped,
        soul_lag=_lag(place),
        receipt_line=receipt,
        checked=claims,
        what_is_missing=[*unprovable, *(f"Not checked: {what}." for what in skipped)],
    )
    if stale:
        step = call("view", file_path=place.path, offset=max(0, stale[0].line - 2), limit=6)
        return answer.then(step, "Read the first stale claim", "triaging")
    return answer.then(call("soul_read", soul_path=soul_path), "Read it")


def _stale(claim: Judged) -> StaleClaim:
    place, failed = (claim.claim, claim.section, claim.line), claim.failed
    if failed is None or failed.reason is None:
        return StaleClaim(*place, None, None, "unanchored", None)
    return StaleClaim(*place, failed.kind, failed.anchor, failed.reason, failed.detail)


def _changed_evidence(context: Context, path: str) -> dict[str, set[str]]:
    """From the memories that a curator derived from the file's sections."""
    changed: dict[str, set[str]] = defaultdict(set)
    for document in (document for document in documents_for(context) if document.adapter == "light"):
        source, _, section = document.file.light.fields.get("Soul-Source", "").partition("#")
        for claim in context.engine.documents.claims(context.anchors, [document]) if source == path else ():
            changed[section.strip().lower()] |= {one.node_id for one in claim.evidence if one.is_stale and one.node_id}
    return changed


def _lag(place: Place) -> SoulLag:
    log = ("--literal-pathspecs", "log", "-1", "--format=%H %cI", "--", place.relative)
    commit, _, when = (run_git(place.root.path, *log) or "").strip().partition(" ")
    behind = run_git(place.root.path, "rev-list", "--count", f"{commit}..HEAD") if commit else None
    return SoulLag(int(behind) if behind else None, when or None)


def _seat_check(context: Context, report: CuratorReport) -> SoulChecked:
    """A second name does not make a second seat, so the client's own name counts too."""
    caller, curator = context.caller, (report.curated_by or "").strip().casefold()
    is_independent = bool(curator) and curator not in (caller.author.casefold(), caller.client.casefold())
    violations = (
        [] if is_independent else ["The curator grades their own report." if curator else "curated_by is absent."]
    )
    for number, pruned in enumerate(report.pruned):
        lacking = [name for name in ("why", "where_it_went") if not (getattr(pruned, name) or "").strip()]
        violations += [f"pruned[{number}] lacks {name}." for name in lacking]
        if (pruned.tissue or "").strip().lower() == "declared" and not pruned.proposed:
            violations.append(f"pruned[{number}] removes declared text, which may only be proposed.")
    violations += ["still_stale is absent; an empty list says that nothing is."] * (report.still_stale is None)
    answer = SoulChecked(
        summary=f"The report fails: {counted(len(violations), 'violation')}." if violations else "The report passes.",
        passed=not violations,
        grader=caller.author,
        curated_by=report.curated_by,
        seat_independent=is_independent,
        violations=violations,
        what_is_missing=["Only the report was judged. Call soul_check without it to check the file."],
    )
    return answer.then(call("help", tool_name="soul_check"), "See what a report needs")
