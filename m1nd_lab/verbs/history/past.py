"""What the verbs that read git's history share."""

from collections.abc import Iterable
from datetime import UTC, datetime

from m1nd_lab.analysis.pace import Window, window_holding
from m1nd_lab.refusal import Call, call
from m1nd_lab.source.history import BULK_FILES, Commit, History
from m1nd_lab.verbs.context import Context
from m1nd_lab.wording import counted

SHORT_ID = 10


def day_of(moment: float) -> str:
    return date_of(moment)[:10]


def date_of(moment: float) -> str:
    """git accepts times that no calendar holds, so those are cut off at the year 9999."""
    return datetime.fromtimestamp(max(0, min(moment, 253_402_300_799)), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def during(window: Window) -> str:
    return "in all of the history" if window == "all" else f"in the last {window[:-1]} days"


def why_none(history: History) -> str:
    """Why a history holds no commit."""
    return "there is no git history" if not history.has_git else "git has no commit to read"


def bulk_gaps(commits: Iterable[Commit]) -> list[str]:
    bulk = sum(commit.is_bulk for commit in commits)
    return [f"The shares leave out {counted(bulk, 'commit')} of over {BULK_FILES} files."] * bool(bulk)


def widened(context: Context, argument: str, moment: float, now: float) -> Call:
    """This call again, with a window that reaches back to a moment."""
    return context.retry(**{argument: window_holding(moment, now)})


def overview() -> tuple[Call, str]:
    """The next step where the past has nothing to follow up."""
    return call("metrics"), "See the code as it is now"
