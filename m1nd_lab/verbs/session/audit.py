import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.analysis.centrality import pagerank
from m1nd_lab.analysis.orientation import description_in, entrances, reached_by_tests, readme_of
from m1nd_lab.analysis.outside_paths import is_manifest
from m1nd_lab.analysis.scanning.findings import FAMILIES, Family
from m1nd_lab.analysis.sizes import connections_of
from m1nd_lab.graph.model import TYPE_KINDS, Relation
from m1nd_lab.graph.roles import FILE_ROLES, file_roles, outside_product
from m1nd_lab.indexing.drift import drift_of
from m1nd_lab.investigation.authority import Need
from m1nd_lab.investigation.journal import timestamp
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.git import head_of
from m1nd_lab.verbs.architecture.layered import layered
from m1nd_lab.verbs.architecture.layers import layers_answer
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.coordination.external_references import external_references
from m1nd_lab.verbs.declaration import Approval, verb
from m1nd_lab.verbs.reading.panoramic import evidence_of, panoramic
from m1nd_lab.verbs.retrieval.scan_all import scan_all
from m1nd_lab.verbs.rows import node_fields
from m1nd_lab.verbs.session import audited as parts
from m1nd_lab.verbs.session.audit_grades import FAULTS, grades_of, recommendations_of
from m1nd_lab.verbs.session.ingest import folder_meant, ingest, need_for_folder, needs_ingest
from m1nd_lab.wording import clipped, counted, quoted

_LISTED = 5
_CANDIDATES = 40
_MOST_SETTINGS = 30
_PROSE_SHARE = 0.1  # With a smaller share of code among its files, a repository is taken to hold plans and documents.
_ROLE = re.compile(r":[\w:]+:`(?:~[\w.]*\.)?([^`]+)`")  # Such as :class:`~shop.Cart`, which reads as Cart.
_SCANS: Mapping[str, Sequence[Family]] = {
    "quick": (),
    "coordination": (),
    "production": FAULTS,
    "security": ("auth_boundary", "api_surface", "error_handling", "resource_cleanup"),
    "migration": ("api_surface", "dead_code", "test_coverage", "dependency_injection"),
}


def _need(context: Context, arguments: Mapping[str, Any]) -> Need | None:
    return need_for_folder(context, folder_meant(context, arguments["path"]))


@verb(
    example={"path": "{root}", "depth": "surface"},
    stages=("orient",),
    cues="unfamiliar new repository overview first start onboarding entry points made of where to begin",
    needs_graph=False,
    approval=Approval("a new root", _need),
)
def audit(
    context: Context,
    path: PathRef,
    *,
    profile: parts.Profile = "auto",
    depth: Literal["quick", "surface", "full"] = "full",
    cross_verify: bool = True,
    include_git: bool = True,
    include_config: bool = False,
    scan_patterns: Annotated[str, Field(max_length=1000)] = "all",
    external_refs: bool = True,
    report_format: Literal["markdown", "json"] = "markdown",
) -> parts.Audit:
    """What is this unfamiliar repository, in one call?

    Gives what it is made of, its entry points, layers, hotspots and tests, and where to start reading. Each grade
    shows its inputs and thresholds.

    Args:
        path: The project, such as ".", or a folder of it. Another folder is loaded first.
        profile: Which scans matter. `quick` and `coordination` run none.
        depth: `quick` leaves out the layers and the scans, and `surface` the scans.
        cross_verify: Compare the graph with the disk, if it is pinned. Any other graph has just been refreshed.
        include_git: Sum up the history.
        include_config: List the manifests and settings files.
        scan_patterns: `all` or `default` for the profile's scans, or ids of `scan` with commas between.
        external_refs: Look for paths that lead outside the project.
        report_format: With `json`, `report_markdown` is left out.
    """
    patterns = _patterns_named(context, scan_patterns)
    roots_before = len(context.engine.indexer.current.roots.loaded)
    folder = _loaded(context, path)
    is_part = all(root.path != folder for root in context.roots.loaded)
    snapshot, scope = context.snapshot, context.scope(str(folder))
    if not (paths := list(snapshot.paths_under(scope))):
        if not snapshot.files:
            raise needs_ingest(context.index)
        step = context.retry(path=str(context.engine.project or "."))
        raise Refusal("needs_ingest", f"No file under {quoted(path)} is indexed.", "Audit the whole project.", step)
    if profile == "auto":
        is_prose = sum(snapshot.files[path].parsed for path in paths) < _PROSE_SHARE * len(paths)
        profile = "coordination" if is_prose else "auto"
    depth = "quick" if profile == "quick" else depth
    patterns = patterns or _SCANS.get(profile, FAMILIES)
    head = head_of(folder) if include_git else None
    skipped = {
        "layers": depth == "quick" and "depth is quick",
        "scan_results": f"depth is {depth}" if depth != "full" else not patterns and f"the profile is {profile}",
        "git_state": not head and ("it is no git repository" if include_git else "include_git is false"),
        "filesystem_verification": not cross_verify and "cross_verify is false",
        "external_references": "external_refs is false" if not external_refs else depth == "quick" and "depth is quick",
    }
    not_measured = {name: reason for name, reason in skipped.items() if isinstance(reason, str)}
    readme, inventory = readme_of(paths), _inventory(context, paths, include_config)
    description = description_in(context.content(readme)) if readme else None
    outside = None if skipped["external_references"] else external_references(context, scope=scope)
    answer = parts.Audit(
        summary="",
        identity=parts.Identity(folder.name, str(folder), description and clipped(description, 300), profile, depth),
        inventory=inventory,
        topology=_topology(context, scope, paths, readme, with_layers=not skipped["layers"]),
        structural_integrity=_integrity(context, paths),
        scan_results=None if skipped["scan_results"] else _scanned(context, scope, patterns),
        git_state=_git(context, head, scope) if head else None,
        filesystem_verification=_disk(context, scope, len(paths)) if cross_verify else None,
        external_references=parts.OutsideReferences(outside.total_references, outside.results[:3]) if outside else None,
        not_measured=not_measured,
        health_grades=[],
        recommendations=[],
        what_is_missing=[f"Not measured: {name.replace('_', ' ')}; {why}." for name, why in not_measured.items()],
    )
    answer = replace(answer, summary=_summary(answer, is_part=is_part), health_grades=grades_of(answer))
    if 0 < roots_before < len(context.roots.loaded):
        answer = replace(answer, summary=f"{answer.summary} It is now loaded as a further root, {scope}")
    answer = replace(answer, recommendations=recommendations_of(answer, scope))
    answer = replace(answer, report_markdown=answer.markdown() if report_format == "markdown" else None)
    first = next((place for place in answer.topology.start_reading if place.kind != "file"), None)
    if first is None or (node := snapshot.position(first.node_id)) is None:
        return answer.then(call("view", file_path=readme or paths[0], limit=120), "Start reading", "triaging")
    return answer.then(context.read_call(node), f"Read {first.label}", "triaging")


