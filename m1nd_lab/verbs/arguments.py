"""The types of arguments, and checking a call against its verb's declaration."""

import json
import os
import re
import traceback
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, create_model
from rapidfuzz import fuzz, process

from m1nd_lab.analysis.tracebacks.reading import LONGEST_LINE, LONGEST_TRACEBACK
from m1nd_lab.graph.model import Kind
from m1nd_lab.graph.stated import is_stated
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.text.budget import FEWEST_CHARACTERS, MOST_CHARACTERS
from m1nd_lab.text.compact import call_text
from m1nd_lab.verbs.declaration import DECLARED, Fields, Verb
from m1nd_lab.wording import clipped

_LONGEST_PATH = 4096
_MOST_PROBLEMS = 5
POSITIONAL = "positional "  # With a number, it names a value that Python gave by position and that has no place.


def _field_of(*names: str) -> BeforeValidator:
    """Let a path object, or a row of an earlier result, stand for the string that it holds."""

    def unwrap(value: Any) -> Any:
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        for name in () if isinstance(value, str) else names:
            found = value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
            if isinstance(found, str):
                return found
        return value

    return BeforeValidator(unwrap)


def _row_in_its_graph(value: Any) -> Any:
    """A row means its own node, though code may answer to a stated node's id too."""
    field = value.get if isinstance(value, Mapping) else lambda name: getattr(value, name, None)
    node_id, path = field("node_id"), field("file_path")
    return f"{path}::{node_id}" if isinstance(node_id, str) and isinstance(path, str) and is_stated(node_id) else value


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("it holds a NUL character")
    return text


def _as_list(value: Any) -> Any:
    is_single = isinstance(value, str | Mapping | os.PathLike) or not hasattr(value, "__iter__")
    return [value] if is_single else list(value)


class Absent:
    """Stands for a value that Python could not supply, so that the refusal says why."""

    def __init__(self, why: str) -> None:
        self.why = why

    def __repr__(self) -> str:
        return "nothing"


def _as_traceback(value: Any) -> Any:
    if isinstance(value, Absent):
        raise ValueError(value.why)
    if not isinstance(value, BaseException):
        return value
    # Each part is a frame or a message, and a message may hold a whole data set.
    parts = (
        part if len(part) < 50 * LONGEST_LINE else f"{part[:LONGEST_LINE]}\n"
        for part in traceback.format_exception(value)
    )
    return "".join(parts)[:LONGEST_TRACEBACK].encode(errors="replace").decode()


_Reference = Annotated[str, Field(max_length=_LONGEST_PATH), AfterValidator(_without_nul)]
NodeRef = Annotated[_Reference, _field_of("node_id", "id"), BeforeValidator(_row_in_its_graph)]
PathRef = Annotated[_Reference, _field_of("file_path")]
ONE_OR_MORE = BeforeValidator(_as_list)
CODE_KINDS: tuple[str, ...] = ("file", *get_args(Kind))
NodeTypes = Annotated[list[Annotated[str, Field(max_length=1000)]], ONE_OR_MORE]  # `Context.kinds` checks them.
ErrorText = Annotated[str, Field(max_length=LONGEST_TRACEBACK), BeforeValidator(_as_traceback)]
Name = Annotated[str, Field(pattern=r"^[^\x00-\x1f]{1,64}$")]  # Of a participant.
_NodeTag = Annotated[str, Field(pattern=r"^[^\s\x00-\x1f]([^\x00-\x1f]{0,98}[^\s\x00-\x1f])?$")]
TagList = Annotated[list[_NodeTag], ONE_OR_MORE, Field(max_length=32)]
Seq = Annotated[int, Field(ge=0, lt=2**63)]


class Common(Fields):
    """The arguments that every verb takes."""

    agent_id: Name | None = None
    reply: Literal["text", "json"] = "text"
    max_output_chars: Annotated[int, Field(ge=FEWEST_CHARACTERS, le=MOST_CHARACTERS)] | None = None
    cursor: Annotated[str, Field(max_length=40)] | None = None


COMMON_DOCS = {
    "agent_id": "A name to sign the call with. It confers no authority.",
    "reply": "Over MCP: compact text, or the result's data as structured content.",
    "max_output_chars": f"The reply's budget, {FEWEST_CHARACTERS} to {MOST_CHARACTERS:,}. Over MCP, 8,000 by default.",
    "cursor": "Continues a cut reply from the stored result, without running the verb again.",
}


@cache
def model_of(name: str) -> type[Common]:
    fields: dict[str, Any] = {
        parameter.name: (parameter.annotation, ... if parameter.default is parameter.empty else parameter.default)
        for parameter in DECLARED[name].parameters
    }
    return create_model(name, __base__=Common, **fields)


class InvalidArguments(Exception):
    def __init__(self, error: ValidationError) -> None:
        self.errors = error.errors(include_url=False)


def validate(verb: Verb, given: Mapping[str, Any]) -> Common:
    """Check a call's arguments. A continuation needs none of the verb's own, since the verb does not run."""
    present = {name: value for name, value in given.items() if value is not None}
    if isinstance(cursor := present.get("cursor"), str) and not cursor:  # Some clients send "" for "not given".
        del present["cursor"]
    try:
        if "cursor" in present:
            return Common.model_validate({name: present[name] for name in Common.model_fields if name in present})
        return model_of(verb.name).model_validate(present)
    except ValidationError as error:
        raise InvalidArguments(error) from None


