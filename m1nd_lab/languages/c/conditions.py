"""Whether an `#if` holds for gcc on x86-64 Linux. A macro of which nothing is known is taken to be undefined."""

import operator
import re
from collections.abc import Callable, Mapping

from m1nd_lab.languages.c.files import OTHER_PLATFORMS

Macros = Mapping[str, int | None]  # What the file itself has defined so far; None after an `#undef`.

_PREDEFINED = {
    **dict.fromkeys(("__linux__", "__linux", "linux", "__gnu_linux__", "__unix__", "__unix", "unix", "__ELF__"), 1),
    **dict.fromkeys(("__x86_64__", "__x86_64", "__amd64__", "__LP64__", "_LP64", "__SSE__", "__SSE2__"), 1),
    **dict.fromkeys(("__STDC__", "__STDC_HOSTED__", "_GNU_SOURCE", "__EXCEPTIONS", "__GXX_RTTI", "true"), 1),
    **dict.fromkeys(("__BYTE_ORDER__", "__ORDER_LITTLE_ENDIAN__", "__BYTE_ORDER", "__LITTLE_ENDIAN"), 1234),
    **dict.fromkeys(("__ORDER_BIG_ENDIAN__", "__BIG_ENDIAN"), 4321),
    "__GNUC__": 12,
    "__GLIBC__": 2,
    "__GLIBC_MINOR__": 36,
    "__STDC_VERSION__": 201710,
    "_POSIX_VERSION": 200809,
    "__SIZEOF_POINTER__": 8,
    "__SIZEOF_INT128__": 16,
}
# What a configure script finds, and the constants of the system's headers.
_LIKELY_DEFINED = re.compile(
    r"(?:\w+_)?HA(?:VE|S)_\w+|__has_\w+|__cpp_\w+|__GLIBC_PREREQ|__GNUC_PREREQ|\w+_MAX"
    r"|(?:O|F|S|SO|SOCK|AF|IP|IPV6|TCP|MSG|MAP|CLOCK|RLIMIT|SYS|__NR|_SC)_\w+"
)
_NAMES_ANOTHER_PLATFORM = re.compile(rf"(?:^|_)(?:{OTHER_PLATFORMS})(?:_|$)", re.IGNORECASE)
_TOKEN = re.compile(r"\w+|&&|\|\||[<>=!]=|\S")
_NUMBER = re.compile(r"(0[xX][0-9a-fA-F]{1,16}|\d{1,20})[uUlL]*")
_MOST_TOKENS = 200
_OPERATORS: dict[str, tuple[int, Callable[[int, int], int]]] = {
    "||": (1, lambda left, right: bool(left or right)),
    "&&": (2, lambda left, right: bool(left and right)),
    "|": (3, operator.or_),
    "&": (4, operator.and_),
    "==": (5, operator.eq),
    "!=": (5, operator.ne),
    "<": (6, operator.lt),
    ">": (6, operator.gt),
    "<=": (6, operator.le),
    ">=": (6, operator.ge),
    "+": (7, operator.add),
    "-": (7, operator.sub),
    "*": (8, operator.mul),
}


def value_of(condition: str, macros: Macros) -> int:
    tokens = _TOKEN.findall(condition)[:_MOST_TOKENS][::-1]

    def take() -> str:
        return tokens.pop() if tokens else ""

    def arguments() -> list[str]:
        found: list[str] = []
        depth = tokens[-1:] == ["("]
        while depth and tokens:
            found.append(take())
            depth = found.count("(") > found.count(")")
        return found[1:-1]

    def operand() -> int:
        token = take()
        if token in ("!", "-"):
            return not operand() if token == "!" else -operand()
        if token == "(":
            value = expression(0)
            take()
            return value
        if token == "defined":
            return _macro((arguments() or [take()])[0], macros) is not None
        if number := _NUMBER.fullmatch(token):
            return int(number[1], 16 if "x" in token.lower() else 10)
        arguments()
        return _macro(token, macros) or 0

    def expression(weakest: int) -> int:
        value = operand()
        while tokens and tokens[-1] in _OPERATORS and _OPERATORS[tokens[-1]][0] > weakest:
            strength, apply = _OPERATORS[take()]
            value = apply(value, expression(strength)) % 2**64
        return value

    return expression(0)


def _macro(name: str, macros: Macros) -> int | None:
    if name in macros:
        return macros[name]
    is_likely = _LIKELY_DEFINED.fullmatch(name) or name.endswith(("_LINUX", "_POSIX", "_UNIX"))
    return _PREDEFINED.get(name, 1 if is_likely and not _NAMES_ANOTHER_PLATFORM.search(name) else None)
