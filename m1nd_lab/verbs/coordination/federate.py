import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from m1nd_lab.analysis.crossings import root_numbers
from m1nd_lab.investigation.authority import Need
from m1nd_lab.investigation.federation import Members, Sibling, with_siblings
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.listing import nothing_in
from m1nd_lab.source.roots import Root, Roots
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.coordination.federated import (
    Federated,
    RepoLoaded,
    RepoSkipped,
    cross_edges,
    link_counts,
    loose_ends,
    summary_of,
)
from m1nd_lab.verbs.declaration import Approval, Fields, verb
from m1nd_lab.verbs.session.ingest import AdapterName, folder_meant, ingest, need_to_ingest, path_meant
from m1nd_lab.wording import quoted

MOST_REPOS = 32
RepoName = Annotated[str, Field(pattern=r"^\w[\w.-]{0,63}$")]

_DETECTORS = ["package_dep", "shared_type", "api_contract", "mcp_contract", "shared_config", "deployment_dep"]
_MOST_EDGES = 200


class Repo(Fields):
    name: RepoName
    path: PathRef
    adapter: AdapterName = "code"


class _Plan(NamedTuple):
    own: Path
    members: Members


def need_to_federate(context: Context, repos: Sequence[Repo], *, linking: bool) -> Need | None:
    """Loading a repository opens it to every agent, and dropping or renaming one changes ids that others hold."""
    members, roots = context.engine.federation.members, context.engine.indexer.current.roots
    plan = _plan(context, repos, linking=linking)
    changed = sorted(sibling.path for sibling in {*plan.members.siblings} ^ {*members.siblings})
    if members.siblings and linking != members.are_linked:
        changed += [sibling.path for sibling in members.siblings]
    touches = dict.fromkeys([*changed, *([] if roots.loaded else [str(plan.own)])], "folder")
    needs = [Need("scoped", f"Changing the federation at {', '.join(touches)}", touches)] * bool(touches)
    others = (repo for repo in repos if repo.adapter != "code")
    needs += filter(None, (need_to_ingest(context, {"path": repo.path, "adapter": repo.adapter}) for repo in others))
    if not needs:
        return None
    first, *further = (need.effect for need in needs)
    return Need(
        "sovereign" if any(need.floor == "sovereign" for need in needs) else "scoped",
        ", and ".join([first, *(effect[0].lower() + effect[1:] for effect in further)]),
        {path: mark for need in needs for path, mark in need.touches.items()},
    )


def _need(context: Context, arguments: Mapping[str, Any]) -> Need | None:
    return need_to_federate(context, arguments["repos"], linking=arguments["detect_cross_repo_edges"])


@verb(
    example={"repos": [{"name": "main", "path": "{root}"}]},
    stages=("orient", "operate"),
    cues="several multiple repositories services monorepo sibling cross-repo library dependency together microservices",
    writes="store",
    needs_graph=False,
    approval=Approval("a change of the repositories", _need),
)
def federate(
    context: Context,
    repos: Annotated[list[Repo], Field(min_length=1, max_length=MOST_REPOS)],
    *,
    detect_cross_repo_edges: bool = True,
    incremental: bool = False,
) -> Federated:
    """Load several repositories as one graph.

    The project keeps its ids, and the paths of the others start with their names. The list is the whole federation,
    which is there again when the lab is reopened: a repository that it no longer names is dropped.

    Args:
        repos: Each with a `name`, a `path` and, if it is no code, the `adapter` that `ingest` would take. The
            project belongs to them whether it is listed or not. List it alone to drop all the others.
        detect_cross_repo_edges: Link imports to a sibling's packages, requests to its routes, and so on.
        incremental: Parse only those of the siblings' files whose content is new to the cache.
    """
    return federated(context, repos, linking=detect_cross_repo_edges, reparse=not incremental)


