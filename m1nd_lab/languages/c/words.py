"""Splitting the head of a declaration into words, before any grammar sees it."""

import re
from dataclasses import dataclass

from m1nd_lab.languages.c.preprocessor import Source

MACRO = re.compile(r"_*[A-Z][A-Z0-9_]+|[A-Z][a-z]{1,3}[A-Z]*_[A-Z0-9_]{3,}|__[a-z]\w*(?<!_t)|_[A-Z]\w*_|_Noreturn")
ATTRIBUTE = re.compile(
    r"^__[a-z]|^_[A-Z]\w*_$|API|EXPORT|IMPORT|EXTERN|INLINE|CALL$|CALLBACK$|DECL(?!ARE)|ATTR|UNUSED|DEPRECATED|CONSTEXPR"
    r"|NORETURN|NODISCARD|PUBLIC|PRIVATE|STATIC|LOCAL|BEGIN|END$|NAMESPACE|^Q_|^FAR$|^IN$|^OUT$|CONST$|RESTRICT"
)
SIZES = frozenset({"signed", "unsigned", "short", "long", "int", "char", "double"})

_SPECIFIER = re.compile(
    r"static|extern|inline|const|volatile|virtual|explicit|const(?:expr|eval|init)|friend|mutable|register|typedef|try"
    r"|thread_local|typename|restrict|noexcept|override|final|throw|alignas|template|struct|class|union|enum|:"
)
_DECORATES = re.compile(
    r"\s*(?:(?:static|extern|inline|__inline_*)\b\s*)*(?:(?:__attribute__|__declspec)\s*\(.*)?", re.S
)
_TOKEN = re.compile(r"operator\b\s*(?:\(\s*\)|[^\w\s(]+)?|~?\w+|::|->|\S")
_POINTER = re.compile(r"\(\s*(?:\w+\s+|\w+::)?\*\s*\w+\s*\)\s*[(\[]")
_NUMBERS = re.compile(r"\(\s*\d[\d\s,]*\)")
_BRACKET = re.compile(r"[(){}\[\]]")
_ANGLE = re.compile(r"->|[<>(){};]")
_ACCESS = re.compile(r"(?:public|protected|private)\b(\s+\w+)?\s*:(?!:)")
_OTHER_LABEL = re.compile(r"((?:signals|[A-Z][A-Z_]{3,})[ \t]*:)[ \t]*\n")
_LONGEST_TEMPLATE = 2000

Edit = tuple[int, int, str]  # A span to blank, and what to put before it.


@dataclass(slots=True)
class Word:
    """A name with its qualifiers, template arguments and parentheses, or else one sign."""

    text: str
    start: int
    end: int
    opening: int = 0  # Of its parentheses.
    is_macro: bool = False

    @property
    def is_name(self) -> bool:
        return (self.text[0].isalpha() or self.text[0] in "_~:") and not _SPECIFIER.fullmatch(self.text)

    @property
    def is_attribute(self) -> bool:
        return self.is_macro and bool(self.opening or ATTRIBUTE.search(self.text) or self.text.islower())


class Words:
    def __init__(self, source: Source) -> None:
        self.code = source.code
        self.closing = _closing_brackets(source.code)
        self.edits: list[Edit] = []
        self._like_functions = {macro.name for macro in source.macros if macro.parameters is not None}
        self._decorating = {m.name for m in source.macros if m.parameters is None and _DECORATES.fullmatch(m.body)}

    def head(self, position: int) -> tuple[list[Word], int]:
        """The words of a declaration, and where the brace, semicolon or label after them ends."""
        words, end = self._split(position)
        for word in words:
            is_defined = word.text in (self._like_functions if word.opening else self._decorating)
            takes_numbers = (
                word.opening and _NUMBERS.fullmatch(self.code, word.opening, word.end) and word.text.islower()
            )
            is_printf_like = bool(takes_numbers and sum(other.opening > 0 for other in words[:12]) > 1)
            word.is_macro = word.is_name and (is_defined or is_printf_like or bool(MACRO.fullmatch(word.text)))
        return words, end

    def _split(self, position: int) -> tuple[list[Word], int]:
        code, words = self.code, list[Word]()
        while token := _TOKEN.search(code, position):
            text, (start, position), last = token[0], token.span(), words[-1] if words else None
            if text in "{};":
                return words, start
            if label := _ACCESS.match(code, start) or (not words and _OTHER_LABEL.match(code, start)):
                self.edits += [(*label.span(1), "")] if label[1] else []
                return words, label.end() - 1
            if text in "([":
                position = self.closing.get(start, start) + 1
            if last and text == "<" and last.text[-1].isalnum() and (end := template_end(code, start)):
                last.text += "<>" * (last.text != "template")
                last.end = position = end
            elif (
                last and text == "(" and not last.opening and _takes_arguments(last) and not _POINTER.match(code, start)
            ):
                last.opening, last.end = start, position
            elif last and (last.text.endswith("::") or (text == "::" and last.end == start and last.is_name)):
                last.text, last.end = last.text + text, position
            elif last and text in SIZES and last.text in SIZES:
                last.end = position
            else:
                words.append(Word(text, start, position))
        return words, len(code)


def _takes_arguments(word: Word) -> bool:
    return word.is_name or word.text in ("noexcept", "throw", "alignas")


def template_end(code: str, start: int) -> int | None:
    depth = parentheses = 0
    for sign in _ANGLE.finditer(code, start, start + _LONGEST_TEMPLATE):
        if sign[0] == ";":
            break
        parentheses += (sign[0] in "({") - (sign[0] in ")}")
        if not parentheses:
            depth += (sign[0] == "<") - (sign[0] == ">")
            if not depth:
                return sign.end()
    return None


def _closing_brackets(code: str) -> dict[int, int]:
    closing: dict[int, int] = {}
    open_: dict[str, list[int]] = {"(": [], "[": [], "{": []}
    for bracket in _BRACKET.finditer(code):
        if bracket[0] in open_:
            open_[bracket[0]].append(bracket.start())
        elif waiting := open_["([{"[")]}".index(bracket[0])]]:
            closing[waiting.pop()] = bracket.start()
    return closing
