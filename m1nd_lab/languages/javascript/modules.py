"""Imports and exports, as ES modules and as CommonJS, and what is assigned to functions and prototypes."""

import re

from tree_sitter import Node

from m1nd_lab.graph.model import Relation, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN, WHOLE
from m1nd_lab.languages.javascript.definitions import Definitions, declared_names
from m1nd_lab.languages.javascript.expressions import FUNCTIONS, key_of
from m1nd_lab.languages.trees import child_of, field_parts, line_of, parts_of, text_of

_INHERITS = re.compile(rb"(\w+\.)?inherits")


class Script(Definitions):
    def __init__(self, content: str) -> None:
        super().__init__(content)
        self._exports = self.facts.exported = self.new_scope(f.MODULE_SCOPE)
        self._prototypes: dict[str, str] = dict(
            re.findall(r"\b(?:const|var|let) (\w+) = (\w+)\.prototype\s*;", content)
        )

    def lookup(self, name: str) -> int:
        is_exports = name == "exports" and self.local(name) is None
        return self.add(f.Contents(self._exports)) if is_exports else super().lookup(name)

    def _on_member_expression(self, node: Node) -> int:
        is_exports = node.end_byte - node.start_byte == len("module.exports") and node.text == b"module.exports"
        return self.add(f.Contents(self._exports)) if is_exports else super()._on_member_expression(node)

    def _on_import_statement(self, node: Node) -> int:
        clause = child_of(node, "import_clause", "import_require_clause")
        source = node.child_by_field_name("source") or (clause and clause.child_by_field_name("source"))
        if source is None:
            return UNKNOWN
        module = self._module(source)
        for part in parts_of(clause) if clause else ():
            if part.type == "identifier":
                name = "default" if clause and clause.type == "import_clause" else WHOLE
                self.bind(text_of(part), self.use(self.add(f.Import(module, name)), part, Relation.IMPORTS))
            elif part.type == "namespace_import":
                self.bind(text_of(parts_of(part)[-1]), self.add(f.Import(module, WHOLE)))
            elif part.type == "named_imports":
                for name_node, alias in _specifiers(part):
                    self.bind(alias, self._imported(module, name_node))
        return UNKNOWN

    def _on_export_statement(self, node: Node) -> int:
        self.visit_all(node.children_by_field_name("decorator"))
        declaration, source = node.child_by_field_name("declaration"), node.child_by_field_name("source")
        module, clause = self._module(source) if source else None, child_of(node, "export_clause")
        is_default = child_of(node, "default") is not None
        if declaration is not None:
            self.visit(declaration)
            for name in declared_names(declaration):
                self._export("default" if is_default else name, self.lookup(name))
        elif clause is not None:
            for name_node, alias in _specifiers(clause):
                self._export(alias, self._imported(module, name_node) if module else self.use_name(name_node))
        elif module and (namespace := child_of(node, "namespace_export")):
            self._export(key_of(namespace.children[-1]) or "", self.add(f.Import(module)))
        elif module:
            self.facts.scopes[self._exports].wildcards += (self.add(f.Import(module)),)
        elif is_default and (value := node.child_by_field_name("value")):
            self._export("default", self._exported_value(value, node, "default"))
        elif child_of(node, "=") and (parts := parts_of(node)):
            self._export_whole(self.visit(parts[-1]))
        return UNKNOWN

    def _on_call_expression(self, node: Node) -> int:
        function, arguments = node.children[0], field_parts(node, "arguments")
        if function.text in (b"require", b"import") and len(arguments) == 1 and arguments[0].type == "string":
            module = self._module(arguments[0])
            if function.type == "import":
                return self.builtin("Promise", self.add(f.Import(module)))
            return self.add(f.Import(module, WHOLE))
        if _INHERITS.fullmatch(function.text or b"") and [part.type for part in arguments[:2]] == ["identifier"] * 2:
            base = self.lookup(text_of(arguments[1]))
            with self.extension(text_of(arguments[0])) as scope:
                scope.extends, scope.bases = self.instance(self.lookup(scope.extended)), (base,)
        return super()._on_call_expression(node)

    def _on_assignment_expression(self, node: Node) -> int:
        target, written = node.child_by_field_name("left") or node.children[0], node.child_by_field_name("right")
        if written is None:
            return UNKNOWN
        name, holder = target.child_by_field_name("property"), target.child_by_field_name("object")
        path = text_of(holder) if holder and holder.end_byte - holder.start_byte < 100 else ""
        class_name = self._prototypes.get(path) or (path.endswith(".prototype") and path.removesuffix(".prototype"))
        if target.text == b"module.exports":
            value = self._exported_value(written, node, "exports")
            self._export_whole(value)
        elif name is not None and path in ("exports", "module.exports"):
            value = self.named_value(name, written, node)
            self._export(text_of(name), value)
        elif name is not None and class_name and class_name.isidentifier():
            value = self._add_member(class_name, name, written, node, is_static=False)
        elif name is not None and name.text == b"prototype" and path.isidentifier():
            value = self._replace_prototype(path, written)
        elif name is not None and path.isidentifier() and path != "this" and self._is_added_to(path, written):
            value = self._add_member(path, name, written, node, is_static=True)
        else:
            expected = self.visit(target) if target.type == "identifier" else UNKNOWN
            value = self.visit_expecting(written, expected)
            value = self.documented_types(node).get("") or value
            self.assign_to(target, value)
        return value

    def _on_augmented_assignment_expression(self, node: Node) -> int:
        target, value = node.child_by_field_name("left") or node.children[0], self.visit_field(node, "right")
        if not child_of(node, "??=", "||="):
            self.visit_updated(target)
            return UNKNOWN
        held = self.visit(target)
        self.assign_to(target, value)
        return self.either((held, value))

    def _is_added_to(self, holder: str, written: Node) -> bool:
        """Whether this defines a member of something that the module's top level made."""
        is_definition = written.type in (*FUNCTIONS, "class", "identifier")
        return is_definition and (self.frame.function is None or holder[:1].isupper())

    def _add_member(self, holder: str, name: Node, written: Node, extent: Node, *, is_static: bool) -> int:
        held = self.lookup(holder)
        scope = self._scope_of_object(holder) if is_static else None
        if scope is not None:
            with self.block() as frame:
                frame.scope, frame.prefix, frame.this = scope, f"{holder}.", held
                value = self.named_value(name, written, extent)
                self.bind(text_of(name), value)
            return value
        with self.extension(holder) as extension:
            extension.extends = self.instance(held)
            self.open_members()
            position = len(self.facts.definitions)
            value = self.named_value(name, written, extent, traits=Trait.STATIC * is_static)
            binding = f.static_name(text_of(name)) if is_static else text_of(name)
            if self.facts.expressions[value] == f.Defined(position):
                self.facts.definitions[position].binding = binding
            self.bind(binding, value)
        return value

    def _scope_of_object(self, name: str) -> int | None:
        """The scope of the object literal that a name holds, to which members can simply be added."""
        local = self.local(name)
        for value in [local.value or UNKNOWN] if local else self.bound_values(name, f.MODULE_SCOPE):
            if type(contents := self.facts.expressions[value]) is f.Contents:
                return contents.scope
        return None

    def _replace_prototype(self, class_name: str, written: Node) -> int:
        with self.extension(class_name) as scope:
            scope.extends = self.instance(self.lookup(class_name))
            if written.type != "object":
                scope.bases = (self.visit(written),)
                return scope.bases[0]
            self.open_members()
            for part in parts_of(written):
                key, value = part.child_by_field_name("key"), part.child_by_field_name("value")
                if key and value:
                    self.bind(key_of(key) or "", self.named_value(key, value, part))
                else:
                    self.visit(part)
        return UNKNOWN

    def _exported_value(self, value: Node, extent: Node, fallback: str) -> int:
        if value.type in (*FUNCTIONS, "class"):
            return self.named_value(value.child_by_field_name("name") or fallback, value, extent)
        return self.visit(value)

    def _export(self, name: str, value: int) -> None:
        if self.frame.lookup == f.MODULE_SCOPE or self.frame.function:
            self.bind(name, value, scope=self._exports)

    def _export_whole(self, value: int) -> None:
        """What stands for the module has the module's members too."""
        self.facts.scopes[self._exports].wildcards += (value,)
        if type(self.facts.expressions[value]) is not f.Contents:
            self._export(WHOLE, value)

    def _module(self, source: Node) -> str:
        module = text_of(source)[1:-1]
        self.site(Relation.IMPORTS, self.add(f.Import(module)), module, line_of(source))
        return module

    def _imported(self, module: str, name: Node) -> int:
        return self.use(self.add(f.Import(module, key_of(name))), name, Relation.IMPORTS)


def _specifiers(clause: Node) -> list[tuple[Node, str]]:
    """Each name in braces, with the name that it is given."""
    named = [(part.child_by_field_name("name"), part.child_by_field_name("alias")) for part in parts_of(clause)]
    return [(name, key_of(alias or name) or "") for name, alias in named if name]
