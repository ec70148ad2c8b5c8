"""Fitting a reply into a number of characters, by whole rows, with a cursor for the rest."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from msgspec.structs import replace

from m1nd_lab.refusal import Call, Refusal
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.compact import answer_text, body_text, closing_lines, refusal_text
from m1nd_lab.text.wording import clipped

Form = Literal["text", "json"]

DEFAULT_CHARACTERS = 8000
FEWEST_CHARACTERS = 400
MOST_CHARACTERS = 100_000
_LONGEST_CAPTION = 120
_TRIED_WHOLE = 300  # Rows. A last page has no cursor, so it may fit where a shorter one does not.
_ESSENTIALS = ("code", "summary", "reason", "request_id", "truncated", "cursor", "next_call")


@dataclass(frozen=True)
class Reply:
    text: str
    data: dict[str, Any] | None = None
    is_refusal: bool = False

    @property
    def size(self) -> int:
        return len(self.text) + (0 if self.data is None else len(json.dumps(self.data)))


def fit(answer: Answer, form: Form, budget: int | None, start: int, resume: Callable[[int], Call]) -> Answer:
    """The most rows from `start` on that fit, and at least one. `resume` gives the call that goes on from a row."""
    total = answer.row_count()

    def page(stop: int) -> Answer:
        if start == 0 and stop == total:
            return answer
        step = resume(stop) if stop < total else None
        note = f"Rows {min(start + 1, stop):,} to {stop:,} of {total:,}. {answer.inline_summary or ''}".strip()
        cursor = step and (step["arguments"].get("arguments") or step["arguments"])["cursor"]
        return replace(answer.page(start, stop), truncated=True, inline_summary=note, cursor=cursor, continue_call=step)

    if budget is None:
        return page(total)
    low, high = min(start + 1, total), min(total, start + budget // 2)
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


def answer_reply(answer: Answer, form: Form, budget: int) -> Reply:
    """Render a fitted answer. If a single row is still too long, it is clipped."""
    reply = _reply(answer, form)
    if reply.size <= budget:
        return reply
    if reply.data is not None:
        return _shrunk(reply, budget)
    closing = [
        "cut: clipped to fit; raise max_output_chars to see it whole.",
        *closing_lines(answer)[bool(answer.inline_summary) :],
    ]
    return Reply(_with_closing(body_text(answer), closing, budget))


def refusal_reply(refusal: Refusal, form: Form, budget: int) -> Reply:
    if form == "json":
        reply = Reply(clipped(f"refused ({refusal.code}): {refusal}", _LONGEST_CAPTION), refusal.to_dict(), True)
        return reply if reply.size <= budget else _shrunk(reply, budget)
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


def _shrunk(reply: Reply, budget: int) -> Reply:
    """Clip long strings and lists, and failing that keep only the essentials."""
    data = (reply.data or {}) | {"truncated": True}
    for length in (2000, 500, 120):
        calls = {name: data[name] for name in ("next_call", "continue_call") if name in data}
        smaller = Reply(reply.text, _clip(data, length) | calls, reply.is_refusal)
        if smaller.size <= budget:
            return smaller
    kept: dict[str, Any] = {}
    for name in _ESSENTIALS:
        more = kept | {name: data.get(name) if name == "next_call" else _clip(data.get(name), 80)}
        if more[name] is not None and Reply(reply.text, more).size <= budget:
            kept = more
    return Reply(reply.text, kept, reply.is_refusal)


def _clip(value: Any, length: int) -> Any:
    if isinstance(value, dict):
        return {name: _clip(item, length) for name, item in value.items()}
    if isinstance(value, list):
        return [_clip(item, length) for item in value[: length // 20]]
    return clipped(value, length) if isinstance(value, str) else value
