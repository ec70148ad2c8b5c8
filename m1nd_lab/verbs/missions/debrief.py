import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from m1nd_lab.documents.light import Claim
from m1nd_lab.graph.model import file_id
from m1nd_lab.investigation.authority import Need
from m1nd_lab.investigation.delegations import BEST_FIRST, Delegation, Outcome, PathClass, Result, is_under
from m1nd_lab.investigation.journal import now_ms
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.retrieval.feedback import Verdict
from m1nd_lab.source.git import run_git
from m1nd_lab.source.unified import MalformedDiff, parse_diff
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Picture, Prose
from m1nd_lab.verbs.arguments import ONE_OR_MORE, Name, PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, Fields, verb
from m1nd_lab.verbs.memory.recording import memorize_as, signature_of
from m1nd_lab.verbs.missions.boundaries import ratified_places
from m1nd_lab.verbs.missions.packets import distinct, label_for
from m1nd_lab.wording import clipped, counted, first_of, one_line, quoted, spaced

_MOST_PATHS = 1000
_MOST_NAMED = 5
_MOST_TAUGHT = 20  # Of each class. A sweeping change says little about any one file.
_STRENGTH = 0.2
_UNNAMED = "subagent"  # Findings are another's words, so they are never signed as the owner's.
_LESSONS: dict[PathClass, Verdict] = {"unpredicted": "partial", "dependent_contact": "correct"}


class Finding(Fields):
    text: Annotated[str, Field(max_length=2000)]


class Run(Fields):
    cmd: Annotated[str, Field(pattern=r"\S", max_length=2000)]
    exit_status: Annotated[int, Field(ge=-(2**31), le=2**32)]


class Classified(Record, frozen=True):
    path: str
    path_class: PathClass


class Conformance(Record, frozen=True):
    """`verdict` is the worst class among the paths."""

    verdict: PathClass | Literal["ungraded"]
    classified: list[Classified]
    counts: dict[PathClass, int]
    ratified_boundaries: bool = False

    def paths(self, name: PathClass) -> list[str]:
        return [row.path for row in self.classified if row.path_class == name]


class MapGrade(Record, frozen=True):
    """`predicted_share` is the share of touched paths that the packet knew of."""

    predicted_share: float | None
    expected_but_untouched: list[str]


class Memorized(Record, frozen=True):
    author: str
    path: str
    claims: list[str]


class TaughtPath(Record, frozen=True):
    path: str
    feedback: Verdict


class Lessons(Record, frozen=True):
    memorized: list[Memorized]
    taught: list[TaughtPath]


class Debriefed(Answer, frozen=True, kw_only=True):
    schema: str = "m1nd-debrief-v0"
    delegation_id: str
    conformance: Conformance
    map_grade: MapGrade
    outcome: Result
    outcome_unverified: bool
    learned: Lessons
    caveats: list[str]
    non_claims: list[str]

    def blocks(self) -> list[Block]:
        lines = []
        for name in BEST_FIRST[::-1]:
            if paths := self.conformance.paths(name):
                lines.append(f"{name}: {first_of(paths, _MOST_TAUGHT)}")
        kept = ", ".join(f"{counted(len(one.claims), 'claim')} as {one.author}" for one in self.learned.memorized)
        lines += [f"memorized: {kept or 'nothing'}; taught: {counted(len(self.learned.taught), 'path')}"]
        text = "\n".join(map(one_line, [*lines, " ".join(self.non_claims[:2])]))
        return [Picture("debrief", self), Prose(text, in_views=False)]


def _need(context: Context, arguments: Mapping[str, Any]) -> Need:
    made = _pending(context, arguments["delegation_id"])
    signature_of(context, arguments["subagent_id"] or context.caller.author)  # Refuses a person's name.
    paths = _touched(context, arguments["diff"], arguments["touched_paths"])
    findings = _texts(arguments["findings"])
    said = f" ({clipped('; '.join(quoted(text, 100) for text in findings), 400)})" * bool(findings)
    effect = f"Debriefing {made.delegation_id}, which memorizes {counted(len(findings), 'finding')}{said} and learns"
    # The findings may cite the expected files, so a grant has to cover those too.
    touches = dict.fromkeys([*paths, *made.expected_change], made.delegation_id)
    return Need("scoped", f"{effect} from {counted(len(paths), 'path')}", touches)


