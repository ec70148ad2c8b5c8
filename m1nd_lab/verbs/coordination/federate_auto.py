import math
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple

from pydantic import Field

from m1nd_lab.analysis.neighbours import (
    Package,
    imports_in,
    neighbours_of,
    packages_of,
    repository_at,
    workspace_members,
)
from m1nd_lab.graph.model import Relation
from m1nd_lab.investigation.authority import Need
from m1nd_lab.refusal import call
from m1nd_lab.source.git import submodule_paths
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Row
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.coordination.external_references import references_under
from m1nd_lab.verbs.coordination.federate import MOST_REPOS, Repo, RepoName, federated, need_to_federate
from m1nd_lab.verbs.coordination.federated import Federated
from m1nd_lab.verbs.declaration import Approval, verb
from m1nd_lab.verbs.session.ingest import project_root
from m1nd_lab.wording import counted, spaced

# How likely one file's evidence alone makes it that a repository belongs. Each file counts, up to three of a type.
_WEIGHTS = {"manifest_dependency": 0.9, "workspace": 0.7, "import": 0.6, "markdown_link": 0.15, "path_literal": 0.15}
_COUNTED_FILES = 3
_WORTH_SUGGESTING = 0.5
_MOST_FILES, _MOST_SKIPPED = 10, 20


class Discovered(Record, frozen=True):
    namespace: str
    repo_root: str
    confidence: float
    evidence_types: list[str]
    source_files: list[str]

    def row(self) -> Row:
        evidence = f"by {spaced(' and '.join(self.evidence_types))} in {', '.join(self.source_files[:3])}"
        return Row(self.namespace, note=f"{self.repo_root}, {evidence}", score=self.confidence)


class SkippedPath(Record, frozen=True):
    path: str
    reason: str


class NamedPath(Record, frozen=True):
    name: str
    path: str


class Neighbours(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"discovered_repos": 3, "skipped_paths": 1}

    current_repo: NamedPath
    discovered_repos: list[Discovered]
    suggested_repos: list[NamedPath]
    skipped_paths: list[SkippedPath]
    executed: bool
    federate_result: Federated | None

    def blocks(self) -> list[Block]:
        return [
            Listing([repo.row() for repo in self.discovered_repos]),
            Listing([Row(one.path, note=one.reason) for one in self.skipped_paths], "Not followed", folded=True),
            *(self.federate_result.page(0, 5).blocks() if self.federate_result else ()),
        ]


class _Search(NamedTuple):
    own: NamedPath
    discovered: list[Discovered]
    skipped: list[SkippedPath]
    suggested: list[NamedPath]

    @property
    def repos(self) -> list[Repo]:
        return [Repo(name=repo.name, path=repo.path) for repo in self.suggested]


def _need(context: Context, arguments: Mapping[str, Any]) -> Need | None:
    repos = _searched(context).repos if arguments["execute"] else []
    return need_to_federate(context, repos, linking=arguments["detect_cross_repo_edges"]) if repos else None


@verb(
    example={},
    stages=("orient", "operate"),
    cues="discover neighbouring sibling repositories workspace which other projects belong dependency checkout",
    writes="store",
    approval=Approval("execute=true", _need),
)
def federate_auto(
    context: Context,
    *,
    scope: PathRef | None = None,
    current_repo_name: RepoName | None = None,
    max_repos: Annotated[int, Field(ge=1, lt=MOST_REPOS)] = 8,
    detect_cross_repo_edges: bool = True,
    execute: bool = False,
) -> Neighbours:
    """Which neighbouring repositories belong with this one?

    Follows paths in manifests, links and code, a workspace that lists the project, and imports of the packages that
    the folders beside it offer. Of those folders it reads only the manifests.

    Args:
        scope: A path prefix to take the evidence from.
        current_repo_name: What to call the project. By default, its folder's name.
        max_repos: The most repositories to add.
        detect_cross_repo_edges: As for `federate`.
        execute: Federate the suggested repositories, beside those that are federated already.
    """
    search = _searched(context)
    result = (
        federated(context, search.repos, linking=detect_cross_repo_edges, reparse=False)
        if execute and search.suggested
        else None
    )
    found = counted(len(search.discovered), "neighbouring repository", "neighbouring repositories")
    answer = Neighbours(
        summary=result.summary
        if result
        else f"{found}: {', '.join(repo.namespace for repo in search.discovered)}."
        + " The evidence is too weak to federate by." * (not search.suggested)
        if search.discovered
        else "Nothing in the project points to a repository that is not loaded.",
        current_repo=search.own,
        discovered_repos=search.discovered,
        suggested_repos=search.suggested,
        skipped_paths=search.skipped[:_MOST_SKIPPED],
        executed=result is not None,
        federate_result=result,
        what_is_missing=[
            *(result.what_is_missing if result else ()),
            "A service that is only called over HTTP is not discovered. Name it to federate.",
        ],
    ).capped((min(len(search.skipped), _MOST_SKIPPED), len(search.skipped), "skipped paths"))
    if result and result.cross_repo_edges and result.next_call:
        return answer.then(result.next_call, "Follow the first link", "triaging")
    if search.suggested and not result:
        repos, linking = [repo.to_dict() for repo in search.suggested], context.given.get("detect_cross_repo_edges")
        step = call("federate", repos=repos, incremental=True, detect_cross_repo_edges=linking)
        return answer.then(step, "Load them as one graph", "triaging")
    return answer.then(call("health"), "See the loaded roots")


