"""A verb is declared once, as a typed function with a docstring. Every front door derives from that."""

import inspect
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_
from types import UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

import docstring_parser
from pydantic import BaseModel, ConfigDict, model_validator

from m1nd_lab.investigation.authority import Need
from m1nd_lab.source.decoding import MAX_TEXT_BYTES
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer

if TYPE_CHECKING:
    from m1nd_lab.verbs.context import Context

Writes = Literal["none", "session", "store", "source"]
Stage = Literal["orient", "find", "ground", "diagnose", "plan", "edit", "review", "operate", "handoff"]
Reach = Literal["all", "resources", "widgets"]
_Function = TypeVar("_Function", bound=Callable[..., Answer])

# The default tool list. Every session pays for it, so a test bounds its size.
CORE_VERBS = (
    *("ingest", "health", "help", "audit"),
    *("seek", "search", "glob", "view"),
    *("impact", "why", "trace", "review"),
    *("surgical_context_v2", "apply_batch", "rename"),
    *("attention", "show", "note", "journal", "request_status"),
)


class Fields(BaseModel):
    """The base of an argument that is an object. Callers give it as a dict."""

    # A limit on every string also makes pydantic refuse one that is not valid Unicode.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_max_length=MAX_TEXT_BYTES, frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _from_a_result(cls, value: Any) -> Any:
        """A part of an earlier result will do, if it has the same fields."""
        return value.to_dict() if isinstance(value, Record) else value


@dataclass(frozen=True)
class Approval:
    """When an agent's call needs the owner: in words, and as a check of one call's arguments."""

    when: str
    need: Callable[["Context", Mapping[str, Any]], Need | None]


@dataclass(frozen=True)
class Verb:
    run: Callable[..., Answer]
    example: Mapping[str, Any]
    after: str | None
    stages: Sequence[Stage]
    cues: str
    writes: Writes
    reach: Reach
    needs_graph: bool
    refreshes: bool
    approval: Approval | None

    @property
    def name(self) -> str:
        return self.run.__name__

    @property
    def family(self) -> str:
        return self.run.__module__.split(".")[2]

    @property
    def is_core(self) -> bool:
        return self.name in CORE_VERBS

    @property
    def question(self) -> str:
        return self._doc.short_description or ""

    @property
    def details(self) -> str:
        return self._doc.long_description or ""

    @cached_property
    def parameters(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.run).parameters.values())[1:]

    @cached_property
    def required(self) -> list[str]:
        return [parameter.name for parameter in self.parameters if parameter.default is parameter.empty]

    @cached_property
    def parameter_docs(self) -> dict[str, str]:
        return {entry.arg_name: " ".join((entry.description or "").split()) for entry in self._doc.params}

    @cached_property
    def answer_type(self) -> type[Answer]:
        answer_type: type[Answer] = self.run.__annotations__["return"]
        return answer_type

    @cached_property
    def _doc(self) -> docstring_parser.Docstring:
        return docstring_parser.parse(self.run.__doc__ or "", docstring_parser.DocstringStyle.GOOGLE)


class Family(NamedTuple):
    name: str
    purpose: str
    verbs: list[Verb]


DECLARED: dict[str, Verb] = {}


def verb(
    *,
    example: Mapping[str, Any],
    after: str | None = None,
    stages: Sequence[Stage] = (),
    cues: str = "",
    writes: Writes = "none",
    reach: Reach = "all",
    needs_graph: bool = True,
    refreshes: bool = True,
    approval: Approval | None = None,
) -> Callable[[_Function], _Function]:
    """Declare `function(context, required, *, optional=default) -> Answer` as a verb.

    The docstring's first line is the question that the verb answers, and its `Args:` describe every argument.

    Args:
        example: The arguments of a minimal call. `{node}`, `{type}`, `{caller}`, `{name}`, `{file}` and `{root}`
            are filled in from the loaded project.
        after: The verb to call first, if the example holds made-up ids or should not be run unasked.
        stages: The stages of work at which `help` offers it.
        cues: Words that people use when they want it.
        writes: The strongest effect that it can have.
        reach: `all` is for everyone. The others are listed nowhere: `resources` serves an MCP resource, and `widgets`
            is for the owner's clicks alone.
        needs_graph: Whether to refuse while there is no graph.
        refreshes: Whether the graph first takes in what changed on disk.
        approval: When an agent's call needs the owner.
    """

    def declare(function: _Function) -> _Function:
        declared = Verb(function, example, after, stages, cues, writes, reach, needs_graph, refreshes, approval)
        DECLARED[function.__name__] = declared
        return function

    return declare


def public_verbs() -> list[Verb]:
    return [declared for declared in DECLARED.values() if declared.reach == "all"]


def by_family(verbs: Iterable[Verb]) -> list[Family]:
    """A family's purpose is its package's docstring."""
    families: dict[str, Family] = {}
    for declared in verbs:
        purpose = sys.modules[f"{__package__}.{declared.family}"].__doc__ or ""
        families.setdefault(declared.family, Family(declared.family, purpose, [])).verbs.append(declared)
    return list(families.values())


def without_constraints(annotation: Any) -> Any:
    """An annotation as a reader wants it, without its validators."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return without_constraints(arguments[0])
    if origin is list:
        return list[without_constraints(arguments[0])]  # type: ignore[misc]
    if origin is dict:
        return dict[str, without_constraints(arguments[1])]  # type: ignore[misc]
    if origin in (Union, UnionType):
        return reduce(or_, map(without_constraints, arguments))
    if isinstance(annotation, type) and issubclass(annotation, Fields):
        return dict[str, Any]
    return annotation
