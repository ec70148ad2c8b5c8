"""Replaying history to learn from which strength on a prediction can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from m1nd_lab.analysis.cochange import Couplings, at_least

FEWEST_COMMITS = 30
FEWEST_PREDICTIONS = 5
_MOST_REPLAYED = 300  # Commits in the fitting part, and in the test part.
_ROWS = 10
_RECALL_ROWS = 5


@dataclass(frozen=True)
class Question:
    """One file of a past commit, with what would have been predicted just before it."""

    predicted: Sequence[tuple[float, bool]]  # Strength, and whether that file did change.
    baseline: Sequence[bool]  # The same for the most changed files.
    partners: int


@dataclass(frozen=True)
class Replay:
    training_commits: int
    part_commits: int
    fitting: Sequence[Question]
    test: Sequence[Question]


def replay(model: Couplings) -> Replay:
    total = len(model.commits)
    part = min(total // 5, _MOST_REPLAYED)
    fitting, test = range(total - 2 * part, total - part), range(total - part, total)
    return Replay(total - 2 * part, part, _questions(model, fitting), _questions(model, test))


def threshold(questions: Sequence[Question], precision: float) -> tuple[float | None, float | None]:
    """The lowest strength from which predictions are that precise, and the best precision that any strength gives."""
    ranked = sorted((row for question in questions for row in question.predicted), reverse=True)
    found, best, hits, trials = None, None, 0, 0
    for strength, rows in groupby(ranked, key=lambda row: row[0]):
        outcomes = [is_right for _, is_right in rows]
        hits, trials = hits + sum(outcomes), trials + len(outcomes)
        if trials >= FEWEST_PREDICTIONS:
            sure = at_least(hits, trials)
            best = max(best or 0.0, sure)
            # Predictions that are all wrong must not ride on the good ones above them.
            found = strength if sure >= precision and any(outcomes) else found
    return found, best


def outcomes_from(questions: Sequence[Question], tau: float) -> tuple[list[bool], list[bool]]:
    """The outcomes of the predictions that reach `tau`, and of as many from the baseline for each question."""
    own: list[bool] = []
    baseline: list[bool] = []
    for question in questions:
        acted = [is_right for strength, is_right in question.predicted if strength >= tau]
        own += acted
        baseline += question.baseline[: len(acted)]
    return own, baseline


def recalls(questions: Sequence[Question]) -> tuple[float | None, float | None]:
    """The mean share of a commit's other files among the first five rows, for the model and the baseline."""
    asked = [question for question in questions if question.partners]
    own = [sum(is_right for _, is_right in q.predicted[:_RECALL_ROWS]) / q.partners for q in asked]
    return mean(own), mean([sum(q.baseline[:_RECALL_ROWS]) / q.partners for q in asked])


def mean(values: Sequence[float]) -> float | None:
    return round(sum(values) / len(values), 3) if values else None


def _questions(model: Couplings, commits: range) -> list[Question]:
    questions = []
    for number in commits:
        touched, busiest = model.touched[number], model.most_changed(_ROWS + 1, number)
        for path in touched:
            # Only a file with shared commits can get the verdict `act`.
            rows = [
                (row.strength, row.path in touched) for row in model.partners(path, _ROWS, number)[0] if row.support
            ]
            questions.append(Question(rows, [other in touched for other in busiest if other != path], len(touched) - 1))
    return questions
