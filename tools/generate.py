"""Write the files that derive from the verb declarations. With --check, only say whether they are current."""

import inspect
import subprocess
import sys
import textwrap
from pathlib import Path

from m1nd_lab.verbs.catalog import PUBLIC_VERBS
from m1nd_lab.verbs.declaration import Verb
from m1nd_lab.verbs.reference import reference_page
from m1nd_lab.views.methods import VerbMethods

CHECKOUT = Path(__file__).parents[1]
STUB = "m1nd_lab/views/methods.pyi"


def stub() -> str:
    imports = sorted(f"from {v.answer_type.__module__} import {v.answer_type.__name__}" for v in PUBLIC_VERBS)
    results = [f"class _{v.answer_type.__name__}(Result, {v.answer_type.__name__}): ..." for v in PUBLIC_VERBS]
    lines = [
        "# Generated from the verb declarations by `make generate`.",
        '# mypy: disable-error-code="misc"',
        "# ruff: noqa",
        "from collections.abc import Iterable, Mapping",
        "from os import PathLike",
        "from typing import Any, Literal, Optional",
        "from m1nd_lab.store.record import Record",
        "from m1nd_lab.views.result import Result",
        *imports,
        "_Reference = str | PathLike[str] | Record | Mapping[str, Any]",
        *results,
        "class VerbMethods:",
        "    def call(self, verb: str, arguments: Mapping[str, Any] | None = None) -> Result: ...",
        *map(method, PUBLIC_VERBS),
    ]
    command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", STUB]
    source = "\n".join(lines)
    return subprocess.run(command, input=source, capture_output=True, text=True, check=True, cwd=CHECKOUT).stdout


def method(verb: Verb) -> str:
    function = getattr(VerbMethods, verb.name)
    # A row of an earlier result will do wherever a verb takes a node or a path.
    takes_rows = {parameter.name for parameter in verb.parameters if "_field_of" in repr(parameter.annotation)}
    parameters = []
    for parameter in inspect.signature(function).parameters.values():
        text = str(parameter).replace("typing.", "").replace("list[", "Iterable[")
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in parameters:
            parameters.append("*")
        if parameter.name in takes_rows:
            text = text.replace(": str", ": _Reference").replace("[str]", "[_Reference]")
        parameters.append(text)
    docstring = textwrap.indent(f'r"""{function.__doc__}\n"""', " " * 8)
    return f"    def {verb.name}({', '.join(parameters)}) -> _{verb.answer_type.__name__}:\n{docstring}"


def main() -> int:
    files = {"docs/verbs.md": reference_page(), STUB: stub()}
    stale = [
        name for name, text in files.items() if not (CHECKOUT / name).exists() or (CHECKOUT / name).read_text() != text
    ]
    if "--check" in sys.argv:
        print(f"Out of date: {', '.join(stale)}. Run `make generate`." if stale else "Generated files are current.")
        return bool(stale)
    for name in stale:
        (CHECKOUT / name).write_text(files[name])
    return 0


if __name__ == "__main__":
    sys.exit(main())
