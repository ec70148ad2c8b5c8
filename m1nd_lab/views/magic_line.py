"""Reading what follows `%m1nd VERB` as that verb's arguments. Nothing in it is expanded or run."""

import ast
import json
import re
from contextlib import suppress
from difflib import get_close_matches
from types import UnionType
from typing import Any, Union, get_args, get_origin

from m1nd_lab.refusal import Refusal, call
from m1nd_lab.verbs.arguments import model_of
from m1nd_lab.verbs.declaration import Verb, without_constraints
from m1nd_lab.wording import clipped

# The arguments that hold prose or a pattern, where quotes and equals signs are part of what is asked.
_QUESTIONS = {"query", "claim", "task", "task_description", "error_text", "message", "text", "reason"}
_THE_CELL = "-"
_DEEPEST_NESTING = 6
_QUOTED = r""""[^"]*+"|'[^']*+'"""


def _bracketed(depth: int) -> str:
    inner = f"|{_bracketed(depth - 1)}" if depth else ""
    return rf"[(\[{{](?:{_QUOTED}|[^()\[\]{{}}]{inner})*+[)\]}}]"


# A quote opens only at the start of a word or a value, so that an apostrophe joins nothing.
_WORD = re.compile(rf"(?:\w++=)?(?:{_QUOTED})(?!\S)|(?:{_bracketed(_DEEPEST_NESTING)}|\S)++")
_ITEM = re.compile(rf"(?:{_QUOTED}|{_bracketed(_DEEPEST_NESTING)}|[^\s,])++")
_OPTION = re.compile(r"([a-z_][a-z0-9_]*)=(?!=)(.+)", re.DOTALL)


def arguments_of(verb: Verb, line: str, cell: str | None) -> dict[str, Any]:
    """Words fill the required arguments in order, and the last takes the rest. Then come `name=value` options."""
    words = list(_WORD.finditer(line))
    options: dict[str, str] = {}
    while words and (option := _OPTION.fullmatch(words[-1][0])) and _is_option(verb, option[1], len(words) == 1):
        if option[1] in options:
            raise _refusal(verb, f"{option[1]} is given twice.", "Give it once.")
        options[option[1]] = option[2]
        words.pop()
    arguments = {name: _value(verb, name, text) for name, text in options.items()}
    places = [name for name in _places(verb) if name not in options]
    if cell is not None:
        name = next((name for name, text in options.items() if text == _THE_CELL), None) or (places and places.pop())
        if not name:
            hint = f"Name the argument that it is for, as in: %%m1nd review diff={_THE_CELL}"
            raise _refusal(verb, "no argument is left for the cell's text.", hint)
        arguments[name] = cell.strip("\r\n") if name in _QUESTIONS else _value(verb, name, cell, unquote=False)
    if words and not places:
        reason = f"no argument is left for {clipped(line[: words[-1].end()].strip(), 60)!r}."
        raise _refusal(verb, reason, "Give further arguments as name=value, and quote a value that has spaces.")
    for number, (name, word) in enumerate(zip(places, words, strict=False), 1):
        text = line[word.start() : words[-1].end()] if number == len(places) else word[0]
        arguments[name] = _value(verb, name, text, unquote=name not in _QUESTIONS or number < len(places))
    return arguments


def _places(verb: Verb) -> list[str]:
    return verb.required or [parameter.name for parameter in verb.parameters[:1]]


def _is_option(verb: Verb, name: str, is_only_word: bool) -> bool:
    """A question may well end in `timeout=None`. What is nearly an argument's name goes on, to be refused as a typo."""
    names = list(model_of(verb.name).model_fields)
    if name in names or _QUESTIONS.isdisjoint(_places(verb)[-1:]):
        return True
    return not is_only_word and bool(get_close_matches(name, names, cutoff=0.85))


def _value(verb: Verb, name: str, text: str, *, unquote: bool = True) -> Any:
    """Numbers and booleans stay text, since dispatch converts and checks them."""
    annotation = next((without_constraints(p.annotation) for p in verb.parameters if p.name == name), str)
    kinds = set(get_args(annotation) if get_origin(annotation) in (Union, UnionType) else [annotation]) - {type(None)}
    if kinds != {str} and text.lstrip().startswith(("[", "{")):
        for read in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return read(text.strip())
        if str not in kinds:
            reason = f"{name} = {clipped(text, 60)} is neither JSON nor a Python literal."
            raise _refusal(verb, reason, "Put its strings in quotes. To pass a variable, call the lab's method.")
    if list[str] in kinds:
        return [_unquoted(item) for item in _ITEM.findall(text)]
    return _unquoted(text) if unquote else text


def _unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(_QUOTED, text) else text


def _refusal(verb: Verb, reason: str, hint: str) -> Refusal:
    return Refusal("invalid_params", f"{verb.name}: {reason}", hint, call("help", tool_name=verb.name))
