"""What several grammars write alike."""

from collections.abc import Iterator

from tree_sitter import Node

from m1nd_lab.languages.trees import child_of, parts_of, text_of

AND, OR = ("&&", "and"), ("||", "or")
COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", *AND, *OR})  # The operators that give a truth value.
MOST_CHECKS = 24  # Parts of one condition that are looked at.
_NOT = ("!", "not")
_PARENTHESES = ("parenthesized_expression", "parenthesized_statements")


def name_of(node: Node) -> str:
    """A name, without the backticks that let it be a keyword."""
    return text_of(node).strip("`")


def modifiers_of(node: Node) -> set[str]:
    written = child_of(node, "modifiers")
    return {text_of(word) for word in written.children} if written else set()


def operator_of(node: Node) -> str:
    operator = node.child_by_field_name("operator")
    return operator.type if operator else ""


def left_sides(node: Node, count: int) -> list[Node]:
    """A chain of so many operators and each shorter chain that it starts with, longest first."""
    sides = [node]
    while len(sides) < count:
        sides.append(sides[-1].child_by_field_name("left") or node)
    return sides


def proven_by(condition: Node | None, outcome: bool) -> Iterator[Node]:
    """The parts of a condition that must be true, given how it came out."""
    pending = [(condition, outcome)] if condition else []
    for _ in range(MOST_CHECKS):
        if not pending:
            break
        node, holds = pending.pop()
        operator = operator_of(node)
        if node.type in _PARENTHESES or operator in _NOT:
            pending += [(part, holds != (operator in _NOT)) for part in parts_of(node)[-1:]]
        elif operator in (AND if holds else OR):
            pending += [(part, holds) for part in parts_of(node)]
        elif holds:
            yield node
