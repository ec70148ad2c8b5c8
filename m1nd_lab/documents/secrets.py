"""Text that must not be shared: what has the whole shape of a credential, and the remains of a merge conflict."""

import re
from collections.abc import Iterable

_TOKEN_SHAPES = {
    "an AWS access key": r"(?:AKIA|ASIA)[0-9A-Z]{16}\b",
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{30}|github_pat_\w{30}",
    "a GitLab token": r"glpat-[\w-]{20}",
    "a Slack token": r"xox[abeprs]-\d[A-Za-z0-9-]{9}",
    "a Google API key": r"AIza[\w-]{35}",
    "an API key": r"sk-(?=[\w-]{0,200}[A-Z\d])(?:[\w-]{0,40}-)?\w{20}|[sr]k_(?:live|test)_[A-Za-z0-9]{16}",
    "a registry token": r"(?:npm|hf)_[A-Za-z0-9]{30}|pypi-AgE[\w-]{30}",
    "a JSON web token": r"eyJ[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{8}",
    "a bearer token": r"Bearer (?=[\w.~+/-]{0,200}\d)[\w.~+/-]{20}",
}
_SHAPES = {
    **{what: re.compile(rf"(?<![\w-])(?:{shape})") for what, shape in _TOKEN_SHAPES.items()},
    "a private key": re.compile(r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY"),
    "a URL with a password": re.compile(r"://[^\s/:@]{1,100}:(?![$<{*])[^\s/@]{3,200}@"),
    "an assigned secret": re.compile(
        r"(?i)(?:password|passwd|secret|token|(?:api|access|secret)[_-]?key)[\"']? ?[=:] ?[\"']?"
        r"(?=[\w+/!@#%-]{0,200}\d)(?=[\w+/!@#%-]{0,200}[a-z])[\w+/!@#%-]{8,}+(?![(\[]|\.\w)"
    ),
    "a conflict marker": re.compile(r"(?<![<>])(?:<{7}|>{7})(?![<>])"),
}


_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY.*?(?:-----END [A-Z ]{0,30}PRIVATE KEY-*|\Z)", re.DOTALL)
# A shape ends as soon as it is sure, and the credential may go on.
_TOKENS = re.compile(rf"(?<![\w-])(?:{'|'.join(_TOKEN_SHAPES.values())})[\w+/=~-]*")
_ASSIGNMENT = re.compile(r"[^=:]*[=:] ?([\"']?)")
WITHHELD = "[withheld]"


def without_secrets(text: str, *, is_code: bool = False) -> str:
    """The text with a mark in place of each credential, and as many lines. In code, a bare word is only a name."""

    def assigned(found: re.Match[str]) -> str:
        name = _ASSIGNMENT.match(found[0])
        return name[0] + WITHHELD if name and (name[1] or not is_code) else found[0]

    text = _PRIVATE_KEY.sub(lambda key: WITHHELD + "\n" * key[0].count("\n"), text)
    text = _SHAPES["a URL with a password"].sub(f"://{WITHHELD}@", _TOKENS.sub(WITHHELD, text))
    return _SHAPES["an assigned secret"].sub(assigned, text)


def unshareable(lines: Iterable[str]) -> tuple[int, str] | None:
    """The number of the first such line, and what it holds."""
    for number, line in enumerate(lines, 1):
        for what, shape in _SHAPES.items():
            if shape.search(line):
                return number, what
    return None
