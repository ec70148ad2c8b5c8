"""From a round's folder to its report."""

import os

from m1nd_lab.rounds.blinded.bug_hunt import hunt_report
from m1nd_lab.rounds.blinded.collecting import collect
from m1nd_lab.rounds.blinded.layout import RoundFolder
from m1nd_lab.rounds.blinded.real_world import work_report
from m1nd_lab.rounds.blinded.reliability import reliability_report
from m1nd_lab.rounds.blinded.reports import report_fields
from m1nd_lab.views.result import Result, StillResult

_SCORERS = {"bug-hunt": hunt_report, "real-world": work_report, "reliability": reliability_report}


def report_of(folder: str | os.PathLike[str]) -> Result:
    opened = RoundFolder.open(folder)
    key, kind = opened.key(), opened.round.kind
    outcomes, ignored = collect(opened, key)
    return StillResult(f"{kind} round", _SCORERS[kind](key, outcomes, report_fields(opened, outcomes, ignored)))
