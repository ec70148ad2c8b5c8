"""What two runs of the check, one before a change and one after, say of that change."""

from typing import Literal, NamedTuple

from m1nd_lab.editing.checking import CheckRun

Verdict = Literal["SAFE", "RISKY", "BROKEN"]


class Finding(NamedTuple):
    verdict: Verdict
    reason: str


def finding_of(before: CheckRun, after: CheckRun) -> Finding:
    if after.outcome == "passed":
        if after.tests_failed:
            return Finding("RISKY", "The check ended well, but reported failed tests.")
        if after.tests_passed == 0:
            return Finding("RISKY", "The check passed, but no test ran.")
        if after.tests_passed and before.tests_passed and after.tests_passed < before.tests_passed:
            return Finding(
                "RISKY",
                f"The check passed, with {after.tests_passed:,} tests where {before.tests_passed:,} passed before.",
            )
        return Finding("SAFE", "The check passed.")
    if after.outcome != "failed":
        ended = "was interrupted" if after.outcome == "interrupted" else after.outcome
        return Finding("RISKY", f"The check {ended}, so tests and compilers gave no answer.")
    new = newly_failing(before, after)
    named = f": {', '.join(new[:3])}{', …' * (len(new) > 3)}." if new else "."
    if before.outcome == "passed":
        return Finding("BROKEN", f"The check passed before the change and fails now{named}")
    if before.outcome != "failed":
        return Finding("RISKY", f"The check fails, and before the change it {before.outcome}, so the cause is unknown.")
    # A run that stops early hides failures, so a new name alone is no proof. Fewer tests must pass as well.
    has_lost = after.tests_passed is not None and after.tests_passed < (before.tests_passed or 0)
    if has_lost and (new or (after.tests_failed or 0) > (before.tests_failed or 0)):
        return Finding("BROKEN", f"The check failed before too, but tests that passed then do not now{named}")
    if new:
        return Finding("RISKY", f"The check failed before too, but did not report these{named}")
    return Finding("RISKY", "The check fails, as it did before the change, which may hide a new failure.")


def newly_failing(before: CheckRun, after: CheckRun) -> list[str]:
    return [name for name in after.failing if name not in before.failing]
