"""Making a reply of one row fit. Everything else gives way before the row does."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from m1nd_lab.wording import clipped

Data = dict[str, Any]

_CLIPPED = "Clipped to fit; raise max_output_chars to see it whole."
_LENGTHS = (2000, 500, 120)
_SHORTEST_STRING = 40
_SHORTEST_LINE = 80
_LONGEST_REFERENCE = 300
_FIRST_KEPT = ("code", "summary", "reason", "request_id", "continue_call", "next_call", "what_is_missing")
# Half a reference or half a call is worse than none.
_NEVER_CLIPPED = ("node_id", "file_path", "site_path", "source", "target", "via", "next_call", "continue_call")


def squeezed_data(data: Data, row_fields: Collection[str], fits: Callable[[Data], bool]) -> Data | None:
    """Clip long strings and lists, then leave out fields. None if the rows do not fit even so."""
    data = data | {"truncated": True}
    if "inline_summary" in data:
        data["inline_summary"] = f"{data['inline_summary'] or ''} {_CLIPPED}".strip()
    for length in _LENGTHS:
        if fits(smaller := _clip(data, length)):
            return dict(smaller)
    needed = [*row_fields, "truncated", "inline_summary", "cursor", "continue_call"] if row_fields else ["truncated"]
    for length in (*_LENGTHS, _SHORTEST_STRING):
        kept = _clip({name: data[name] for name in needed}, length)
        if fits(kept):
            shortest = _clip(data, _LENGTHS[-1])
            for name in (*_FIRST_KEPT, *data):
                if name not in kept and shortest.get(name) is not None:
                    # A list that is cut short would pass for a whole one.
                    more = kept | {name: data[name] if name == "what_is_missing" else shortest[name]}
                    kept = more if fits(more) else kept
            return dict(kept)
    return None


def squeezed_text(body: Sequence[str], others: Collection[str], calls: Sequence[str], budget: int) -> str | None:
    """Keep the start of the heading and of each line of the row, or give None.

    `others` are the lines that are no part of the row. The first of `calls` is `more:`, or empty on a last page.
    """
    cut = f"cut: {_CLIPPED[0].lower()}{_CLIPPED[1:]}"
    wanted = {0, *(number for number, line in enumerate(body) if line not in others)}
    closing = [cut, *filter(None, calls[:1])]

    def text(numbers: Collection[int], width: int, last: Sequence[str]) -> str:
        return "\n".join([*(_line(body[number], width) for number in sorted(numbers)), *last])

    if len(text(wanted, _SHORTEST_LINE, closing)) > budget:
        return None
    if len(text(wanted, _SHORTEST_LINE, [*closing, *calls[1:]])) <= budget:
        closing += calls[1:]
    low, high = _SHORTEST_LINE, budget
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if len(text(wanted, middle, closing)) <= budget else (low, middle - 1)
    room = budget - len(text(wanted, low, closing))
    for number, line in enumerate(body):
        if number not in wanted and len(line) < room:
            wanted.add(number)
            room -= len(line) + 1
    return text(wanted, low, closing)


def _line(line: str, width: int) -> str:
    """A row starts with its reference, which stays whole."""
    reference = len(line.partition(" ")[0])
    return clipped(line, max(width, reference + 2) if reference <= _LONGEST_REFERENCE else width)


def _clip(value: Any, length: int) -> Any:
    if isinstance(value, dict):
        return {name: item if _stays(name, item) else _clip(item, length) for name, item in value.items()}
    if isinstance(value, list):
        return [_clip(item, length) for item in value[: max(length, _LENGTHS[-1]) // 20]]
    return clipped(value, length) if isinstance(value, str) else value


def _stays(name: str, value: Any) -> bool:
    is_prose = isinstance(value, str) and len(value) > _LONGEST_REFERENCE  # A diagram's text is a `source` too.
    return name in _NEVER_CLIPPED and not is_prose
