"""Each verb as a Python method, made from its declaration. `methods.pyi` says the same to type checkers."""

import inspect
import sys
from collections.abc import Callable, Mapping
from typing import Any

from m1nd_lab.refusal import Refusal
from m1nd_lab.verbs.arguments import COMMON_DOCS, POSITIONAL, Absent, Common, ErrorText
from m1nd_lab.verbs.catalog import PUBLIC_VERBS
from m1nd_lab.verbs.declaration import Verb, without_constraints
from m1nd_lab.verbs.reference import general_example
from m1nd_lab.views.result import Result

# Arguments that MCP requires, and for which a lab has one plain meaning.
_DEFAULTS = {"audit": {"path": "."}}


class VerbMethods:
    """Gives a class that has `call` a method for every verb."""

    def call(self, verb: str, arguments: Mapping[str, Any] | None = None) -> Result:
        raise NotImplementedError


def _last_exception(handle: VerbMethods) -> BaseException | Absent:
    if not hasattr(handle, "approve"):  # Only the owner's handle decides requests.
        return Absent("only the owner may read the notebook's last exception, so pass the traceback")
    error = getattr(sys, "last_value", None)
    if isinstance(error, Refusal):
        return Absent("the last exception here is one of the lab's own refusals, so run the failing code again")
    return error if isinstance(error, BaseException) else Absent("no exception has gone uncaught here yet")


def _as_shown(parameter: inspect.Parameter, defaults: Mapping[str, str]) -> inspect.Parameter:
    if parameter.annotation is ErrorText:
        return parameter.replace(annotation=str | BaseException | None, default=None)
    default = defaults.get(parameter.name, parameter.default)
    return parameter.replace(annotation=without_constraints(parameter.annotation), default=default)


def _method(verb: Verb) -> Callable[..., Result]:
    positional = [p.name for p in verb.parameters if p.kind is p.POSITIONAL_OR_KEYWORD]
    errors = [p.name for p in verb.parameters if p.annotation is ErrorText]
    defaults = _DEFAULTS.get(verb.name, {})

    def method(self: VerbMethods, /, *values: Any, **named: Any) -> Result:
        # What does not fit the signature goes on to dispatch, which explains it and mends the call.
        for number, value in enumerate(values):
            fits = number < len(positional) and positional[number] not in named
            named[positional[number] if fits else f"{POSITIONAL}{number + 1}"] = value
        named |= {name: _last_exception(self) for name in errors if named.get(name) is None}
        return self.call(verb.name, defaults | named)

    parameters = [
        inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD),
        *(_as_shown(parameter, defaults) for parameter in verb.parameters),
        *(
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=f.default, annotation=without_constraints(f.annotation)
            )
            for name, f in Common.model_fields.items()
        ),
    ]
    arguments = "".join(f"\n    {name}: {meaning}" for name, meaning in (verb.parameter_docs | COMMON_DOCS).items())
    method.__name__, method.__qualname__ = verb.name, f"Lab.{verb.name}"
    method.__doc__ = (
        f"{verb.question}\n\n{verb.details}\n\nArgs:{arguments}\n\nExample:\n    >>> {general_example(verb)}"
    )
    method.__signature__ = inspect.Signature(parameters, return_annotation=Result)  # type: ignore[attr-defined]
    return method


for _verb in PUBLIC_VERBS:
    setattr(VerbMethods, _verb.name, _method(_verb))
