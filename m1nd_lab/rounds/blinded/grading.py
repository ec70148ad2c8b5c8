"""Grading one lane's work on one task, by the key and by the adjudicators."""

import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from m1nd_lab.rounds.blinded.collecting import Outcome
from m1nd_lab.rounds.blinded.key import Task
from m1nd_lab.rounds.blinded.processes import exit_status
from m1nd_lab.rounds.blinded.records import ADJUDICATOR, TaskResult
from m1nd_lab.rounds.blinded.reports import average

_CHECK_SECONDS = 300


def answer_to(task: Task, outcome: Outcome) -> TaskResult:
    answers = outcome.result.tasks if outcome.result else []
    return next((answer for answer in answers if answer.task_id == task.id), TaskResult(task.id))


def passes(task: Task, outcome: Outcome) -> bool | None:
    """None if the key has no way to tell, or its check cannot be started."""
    answer = answer_to(task, outcome).answer
    if not all(re.search(rf"(?<!\w){re.escape(words)}(?!\w)", answer, re.IGNORECASE) for words in task.expect):
        return False
    if not task.check:
        return True if task.expect else None
    if not outcome.files.workspace.is_dir():
        return None
    with TemporaryDirectory() as scratch:  # On a copy, so that scoring twice gives the same.
        copy, command = Path(scratch, "workspace"), [sys.executable if w == "{python}" else w for w in task.check]
        try:
            shutil.copytree(outcome.files.workspace, copy, symlinks=True, ignore=shutil.ignore_patterns(".git"))
            return exit_status(command, copy, _CHECK_SECONDS) == 0
        except OSError:
            return None


def adjudicated(task: Task, outcome: Outcome, outcomes: Sequence[Outcome]) -> float | None:
    """The mean of the adjudicators' scores. What any other lane writes under that name counts for nothing."""
    sheets = [one.result.adjudications for one in outcomes if one.lane.mode == ADJUDICATOR and one.result]
    scores = ({(entry.lane_id, entry.task_id): entry.score for entry in sheet} for sheet in sheets)
    return average(sheet.get((outcome.lane.lane_id, task.id)) for sheet in scores)


def unjudged(scores: Sequence[float | None], outcomes: Sequence[Outcome]) -> list[str]:
    """A blocker, if an adjudicator handed in scores and left some answers out."""
    has_judged = any(one.lane.mode == ADJUDICATOR and one.result for one in outcomes)
    lacking = list(scores).count(None)
    return [f"{lacking} of {len(scores)} answers were not adjudicated."] if has_judged and lacking else []