def _patterns_named(context: Context, written: str) -> Sequence[Family]:
    """None are named by `all` and `default`."""
    names = {name.strip().lower() for name in written.split(",")} - {"", "all", "default"}
    if unknown := sorted(names - set(FAMILIES)):
        reason = f"scan_patterns: there is no family {quoted(unknown[0])}."
        raise Refusal("invalid_params", reason, f"Use {', '.join(FAMILIES)}.", context.retry(scan_patterns=None))
    return [family for family in FAMILIES if family in names]


def _scanned(context: Context, scope: str | None, patterns: Sequence[Family]) -> parts.ScanResults:
    """The gravest leads, and at most two of a family, so that one habit does not fill the list."""
    scans = scan_all(context, scope=scope, patterns=list(patterns), limit_per_pattern=2).by_pattern
    # Without any test, that none reaches a function singles nothing out.
    has_tests = any(
        role == "test" and context.snapshot.files[p].parsed for p, role in file_roles(context.snapshot).items()
    )
    no_leads = ("api_surface",) if has_tests else ("api_surface", "test_coverage")
    leads = [
        parts.ScanLead(
            scan.pattern, found.severity, found.node_id, found.label, found.file_path, found.line, found.message
        )
        for scan in scans
        for found in scan.findings
        if found.status == "confirmed" and scan.pattern not in no_leads
    ]
    counts = {scan.pattern: scan.total_matches_validated for scan in scans if scan.rules_run}
    return parts.ScanResults(counts, sorted(leads, key=lambda lead: -lead.severity)[:_LISTED])


def _loaded(context: Context, path: str) -> Path:
    folder = folder_meant(context, path)
    if context.engine.indexer.current.roots.find(folder) is None:
        loaded = ingest(context, str(folder), mode="merge", incremental=True)
        context.engine.journal.append(context.caller, "ingest", {"path": str(folder)}, loaded.summary, result=loaded)
        if context.engine.indexer.current.roots.find(folder) is None:
            raise Refusal("needs_ingest", loaded.summary, "Choose a folder with source files.", call("health"))
    return folder


def _inventory(context: Context, paths: Sequence[str], with_settings: bool) -> parts.Inventory:
    files, roles = [context.snapshot.files[path] for path in paths], file_roles(context.snapshot)
    lines, counts, by_role = Counter[str](), Counter[str](), Counter[str]()
    for part in (part for part in files if part.parsed):
        lines[part.language] += part.line_count
        counts[part.language] += 1
        by_role[roles[part.path]] += part.line_count
    kinds = Counter(node.kind for part in files for node in part.nodes)
    settings = (p for p in paths if roles[p] == "product" and (is_manifest(p) or p.endswith((".toml", ".cfg", ".ini"))))
    return parts.Inventory(
        files=len(files),
        functions=kinds["function"],
        types=sum(kinds[kind] for kind in TYPE_KINDS),
        languages=[parts.LanguageSize(language, counts[language], count) for language, count in lines.most_common()],
        lines_by_role={role: by_role[role] for role in FILE_ROLES if by_role[role]},
        test_files=sum(part.parsed and roles[part.path] == "test" for part in files),
        config_files=sorted(settings, key=lambda path: path.count("/"))[:_MOST_SETTINGS] if with_settings else None,
    )


