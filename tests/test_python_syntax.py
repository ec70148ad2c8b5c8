"""Valid Python is never called a syntax error, whatever the grammar makes of it."""

import warnings

import pytest
from repos import edges

from m1nd_lab.languages.python.parsing import MOST_CHECKED_BYTES, parse_python

STARRED = "x = *a.b(), *[1]\n"


@pytest.mark.parametrize(
    "body",
    [
        "return *a(), *b",
        "yield *(a() or b), *b",
        "é = 'é', *[a()], *b.c()",
        "x = (b.\nc)\n    a()",
        "x = [b +\n# Why.\n a()]",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_valid_code_is_read_in_full(open_lab, body, line_end):
    text = f"def a(): ...\ndef f(b):\n    {body}\ndef g():\n    f(1)\n".replace("\n", line_end)
    assert parse_python(text).problem is None
    assert edges(open_lab({"m.py": text.encode()})) == {"f > a", "g > f"}


def test_a_real_error_stays_one():
    assert parse_python("x = 1\ndef f(:\n").problem == "syntax error at line 2"
    assert parse_python(STARRED + "\0").problem.startswith("syntax error")


@pytest.mark.parametrize("action", ["error", "always"])
def test_warnings_are_neither_shown_nor_errors(action):
    with warnings.catch_warnings(record=True) as shown:
        warnings.simplefilter(action)
        assert parse_python(STARRED + "y = '\\d', 1if x else 2\n").problem is None
    assert not shown


@pytest.mark.parametrize("rest", ["#" * MOST_CHECKED_BYTES, "y = " + "-" * 20_000 + "1"], ids=["large", "deep"])
def test_what_cannot_be_checked_is_no_syntax_error(rest):
    assert parse_python(STARRED + rest).problem.endswith("too large or deep to check")
