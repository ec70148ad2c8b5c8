"""Edits that let the grammars read macros in statements, and the corners of the languages that they lack."""

import re
from collections.abc import Iterator, Mapping

from m1nd_lab.languages.c.words import Edit, template_end

# Group 1 is replaced.
_ANYWHERE = (
    (re.compile(r"\(\s*([A-Z_]{3,}\s*|\w+::)\*\s*\w+\s*\)\s*\("), ""),  # A calling convention, or a member's class.
    (re.compile(r'"\s+((?:[A-Z][A-Z0-9_]\w+\b\s*)+)(?=[",);])'), ""),
    (re.compile(r"[\w>] ?\*()\s+=\s*(?:0|nullptr|NULL)\b"), "_"),
    (re.compile(r"[\w)](->\*)"), ","),
    (re.compile(r"\w\s*=\s*(\{\s*\})\s*[,)]"), "0"),
    (re.compile(r"\b(new\s+[\w:]+\s*\*+)\s*\["), "new int"),
)
_GROUPED = re.compile(r"\b(?:(__attribute__|__declspec)|decltype)\s*\((?!auto\))")
_TYPENAME = re.compile(r"[=(,]\s*(typename)\s+[\w:]+[({]")
_STATEMENT_MACRO = re.compile(r"^[ \t]*(_*[A-Z][A-Z0-9_]+|\w*(?:for_?each|FOREACH)\w*|emit)\b[ \t]*", re.MULTILINE)
_AFTER_STATEMENT = re.compile(r"\s*[{}]|[ \t]*\n\s*[A-Za-z_]")
_AFTER_BARE_MACRO = re.compile(r"\s*[{}]|\n\s*(?:\w+\s*[(.:]|\w+->|\w+[ *]+\w)|(?:static|const|int|auto)\b")
_CALL = re.compile(r"\b(?!(?:if|while|for|switch|return|sizeof|_?[aA]lignof|catch|typeid|else|new|offsetof)\b)\w+\(")
_TYPE_ARGUMENT = re.compile(
    r"\s*(?:((?:(?:const|struct|union|enum|unsigned)\s+)*)\w+\s*(\**)|([-+*/%&|^<>=!]{1,2}))\s*(?=[,)])"
)
_ARGUMENT_END = re.compile(r"[,(){}\[\]]")
_LISTING_MACRO = re.compile(r"\s*\w+\s*\(")
_BARE_LISTING_MACRO = re.compile(r"(?:\s*[A-Z_]\w*[ \t]*\n)+(?=\s*\w)")
_CATCHING = re.compile(r"\w*_CATCH")
_BUILT_IN = re.compile(r"\s*(?:(?:const|unsigned)\s+)*(?:char|int|long|void|double|size_t|u?int\d+_t)\s*\**\s*(?=[,)])")
_TEMPLATE = re.compile(r"\btemplate\s*<")
_IN_TEMPLATE = re.compile(r"->|[=!]=|[<>(){},=]")
_CONSTRAINT = re.compile(r"enable_?if|disable_if", re.IGNORECASE)

CONSTRAINED = "_Constrained"  # Takes the place of a template parameter that only says when the template applies.

Brackets = Mapping[int, int]  # Where each one is closed.


def repairs_anywhere(code: str, closing: Brackets) -> Iterator[Edit]:
    for pattern, replacement in _ANYWHERE:
        yield from ((*found.span(1), replacement) for found in pattern.finditer(code))
    for found in _GROUPED.finditer(code):
        if (end := closing.get(found.end() - 1)) and found[1]:
            yield found.start(), end + 1, ""
        elif end:
            yield from ((found.end(), found.end(), "("), (end, end, ")"))


def repairs_in_templates(code: str) -> Iterator[Edit]:
    """Drop defaults and constraints, whose expressions can derail the parse of a whole class."""
    for found in _TEMPLATE.finditer(code):
        start, equals, angles, parentheses = found.end(), 0, 0, 0
        for sign in _IN_TEMPLATE.finditer(code, start, template_end(code, start - 1) or start):
            parentheses += (sign[0] in "({") - (sign[0] in ")}")
            angles += 0 if parentheses else (sign[0] == "<") - (sign[0] == ">")
            if parentheses or angles > 0:
                continue
            if sign[0] == "=":
                equals = equals or sign.start()
            elif sign[0] == "," or angles < 0:
                if _CONSTRAINT.search(code, start, sign.start()):
                    yield start, sign.start(), f"class {CONSTRAINED}"
                elif equals:
                    yield equals, sign.start(), ""
                start, equals = sign.end(), 0


def repairs_in_body(code: str, closing: Brackets, start: int, end: int) -> Iterator[Edit]:
    """End the macros that stand for a statement or a loop's head, and make types look like arguments."""
    yield from ((*found.span(1), "") for found in _TYPENAME.finditer(code, start, end))
    for found in _STATEMENT_MACRO.finditer(code, start, end):
        before, after = code[max(0, found.start() - 400) : found.start()].rstrip(), found.end()
        if before[-1:] not in ";{}):" and not before.endswith("else"):
            continue
        if code.startswith("(", after):
            after = closing.get(after, after) + 1
            if _CATCHING.fullmatch(found[1]) and code[after : after + 200].lstrip().startswith("{"):
                yield found.start(1), found.end(1), "try {} catch"
            elif _AFTER_STATEMENT.match(code, after):
                yield after, after, ";"
        elif code[after : after + 1].isalpha() if found[1] == "emit" else _AFTER_BARE_MACRO.match(code, after):
            yield *found.span(1), ""
    for call in _CALL.finditer(code, start, end):
        for position in _items(code, closing, call.end() - 1):
            if call[0].startswith("va_arg") or call[0].isupper():
                yield from [(*built_in.span(), "_")] if (built_in := _BUILT_IN.match(code, position)) else []
            if argument := _TYPE_ARGUMENT.match(code, position):
                yield from ((*argument.span(part), "0" * (part == 3)) for part in (1, 2, 3) if argument[part])


def repairs_in_enum(code: str, closing: Brackets, start: int) -> Iterator[Edit]:
    """Blank the macros that list enumerators."""
    for position in _items(code, closing, start):
        while (macro := _LISTING_MACRO.match(code, position)) and (end := closing.get(macro.end() - 1)):
            yield position, end + 1 + code.startswith(",", end + 1), ""
            position = end + 1
        if bare := _BARE_LISTING_MACRO.match(code, position):
            yield *bare.span(), ""


def _items(code: str, closing: Brackets, opening: int) -> Iterator[int]:
    """Where each item of a list starts."""
    position, end = opening + 1, closing.get(opening, 0)
    while position < end:
        yield position
        while (sign := _ARGUMENT_END.search(code, position, end)) and sign[0] in "({[":
            position = closing.get(sign.start(), end) + 1
        position = sign.end() if sign else end