def _topology(
    context: Context, scope: str | None, paths: Sequence[str], readme: str | None, *, with_layers: bool
) -> parts.Topology:
    snapshot = context.snapshot

    def landmark(node: int, why: str) -> parts.Landmark:
        return parts.Landmark(*node_fields(snapshot.nodes[node]), why)

    risky = [row for row in panoramic(context, scope=scope, top_n=_LISTED).modules if row.combined_risk]
    reading = [landmark(snapshot.in_file(readme)[0], "what the project says of itself")] if readme else []
    return parts.Topology(
        entry_points=[landmark(*found) for found in entrances(snapshot, set(paths), context.content)[:_LISTED]],
        start_reading=reading + [landmark(*found) for found in _weightiest(context, paths)],
        hotspots=[landmark(snapshot.in_file(row.file_path)[0], evidence_of(row)) for row in risky],
        layers=layers_answer(layered(context, scope), most_violations=0) if with_layers else None,
    )


def _weightiest(context: Context, paths: Sequence[str]) -> list[tuple[int, str]]:
    """Top-level symbols that are both much used and much at work, one of a file. A small helper is only the first."""
    snapshot, ranks, outside = context.snapshot, pagerank(context.snapshot), outside_product(context.snapshot)
    weights = {}
    for node in (node for path in paths for node in snapshot.in_file(path)[1:] if not outside[node]):
        if snapshot.nodes[node].kind != "module" and snapshot.owner(node) is None:
            extent = snapshot.extent(node)
            weights[node] = float(ranks[extent].sum()) * len(snapshot.outgoing.of_all(extent)) ** 0.5
    best: dict[str, tuple[int, str]] = {}
    for node in sorted(weights, key=lambda node: -weights[node])[:_CANDIDATES]:
        symbol = snapshot.nodes[node]
        if len(best) < _LISTED and symbol.file_path not in best:
            said = clipped(_ROLE.sub(r"\1", symbol.doc).partition(". ")[0].rstrip("."), 100)
            users = f"{counted(connections_of(snapshot, node).dependents, 'user')}"
            best[symbol.file_path] = node, f"{users}; {said}" if said else users
    return list(best.values())


def _integrity(context: Context, paths: Sequence[str]) -> parts.Integrity:
    snapshot, roles, own = context.snapshot, file_roles(context.snapshot), set(paths)
    counts = np.array([path in own and roles[path] == "product" for path in snapshot.files])
    resolved = snapshot.count_by_file(snapshot.edges.source[snapshot.edges.relation == Relation.CALLS])
    unresolved = snapshot.count_by_file(snapshot.unresolved_calls["source"])
    partial = [p for p in paths if roles[p] == "product" and snapshot.files[p].parsed and snapshot.files[p].problem]
    reached, functions = reached_by_tests(snapshot, paths)
    explained = int((resolved + snapshot.external_calls)[counts].sum())
    return parts.Integrity(explained, int(unresolved[counts].sum()), partial[:_MOST_SETTINGS], functions, reached)


def _git(context: Context, head: tuple[str | None, str | None], scope: str | None) -> parts.GitSummary:
    commits = [c for c in context.history.commits if any(change.path.startswith(scope or "") for change in c.changes)]
    last = timestamp(commits[0].time)[:10] if commits else None
    return parts.GitSummary(*head, len(commits), len({commit.author for commit in commits}), last)


def _disk(context: Context, scope: str | None, files: int) -> parts.DiskCheck:
    if not context.engine.indexer.is_pinned:
        return parts.DiskCheck(files, 0)
    drift = drift_of(context.index, context.progress, scope, context.roots)
    return parts.DiskCheck(drift.checked, len(drift.differences))


def _summary(answer: parts.Audit, *, is_part: bool) -> str:
    inventory, layers = answer.inventory, answer.topology.layers
    made = f"{answer.identity.name} has {counted(inventory.files, 'file')}"
    if not inventory.languages:
        return f"{made}, and none of them is code."
    product = counted(inventory.lines_by_role.get("product", 0), "line")
    shape = f" in {counted(layers.totals.layers, 'layer')}" if layers and layers.totals.links else ""
    tests = counted(inventory.test_files, "test file") + " inside it" * is_part
    return f"{made}, mostly {inventory.languages[0].language}: {product} of product code{shape}, and {tests}."
