"""The names that a `case` of Python binds, each with its part of the subject."""

from collections.abc import Iterator

from tree_sitter import Node

from m1nd_lab.languages.flows.model import NOTHING, Op
from m1nd_lab.languages.trees import child_of, line_of, parts_of, text_of

_Captures = Iterator[tuple[Node, Op]]
_LITERALS = ("string", "concatenated_string", "integer", "float", "true", "false", "none")
_SELF_MATCHING = ("str", "bytes", "bytearray", "int", "float", "bool", "list", "tuple", "dict", "set", "frozenset")


def captures(pattern: Node, value: Op) -> _Captures:
    parts = parts_of(pattern)
    match pattern.type:
        case "identifier":
            yield pattern, value
        case "dotted_name" if len(parts) == 1:
            yield parts[0], value
        case "case_pattern" | "splat_pattern":
            for part in parts:
                yield from captures(part, value)
        case "union_pattern":
            yield from _of_union(parts, value)
        case "as_pattern":
            yield from captures(parts[0], value)
            yield parts[-1], NOTHING if _is_literal(parts[0]) else value
        case "case_clause" | "tuple_pattern" | "list_pattern":
            is_sequence = pattern.type == "list_pattern" or child_of(pattern, ",")
            is_counted = True  # After a star, positions are unknown.
            for index, part in enumerate(part for part in parts if part.type == "case_pattern"):
                is_rest = child_of(part, "splat_pattern") is not None
                is_counted &= not is_rest
                item = _item(part, value, str(index) if is_counted else None) if is_sequence or is_rest else value
                yield from captures(part, Op("record", parts=(Op("keyword", 0, "*", (item,)),)) if is_rest else item)
        case "dict_pattern":
            key = None
            for part in parts:
                if part.type in ("case_pattern", "splat_pattern"):
                    yield from captures(part, _item(part, value, key) if part.type == "case_pattern" else value)
                content = child_of(part, "string_content")
                key = text_of(content) if content else None
        case "class_pattern":
            for part in parts[1:]:
                if name := _keyword(part):
                    yield from captures(part, Op("attribute", line_of(part), name, (value,)))
                else:
                    yield from captures(
                        part, value if text_of(parts[0]) in _SELF_MATCHING else _item(part, value, None)
                    )
        case "keyword_pattern":
            for part in parts[1:]:
                yield from captures(part, value)


def _of_union(alternatives: list[Node], value: Op) -> _Captures:
    found: dict[str, list[tuple[Node, Op]]] = {}
    for alternative in alternatives:
        for name, part in captures(alternative, value):
            found.setdefault(text_of(name), []).append((name, part))
    for same in found.values():
        yield same[0][0], Op("or", line_of(same[0][0]), "", tuple(part for _, part in same))


def _item(at: Node, holder: Op, key: str | None) -> Op:
    return Op("item", line_of(at), "", (holder, NOTHING if key is None else Op("constant", text=key)))


def _keyword(pattern: Node) -> str:
    """The grammar reads `k=p as q` as `(k=p) as q`."""
    while pattern.type in ("case_pattern", "as_pattern") and (parts := parts_of(pattern)):
        pattern = parts[0]
    return text_of(pattern.children[0]) if pattern.type == "keyword_pattern" else ""


def _is_literal(pattern: Node) -> bool:
    if pattern.type in ("case_pattern", "union_pattern", "tuple_pattern"):
        return not child_of(pattern, "_") and all(map(_is_literal, parts_of(pattern)))
    return pattern.type in _LITERALS