def own_arguments(checked: Common) -> dict[str, Any]:
    return {name: getattr(checked, name) for name in type(checked).model_fields if name not in Common.model_fields}


def given_arguments(checked: Common) -> dict[str, Any]:
    """The verb's own arguments that the caller set, as plain JSON data."""
    return checked.model_dump(mode="json", exclude=set(Common.model_fields), exclude_unset=True)


def explain(verb: Verb, given: Mapping[str, Any], invalid: InvalidArguments, example: Call) -> Refusal:
    """Say what is wrong, and mend the call: rename, clamp or drop what is bad, and add what is missing."""
    names = list(model_of(verb.name).model_fields)
    mended, problems = {name: value for name, value in given.items() if value is not None}, []
    loses_content = False
    for error in invalid.errors:
        name, limits = error["loc"][0] if error["loc"] else "", error.get("ctx", {})
        value = mended.pop(name, None)  # type: ignore[arg-type]
        shown = clipped(repr(error["input"]), 60)
        if any(isinstance(part, str) for part in error["loc"][1:]):
            problems.append(_nested_problem(error))
            loses_content = True
        elif error["type"] == "missing":
            problems.append(f"{name} is required")
        elif str(name).startswith(POSITIONAL):
            meant = _keyword_for(verb, value, {*given, *mended}, example)
            problems.append(f"{shown} must be given by name" + f", as in {meant}={shown}" * bool(meant))
            mended |= {meant: value} if meant else {}
        elif error["type"] == "string_type" and len(error["loc"]) == 1 and _holds_rows(value):
            advice = "pass one row of it, such as hits[0]" if len(value) else "it has no row to pass"
            problems.append(f"{name} takes one reference, not a whole {type(value).__name__.lower()}: {advice}")
            mended |= {str(name): value[0]} if len(value) else {}
        elif error["type"] in ("extra_forbidden", "invalid_key"):
            unused = [known for known in names if known not in given]
            lacking = [known for known in verb.required if known not in given]
            meant = closest(str(name), unused) or (lacking[0] if lacking else None)
            problems.append(
                f"there is no argument {clipped(str(name), 40)!r}" + f" (did you mean {meant}?)" * bool(meant)
            )
            mended |= {meant: value} if meant else {}
        else:
            problems.append(f"{name} = {shown}: {error['msg'][0].lower()}{error['msg'][1:]}")
            choices = re.findall(r"'([^']*)'", limits.get("expected", ""))
            repaired = limits.get("le", limits.get("ge", closest(str(error["input"]), choices)))
            mended |= {str(name): repaired} if repaired is not None else {}
    # An example may stand in for what is lacking, unless it has made-up ids or would write what nobody meant.
    may_borrow = not verb.after and verb.writes in ("none", "session")
    step = example if may_borrow else call("help", tool_name=verb.name)
    with suppress(InvalidArguments):
        needed = {name: value for name, value in example["arguments"].items() if name in verb.required or not mended}
        arguments = validate(verb, (needed if may_borrow else {}) | mended).model_dump(mode="json", exclude_unset=True)
        if len(json.dumps(arguments)) < 1000 and (may_borrow or (arguments and not loses_content)):
            step = {"tool": verb.name, "arguments": arguments}
    return Refusal(
        "invalid_params",
        f"{verb.name}: {'; '.join(problems[:_MOST_PROBLEMS])}.",
        f"It takes {', '.join(p.name for p in verb.parameters) or 'no arguments'}. Example: {call_text(example)}",
        step,
    )


def _nested_problem(error: Mapping[str, Any]) -> str:
    place = clipped("".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"])[1:], 80)
    known = {"missing": f"{place} is required", "extra_forbidden": f"there is no field {place}"}
    message = error["msg"][0].lower() + error["msg"][1:]
    return known.get(error["type"], f"{place} = {clipped(repr(error['input']), 60)}: {message}")


def _holds_rows(value: Any) -> bool:
    """Whether it is a `Result`, which this layer cannot import, or some rows of one."""
    if isinstance(value, list | tuple):
        return bool(value) and hasattr(value[0], "to_dict")
    return hasattr(type(value), "to_pandas") and hasattr(type(value), "__len__")


def _keyword_for(verb: Verb, value: Any, taken: Collection[str], example: Call) -> str | None:
    """The first free argument that accepts a value as it is."""
    needed = {name: example["arguments"][name] for name in verb.required}
    for parameter in verb.parameters:
        with suppress(InvalidArguments):
            if parameter.name not in taken and value is not None:
                checked = getattr(validate(verb, needed | {parameter.name: value}), parameter.name)
                if isinstance(checked, bool) == isinstance(value, bool):
                    return parameter.name
    return None


def closest(word: str, choices: list[str]) -> str | None:
    found = process.extractOne(word[:100], choices, scorer=fuzz.WRatio, processor=str.lower, score_cutoff=75)
    return found[0] if found else None