@verb(
    example={"delegation_id": "dlg_1_example", "outcome": "success", "touched_paths": ["{file}"]},
    after="delegate",
    stages=("handoff", "review"),
    cues="debrief subagent returned delegated work deviations findings outcome",
    writes="store",
    approval=Approval("every call", _need),
)
def debrief(
    context: Context,
    delegation_id: Annotated[str, Field(max_length=100)],
    outcome: Result,
    *,
    subagent_id: Name | None = None,
    diff: str | None = None,
    touched_paths: Annotated[list[PathRef], Field(max_length=_MOST_PATHS), ONE_OR_MORE] | None = None,
    findings: Annotated[
        list[Annotated[Finding, BeforeValidator(lambda given: {"text": given} if isinstance(given, str) else given)]],
        Field(max_length=20),
        ONE_OR_MORE,
    ]
    | None = None,
    evidence: Run | None = None,
) -> Debriefed:
    """Did the delegated work stay on the map, and what was learned?

    Grades the paths that were touched, memorizes the findings, and teaches the ranking, so that the next packet for
    such a task is better. It does not judge the change itself; `review` does. Each delegation is debriefed once.

    Args:
        delegation_id: The id that `delegate` gave.
        outcome: How the work ended.
        subagent_id: Who did it. The findings are memorized under this name.
        diff: The change, as a unified diff.
        touched_paths: The files that were changed, added or deleted.
        findings: What was learned, each as a text.
        evidence: The `cmd` that checked the work, and its `exit_status`.
    """
    engine, snapshot = context.engine, context.snapshot
    paths = _touched(context, diff, touched_paths)
    places = ratified_places(context, paths)
    with engine.delegations.debriefing():
        made = _pending(context, delegation_id)
        rows = [Classified(path, made.class_of(path)) for path in paths]
        by_class = {name: [row.path for row in rows if row.path_class == name] for name in BEST_FIRST}
        counts = {name: len(found) for name, found in by_class.items()}
        conformance = Conformance(
            next((name for name in BEST_FIRST[::-1] if counts[name]), "ungraded"), rows, counts, places is not None
        )
        said = [Claim(label_for(text), text, evidence=_cited(context, made, paths, text)) for text in _texts(findings)]
        strays = [path for name in _LESSONS for path in by_class[name]]
        memorized = [
            *_memorized(context, made, subagent_id or _UNNAMED * context.caller.is_owner, "findings", said),
            *_memorized(context, made, None, "map", _lessons(context, made, outcome, strays)),
        ]
        taught = []
        with engine.store.transaction():
            for name, verdict in _LESSONS.items() if outcome != "failure" else ():
                if known := [path for path in by_class[name] if path in snapshot.files][:_MOST_TAUGHT]:
                    ids = [file_id(path) for path in known]
                    engine.feedback.teach(context.caller.author, made.task, verdict, _STRENGTH, ids, ())
                    taught += [TaughtPath(path, verdict) for path in known]
            engine.delegations.settle(
                Outcome(
                    now_ms(), delegation_id, context.caller.author, subagent_id, conformance.verdict, len(paths),
                    counts["expected_change"], counts["in_scope"], counts["dependent_contact"], counts["unpredicted"],
                    outcome, evidence is None, snapshot.generation != made.generation,
                )
            )  # fmt: skip
    caveats = list(_caveats(context, made, paths))
    if evidence and outcome == "success" and evidence.exit_status:
        caveats.insert(0, f"The outcome is success, but {quoted(evidence.cmd)} exited with {evidence.exit_status}.")
    on_map = len(paths) - counts["unpredicted"]
    graded = f"{on_map} of {counted(len(paths), 'path')} on the map (worst: {spaced(conformance.verdict)})"
    ending = outcome + ", unverified" * (evidence is None)
    answer = Debriefed(
        summary=f"{delegation_id}: {ending}; {graded if paths else 'ungraded, as no paths were given'}.",
        delegation_id=delegation_id,
        conformance=conformance,
        map_grade=MapGrade(
            round(on_map / len(paths), 3) if paths else None,
            [path for path in made.expected_change if paths and path not in paths],
        ),
        outcome=outcome,
        outcome_unverified=evidence is None,
        learned=Lessons(memorized, taught),
        caveats=caveats,
        non_claims=[
            f"Ratified blocks touched: {places}." if places else "No ratified boundary existed.",
            "This grades paths, not whether the work is right or can be merged.",
            "The outcome, the paths and the findings are as reported; nothing was run.",
        ],
        what_is_missing=caveats,
    )
    stray = next((path for path in strays if path in snapshot.files), None)
    if stray:
        return answer.then(call("impact", node_id=file_id(stray)), f"See what depends on {stray}", "proving")
    if engine.project and run_git(engine.project, "rev-parse", "--verify", "--quiet", "HEAD"):
        return answer.then(call("review"), "Review the change itself", "proving")
    return answer.then(call("seek", query=made.task[:300]), "See the code of the task", "proving")


