"""Words that every form of a report shares."""

from datetime import datetime

from m1nd_lab.investigation.trails import Step
from m1nd_lab.wording import clipped

_LONGEST_ASKED = 70
_NOT_THE_POINT = ("mission_id", "repo", "kind", "text", "message", "description")  # Or the summary repeats them.


def asked_by(step: Step) -> str:
    """What a call was about: the first of its arguments that is text."""
    values = (value for name, value in step.arguments.items() if name not in _NOT_THE_POINT)
    return clipped(" ".join(next((value for value in values if isinstance(value, str)), "").split()), _LONGEST_ASKED)


def moment_of(step: Step) -> str:
    moment = datetime.fromisoformat(step.time).astimezone()
    return f"{moment.day} {moment:%b %H:%M}"
