"""Errors that the graph's lenient parsers let through, found by the standard library's own. Nothing is run."""

import ast
import io
import json
import re
import sys
import tokenize
import tomllib
import warnings
from typing import NamedTuple

from m1nd_lab.source.decoding import DOS_END, with_plain_line_ends
from m1nd_lab.source.encodings import characters_of

FILE_NAME = "<m1nd-edit>"
_MOST_BYTES = 2 * 1024**2
_MAY_HAVE_COMMENTS = re.compile(r"(^|/)(\.|[jt]sconfig|deno|biome|turbo)")
_PYTHON_SCRIPT = re.compile(rb"#![^\n]*\bpython")
_DECLARES_CODING = re.compile(rb"(?:\xef\xbb\xbf)?(?:[ \t\f]*(?:#[^\n]*)?\r?\n)?[ \t\f]*#[^\n]*coding[:=]")


class Rejection(NamedTuple):
    """It is not certain where a newer or looser dialect may allow the text."""

    line: int
    message: str
    is_certain: bool


def has_strict_parser(path: str, data: bytes) -> bool:
    return len(data) <= _MOST_BYTES and (_is_python(path, data) or path.endswith((".json", ".toml")))


def new_rejection(path: str, old: bytes | None, new: bytes | None) -> Rejection | None:
    """Why the new text is rejected, if the old was not."""
    found = rejection(path, new)
    if found is None or old is None:
        return found
    if rejection(path, old):
        return None
    # No newer Python takes Python 2's statements, and the file was not written for that.
    return found._replace(is_certain=True) if found.message.startswith("Missing parentheses in call") else found


def rejection(path: str, data: bytes | None) -> Rejection | None:
    read = characters_of(data) if data is not None and has_strict_parser(path, data) else None
    if data is None or read is None:
        return None
    text = with_plain_line_ends(read.content)
    try:
        if _is_python(path, data):
            return _of_coding(data) or _of_python(text.removesuffix(DOS_END))
        (json.loads if path.endswith(".json") else tomllib.loads)(text)
    except json.JSONDecodeError as error:
        return Rejection(error.lineno, error.msg, not _MAY_HAVE_COMMENTS.search(path))
    except tomllib.TOMLDecodeError as error:
        message, _, place = str(error).rpartition(" (at ")
        line = re.match(r"line (\d+)", place)
        return Rejection(int(line[1]) if line else text.count("\n") or 1, message, True)
    except (ValueError, RecursionError, MemoryError):  # A limit of the parser says nothing of the text.
        return None
    return None


def python_tree(text: str) -> ast.Module | None:
    """None if the running Python cannot parse it."""
    warnings.filterwarnings("ignore", module=FILE_NAME)
    try:
        return ast.parse(text, FILE_NAME) if len(text) <= _MOST_BYTES else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _is_python(path: str, data: bytes) -> bool:
    is_script = "." not in path.rpartition("/")[2] and bool(_PYTHON_SCRIPT.match(data))
    return is_script or path.endswith((".py", ".pyi"))


def _of_coding(data: bytes) -> Rejection | None:
    try:
        if _DECLARES_CODING.match(data):
            data.decode(tokenize.detect_encoding(io.BytesIO(data).readline)[0])
    except (SyntaxError, LookupError, UnicodeError):
        return Rejection(1, "Python cannot read it in the encoding that it declares", True)
    return None


def _of_python(text: str) -> Rejection | None:
    """The compiler finds what the parser does not, such as `return` outside a function."""
    warnings.filterwarnings("ignore", module=FILE_NAME)
    try:
        compile(text, FILE_NAME, "exec", dont_inherit=True)
    except SyntaxError as error:
        # Some hosts allow `await` at the top level, and a newer Python may have the feature.
        is_dialect = error.msg == "'await' outside function" or error.msg.startswith("future feature")
        is_certain = isinstance(error, IndentationError) or (python_tree(text) is not None and not is_dialect)
        return Rejection(error.lineno or 1, "{} (Python {}.{})".format(error.msg, *sys.version_info), is_certain)
    return None
