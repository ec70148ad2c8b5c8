"""Whether an edit would break the manifest."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from m1nd_lab.analysis.manifest import Conformance, Rule
from m1nd_lab.refusal import call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Prose, Row
from m1nd_lab.verbs.arguments import ONE_OR_MORE, NodeRef, PathRef, closest
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, verb
from m1nd_lab.verbs.manifests import (
    Erosion,
    ManifestFields,
    ModuleName,
    Source,
    conformance_of,
    erosion_of,
    in_words,
    manifest_of,
    need_for_manifest,
    unchecked_files,
    unmatched_names,
)
from m1nd_lab.wording import counted, first_of, quoted

Verdict = Literal["clear", "caution", "blocked"]

_MOST_NAMED = 5


class PlannedViolation(Record, frozen=True):
    planned_import: str
    from_module: str
    to_module: str
    rule: Rule


class Gated(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"planned_violations": 1, "existing_violations": 1}

    verdict: Verdict
    node_id: str
    node_module: str
    manifest_source: Source
    ratified: bool
    existing_violations: list[Erosion]
    planned_violations: list[PlannedViolation]
    reasons: list[str]

    def blocks(self) -> list[Block]:
        planned = [
            Row(row.planned_import, note=f"{row.from_module} → {row.to_module}, {in_words(row.rule)}")
            for row in self.planned_violations
        ]
        return [
            Prose.of_lines(self.reasons[1:]),
            Listing(planned, "Planned imports that break a rule"),
            Listing([row.row() for row in self.existing_violations], "Broken already"),
        ]


@verb(
    example={"node": "{file}"},
    stages=("plan",),
    cues="manifest allowed may import forbidden rule gate",
    approval=Approval("a git-ignored manifest_path", need_for_manifest),
)
def xray_gate(
    context: Context,
    node: NodeRef,
    *,
    planned_imports: Annotated[list[ModuleName], ONE_OR_MORE, Field(max_length=200)] | None = None,
    manifest: ManifestFields | None = None,
    manifest_ratified: bool = False,
    manifest_path: PathRef | None = None,
) -> Gated:
    """Would this edit break the manifest?

    Checks what a node depends on now, and what it would import. A violation is `blocked` under a ratified manifest,
    and `caution` under any other. The verdict is advice, and stops no write.

    Args:
        node: The file or symbol to be edited.
        planned_imports: What it would import, as paths or dotted names.
        manifest: The rules, as for `xray_orient`. Without it or `manifest_path`, `xray.manifest.json` in the root.
        manifest_ratified: Whether `manifest` is binding. A file says so itself, with `"ratified": true`.
        manifest_path: A JSON file with the rules.
    """
    position, snapshot = context.node(node, "node"), context.snapshot
    rules, source = manifest_of(context, manifest, manifest_path, ratified=manifest_ratified)
    conformance, found = conformance_of(context, rules), snapshot.nodes[position]
    module, inside = conformance.module_of(found.file_path), set(snapshot.extent(position))
    paths = dict.fromkeys(snapshot.nodes[inner].file_path for inner in sorted(inside))
    existing = [erosion_of(snapshot, b) for b in conformance.breaches(paths) if inside & conformance.parties(b)]
    targets = {name: conformance.imported_module(name, found.file_path) for name in planned_imports or ()}
    planned = [
        PlannedViolation(name, module, target, rule)
        for name, target in targets.items()
        if target and not conformance.is_exempt(position) and (rule := conformance.rule_against(module, target))
    ]
    unknown = [name for name, target in targets.items() if target is None]
    doubts = unchecked_files(conformance, [found.file_path]) + _near_misses(conformance, module, unknown)
    statements = [name for name in unknown if len(name.split()) > 1 and rules.names]
    doubts += [f"{quoted(name)} is no path or dotted name, so it was not checked." for name in statements[:_MOST_NAMED]]
    if conformance.absent and module not in conformance.modules.values():
        doubts.append("A name in the manifest fits no code, and may have been meant for this module.")
    verdict: Verdict = "caution" if existing or planned or doubts else "clear"
    if existing or planned:
        counts = ((len(planned), "planned violation"), (len(existing), "existing violation"))
        reason = " and ".join(counted(*count) for count in counts if count[0])
        reason += " of a ratified manifest." if rules.ratified else " of a manifest that is not ratified."
        verdict = "blocked" if rules.ratified else verdict
    elif not rules.names:
        reason = f"there is no {'manifest' if source == 'none' else 'rule'}, so nothing was checked."
    elif conformance.is_exempt(position):
        reason = "a module's own tests may use anything."
    elif module not in conformance.modules.values():
        reason = "no rule names this module."
    else:
        reason = "no violation was found, but the check is not whole." if doubts else "it breaks no rule."
    gaps = unmatched_names(conformance)
    if unknown and rules.names:
        gaps.append(f"Taken to be outside the project, and so allowed: {first_of(map(quoted, unknown), _MOST_NAMED)}.")
    if manifest_ratified and manifest is None:
        gaps.append("manifest_ratified was not used, since it holds only for an inline manifest.")
    name = found.qualname if found.parent >= 0 else found.file_path
    answer = Gated(
        summary=f"{verdict.capitalize()}: {name if name == module else f'{name} in {module}'}; {reason}",
        verdict=verdict,
        node_id=found.id,
        node_module=module,
        manifest_source=source,
        ratified=rules.ratified,
        existing_violations=existing,
        planned_violations=planned,
        reasons=[reason[0].upper() + reason[1:], *doubts],
        what_is_missing=gaps,
    )
    if verdict == "clear":
        return answer.then(context.read_call(position), "Read what you will edit", "ready_to_edit")
    step = call("xray_orient", **{name: context.given.get(name) for name in ("manifest", "manifest_path")})
    return answer.then(step, "See what each module may use", "blocked" if verdict == "blocked" else "proving")


def _near_misses(conformance: Conformance, module: str, unknown: list[str]) -> list[str]:
    """A misspelt import must not pass for a library."""
    closed = sorted(other for other in set(conformance.modules.values()) if conformance.rule_against(module, other))
    return [
        f"{quoted(name)} is not in the project. If it means {near}, it breaks a rule."
        for name in unknown
        if (near := closest(name.replace(".", "/"), closed))
    ][:_MOST_NAMED]
