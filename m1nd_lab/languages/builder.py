"""Assembling one file's facts: its table of expressions, its definitions, scopes and sites."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from m1nd_lab.languages.facts import FILE, UNKNOWN, Definition, Either, Expression, Facts, Opaque, Scope, Site

_MOST_OPTIONS = 24


class FactsBuilder:
    def __init__(self) -> None:
        self.facts = Facts(scopes=[Scope(parent=-1)], expressions=[Opaque()])
        self.owner = FILE  # The definition that sites are credited to.
        self._positions: dict[Expression, int] = {Opaque(): UNKNOWN}

    def add(self, expression: Expression) -> int:
        position = self._positions.get(expression)
        if position is None:
            position = self._positions[expression] = len(self.facts.expressions)
            self.facts.expressions.append(expression)
        return position

    def either(self, options: Iterable[int], most: int = _MOST_OPTIONS) -> int:
        flat: dict[int, None] = {}
        for option in options:
            expression = self.facts.expressions[option]
            if type(expression) is Either:
                flat.update(dict.fromkeys(expression.options))
            else:
                flat[option] = None
        if len(flat) == 1:
            return next(iter(flat))
        return self.add(Either(tuple(flat))) if 0 < len(flat) <= most else UNKNOWN

    def site(
        self, relation: int, expression: int, name: str, line: int, arguments: int = -1, call: int = UNKNOWN
    ) -> None:
        self.facts.sites.append(Site(relation, self.owner, expression, name, line, arguments, call))

    def count_branch(self) -> None:
        (self.facts if self.owner == FILE else self.facts.definitions[self.owner]).complexity += 1

    def define(self, kind: str, name: str, line: int, line_start: int, line_end: int) -> int:
        """Add a definition inside the one that sites are credited to."""
        parent = self.owner
        qualname = name if parent == FILE else f"{self.facts.definitions[parent].qualname}.{name}"
        self.facts.definitions.append(Definition(kind, name, qualname, parent, line, line_start, line_end))
        return len(self.facts.definitions) - 1

    def new_scope(self, parent: int, definition: int = FILE) -> int:
        self.facts.scopes.append(Scope(parent, definition))
        return len(self.facts.scopes) - 1

    @contextmanager
    def credited_to(self, definition: int) -> Iterator[None]:
        previous, self.owner = self.owner, definition
        try:
            yield
        finally:
            self.owner = previous

    def finish(self) -> Facts:
        """Give namesakes ids of their own: by what they take, or else by their order."""
        definitions = self.facts.definitions
        namesakes = Counter((d.kind, d.qualname, d.suffix) for d in definitions)
        seen: Counter[tuple[str, str, str]] = Counter()
        for definition in definitions:
            if definition.takes and namesakes[definition.kind, definition.qualname, definition.suffix] > 1:
                definition.suffix += f"({definition.takes})"
            identity = definition.kind, definition.qualname, definition.suffix
            seen[identity] += 1
            if seen[identity] > 1:
                definition.suffix += str(seen[identity])
        return self.facts
