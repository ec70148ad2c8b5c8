"""The threshold that `calibrate_predict` stores, and `predict` reads."""

from contextlib import suppress

import msgspec

from m1nd_lab.store.record import Record
from m1nd_lab.verbs.context import Context

_SETTING = "predict_calibration"
_FRESH_COMMITS = 300


class Threshold(Record, frozen=True):
    tau: float
    alpha: float
    precision: float
    newest_commit: str


def keep_threshold(context: Context, threshold: Threshold | None) -> None:
    context.engine.store.set_setting(_SETTING, threshold and threshold.to_dict())


def trusted_threshold(context: Context) -> Threshold | str:
    """The stored threshold if it still speaks for this history, or else why there is none."""
    with suppress(msgspec.ValidationError):
        stored = msgspec.convert(context.engine.store.setting(_SETTING, None), Threshold)
        if any(commit.id == stored.newest_commit for commit in context.history.commits[: _FRESH_COMMITS + 1]):
            return stored
        return "The history has moved on since calibrate_predict ran, so no verdict is `act` until it runs again."
    return "No verdict is `act` until calibrate_predict has found a threshold."
