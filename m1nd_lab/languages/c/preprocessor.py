"""Taking the preprocessor's lines out of a file, since no grammar can place them all. Every line keeps its number.

Code that a condition leaves out stays where it is whole declarations or statements, and is blanked where it is not.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from m1nd_lab.languages.c.conditions import value_of

_COMMENT_OR_LITERAL = re.compile(
    r"""//(?:\\\n|[^\n])*|/\*.*?(?:\*/|\Z)|R"([^\s()\\"]{0,16})\(.*?(?:\)\1"|\Z)"""
    r"""|"(?:\\.|[^"\\\n])*"|'(?<![0-9a-fA-F]')(?:\\.|[^'\\\n]){1,10}'""",
    re.DOTALL,
)
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)((?:\\\n|[^\n])*)", re.MULTILINE)
_INCLUDED = re.compile(r'\s*("[^"\n]+"|<[^>\n]+>)')
_DEFINED = re.compile(r"[\s\\]*(\w+)(?:\(([^()]*)\))?")
_CONDITIONS = {"if": "{}", "ifdef": "defined {}", "ifndef": "!defined {}", "else": "1"}
_IN_COMMENT = "\v"  # Stands for a line break in a comment, which does not end a directive.
_MOST_NESTED = 64


class Macro(NamedTuple):
    name: str
    parameters: str | None  # None if it is not like a function.
    body: str  # Without comments and the contents of literals.
    line: int
    comment: str  # The lines of comment directly above.


@dataclass
class Source:
    text: str
    code: str  # The same, with comments and the contents of literals blanked.
    includes: list[tuple[str, int]] = field(default_factory=list)
    macros: list[Macro] = field(default_factory=list)
    left_out: set[int] = field(default_factory=set)  # Line numbers.


@dataclass
class _Branch:
    start: int  # Its first piece.
    line: int
    is_taken: bool
    is_settled: bool  # Whether this one or one before it is taken.
    is_built: bool  # Whether it and all around it are taken.
    is_disabled: bool  # Under `#if 0`, it need not be code at all.


def blank(text: str) -> str:
    return "\n".join([" " * len(line) for line in text.replace(_IN_COMMENT, "\n").split("\n")])


def without_directives(content: str, *, is_cpp: bool) -> Source:
    return _Reader(content.replace("\r\n", "\n").replace(_IN_COMMENT, " "), is_cpp).read()


class _Reader:
    def __init__(self, text: str, is_cpp: bool) -> None:
        self._source = Source(text, _COMMENT_OR_LITERAL.sub(_masked, text))
        self._defined: dict[str, int | None] = {"__cplusplus": 201703 if is_cpp else None}
        self._pieces: list[tuple[str, str]] = []  # Text, and its code.
        self._open = [_Branch(0, 0, True, True, True, False)]

    def read(self) -> Source:
        source, done, line = self._source, 0, 1
        text, code = source.text, source.code
        for directive in _DIRECTIVE.finditer(code):
            start, end = directive.span()
            line += text.count("\n", done, start)
            self._pieces += (text[done:start], code[done:start]), (blank(directive[0]),) * 2
            self._directive(directive, line)
            line, done = line + text.count("\n", start, end), end
        self._pieces.append((text[done:], code[done:]))
        source.text = "".join(piece[0] for piece in self._pieces)
        source.code = "".join(piece[1] for piece in self._pieces).replace(_IN_COMMENT, "\n")
        return source

    def _directive(self, directive: re.Match[str], line: int) -> None:
        word, rest, branch = directive[1], directive[2].replace("\\\n", " \n"), self._open[-1]
        if word in ("if", "ifdef", "ifndef"):
            self._enter(word, rest, line, is_settled=False)
        elif word in ("elif", "elifdef", "elifndef", "else", "endif") and len(self._open) > 1:
            self._leave(line)
            if word != "endif":
                self._enter(word if word == "else" else word[2:], rest, line, is_settled=branch.is_settled)
        elif branch.is_disabled:
            return
        elif word in ("include", "import") and (name := _INCLUDED.match(self._source.text, directive.start(2))):
            self._source.includes.append((name[1], line))
        elif word in ("define", "undef") and (defined := _DEFINED.match(rest)):
            body = rest[defined.end() :].replace(_IN_COMMENT, "\n")
            if word == "define":
                self._source.macros.append(Macro(defined[1], defined[2], body, line, self._comment_above()))
            if branch.is_built:
                self._defined[defined[1]] = value_of(body, self._defined) if word == "define" else None

    def _enter(self, word: str, condition: str, line: int, *, is_settled: bool) -> None:
        outer = self._open[-1]
        is_taken = not is_settled and bool(value_of(_CONDITIONS[word].format(condition), self._defined))
        is_disabled = outer.is_disabled or condition.strip() == "0"
        is_built = is_taken and outer.is_built
        self._open.append(_Branch(len(self._pieces), line, is_taken, is_settled or is_taken, is_built, is_disabled))

    def _leave(self, line: int) -> None:
        branch = self._open.pop()
        if branch.is_taken or len(self._open) > _MOST_NESTED:
            return
        self._source.left_out.update(range(branch.line, line))
        code = "".join(piece[1] for piece in self._pieces[branch.start :])
        if branch.is_disabled or not _stands_alone(code.strip()):
            self._pieces[branch.start :] = [(blank(code),) * 2]

    def _comment_above(self) -> str:
        text, code = self._pieces[-2]
        after_code = code.find("\n", len(code.rstrip())) if code.strip() else 0
        return text[after_code:].lstrip() if after_code >= 0 else ""


def _masked(found: re.Match[str]) -> str:
    text = found[0]
    if text[0] == "/":
        return blank(text).replace("\n", _IN_COMMENT)
    return text[-1] + blank(text[1:-1]).replace("\n", _IN_COMMENT) + text[-1] if text[-1] in "\"'" else blank(text)


def _stands_alone(code: str) -> bool:
    is_balanced = code.count("{") == code.count("}") and code.count("(") == code.count(")")
    is_cut = code.startswith(("else", "}", ")")) or code[
        max(code.rfind(";"), code.rfind("}")) + 1 :
    ].lstrip().startswith(("if ", "if(", "else"))
    return is_balanced and not is_cut and (";" in code or code.endswith(("}", "},")))
