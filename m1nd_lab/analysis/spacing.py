"""The white space of a piece of source that bears on what it does: that in its strings, and Python's indentation."""

import re
from collections.abc import Iterator
from functools import cache
from textwrap import dedent

WORD = re.compile(r"\w+|\S")

_HASH_COMMENTS = ("python", "ruby", "php", "bash", "elixir", "perl", "r", "powershell", "gdscript")
_SINGLE_QUOTES = (*_HASH_COMMENTS, "javascript", "typescript", "dart", "lua", "groovy", "sql")
_LONG_STRINGS = ("rust", "ruby", "php")
_OPENS_A_BLOCK = re.compile(r"(?:if|elif|else|for|while|try|except|finally|with|def|class|async)\b")
_FIELD = re.compile(r"(?<!\{)\{[^{}:'\"]*")
_TEMPLATE_FIELD = re.compile(r"\$\{[^{}'\"`]*")


def spacing_of(source: str, language: str) -> list[str]:
    """The same for two sources with the same words, if only their layout differs. No name is part of it."""
    if language == "python":
        return list(_of_python(source))
    return [_shape(_as_meant(token[0])) for token in _tokens(language).finditer(source) if token.lastgroup == "text"]


def _of_python(source: str) -> Iterator[str]:
    """A block starts at a colon, which is a word. So only where it ends needs telling."""
    widths, depth_before, words_before = list[int](), 0, 0
    for statement in _statements(source):
        first = statement[0]
        width = len(source[source.rfind("\n", 0, first.start()) + 1 : first.start()].expandtabs())
        widths = [*(outer for outer in widths if outer < width), width]
        if len(widths) < depth_before:
            yield f"{words_before}:{len(widths)}"
        depth_before = len(widths) + bool(_OPENS_A_BLOCK.match(first[0]))
        words_before += sum(len(WORD.findall(token[0])) for token in statement)
        if len(statement) > 1 + (first[0] in ("r", "u")):  # Else a string is a docstring.
            for token in (token for token in statement if token.lastgroup == "text"):
                is_formatted = source[max(0, token.start() - 2) : token.start()].lower().rstrip("r").endswith("f")
                yield _shape(_squeezed(_FIELD, token[0]) if is_formatted else token[0])


def _statements(source: str) -> Iterator[list[re.Match[str]]]:
    statement, brackets = list[re.Match[str]](), 0
    for token in _tokens("python").finditer(source):
        if token[0] == "\n":
            if statement and brackets <= 0:
                yield statement
                statement, brackets = [], 0
        elif token.lastgroup != "comment":
            brackets += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
            statement.append(token)
    if statement:
        yield statement


def _as_meant(literal: str) -> str:
    """Outside Python, a block of text loses its margin."""
    if literal.startswith('"""'):
        return dedent(literal.partition("\n")[2]) or literal
    return _squeezed(_TEMPLATE_FIELD, literal) if literal[0] == "`" else literal.lstrip()


def _squeezed(field: re.Pattern[str], literal: str) -> str:
    return field.sub(lambda code: "".join(code[0].split()), literal)


def _shape(literal: str) -> str:
    return re.sub(r"\w+", "w", literal)


@cache
def _tokens(language: str) -> re.Pattern[str]:
    comments = [r"#[^\n]*"] * (language in _HASH_COMMENTS)
    comments += [r"\\\n"] if language == "python" else [r"//[^\n]*", r"/\*.*?(?:\*/|\Z)"]
    end = "" if language in _LONG_STRINGS else r"\n"
    texts = [r'"""(?:\\.|[^\\])*?"""', r"'''(?:\\.|[^\\])*?'''", rf'"(?:\\.|[^\\"{end}])*"', r"`[^`]*`"]
    # Elsewhere an apostrophe starts one character, or a lifetime.
    texts.append(rf"'(?:\\.|[^\\'{end}])*'" if language in _SINGLE_QUOTES else r"'(?:\\.|[^\\'])'")
    if language in ("javascript", "typescript", "ruby"):
        texts.append(r"(?<=[(=,:~])\s*/(?![/*])(?:\\.|[^\\/\n])+/")
    return re.compile(rf"(?P<comment>{'|'.join(comments)})|(?P<text>{'|'.join(texts)})|\w+|\S|\n", re.DOTALL)
