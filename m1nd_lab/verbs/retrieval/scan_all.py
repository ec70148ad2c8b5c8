from typing import Annotated, ClassVar

from m1nd_lab.analysis.scanning.findings import FAMILIES, Family
from m1nd_lab.refusal import call
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Prose
from m1nd_lab.verbs.arguments import ONE_OR_MORE, PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.retrieval.scan_results import Limit, Scan, Scanner, Severity
from m1nd_lab.wording import counted, spaced

_ROWS_SHOWN = 5


class Scans(Answer, frozen=True, kw_only=True):
    """`total_findings` counts the confirmed ones, whether or not the limit kept them."""

    paged: ClassVar = {"by_pattern": 1}

    patterns_run: list[str]
    total_findings: int
    by_pattern: list[Scan]

    def blocks(self) -> list[Block]:
        blocks: list[Block] = []
        for result in sorted(self.by_pattern, key=_urgency, reverse=True):
            rows = [finding.row() for finding in result.findings[:_ROWS_SHOWN]]
            counts = ", ".join(f"{count} {rule}" for rule, count in result.by_rule.items()) or "none confirmed"
            more = f"; the first {len(rows)}" * (result.total_matches_validated > len(rows))
            is_surface = result.pattern == "api_surface"
            name = "Entry points" if is_surface else spaced(result.pattern).capitalize()
            shown = f"{name} ({result.total_matches_validated or 'none confirmed'}{more})"
            is_folded = is_surface and bool(blocks)
            blocks += [Listing(rows, f"{result.pattern} ({counts}{more})", is_folded, shown)] * bool(rows)
        clean = [result.pattern for result in self.by_pattern if not result.total_matches_raw and result.rules_run]
        return [*blocks, *[Prose(f"Nothing found: {', '.join(map(spaced, clean))}.")] * bool(clean)]


@verb(example={}, stages=("review", "orient"), cues="scan everything all smells problems lint quality sweep")
def scan_all(
    context: Context,
    *,
    scope: PathRef | None = None,
    severity_min: Severity = 0.3,
    graph_validate: bool = True,
    limit_per_pattern: Limit = 50,
    patterns: Annotated[list[Family], ONE_OR_MORE] | None = None,
) -> Scans:
    """What do all the families of `scan` find?

    Shows each family's first five findings. The data holds the rest, and `scan` lists them.

    Args:
        scope: A path prefix to stay within. Tests and examples are scanned if it holds nothing else.
        severity_min: Leave out findings below this.
        graph_validate: Mark a finding as mitigated if its callers supply what it lacks.
        limit_per_pattern: The most findings to return for each family.
        patterns: The families to run. By default, all nine.
    """
    scanner = Scanner(context, scope, severity_min, graph_validate)
    results = [scanner.family(family, limit_per_pattern) for family in dict.fromkeys(patterns or FAMILIES)]
    total, files = sum(result.total_matches_validated for result in results), results[0].files_scanned
    surface = sum(result.total_matches_validated for result in results if result.pattern == "api_surface")
    summary = f"{counted(total, 'finding')} in {counted(files, 'file')}{scanner.where}"
    summary += f"; {surface:,} of them are entry points, not faults" * bool(surface)
    summary += f"; {scanner.below_minimum:,} below severity_min" * bool(scanner.below_minimum)
    answer = Scans(
        summary=f"{summary}.",
        patterns_run=[result.pattern for result in results],
        total_findings=total,
        by_pattern=results,
        what_is_missing=list(dict.fromkeys(gap for result in results for gap in result.what_is_missing)),
    ).capped(*((len(r.findings), r.total_matches_validated, f"{r.pattern} findings") for r in results))
    if found := [result for result in results if result.total_matches_validated]:
        worst = max(found, key=_urgency)
        settings = {name: context.given.get(name) for name in ("scope", "severity_min", "graph_validate")}
        step = call("scan", pattern=worst.pattern, **settings)
        return answer.then(step, "List the family with the gravest finding", "triaging")
    if scanner.below_minimum:
        return answer.then(context.retry(severity_min=0), "See the lesser findings", "triaging")
    return answer.then(
        call("glob", pattern="**/*", top_k=50), "See what is indexed", "triaging" if files else "blocked"
    )


def _urgency(result: Scan) -> tuple[bool, float]:
    """Faults come before entry points."""
    confirmed = (finding.severity for finding in result.findings if finding.status == "confirmed")
    return result.pattern != "api_surface", max(confirmed, default=0)