def _pending(context: Context, delegation_id: str) -> Delegation:
    delegations, step = context.engine.delegations, call("help", tool_name="delegate")
    made = delegations.find(delegation_id)
    if made is None:
        live = ", ".join(one.delegation_id for one in delegations.live(now_ms())[-_MOST_NAMED:]) or "none"
        raise Refusal("invalid_params", f"There is no delegation {quoted(delegation_id)}.", f"Still out: {live}.", step)
    if earlier := delegations.outcome_of(delegation_id):
        reason = f"{delegation_id} was already debriefed, as {earlier.outcome}."
        raise Refusal("already_debriefed", reason, "Delegate any further work anew.", step)
    return made


def _texts(findings: Sequence[Finding] | None) -> list[str]:
    """The report protocol has a receiver write "none" where it found nothing."""
    return [text for text in distinct(one.text for one in findings or ()) if text.lower().strip(".") != "none"]


def _touched(context: Context, diff: str | None, given: Sequence[str] | None) -> list[str]:
    step, paths = call("help", tool_name="debrief"), [path.strip() for path in given or () if path.strip()]
    if diff and diff.strip():
        try:
            files = parse_diff(diff.removeprefix("\ufeff"))
        except MalformedDiff as error:
            hint = "Pass the whole output of `git diff`, or touched_paths."
            raise Refusal("invalid_params", f"The diff is malformed: {error}.", hint, step) from None
        # git names files from the top of the repository, which may lie above the root.
        root = context.engine.project
        prefix = ((root and run_git(root, "rev-parse", "--show-prefix")) or "").rstrip("\n")
        named = (path for file in files for path in file.paths[file.is_copy :] if path)
        paths += [path if path in context.snapshot.files else path.removeprefix(prefix) for path in named]
    paths = list(dict.fromkeys(paths))
    if len(paths) > _MOST_PATHS or any("\0" in path for path in paths):
        reason = f"The change names more than {_MOST_PATHS:,} paths, or one with a NUL character."
        raise Refusal("invalid_params", reason, "Leave out generated files.", step)
    return sorted({context.locate(path).path or "." for path in paths})


def _cited(context: Context, made: Delegation, paths: Sequence[str], text: str) -> list[str]:
    """The files that a finding names, or else the code that the task was about."""
    known = [path for path in dict.fromkeys([*paths, *made.expected_change]) if path in context.snapshot.files]
    named = [path for path in known if _is_named(path, text)]
    core = [node for node in made.core_nodes if context.snapshot.position(node) is not None]
    return (named or core or known)[:_MOST_NAMED]


def _is_named(path: str, text: str) -> bool:
    """By its whole path, or by its name without a folder."""
    whole, name = re.escape(path), re.escape(os.path.basename(path))
    return bool(re.search(rf"(?<![\w.-])(?:{whole}|(?<!/){name})(?![\w-])", text))


def _lessons(context: Context, made: Delegation, outcome: Result, strays: Sequence[str]) -> list[Claim]:
    if not strays:
        return []
    text = f"Work on {quoted(made.task, 120)} ({outcome}) also changed {first_of(strays, _MOST_NAMED)}."
    cited = [path for path in strays[:_MOST_NAMED] if path in context.snapshot.files]
    return [Claim(label_for(text), text, "event", evidence=cited)]


def _memorized(
    context: Context, made: Delegation, author: str | None, what: str, claims: Sequence[Claim]
) -> list[Memorized]:
    if not claims:
        return []
    name = f"{made.delegation_id} {what}: {label_for(made.task)}"
    written = memorize_as(context, author, name, claims).written
    signature = signature_of(context, author or context.caller.author)
    return [Memorized(signature, str(written.path), [claim.text for claim in claims])]


def _caveats(context: Context, made: Delegation, paths: Sequence[str]) -> Iterator[str]:
    files, now = context.snapshot.files, now_ms()
    if context.snapshot.generation != made.generation:
        changed = (path for path, digest in made.digests.items() if path not in files or files[path].digest != digest)
        unlisted = ", ".join([path for path in changed if path not in paths][:_MOST_NAMED])
        yield "The graph has changed since the packet" + f"; changed but not listed: {unlisted}" * bool(unlisted) + "."
    if now > made.expires_ms:
        yield "The packet had expired."
    if not paths:
        yield "Conformance is graded only from a diff or touched_paths."
    overlaps = [
        f"{shared[0]} is also in the scope of {other.delegation_id}, which is still out."
        for other in context.engine.delegations.live(now)
        if (shared := [path for path in paths if any(is_under(path, allowed) for allowed in other.may_touch)])
    ]
    yield from overlaps[-_MOST_NAMED:]
