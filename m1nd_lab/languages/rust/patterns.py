"""What the names in a pattern hold."""

from tree_sitter import Node

from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.rust.library import STANDARD_VARIANTS
from m1nd_lab.languages.rust.modules import Modules
from m1nd_lab.languages.rust.paths import last_name, name_of, value_name
from m1nd_lab.languages.trees import parts_of, text_of

_Parts = list[tuple[Node, int]]


def payload_name(variant: str, field: str) -> str:
    """The name under which a pattern finds a field. It cannot tell a struct from a variant, so both bind it."""
    return field if variant == "Self" else f"{variant}.{field}"


class Patterns(Modules):
    def match(self, pattern: Node | None, subject: int) -> None:
        """Declare a pattern's names, given the value that it takes apart."""
        pending: _Parts = [(pattern, subject)] if pattern else []
        found: dict[str, int] = {}
        while pending:
            node, value = pending.pop()
            if node.type in ("identifier", "shorthand_field_identifier") and not name_of(node)[:1].isupper():
                found.setdefault(value_name(name_of(node)), value)
            else:
                pending += reversed(self._parts(node, value))
        for name, value in found.items():
            self.declare(name, value)

    def _parts(self, node: Node, value: int) -> _Parts:
        match node.type:
            case "tuple_pattern":
                items = _items(node)
                if len(items) == 1 and node.children[-2].type != ",":
                    return [(items[0], value)]
                return [(item, UNKNOWN if at is None else self.add(f.Part(value, at))) for at, item in _placed(items)]
            case "slice_pattern":
                element = self.add(f.Element(value))
                return [(item, value if text_of(item).endswith("..") else element) for item in _items(node)]
            case "tuple_struct_pattern" | "struct_pattern":
                return self._payload(node, value)
            case "or_pattern" | "captured_pattern" | "reference_pattern" | "ref_pattern" | "mut_pattern":
                return [(part, value) for part in parts_of(node)]
            case "identifier" | "scoped_identifier" | "range_pattern" | "macro_invocation":
                self.visit(node)
        return []

    def _payload(self, node: Node, value: int) -> _Parts:
        path = node.child_by_field_name("type") or node.children[0]
        name = last_name(path)
        variant, type_ = name_of(name), self.use(self.path(path), name)
        whole = value if variant in STANDARD_VARIANTS else self.add(f.Narrowed(value, type_))
        if node.type == "tuple_struct_pattern":
            placed = _placed([item for item in _items(node) if item != path])
            fields = [(str(position), item) for position, item in placed]
        else:
            named = [(field.child_by_field_name("name"), field) for field in parts_of(node) if field != path]
            fields = [(name_of(own), field.child_by_field_name("pattern") or own) for own, field in named if own]
        return [(item, self.member(whole, payload_name(variant, field))) for field, item in fields]


def _items(pattern: Node) -> list[Node]:
    """A wildcard is no named node, but it takes up a position."""
    return [child for child in pattern.children if (child.is_named and not child.is_extra) or child.type == "_"]


def _placed(items: list[Node]) -> list[tuple[int | None, Node]]:
    """After `..`, positions count from an end that is not known here."""
    rest = next((at for at, item in enumerate(items) if item.type == "remaining_field_pattern"), len(items))
    return [(at if at < rest else None, item) for at, item in enumerate(items)]
