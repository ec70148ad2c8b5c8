"""Every place in a crate that names something, with each macro's text counted where the macro is called."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from m1nd_lab.editing.moving.rust.crate import Module, Path
from m1nd_lab.editing.moving.rust.names import Found, Names
from m1nd_lab.languages.rust.outline import NAMESPACES, Conditions, Item, Leaf, Mention, Scope, Touch


@dataclass(eq=False)
class Reference:
    """An import or a mention that takes effect at `site` in `scope`. A mention may be written in a `template`."""

    written: Leaf | Mention
    module: Module
    scope: Scope
    site: int
    conditions: Conditions
    steps: list[list[Found]]
    path: Path
    template: Item | None = None
    macro: Item | None = None  # The `macro_rules!` that it calls, where the order of the text decides that.

    @property
    def targets(self) -> list[Item]:
        named = [to.target for step in self.steps for to in step if isinstance(to.target, Item)]
        return [*named, self.macro] if self.macro else named

    def lies_in(self, items: "list[Item] | set[Item]", module: Module) -> bool:
        return self.module.file == module.file and any(item.holds(self.site) for item in items)

    @property
    def line(self) -> int:
        return self.module.outline.line_at(self.site)


class References:
    def __init__(self, names: Names) -> None:
        self.names, self.crate = names, names.crate
        self.all: list[Reference] = []
        self.touches: dict[str, list[Touch]] = {}
        self._templates: dict[Item, tuple[list[Mention], list[Touch]]] = {}
        for macro in (macro for macros in names.macros.values() for macro in macros):
            outline = self.crate.module_of(macro.scope).outline
            mentions = [mention for mention in outline.mentions if macro.holds(mention.start)]
            self._templates[macro] = mentions, [touch for touch in outline.touches if macro.holds(touch.start)]
        templated = {mention: macro for macro, (mentions, _) in self._templates.items() for mention in mentions}
        for file, module in self.crate.files.items():
            self.touches[file] = list(module.outline.touches)
            for mention in module.outline.mentions:
                if mention not in templated:
                    self._add(mention, mention, None, set())
                elif mention.path[0] in ("crate", "$crate"):  # It means the same wherever the macro is called.
                    self._add(mention, mention, templated[mention], set(self._templates))
            for scope in module.outline.scopes:
                self.all += (found for use in scope.uses for leaf in use.leaves for found in self._of_leaf(leaf))

    def _of_leaf(self, leaf: Leaf) -> Iterator[Reference]:
        use, path = leaf.use, self.names.written(leaf)
        each = [self.names.steps(use.scope, path, namespace) for namespace in NAMESPACES]
        steps = max(each, key=len)[: len(path) - 1]
        last = [to for found in each if len(found) == len(path) for to in found[-1] if leaf not in to.trail]
        steps = [[to for to in step if leaf not in to.trail] for step in steps] + ([last] if last else [])
        macro = self.names.macro_at(use.scope, use.head, path[0]) if len(path) == 1 else None
        module = self.crate.module_of(use.scope)
        yield Reference(
            leaf, module, use.scope, use.head, use.conditions, steps if all(steps) else [], path, None, macro
        )

    def _add(self, mention: Mention, call: Mention, template: Item | None, expanded: set[Item]) -> None:
        path, scope, module = mention.path, call.scope, self.crate.module_of(call.scope)
        is_call = mention.namespace == "macro"
        macro = self.names.macro_at(scope, call.start, path[0]) if is_call and len(path) == 1 else None
        steps = [] if macro else self.names.steps(scope, path, mention.namespace)
        if mention.role == "token" and len(steps) < len(path) and not is_call:
            steps = max(steps, self.names.steps(scope, path, "type"), self.names.steps(scope, path, "value"), key=len)
        self.all.append(Reference(mention, module, scope, call.start, call.conditions, steps, path, template, macro))
        for called in [macro] if macro else self.names.macros.get(path[-1], []) if is_call else []:
            if called not in expanded and (macro or steps or "macro_export" in called.attributes):
                expanded.add(called)
                mentions, touches = self._templates[called]
                self.touches[module.file] += [
                    Touch(t.name, call.start, t.kind, scope, call.conditions) for t in touches
                ]
                for inner in mentions:
                    self._add(inner, call, called, expanded)

    @cached_property
    def to(self) -> dict[Item, list[Reference]]:
        found: dict[Item, list[Reference]] = {}
        for reference in self.all:
            for target in dict.fromkeys(reference.targets):
                found.setdefault(target, []).append(reference)
        return found

    @cached_property
    def in_file(self) -> dict[str, list[Reference]]:
        found: dict[str, list[Reference]] = {file: [] for file in self.crate.files}
        for reference in self.all:
            found[reference.module.file].append(reference)
        return found


def shared_conditions(each: list[Conditions]) -> Conditions:
    """Those that hold at every one of some places, and can be written down."""
    first = dict.fromkeys(each[0]) if each else {}
    return tuple(one for one in first if not one.endswith("!") and all(one in others for others in each))


def covering(each: list[Conditions]) -> Conditions:
    """Conditions that hold wherever one of some places is built, and if possible nowhere else."""
    shared = shared_conditions(each)
    rests = [shared_conditions([tuple(one for one in own if one not in shared)]) for own in each]
    cases = sorted({rest[0] if len(rest) == 1 else f"all({', '.join(rest)})" for rest in rests})
    if not all(rests) or any(f"not({case})" in cases for case in cases):
        return shared
    return (*shared, f"any({', '.join(cases)})")
