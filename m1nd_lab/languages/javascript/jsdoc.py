"""The types that JSDoc comments give."""

import re

from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.scoping import Scoping

TYPE_TAG = re.compile(r"@(param|returns?|type|typedef)\s+\{([^{}\n]{1,200})\}(?:[ \t]+\[?([\w$]+)(?![\w.]))?")

_IMPORTED = re.compile(r"""import\(['"]([^'"]+)['"]\)\.([\w$]+)""")
_TOKEN = re.compile(rf"{_IMPORTED.pattern}|\[\]|[\w$]+|[<>(),|]|=>|\.(?=\w)")


def documented_value(scoping: Scoping, written: str) -> int:
    """A value of a type such as `?Item[]`, `Map<string, A | B>` or `import("./a").B`."""
    tokens = ["", *reversed([token[0] for token in _TOKEN.finditer(written)])]

    def takes(token: str) -> bool:
        return tokens[-1] == token and bool(tokens.pop())

    def alternatives() -> int:
        options = [single()]
        while takes("|"):
            options.append(single())
        return scoping.either(options)

    def single() -> int:
        if takes("("):
            value = alternatives()
            takes(")")
        else:
            value = named(tokens.pop()) if tokens[-1] else UNKNOWN
        while takes("[]"):
            value = scoping.builtin(f.ARRAY, value)
        return value

    def named(name: str) -> int:
        if name in ("null", "undefined", "void"):
            return scoping.add(f.Nothing())
        if name in ("string", "number", "boolean"):
            return scoping.builtin(name)
        imported = _IMPORTED.fullmatch(name)
        type_ = scoping.add(f.Import(*imported.groups()) if imported else f.Name(scoping.frame.lookup, name))
        while takes(".") and tokens[-1]:
            type_ = scoping.member(type_, tokens.pop())
        arguments: list[int] = []
        while takes(",") if arguments else takes("<"):
            arguments.append(alternatives())
        if arguments:
            takes(">")
        return UNKNOWN if name in ("Object", "Function") else scoping.instance(type_, arguments)

    value = alternatives()
    return UNKNOWN if tokens[-1] else value
