"""Bringing a journaled result back to life."""

from typing import Any

import msgspec
from msgspec.structs import replace

from m1nd_lab.investigation.journal import Journal
from m1nd_lab.refusal import Refusal
from m1nd_lab.text.answer import Answer
from m1nd_lab.verbs.declaration import DECLARED


def stored_answer(journal: Journal, seq: int) -> Answer | Refusal | None:
    """What a call gave, or None if that is not retained."""
    event, data = journal.event(seq), journal.result(seq)
    if event is None or data is None:
        return None
    outcome = revived(event.verb, msgspec.json.decode(data))
    return replace(outcome, seq=seq, elapsed_ms=event.elapsed_ms) if isinstance(outcome, Answer) else outcome


def revived(verb: str, data: dict[str, Any]) -> Answer | Refusal | None:
    """The answer or refusal that `to_dict` made this data from. None if a later version wrote it."""
    if "code" in data and "summary" not in data:
        return Refusal(**{name: value for name, value in data.items() if name != "proof_state"})
    try:
        answer_type = DECLARED[verb].answer_type
        # An earlier version has null for a list that it did not fill yet.
        unfilled = [name for name in answer_type.paged if data.get(name, ()) is None]
        return msgspec.convert(data | {name: [] for name in unfilled}, answer_type)
    except (KeyError, msgspec.ValidationError):
        return None
