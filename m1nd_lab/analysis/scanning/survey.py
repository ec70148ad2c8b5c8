"""Running the families over one ground, so that they share what they read."""

from collections.abc import Iterator
from functools import cached_property

from m1nd_lab.analysis.scanning.exposure import Exposure, exports
from m1nd_lab.analysis.scanning.findings import RULES, Family, Finding, Ground
from m1nd_lab.analysis.scanning.guards import handler_of, skipped_guards
from m1nd_lab.analysis.scanning.unreached import Reach
from m1nd_lab.analysis.scanning.validation import dropped_results, validated

_ONCE_PER_FUNCTION = ("unguarded_write", "setting_in_logic")


class Survey:
    def __init__(self, ground: Ground, *, validate: bool) -> None:
        self.ground, self._validate = ground, validate
        self._exposure = Exposure(ground)
        self.reach = Reach(ground, self._exposure)

    def findings(self, family: Family) -> Iterator[Finding]:
        ground = self.ground
        if family == "dead_code":
            yield from self.reach.unused()
        elif family == "test_coverage":
            yield from self.reach.untested()
        elif family == "auth_boundary":
            yield from skipped_guards(ground, validate=self._validate)
        else:
            yield from self._in_syntax(family)
        if family == "api_surface":
            yield from exports(ground, self._exposure)
        elif family in ("error_handling", "concurrency"):
            yield from (finding for finding in self._dropped if RULES[finding.rule].family == family)

    def _in_syntax(self, family: Family) -> Iterator[Finding]:
        ground = self.ground
        told = set()
        for node, found in ground.matches(*(name for name, rule in RULES.items() if rule.family == family)):
            is_build_script = found.rule == "program" and ground.snapshot.nodes[node].file_path.endswith("build.rs")
            if is_build_script or (found.rule in _ONCE_PER_FUNCTION and (node, found.rule) in told):
                continue
            told.add((node, found.rule))
            finding = Finding(found.rule, node, found.line, found.message)
            if found.rule == "route" and (handler := handler_of(ground, node, found)) not in (None, node):
                finding = finding._replace(related=[handler or 0])
            yield validated(ground, finding, found) if self._validate else finding

    @cached_property
    def _dropped(self) -> list[Finding]:
        return list(dropped_results(self.ground))
