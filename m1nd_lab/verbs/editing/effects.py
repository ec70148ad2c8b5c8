"""What a plan would do to the code around it, and the view that a person approves it by."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

import msgspec

from m1nd_lab.analysis.strict_syntax import has_strict_parser, new_rejection, rejection
from m1nd_lab.editing.plans import FileDiff, FileEdit, Plan, diff_of
from m1nd_lab.graph.model import syntax_error_in
from m1nd_lab.indexing.versions import Version
from m1nd_lab.investigation.authority import Authority
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Picture, Prose, Row
from m1nd_lab.verbs.change.review import Ends, review_between
from m1nd_lab.verbs.change.reviewed import MissingPartner, Review, RiskLevel, TestsToRun, Use
from m1nd_lab.verbs.compared import ChangedNode, tally
from m1nd_lab.verbs.context import Context
from m1nd_lab.wording import counted

_MOST_ROWS = 12
_PROSE = re.compile(r"\.(?:md|markdown|rst|txt|adoc)$|(?:^|/)(?:[A-Z_-]+|\.\w*ignore)$")


class SyntaxFault(Record, frozen=True):
    file_path: str
    problem: str


_DESCRIBED_TESTS = 3


class Effects(Record, frozen=True):
    """The first rows of a review. `totals` has the true lengths. `syntax_errors` are those that the change adds."""

    risk_level: RiskLevel
    syntax_errors: list[SyntaxFault]
    broken_references: list[Use]
    changed_symbols: list[ChangedNode]
    callers: list[Use]
    possible_callers: list[Use]
    tests: list[TestsToRun]
    missing_partners: list[MissingPartner]
    totals: dict[str, int | None]

    @property
    def is_broken(self) -> bool:
        return bool(self.syntax_errors) or any(use.certainty == "certain" for use in self.broken_references)

    def in_words(self) -> str:
        """Such as `1 syntax error, 3 callers affected`, or nothing."""
        return tally(
            (len(self.syntax_errors), "syntax error", ""),
            (self.totals["broken_references"] or 0, "reference", "broken or in doubt"),
            (self.totals["callers"] or 0, "caller", "affected"),
            (self.totals["tests"] or 0, "test file", "to run"),
        )

    def around(self, diff: list[Block]) -> list[Block]:
        """What breaks stands above a diff, which may be long, and the rest below."""
        blocks = self.blocks()
        return [*blocks[:2], *diff, *blocks[2:]]

    def blocks(self) -> list[Block]:
        def listing(name: str, title: str, rows: list[Row], *, folded: bool = False) -> Listing:
            return Listing(rows, f"{title} ({self.totals[name] or 0:,})", folded)

        # An import says nothing beside a use in the same file.
        used = {(use.file_path, use.target) for use in self.callers if not use.reason.startswith("imports ")}
        callers = [
            u for u in self.callers if not u.reason.startswith("imports ") or (u.file_path, u.target) not in used
        ]
        affected = listing("callers", "Callers affected", [use.row() for use in callers])
        imports = len(self.callers) - len(callers)
        far = [tests.file_path for tests in self.tests[_DESCRIBED_TESTS:]]
        tests = [tests.row() for tests in self.tests[:_DESCRIBED_TESTS]] + [
            Row("Further off", words=", ".join(far) + ", …" * ((self.totals["tests"] or 0) > len(self.tests)))
        ] * bool(far)
        return [
            Listing([Row("", fault.file_path, note=fault.problem) for fault in self.syntax_errors], "Syntax errors"),
            listing("broken_references", "Broken references", [u.row(shows_code=True) for u in self.broken_references]),
            replace(
                affected, shown_title=affected.title + f", leaving out {counted(imports, 'import')}" * bool(imports)
            ),
            listing("possible_callers", "Possible callers", [use.row() for use in self.possible_callers], folded=True),
            listing("tests", "Test files to run", tests),
            listing("missing_partners", "Usually changed too", [partner.row() for partner in self.missing_partners]),
        ]


class Foreseen:
    """A plan laid on the work tree. Make it before the write, while the old lines can still be read."""

    def __init__(self, context: Context, plan: Plan) -> None:
        self.files = [diff_of(edit) for edit in plan.edits]
        self.before = context.engine.indexer.work_tree(context.progress)
        indexed = {edit.path: edit.new for edit in plan.edits if self.before.would_index(edit.path)}
        self.after = self.before.with_files(indexed, context.progress)
        self.review = review_between(context, Ends(self.before, self.after, ["before", "after"], None, None, []))
        faults = {fault.file_path: fault for fault in _new_faults(self.before, self.after, list(indexed))}
        self.doubtful_syntax: list[str] = []
        for edit in plan.edits:
            if edit.path in faults or not (found := new_rejection(edit.path, edit.old, edit.new)):
                continue
            if found.is_certain:
                faults[edit.path] = SyntaxFault(edit.path, f"syntax error at line {found.line}; {found.message}")
            else:
                self.doubtful_syntax.append(f"{edit.path}:{found.line} {found.message}")
        self.unparsed = [edit.path for edit in plan.edits if edit.path not in faults and _is_unparsed(self.after, edit)]
        self.effects = _effects(self.review, list(faults.values()))
        left_out = [edit.path for edit in plan.edits if edit.path not in indexed]
        self.gaps = [gap for gap in self.review.what_is_missing if gap not in context.history.gaps]
        self.gaps += [f"Not analysed, being left out of the graph: {', '.join(left_out[:5])}."] * bool(left_out)
        self.gaps += [f"A syntax error, unless its dialect allows it: {doubt}." for doubt in self.doubtful_syntax[:3]]
        self.gaps += [f"Syntax was not checked for {', '.join(self.unparsed[:5])}."] * bool(self.unparsed)
        self.gaps += _read_too_early(context, plan)


class Proposal(Answer, frozen=True, kw_only=True):
    """What a waiting request would do."""

    paged: ClassVar = {"files": 1}

    description: str | None
    files: list[FileDiff]
    effects: Effects

    def blocks(self) -> list[Block]:
        return [Prose(self.description or ""), *self.effects.around(diff_blocks(self.files, in_text=True))]


def proposal(plan: Plan, foreseen: Foreseen) -> Proposal:
    return Proposal(
        summary=summary_of("Would change", foreseen),
        description=plan.description,
        files=foreseen.files,
        effects=foreseen.effects,
        what_is_missing=foreseen.gaps,
    )


def proposal_of(authority: Authority, request_id: str) -> Proposal | None:
    shown = authority.shown_with(request_id)
    return None if shown is None else msgspec.convert(shown, Proposal)


def summary_of(opening: str, foreseen: Foreseen) -> str:
    files, around = foreseen.files, foreseen.effects.in_words()
    what = files[0].file_path if len(files) == 1 else counted(len(files), "file")
    added, removed = sum(file.lines_added for file in files), sum(file.lines_removed for file in files)
    return f"{opening} {what} (+{added:,} -{removed:,}){'; ' * bool(around)}{around}."


def diff_blocks(files: Sequence[FileDiff], *, in_text: bool) -> list[Block]:
    """An agent that sent the new text has no need to read its diff."""
    text = "".join(file.diff for file in files).removesuffix("\n") * in_text
    return [Picture("diff", files), Prose(text, in_views=False)]


def _effects(review: Review, faults: list[SyntaxFault]) -> Effects:
    return Effects(
        review.risk_level, faults, review.broken_references[:_MOST_ROWS], review.changed_symbols[:_MOST_ROWS],
        review.callers[:_MOST_ROWS], review.possible_callers[:_MOST_ROWS], review.tests[:_MOST_ROWS],
        review.missing_partners[:_MOST_ROWS], review.totals,
    )  # fmt: skip


def _new_faults(before: Version, after: Version, paths: Sequence[str]) -> list[SyntaxFault]:
    def fault(version: Version, path: str) -> str:
        return syntax_error_in(version.snapshot.files[path].problem) if path in version.snapshot.files else ""

    return [SyntaxFault(path, fault(after, path)) for path in paths if fault(after, path) and not fault(before, path)]


def _is_unparsed(after: Version, edit: FileEdit) -> bool:
    """Whether it has a syntax that nothing read, or an old error that would hide a new one."""
    if edit.new is None:
        return False
    if has_strict_parser(edit.path, edit.new):
        return bool(rejection(edit.path, edit.new) and rejection(edit.path, edit.old))
    part = after.snapshot.files.get(edit.path)
    is_prose = bool(_PROSE.search(edit.path)) and not edit.new.startswith(b"#!")
    return not is_prose and not (part and part.parsed)


def _read_too_early(context: Context, plan: Plan) -> list[str]:
    """A whole file that was written from an old reading quietly undoes what someone else did since."""
    engine, caller = context.engine, context.caller
    seen = {reading.file_path: reading.digest for reading in engine.journal.readings(author=caller.author)}
    changed = [
        edit.path
        for edit in plan.edits
        if seen.get(edit.path, edit.base_hash) != edit.base_hash and not engine.writer.last_wrote(caller, edit)
    ]
    return [f"Changed since {caller.author} last read it here: {', '.join(changed[:5])}."] * bool(changed)
