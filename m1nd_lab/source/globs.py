"""Path patterns, matched in linear time because agents write them."""

import re
from collections.abc import Callable

import re2

from m1nd_lab.source.spelling import composed

_TOKEN = re.compile(r"(?:^|(?<=[/{,]))\*\*/|\*+|\[[!^]?\]?[^\]]*\]|.", re.DOTALL)


def is_glob(text: str) -> bool:
    return any(character in text for character in "*?[{")


def compile_glob(pattern: str) -> Callable[[str], bool]:
    """Return a test for whole paths. Knows `*`, `**`, `?`, `[abc]` and `{a,b}`; raises ValueError if malformed."""
    parts, depth = [], 0
    for token in _TOKEN.findall(composed(pattern).removeprefix("./")):
        depth += (token == "{") - (token == "}")
        if depth < 0 or token == "[":
            raise ValueError(f"its {token!r} has no partner")
        parts.append(_translate(token, in_braces=depth > 0))
    if depth:
        raise ValueError("its '{' has no partner")
    options = re2.Options()
    options.log_errors, options.dot_nl = False, True
    try:
        compiled = re2.compile("".join(parts).encode(), options)
    except re2.error:
        raise ValueError("it has an invalid [...] range, or is too long") from None
    return lambda path: compiled.fullmatch(composed(path).encode()) is not None


def compile_name_glob(pattern: str) -> Callable[[str], bool]:
    """Like `compile_glob`, but the pattern may match at any depth."""
    return compile_glob(f"**/{pattern.removeprefix('./')}")


def _translate(token: str, *, in_braces: bool) -> str:
    if token == "**/":
        return "(?:.*/)?"
    if token.startswith("*"):
        return "[^/]*" if token == "*" else ".*"
    if token.startswith("["):
        negated = token[1] in "!^"
        members = "".join("-" if member == "-" else re2.escape(member) for member in token[1 + negated : -1])
        return f"[^/{members}]" if negated else f"[{members}]"
    if token == "," and in_braces:
        return "|"
    return {"?": "[^/]", "{": "(?:", "}": ")"}.get(token) or str(re2.escape(token))


def escaped(path: str) -> str:
    """A pattern that matches this path alone."""
    return re.sub(r"[*?\[\]{}]", r"[\g<0>]", path)