def federated(context: Context, repos: Sequence[Repo], *, linking: bool, reparse: bool) -> Federated:
    engine, (own, members) = context.engine, _plan(context, repos, linking=linking)
    dropped = {s.path for s in engine.federation.members.siblings} - {s.path for s in members.siblings}
    prefixes = tuple(f"{sibling.name}/" for sibling in members.siblings)

    def change(roots: Roots) -> Roots:
        kept = tuple(root for root in roots.loaded if str(root.path) not in dropped) or (Root(own, "", engine.exclude),)
        return with_siblings(replace(roots, loaded=kept), members.siblings, are_linked=linking)

    parsed = engine.indexer.replace_roots(change, context.progress, lambda path: reparse and path.startswith(prefixes))
    engine.federation.keep(members)
    context.start_over()
    loaded, skipped = _repositories(context, parsed)
    for repo in (repo for repo in repos if repo.adapter != "code"):
        try:
            read = ingest(context, repo.path, adapter=repo.adapter, namespace=repo.name, incremental=True)
            loaded.append(
                RepoLoaded(repo.name, read.root, read.path_prefix, read.nodes_created, read.edges_created, False)
            )
        except Refusal as refusal:
            skipped.append(RepoSkipped(repo.name, str(refusal)))
    context.start_over()
    edges, detectors, snapshot = cross_edges(context), _DETECTORS * linking, context.snapshot
    answer = Federated(
        summary=summary_of(loaded, edges, detectors),
        repos_ingested=loaded,
        total_nodes=len(snapshot.nodes),
        total_edges=len(engine.contracts.joined(context.index, context.progress).snapshot.edges.source),
        cross_repo_edges=edges[:_MOST_EDGES],
        cross_repo_edge_count=len(edges),
        link_counts=link_counts(edges),
        detectors=detectors,
        skipped_repos=skipped,
        what_is_missing=[f"Dropped, since it is not listed: {path}." for path in sorted(dropped)] + loose_ends(context),
    ).capped((min(len(edges), _MOST_EDGES), len(edges), "links"))
    if not edges:
        return answer.then(call("federate_auto"), "Look for the repositories that this one uses", "triaging")
    target = next((edge.target_node for edge in edges if edge.target_node.count("::") > 1), edges[0].target_node)
    return answer.then(call("impact", node_id=target, direction="reverse"), "Follow the first link", "triaging")


def _repositories(context: Context, parsed: set[str]) -> tuple[list[RepoLoaded], list[RepoSkipped]]:
    snapshot, roots = context.snapshot, context.roots
    numbers, reparsed = root_numbers(snapshot, roots), {roots.owner_of(path) for path in parsed}
    nodes, edges = (np.bincount(of, minlength=len(roots.loaded)) for of in (numbers, numbers[snapshot.edges.source]))
    loaded, skipped = [], []
    for root, node_count, edge_count in zip(roots.loaded, nodes.tolist(), edges.tolist(), strict=True):
        name = context.engine.federation.name_of(root)
        if node_count:
            loaded.append(RepoLoaded(name, str(root.path), root.prefix, node_count, edge_count, root not in reparsed))
        else:
            reasons = Counter(why for path, why in snapshot.skipped.items() if roots.owner_of(path) == root)
            skipped.append(RepoSkipped(name, nothing_in(root.path, reasons)))
    return loaded, skipped


def _plan(context: Context, repos: Sequence[Repo], *, linking: bool) -> _Plan:
    def refuse(reason: str, hint: str) -> Refusal:
        return Refusal("invalid_params", reason, hint, call("help", tool_name="federate"))

    roots, names = context.engine.indexer.current.roots, [repo.name for repo in repos]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise refuse(f"Two repositories are named {quoted(repeated[0])}.", "Give each a name of its own.")
    for repo in repos:
        if repo.adapter != "code" and not os.path.lexists(path_meant(context, repo.path)):
            raise refuse(f"There is nothing at {quoted(repo.path)}, the path of {repo.name}.", "Check the path.")
    folders = {repo.name: folder_meant(context, repo.path) for repo in repos if repo.adapter == "code"}
    own = context.engine.project or next(iter(folders.values()), None)
    if own is None:
        raise refuse("None of the repositories is code.", "Add one that is, or load the others with ingest.")
    federated_before = {sibling.path for sibling in context.engine.federation.members.siblings}
    others = [root for root in roots.loaded[1:] if str(root.path) not in federated_before]
    others = [root for root in others if root.path not in folders.values()]
    for name, folder in folders.items():
        rivals = [*(other for known, other in folders.items() if known != name), *(root.path for root in others)]
        for other in rivals + [own] * (folder != own):
            if folder.is_relative_to(other) or other.is_relative_to(folder):
                inner, outer = sorted((folder, other), key=lambda path: -len(path.parts))
                raise refuse(f"{inner} is part of {outer}.", "List each folder once, and none that lies in another.")
        if folder != own and (os.path.lexists(own / name) or any(root.name == name for root in others)):
            raise refuse(f"Paths of the graph already start with {name}/.", "Give that repository another name.")
    siblings = [Sibling(name, str(folder)) for name, folder in folders.items() if folder != own]
    return _Plan(own, Members(siblings, next((name for name in folders if folders[name] == own), None), linking))