def _searched(context: Context) -> _Search:
    return context.once("neighbours", lambda: _search(context))


def _search(context: Context) -> _Search:
    arguments, first, members = context.arguments, project_root(context), context.engine.federation.members
    evidence: dict[Path, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    skipped = dict(_submodules(context))
    for folder, kind, file in _evidence(context, context.scope(arguments["scope"]), skipped):
        if not context.roots.find(folder):
            evidence[folder][kind].add(file)
    confidence = {
        folder: round(1 - math.prod((1 - _WEIGHTS[k]) ** min(len(f), _COUNTED_FILES) for k, f in kinds.items()), 2)
        for folder, kinds in evidence.items()
    }
    ranked = sorted(evidence, key=lambda folder: (-confidence[folder], folder))
    skipped |= {str(folder): "beyond max_repos" for folder in ranked[arguments["max_repos"] :]}
    taken = {root.name for root in context.roots.loaded[1:]}
    own = NamedPath(arguments["current_repo_name"] or members.own_name or _name(first.path, taken), str(first.path))
    taken |= {own.name, *os.listdir(first.path)}
    discovered = []
    for folder in ranked[: arguments["max_repos"]]:
        taken.add(name := _name(folder, taken))
        kinds = sorted(evidence[folder], key=lambda kind: -_WEIGHTS[kind])
        files = list(dict.fromkeys(file for kind in kinds for file in sorted(evidence[folder][kind])))
        discovered.append(Discovered(name, str(folder), confidence[folder], kinds, files[:_MOST_FILES]))
    new = [NamedPath(repo.namespace, repo.repo_root) for repo in discovered if repo.confidence >= _WORTH_SUGGESTING]
    kept = [NamedPath(s.name, s.path) for s in members.siblings if os.path.isdir(s.path)]
    suggested = [own, *kept, *new][:MOST_REPOS] if new else []
    return _Search(own, discovered, [SkippedPath(*item) for item in skipped.items()], suggested)


def _evidence(context: Context, scope: str | None, skipped: dict[str, str]) -> Iterator[tuple[Path, str, str]]:
    """Each repository that something points to, with the type of the evidence and its file."""
    project = context.roots.loaded[0].path
    for reference in references_under(context, scope)[0]:
        target = Path(os.path.realpath(os.path.expanduser(reference.external_path)))
        if folder := reference.exists and repository_at(target, project):
            yield folder, reference.evidence_type, reference.file_path
        elif reference.evidence_type != "path_literal":
            skipped[reference.external_path] = "in no repository of its own" if reference.exists else "does not exist"
    yield from ((folder.resolve(), "workspace", str(manifest)) for folder, manifest in workspace_members(project))
    offers: dict[Package, set[Path]] = defaultdict(set)
    for folder in neighbours_of(project):
        for package in packages_of(folder):
            offers[package].add(folder.resolve())
    for package, path in _unresolved_imports(context, scope, offers):
        if len(offers[package]) == 1:
            yield min(offers[package]), "import", path
        else:
            skipped |= {str(folder): f"one of several that offer {package.name}" for folder in sorted(offers[package])}


def _unresolved_imports(
    context: Context, scope: str | None, offers: Mapping[Package, object]
) -> Iterator[tuple[Package, str]]:
    snapshot, edges = context.snapshot, context.snapshot.edges
    own = {package for root in context.roots.loaded for package in packages_of(root.path)}
    for path in snapshot.paths_under(scope) if offers.keys() - own else ():
        if snapshot.files[path].parsed:
            rows = snapshot.outgoing.of_all(snapshot.in_file(path))
            resolved = set(edges.line[rows[edges.relation[rows] == Relation.IMPORTS]].tolist())
            for package, line in imports_in(snapshot.files[path].language, context.content(path)):
                if package in offers and package not in own and line not in resolved:
                    yield package, path


def _submodules(context: Context) -> Iterator[tuple[str, str]]:
    for path in submodule_paths(context.roots.loaded[0].path):
        is_indexed = any(context.snapshot.paths_under(f"{path.rstrip('/')}/"))
        yield path, f"a submodule that is {'in the graph already' if is_indexed else 'not checked out, or left out'}"


def _name(folder: Path, taken: set[str]) -> str:
    """The folder's name without its version."""
    stem = re.sub(r"[^\w.-]+", "-", re.sub(r"-v?\d+\.[\w.]+$", "", folder.name)).strip(".-")[:56] or "repo"
    return next(name for name in (stem, *(f"{stem}-{n}" for n in range(2, len(taken) + 3))) if name not in taken)
