"""Blanking the macros that decorate declarations, which no grammar can parse. They are told by their place and case."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from m1nd_lab.languages.c.preprocessor import Source, blank
from m1nd_lab.languages.c.repairs import repairs_anywhere, repairs_in_body, repairs_in_enum, repairs_in_templates
from m1nd_lab.languages.c.words import ATTRIBUTE, MACRO, SIZES, Word, Words

_TAGS = ("class", "struct", "union", "enum")
_WHOLE_FUNCTION = re.compile(r"\(\s*\w+[\s*]+\w[\w\s*]*\(.*\)\s*\)", re.DOTALL)
_TYPE = re.compile(r"\([A-Za-z_\s][\w\s:*&]*\)")
_PARAMETER_MACRO = re.compile(r"\b(?:[A-Z_]{2}|_[A-Z])\w*")
_WRAPS_A_NAME = re.compile(r"\(\w+\)\s*[,)]")
_TYPE_AND_NAME = re.compile(r"\w+[\s*]+\w")
_MOST_MACROS = 16
_ENUM = "enum"  # In place of a type's name.


class Invocation(NamedTuple):
    """A macro that is used where a declaration should stand."""

    name: str
    arguments: str
    line: int


@dataclass
class Undecorated:
    text: str = ""
    invocations: list[Invocation] = field(default_factory=list)
    heads: dict[int, Invocation] = field(default_factory=dict)  # Those that a body follows, by line.


def undecorated(source: Source) -> Undecorated:
    return _Scanner(source).scan()


class _Scanner:
    def __init__(self, source: Source) -> None:
        self._words = Words(source)
        self._text, self._code = source.text, source.code
        self._closing, self._edits = self._words.closing, self._words.edits
        self._invoked: list[tuple[Word, bool]] = []  # With whether a body follows.
        self._holders = [""]  # The names of the types around; empty for a namespace.

    def scan(self) -> Undecorated:
        code, closing, position, follows_type = self._code, self._closing, 0, False
        while position < len(code):
            words, position = self._words.head(position)
            ending, holder = code[position : position + 1], None
            if follows_type and ending == ";":
                self._clean_variable([Word("type", 0, 0), *words[: _end_of_declarator(words)]])
            else:
                holder = self._clean(words, ending)
            follows_type = holder == _ENUM or (ending == "}" and bool(self._holders[-1]))
            if ending == "}" and len(self._holders) > 1:
                self._holders.pop()
            elif ending == "{" and holder not in (None, _ENUM):
                self._holders.append(holder or "")
            elif ending == "{":
                start, position = position, closing.get(position, position)
                if holder == _ENUM:
                    self._edits += repairs_in_enum(code, closing, start)
                elif not words or words[-1].text != "=":
                    self._edits += repairs_in_body(code, closing, start, position)
            position += 1
        self._edits += [*repairs_anywhere(code, closing), *repairs_in_templates(code)]
        return self._result()

    def _result(self) -> Undecorated:
        result, pieces, done, line = Undecorated(), list[str](), 0, 1
        for word, has_body in sorted(self._invoked, key=lambda invoked: invoked[0].start):
            line, done = line + self._code.count("\n", done, word.start), word.start
            invocation = Invocation(word.text, self._text[word.opening + 1 : word.end - 1], line)
            if has_body:
                result.heads[line] = invocation
            else:
                result.invocations.append(invocation)
        done = 0
        for start, end, replacement in sorted(
            set(self._edits), key=lambda edit: (edit[0], edit[0] < edit[1], -edit[1], edit[2])
        ):
            if start >= done:
                pieces += self._text[done:start], replacement, blank(self._code[start:end])
                done = end
        result.text = "".join(pieces) + self._text[done:]
        return result

    def _clean(self, words: list[Word], ending: str) -> str | None:
        """Blank a head's macros. If it opens a type or a namespace, return the type's name or nothing."""
        words = self._without_invocations(words, ending)
        end = _end_of_declarator(words)
        rest, words = words[end:], words[:end]
        texts = [word.text for word in words]
        for keyword in ("namespace", "using", '"', "static_assert"):
            if keyword in texts:
                self._blank_macros(words[: texts.index(keyword)])
                if keyword == "namespace":
                    self._blank_macros(words[texts.index(keyword) + 2 :])
                if keyword != '"' or texts[-1] == '"':
                    return "" if ending == "{" else None
        function = self._declarator(words)
        tag = next((i for i, text in enumerate(texts) if text in _TAGS), None)
        if ending == "{" and tag is not None and (function is None or function == tag + 1 < len(words) - 1):
            return None if rest and rest[0].text == "=" else self._clean_type(words, tag)
        if function is None:
            self._clean_variable(words)
        else:
            self._clean_function(words, function, ending)
        return None

    def _without_invocations(self, words: list[Word], ending: str) -> list[Word]:
        """Take out the macros that start a head and are no part of it."""
        for position, word in enumerate(words):
            rest = words[position + 1 : position + 4]
            if not word.is_macro or word.text == self._holders[-1]:
                return words[position:]
            if word.opening and rest and rest[0].text in ("->", ".") and ending == ";":
                self._invoked.append((word, False))
                self._edits.append((word.start, words[-1].end, ""))
                return []
            if rest:
                is_apart = "\n" in self._code[word.end : rest[0].start]
                may_be_type = rest[0].text in "*&" or (rest[0].opening and rest[0].is_name and not rest[0].is_macro)
                if not is_apart or rest[0].text in ":=" or (may_be_type and "::" not in rest[0].text[-2:]):
                    return words[position:]
                if ending == ";" and not word.opening and len(rest) == 1 and not rest[0].opening:
                    return words[position:]
            elif ending == "{" and word.opening:
                return words[position:]
            if word.opening and not ATTRIBUTE.match(word.text):
                self._invoked.append((word, False))
            self._edits.append((word.start, word.end + (not rest and self._code[word.end : word.end + 1] == ";"), ""))
        return []

    def _declarator(self, words: list[Word]) -> int | None:
        """The position of the name of the function that is declared."""
        called = [i for i, word in enumerate(words) if word.opening and word.is_name and word.text != "decltype"]
        for position in called:
            if not words[position].is_macro or words[position].text == self._holders[-1]:
                return position
        for position in called[:_MOST_MACROS]:
            before = [word for word in words[:position] if word.is_name and not word.is_attribute]
            is_last = not any(word.is_name and not word.is_macro for word in words[position:])
            is_data = len(before) > 1 or any(word.text in "([" for word in words[:position])
            if is_last and not is_data and not words[position].text.startswith("__"):
                return position
        return None

    def _clean_type(self, words: list[Word], tag: int) -> str | None:
        names = [word for word in words[tag + 1 :] if word.is_name and not word.opening]
        name = next((word for word in reversed(names) if not word.is_macro), names[-1] if names else None)
        self._blank_macros([word for word in words if word is not name])
        return _ENUM if words[tag].text == "enum" else name.text.rpartition(":")[2].rstrip("<>") if name else "?"

    def _clean_function(self, words: list[Word], position: int, ending: str) -> None:
        name, before, after = words[position], words[:position], words[position + 1 :]
        if all(word.is_macro or not word.is_name for word in after):
            self._blank_macros(after)
        *scopes, own = name.text.replace("<>", "").split("::")
        has_no_type = own.startswith("~") or own == (scopes[-1] if scopes else self._holders[-1])
        types = [word for word in before if word.is_name]
        if name.is_macro and not has_no_type and (not types or self._code[name.opening + 1] == "("):
            self._clean_invoked(name, ending)
            return
        if not has_no_type and types and all(word.is_macro for word in types):
            kept = max(reversed(types), key=lambda word: (not word.is_attribute, not word.opening))
            before = [word for word in before if word is not kept]
            if kept.opening and _TYPE.fullmatch(self._code, kept.opening, kept.end):
                self._unwrap(kept)
            elif kept.opening:
                self._edits.append((kept.opening, kept.end, ""))
        self._blank_macros(before)
        # Of two words that could be the type, one is a macro in lower case.
        plain = [word for word in types if not word.is_macro]
        if len(plain) == 2 and all(word.text.isidentifier() for word in plain):
            extra = plain[plain[0].text in (*SIZES, "void", "bool") or "*" in self._code[plain[0].end : plain[1].start]]
            self._edits += [] if own.startswith("operator") else [(extra.start, extra.end, "")]
        self._clean_parameters(name)

    def _clean_invoked(self, macro: Word, ending: str) -> None:
        if self._code[macro.opening + 1] == "(" or _WHOLE_FUNCTION.fullmatch(self._code, macro.opening, macro.end):
            self._unwrap(macro)
        else:
            self._invoked.append((macro, ending == "{"))
            self._edits.append((macro.start, macro.end, "void _()"))

    def _clean_parameters(self, function: Word) -> None:
        for found in _PARAMETER_MACRO.finditer(self._code, function.opening, function.end):
            if MACRO.fullmatch(found[0]) and ATTRIBUTE.search(found[0]):
                start, end = found.span()
                before, after = self._code[max(0, start - 80) : start].rstrip(), self._code[end : end + 80].lstrip()
                if after.startswith("(") and not _WRAPS_A_NAME.match(after):
                    self._edits.append((start, self._closing.get(self._code.index("(", end), end) + 1, ""))
                elif not before.endswith(("=", ":", "<")) and (before[-1:] not in "(," or _TYPE_AND_NAME.match(after)):
                    self._edits.append((start, end, ""))

    def _clean_variable(self, words: list[Word]) -> None:
        """All but a type and a name is decoration."""
        names = [word for word in words if word.is_name]
        extra = len(names) - 2 + any(word.text == "(" for word in words)
        macros = sorted((word for word in names if word.is_macro), key=lambda word: not word.is_attribute)
        for word in macros[: max(0, extra)]:
            self._edits.append((word.start, word.end, ""))
        for word in macros[max(0, extra) :]:
            if word.opening:
                self._edits.append((word.start if word.text.startswith("__") else word.opening, word.end, ""))

    def _blank_macros(self, words: list[Word]) -> None:
        self._edits += [(word.start, word.end, "") for word in words if word.is_macro]

    def _unwrap(self, macro: Word) -> None:
        self._edits += (macro.start, macro.opening + 1, ""), (macro.end - 1, macro.end, "")


def _end_of_declarator(words: list[Word]) -> int:
    return next((i for i, word in enumerate(words) if word.text in ("=", ":", "->", ",", "requires")), len(words))
