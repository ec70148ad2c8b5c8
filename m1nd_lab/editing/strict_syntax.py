"""Errors that the graph's lenient parsers let through, found by the standard library's own."""

import ast
import json
import re
import sys
import tomllib
import warnings
from typing import NamedTuple

from m1nd_lab.editing.plans import FileEdit, text_of

_FILE_NAME = "<m1nd-edit>"
_MOST_CHARACTERS = 2 * 1024**2
_MAY_HAVE_COMMENTS = re.compile(r"(^|/)(\.|[jt]sconfig|deno|biome|turbo)")


class Rejection(NamedTuple):
    """It is not certain where a newer or looser dialect may allow the text."""

    line: int
    message: str
    is_certain: bool


def new_rejection(edit: FileEdit) -> Rejection | None:
    """Why the new text is rejected, if the old was not."""
    found = None if edit.new is None else _rejection(edit.path, text_of(edit.new))
    return None if found and edit.old is not None and _rejection(edit.path, text_of(edit.old)) else found


def _rejection(path: str, text: str) -> Rejection | None:
    if len(text) > _MOST_CHARACTERS:
        return None
    try:
        if path.endswith((".py", ".pyi")):
            warnings.filterwarnings("ignore", module=_FILE_NAME)
            ast.parse(text.removesuffix("\x1a"), _FILE_NAME)
        elif path.endswith(".json"):
            json.loads(text)
        elif path.endswith(".toml"):
            tomllib.loads(text)
    except SyntaxError as error:
        version = "Python {}.{}".format(*sys.version_info)
        return Rejection(error.lineno or 1, f"{error.msg} ({version})", isinstance(error, IndentationError))
    except json.JSONDecodeError as error:
        return Rejection(error.lineno, error.msg, not _MAY_HAVE_COMMENTS.search(path))
    except tomllib.TOMLDecodeError as error:
        message, _, place = str(error).rpartition(" (at ")
        line = re.match(r"line (\d+)", place)
        return Rejection(int(line[1]) if line else text.count("\n") or 1, message, True)
    except (ValueError, RecursionError, MemoryError):  # A limit of the parser says nothing of the text.
        return None
    return None
