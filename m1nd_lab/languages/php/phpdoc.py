"""The tags of a PHPDoc comment, and the types that they spell."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.scoping import Scoping

_TAG = re.compile(r"(?<![\w{])@(phpstan-|psalm-)?([a-z-]+)[ \t]+((?:[^@]|(?<=\S)@){1,600})")
_MARGIN = re.compile(r"\n[ \t]*\*(?!/)|\*/")
_TOKEN = re.compile(r"\$?[\w\\][\w\\-]*(?:::[\w*]+)?|\[\]|\.\.\.|'[^']*'|\"[^\"]*\"|\S")
_CLOSING = {"<": ">", "(": ")", "{": "}"}
_DEEPEST = 12


class Tag(NamedTuple):
    name: str
    text: str


def tags_in(comment: str) -> list[Tag]:
    """Those for static analysers come last, as they say the most."""
    found = _TAG.findall(_MARGIN.sub("\n", comment)) if comment.startswith("/*") else []
    return [Tag(name, text.strip()) for _, name, text in sorted(found, key=lambda tag: bool(tag[0]))]


class TypeReader:
    """Reads a tag from left to right. `named` gives a value of a named type, given values of its type arguments."""

    def __init__(self, text: str, scoping: Scoping, named: Callable[[str, Sequence[int]], int]) -> None:
        self._text, self._scoping, self._named = text, scoping, named
        self._tokens = list(_TOKEN.finditer(text))[::-1]
        self._end = self._depth = 0

    def take(self) -> str:
        if not self._tokens:
            return ""
        token = self._tokens.pop()
        self._end = token.end()
        return token[0]

    def skip(self, *words: str) -> bool:
        return self._next() in words and bool(self.take())

    def variable(self) -> str:
        """The name of the variable that comes next, with its dollar, if one does."""
        while self.skip("&", "..."):
            pass
        return self.take() if self._next().startswith("$") else ""

    def type(self) -> int:
        if self._depth > _DEEPEST:
            self._tokens.clear()
            return UNKNOWN
        self._depth += 1
        options = [self._single()]
        while self._next() == "|" or (self._next() == "&" and not self._is_reference()):
            self.take()
            options.append(self._single())
        self._depth -= 1
        return any_of(self._scoping, options)

    def _next(self) -> str:
        return self._tokens[-1][0] if self._tokens else ""

    def _is_reference(self) -> bool:
        return len(self._tokens) < 2 or self._tokens[-2][0][0] in "$."

    def _opens(self, bracket: str) -> bool:
        return self._next() == bracket and self._tokens[-1].start() == self._end and self.skip(bracket)

    def _single(self) -> int:
        self.skip("?")
        if self._next().startswith("$") and self._next() != "$this":
            return UNKNOWN
        name, scoping = self.take(), self._scoping
        if name == "(":
            inner = self._listed("(")
            value = inner[0] if len(inner) == 1 else UNKNOWN
        elif self._opens("<"):
            value = self._named(name, self._listed("<"))
        elif self._opens("{"):
            is_keyed = len(self._tokens) > 1 and self._tokens[-2][0] in (":", "?")
            items = self._listed("{")
            value = UNKNOWN if is_keyed else scoping.builtin(f.TUPLE, *items)
        elif self._opens("("):
            parameters = self._listed("(")
            value = scoping.builtin(f.FUNCTION, self._single() if self.skip(":") else UNKNOWN, *parameters)
        else:
            value = self._named(name, ())
        while self.skip("[]"):
            value = scoping.builtin(f.ARRAY, value)
        return value

    def _listed(self, opening: str) -> list[int]:
        """An item that is more than a type and a variable, such as a conditional type, is unknown."""
        items: list[int] = []
        while self._tokens and not self.skip(_CLOSING[opening]):
            value = self.type()
            self.variable()
            self.skip("=")
            while self._next() not in ("", ",", _CLOSING[opening]):
                value = UNKNOWN
                self.type() if self._next()[0].isalpha() else self.take()
            items.append(value)
            self.skip(",")
        return items


def any_of(scoping: Scoping, options: Sequence[int]) -> int:
    """A union, without the scalars and nulls that no method can be called on."""
    nothing = scoping.add(f.Nothing())
    return scoping.either([option for option in options if option != nothing] or [nothing])
