"""Fitting a reply into a number of characters, by whole rows, with a cursor for the rest."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Literal

from msgspec.structs import replace

from m1nd_lab.refusal import Call, Refusal
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.compact import answer_text, body_text, call_text, refusal_text
from m1nd_lab.text.squeezing import squeezed_data, squeezed_text
from m1nd_lab.wording import clipped, one_line

Form = Literal["text", "json"]

DEFAULT_CHARACTERS = 8000
FEWEST_CHARACTERS = 400
MOST_CHARACTERS = 100_000
_LONGEST_CAPTION = 120
_WORTH_A_CURSOR = 4  # Rows. The lines that say what was cut cost about as much.
_TRIED_WHOLE = 300  # Rows. A last page has no cursor, so it may fit where a shorter one does not.


@dataclass(frozen=True)
class Reply:
    text: str
    data: dict[str, Any] | None = None
    is_refusal: bool = False

    @property
    def size(self) -> int:
        return len(self.text) + (0 if self.data is None else len(json.dumps(self.data)))


def fit(
    answer: Answer, form: Form, budget: int | None, start: int, resume: Callable[[int], Call], *, is_brief: bool = False
) -> Answer:
    """The most rows from `start` on that fit, and at least one. `resume` gives the call that goes on from a row.

    A brief reply also ends before the rows that its answer leaves for later.
    """
    total = answer.row_count()
    later = answer.later_rows() if is_brief else 0
    last = total - later if later >= _WORTH_A_CURSOR else total

    def page(stop: int) -> Answer:
        if start == 0 and stop == total:
            return answer
        step = resume(stop) if stop < total else None
        note = f"Rows {min(start + 1, stop):,} to {stop:,} of {total:,}. {answer.inline_summary or ''}".strip()
        cursor = _cursor_of(step) if step else None
        return replace(answer.page(start, stop), truncated=True, inline_summary=note, cursor=cursor, continue_call=step)

    if budget is None:
        return page(total)
    low, high = min(start + 1, total), min(last, start + budget // 2)
    if high == total and total - start <= _TRIED_WHOLE and _reply(page(total), form).size <= budget:
        return page(total)
    step = 32
    while low < high:  # `low` rows always go out. Probe upwards first, since most pages are short.
        middle = min(low + step, (low + high + 1) // 2)
        if _reply(page(middle), form).size <= budget:
            low, step = middle, step * 2
        else:
            high = middle - 1
    return page(low)


def answer_reply(answer: Answer, form: Form, budget: int, again: Callable[[int], Call]) -> Reply:
    """Render a fitted answer. A single row that is still too long is clipped or, failing that, held back.

    `again` gives the call for this same page under another budget.
    """
    reply = _reply(answer, form)
    if reply.size <= budget:
        return reply
    # Under the largest budget a row cannot wait for a larger one.
    may_wait = answer.row_count() > 0 and budget < MOST_CHARACTERS
    if form == "json":
        fields = answer.row_fields() if answer.row_count() else ()
        smaller = _shrunk(reply, budget, fields)
        # The caption only repeats the summary.
        smaller = smaller or _shrunk(Reply(clipped(reply.text, 20), reply.data), budget, fields)
        if smaller or not may_wait:
            return smaller or _shrunk(reply, budget) or Reply(reply.text)
    else:
        body = body_text(answer)
        more = f"more: {call_text(answer.continue_call)}" if answer.continue_call else ""
        calls = [more, *([f"next: {call_text(answer.next_call)}"] if answer.next_call else [])]
        if answer.row_count():
            others = set(body_text(answer.page(0, 0)).split("\n"))
            if text := squeezed_text(body.split("\n"), others, calls, budget):
                return Reply(text)
        if not may_wait:
            closing = ["cut: clipped to fit; raise max_output_chars to see it whole.", *filter(None, calls)]
            return Reply(_with_closing(body, closing, budget))
    needed = min(MOST_CHARACTERS, (reply.size // 100 + 2) * 100)  # With room for the longer calls in it.
    return _held_back(answer, form, budget, needed, again(needed))


def _held_back(answer: Answer, form: Form, budget: int, needed: int, step: Call) -> Reply:
    """A page without rows, whose cursor has not moved."""
    note = f"The next row needs max_output_chars={needed}."
    if form == "json":
        data = {"truncated": True, "inline_summary": note, "cursor": _cursor_of(step), "continue_call": step}
        if Reply(note, data).size > budget:
            del data["continue_call"]
        return Reply(note, data)
    closing = f"\ncut: {note}\nmore: {call_text(step)}"
    return Reply(clipped(one_line(answer.summary), budget - len(closing)) + closing)


def _cursor_of(step: Call) -> str:
    return str((step["arguments"].get("arguments") or step["arguments"])["cursor"])


def refusal_reply(refusal: Refusal, form: Form, budget: int) -> Reply:
    if form == "json":
        reply = Reply(clipped(f"refused ({refusal.code}): {refusal}", _LONGEST_CAPTION), refusal.to_dict(), True)
        return reply if reply.size <= budget else _shrunk(reply, budget) or Reply(reply.text, is_refusal=True)
    text = refusal_text(refusal)
    body, _, last = text.rpartition("\n")
    return Reply(text if len(text) <= budget else _with_closing(body, [last], budget), is_refusal=True)


def _reply(answer: Answer, form: Form) -> Reply:
    if form == "json":
        return Reply(clipped(answer.summary, _LONGEST_CAPTION), answer.to_dict())
    return Reply(answer_text(answer))


def _with_closing(body: str, closing: list[str], budget: int) -> str:
    """Clip the body, not the calls at the end. A call too long to fit is left out, since half of one is no use."""
    while closing and len("\n".join(closing)) > budget - _LONGEST_CAPTION:
        closing = closing[:-1]
    return "\n".join([clipped(body, budget - sum(len(line) + 1 for line in closing)), *closing])


def _shrunk(reply: Reply, budget: int, row_fields: Collection[str] = ()) -> Reply | None:
    data = squeezed_data(reply.data or {}, row_fields, lambda data: Reply(reply.text, data).size <= budget)
    return None if data is None else Reply(reply.text, data, reply.is_refusal)
