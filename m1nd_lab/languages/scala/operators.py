"""What the grammar leaves undone: the precedence of infix operators, and the extent of `_` closures."""

from tree_sitter import Node

from m1nd_lab.languages.trees import parts_of, text_of

_LEVELS = ("|", "^", "&", "=!", "<>", ":", "+-", "*/%")
_ENCLOSING = frozenset(
    {
        *("arguments", "parenthesized_expression", "tuple_expression", "block", "indented_block", "case_clause"),
        *("val_definition", "var_definition", "function_definition", "lambda_expression", "parameter", "enumerator"),
    }
)
_OPERATING = frozenset(
    {
        *("arguments", "field_expression", "infix_expression", "prefix_expression", "postfix_expression"),
        *("call_expression", "ascription_expression", "tuple_expression", "match_expression", "assignment_expression"),
    }
)


def is_assignment(operator: str) -> bool:
    return operator.endswith("=") and operator[0] != "=" and operator not in ("<=", ">=", "!=")


def precedence(operator: Node) -> int:
    text = text_of(operator) or "_"
    if is_assignment(text):
        return 0
    if text[0].isalpha() or text[0] in "_`$":
        return 1
    return 2 + next((level for level, firsts in enumerate(_LEVELS) if text[0] in firsts), len(_LEVELS))


def unrolled(node: Node) -> list[Node]:
    """The operands of a chain, with the operators between them."""
    chain: list[Node] = []
    while node.type == "infix_expression" and len(parts := parts_of(node)) == 3:
        chain += parts[:0:-1]
        node = parts[0]
    return [node, *reversed(chain)]


def placeholder_closures(root: Node) -> dict[int, int]:
    """For the id of each `_` that is a parameter, that of the expression which it makes a closure of."""
    found = {}
    pending = [(root, 0)]
    while pending:
        node, closure = pending.pop()
        node_type = node.type
        for part in node.named_children:
            if part.type == "wildcard" and node_type in _OPERATING:
                found[part.id] = closure
            elif part.child_count:
                is_named_argument = node_type == "assignment_expression" and closure == node.id
                is_whole = (node_type in _ENCLOSING or is_named_argument) and not _is_placeholder(part)
                pending.append((part, part.id if is_whole else closure))
    return found


def _is_placeholder(node: Node) -> bool:
    return node.type == "ascription_expression" and node.children[0].type == "wildcard"
