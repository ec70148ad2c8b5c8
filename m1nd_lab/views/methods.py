"""Each verb as a Python method, made from its declaration. `methods.pyi` says the same to type checkers."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from m1nd_lab.verbs.arguments import COMMON_DOCS, POSITIONAL, Common
from m1nd_lab.verbs.catalog import PUBLIC_VERBS
from m1nd_lab.verbs.declaration import Verb, without_constraints
from m1nd_lab.verbs.reference import general_example
from m1nd_lab.views.result import Result


class VerbMethods:
    """Gives a class that has `call` a method for every verb."""

    def call(self, verb: str, arguments: Mapping[str, Any] | None = None) -> Result:
        raise NotImplementedError


def _method(verb: Verb) -> Callable[..., Result]:
    positional = [p.name for p in verb.parameters if p.kind is p.POSITIONAL_OR_KEYWORD]

    def method(self: VerbMethods, /, *values: Any, **named: Any) -> Result:
        # What does not fit the signature goes on to dispatch, which explains it and mends the call.
        for number, value in enumerate(values):
            fits = number < len(positional) and positional[number] not in named
            named[positional[number] if fits else f"{POSITIONAL}{number + 1}"] = value
        return self.call(verb.name, named)

    parameters = [
        inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD),
        *(parameter.replace(annotation=without_constraints(parameter.annotation)) for parameter in verb.parameters),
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
