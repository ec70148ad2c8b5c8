"""Which members a file uses on each value."""

from collections import defaultdict
from collections.abc import Sequence

from m1nd_lab.graph.model import ASSIGNED
from m1nd_lab.languages import facts as f


def usage_in(facts: f.Facts) -> dict[int, tuple[str, ...]]:
    """A method that passes a call on to its namesake shows a wrapper, and nothing of what it wraps."""
    expressions, definitions = facts.expressions, facts.definitions
    used: dict[int, set[str]] = defaultdict(set)
    passed_on: set[int] = set()
    for site in facts.sites:
        member = expressions[site.expression]
        if type(member) is f.Member and member.of and site.arguments != ASSIGNED:
            if site.owner != f.FILE and definitions[site.owner].name == site.name:
                passed_on.add(site.expression)
            used[member.of].add(member.name)
    for position in passed_on:
        if type(member := expressions[position]) is f.Member and _is_own_field(expressions, member.of):
            used[member.of].discard(member.name)
    return {
        position: tuple(sorted(names))
        for position, names in used.items()
        if len(names) > 1
        and type(expressions[position]) not in (f.Receiver, f.Super)
        and _is_one_value(expressions, position)
    }


def _is_own_field(expressions: Sequence[f.Expression], position: int) -> bool:
    field = expressions[position]
    return type(field) is f.Member and type(expressions[field.of]) is f.Receiver


def _is_one_value(expressions: Sequence[f.Expression], position: int) -> bool:
    """Expressions that are built on `UNKNOWN`, or on a literal's type, look alike and have nothing in common."""
    while position:
        expression = expressions[position]
        if isinstance(expression, f.Call | f.Subscript):
            if any(not a or type(expressions[a]) is f.Builtin for a in expression.arguments):
                return False
            position = expression.callee if isinstance(expression, f.Call) else expression.of
        elif isinstance(expression, f.Member | f.Element | f.Part | f.Operated):
            position = expression.of
        else:
            return type(expression) is not f.Nothing
    return False
