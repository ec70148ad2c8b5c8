"""JSON with comments and trailing commas: reading it, and setting one value while the rest stays as typed."""

import json
import re
from collections.abc import Sequence
from typing import Any

_TOKEN = re.compile(r'//[^\n]*|/\*.*?\*/|("(?:[^"\\\n]|\\.)*"|[{}\[\]:,]|[^\s{}\[\]:,"/]+|\S)', re.DOTALL)


def parse(text: str) -> Any:
    """Raises `json.JSONDecodeError`, with a position that is right for the original text."""
    tokens, plain = _tokens(text), [character if character == "\n" else " " for character in text]
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        if not (token[0] == "," and following and following[0] in "}]"):
            plain[token.start() : token.end()] = token[0]
    return json.loads("".join(plain)) if tokens else {}


def with_value(text: str, keys: Sequence[str], value: Any) -> str:
    """Set the value under these nested keys. The text must parse, and hold objects along them."""
    if not _tokens(text):
        text = f"{text.rstrip()}\n{{}}\n".lstrip()
    tokens = _tokens(text)
    indented = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    unit, start = indented[1] if indented else "  ", 0

    def written(item: Any, depth: int) -> str:
        return json.dumps(item, indent=unit, ensure_ascii=False).replace("\n", "\n" + unit * depth)

    for depth, key in enumerate(keys, 1):
        members, close = _members(tokens, start)
        if key not in members:
            for inner in reversed(keys[depth:]):
                value = {inner: value}
            last, brace = tokens[close - 1], tokens[close].start()
            between = text[last.end() : brace].rstrip()  # Comments after the last member stay with it.
            member = f"\n{unit * depth}{json.dumps(key)}: {written(value, depth)}\n{unit * (depth - 1)}"
            return text[: last.end()] + "," * (last[0] not in "{,") + between + member + text[brace:]
        start = members[key]
    return text[: tokens[start].start()] + written(value, len(keys)) + text[tokens[_end(tokens, start)].end() :]


def _tokens(text: str) -> list[re.Match[str]]:
    return [token for token in _TOKEN.finditer(text) if token[1]]


def _members(tokens: list[re.Match[str]], opening: int) -> tuple[dict[str, int], int]:
    """For the object that opens at a token: where each key's value starts, and where the object closes."""
    members, position = {}, opening + 1
    while tokens[position][0] != "}":
        members[json.loads(tokens[position][0])] = position + 2
        position = _end(tokens, position + 2) + 1
        position += tokens[position][0] == ","
    return members, position


def _end(tokens: list[re.Match[str]], position: int) -> int:
    depth = 0
    while depth := depth + (tokens[position][0] in "{[") - (tokens[position][0] in "}]"):
        position += 1
    return position
