"""Small pieces of English."""

import re
from collections.abc import Iterable

# Characters that would start a new line, or steer a terminal or the direction of text.
_CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def spaced(name: str) -> str:
    """A field's or a rule's name as words."""
    return name.replace("_", " ")


def one_line(text: str) -> str:
    """Spell out control characters, so that a name or a note cannot pose as further lines of a reply."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def as_markdown_text(text: str) -> str:
    """Text that Markdown will not read as markup."""
    return re.sub(r"[\\`*_\[\]<>#|~&$!]", r"\\\g<0>", one_line(text))


def code_spans(text: str) -> list[tuple[str, bool]]:
    """A text in pieces, each with whether its author put it in backticks."""
    pieces = re.split(r"(?<!`)`([^`\n]+)`(?!`)", text)
    return [(piece, bool(number % 2)) for number, piece in enumerate(pieces) if piece]


def quoted(text: str, length: int = 60) -> str:
    return f'"{clipped(" ".join(text.split()), length)}"'


def place_of(path: str, line: int | None) -> str:
    return f"{path}:{line}" if line else path


def label_of(node_id: str) -> str:
    """The name at the end of a node's id."""
    return node_id.rpartition("::")[2].rpartition("/")[2]


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def first_of(names: Iterable[str], most: int, total: int | None = None) -> str:
    """Such as `a, b and 3 more`. `total` is for names that are a part already."""
    given = list(names)
    rest = (len(given) if total is None else total) - len(given[:most])
    return ", ".join(given[:most]) + f" and {rest:,} more" * (rest > 0)


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: max(0, length - 1)]}…"
