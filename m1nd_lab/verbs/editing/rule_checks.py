"""What a batch does against the project's own rules: its antibodies and its manifest."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from m1nd_lab.analysis.manifest import Conformance, Manifest, new_breaches
from m1nd_lab.editing.plans import Plan
from m1nd_lab.editing.verdicts import Finding
from m1nd_lab.refusal import Refusal
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.editing.effects import Foreseen
from m1nd_lab.verbs.manifests import in_words, manifest_of
from m1nd_lab.wording import counted, quoted

_MOST_ROWS = 20


class Checked(NamedTuple):
    """`rows` is None if there is no rule, or if nothing was found by a check that did not finish."""

    rows: list[str] | None
    findings: list[Finding]


def manifest_in_force(context: Context) -> Manifest | Refusal:
    """Read it before the write, so that a batch cannot lift the rule that it breaks."""
    try:
        return manifest_of(context)[0]
    except Refusal as refusal:
        return refusal


def layer_violations(manifest: Manifest | Refusal, plan: Plan, foreseen: Foreseen) -> Checked:
    if isinstance(manifest, Refusal):
        return Checked(None, [Finding("RISKY", manifest.reason)])
    if not manifest.names:
        return Checked(None, [])
    # The files are written by now, so their old lines must come from the plan.
    before = replace(foreseen.before, contents={edit.path: edit.old for edit in plan.edits})
    breaches = new_breaches(*(Conformance(side.snapshot, manifest, side.lines) for side in (before, foreseen.after)))
    rows = [f"{b.file_path}:{b.lines[0].line} {b.from_module} → {b.to_module}, {in_words(b.rule)}" for b in breaches]
    return Checked(rows[:_MOST_ROWS], _risk("new violation", "of the manifest", rows))


def antibodies_triggered(context: Context, foreseen: Foreseen, paths: Collection[str]) -> Checked:
    """A match of an `info` antibody is listed, and leaves the verdict alone."""
    engine = context.engine
    found = list(engine.antibodies.across(foreseen.before.snapshot, foreseen.after.snapshot, engine.tags.all(), paths))
    rows = [
        (
            one.antibody.severity,
            f"{match.file_path}:{match.line} {quoted(one.antibody.name)} ({one.antibody.antibody_id})",
        )
        for one in found
        for match in one.new
    ]
    findings = _risk("new occurrence", "of a known bug", [row for severity, row in rows if severity != "info"])
    if unfinished := [one.antibody.antibody_id for one in found if not one.is_whole]:
        findings.append(Finding("RISKY", f"Too broad to check in full: the antibodies {', '.join(unfinished[:5])}."))
    is_known = bool(rows) or (bool(found) and not unfinished)
    return Checked([row for _, row in rows[:_MOST_ROWS]] if is_known else None, findings)


def _risk(noun: str, of_what: str, rows: list[str]) -> list[Finding]:
    named = "; ".join(rows[:3]) + "; …" * (len(rows) > 3)
    return [Finding("RISKY", f"{counted(len(rows), noun)} {of_what}: {named}.")] if rows else []
