"""What the common test runners print at their end: how many tests passed and failed, and which failed."""

import re
from collections import Counter
from typing import NamedTuple

_MOST_NAMES = 200
_LONGEST_LINE = 500


class Report(NamedTuple):
    passed: int
    failed: int
    failing: list[str]


class _Runner(NamedTuple):
    """`summary` finds the text that holds counts. Without `passed`, they are what the others leave of `total`."""

    summary: str
    failed: str
    passed: str = ""
    total: str = ""
    skipped: str = ""
    name: str = ""


_RUNNERS = {
    "pytest": _Runner(
        r"^(?:=+ )?(?:\d+ [a-z ]+,? )+in [\d.]+s.*|^(?:=+ )?no tests ran in .*",
        r"(\d+) (?:failed|errors?)\b", r"(\d+) passed", name=r"^(?:FAILED|ERROR) (\S+\.py\b.*?)(?: - .*)?$",
    ),
    "unittest": _Runner(
        r"^Ran \d+ tests? in .*\n\n(?:OK|FAILED|NO TESTS RAN).*", r"(?:\(|, )(?:failures|errors)=(\d+)",
        total=r"Ran (\d+)", skipped=r"(?:skipped|expected failures)=(\d+)", name=r"^(?:FAIL|ERROR): (\w+ \([\w.]+\))",
    ),
    "cargo": _Runner(r"^test result: .*", r"(\d+) failed", r"(\d+) passed", name=r"^test (.+) \.\.\. FAILED$"),
    "jest and vitest": _Runner(
        r"^ *Tests:? +\d+ (?:passed|failed|skipped|todo|total).*", r"(\d+) failed", r"(\d+) passed",
        name=r"^ +(?:●|FAIL) +(?!Console$)(.+)",
    ),
    "mocha": _Runner(r"^ +\d+ (?:passing \(\w+\)|failing)$", r"(\d+) failing", r"(\d+) passing"),
    "node": _Runner(
        r"^[#\u2139] (?:pass|fail) \d+$", r"fail (\d+)", r"pass (\d+)",
        name=r"^ *(?:not ok \d+ -|✖) (?!failing tests:)(.+?)(?: \([\d.]+ms\))?$",
    ),
    "maven": _Runner(
        r"^(?:\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$",
        r"(?:Failures|Errors): (\d+)", total=r"run: (\d+)", skipped=r"Skipped: (\d+)",
        name=r"^\[ERROR\] (\S+) +(?:-- )?Time elapsed.*<<< (?:FAILURE|ERROR)!",
    ),
    "gradle": _Runner(
        r"^\d+ tests? completed, .*", r"(\d+) failed", total=r"(\d+) tests? completed", skipped=r"(\d+) skipped",
        name=r"^(\S+ > .+) FAILED$",
    ),
    "dotnet": _Runner(r"^(?:Passed|Failed)! +- Failed: .*", r"Failed: +(\d+)", r"Passed: +(\d+)"),
    "rspec": _Runner(
        r"^\d+ examples?, \d+ failures?.*", r"(\d+) failures?", total=r"(\d+) examples?,", skipped=r"(\d+) pending",
        name=r"^rspec \S+ # (.+)",
    ),
}  # fmt: skip


def report_in(output: str) -> Report | None:
    """The sum of every report in a command's output, or None if it holds none."""
    text = "\n".join(line[:_LONGEST_LINE] for line in output.split("\n"))
    reports = [report for report in (*(_read(runner, text) for runner in _RUNNERS.values()), _go(text)) if report]
    if not reports:
        return None
    names = dict.fromkeys(name for report in reports for name in report.failing)
    return Report(sum(r.passed for r in reports), sum(r.failed for r in reports), list(names)[:_MOST_NAMES])


def _read(runner: _Runner, text: str) -> Report | None:
    summaries = "\n".join(re.findall(runner.summary, text, re.MULTILINE))
    if not re.search(r"pass|fail|error|skip|deselected|ran\b", summaries, re.IGNORECASE):
        return None

    def count(pattern: str) -> int:
        return sum(map(int, re.findall(pattern, summaries))) if pattern else 0

    failed = count(runner.failed)
    passed = count(runner.passed) if runner.passed else max(0, count(runner.total) - failed - count(runner.skipped))
    return Report(passed, failed, re.findall(runner.name, text, re.MULTILINE) if runner.name and failed else [])


def _go(text: str) -> Report | None:
    """Go names the tests that pass only under -v."""
    if not re.search(r"^=== RUN ", text, re.MULTILINE):
        return None
    results = re.findall(r"^--- (PASS|FAIL): (\S+)", text, re.MULTILINE)
    counts = Counter(result for result, _ in results)
    return Report(counts["PASS"], counts["FAIL"], [name for result, name in results if result == "FAIL"])
