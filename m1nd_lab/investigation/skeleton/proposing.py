"""Candidate blocks from the code, each with the measurements that speak for it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from m1nd_lab.analysis.clustering import DOCS, EXAMPLES, PROJECT, TESTS, Group, file_ties, groups_of, product_lines
from m1nd_lab.graph.roles import outside_product
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.investigation.skeleton.membership import files_of, free_id, owners_of
from m1nd_lab.investigation.skeleton.records import CandidateMeta, Member, MemberRole, SystemBlock
from m1nd_lab.source.file_sets import FileSet, children
from m1nd_lab.source.roles import role_of
from m1nd_lab.source.spelling import shared_folder

FEWEST_EDGES = 10
_NAMED_SYMBOLS = 3
_GENERIC_FOLDERS = frozenset({"src", "lib", "main", "java", "kotlin", "packages", "crates"})
_PURPOSES = {
    TESTS: "Tests and their data.",
    DOCS: "Prose about the project.",
    EXAMPLES: "Examples, benchmarks and vendored code.",
    PROJECT: "Build files, settings and scripts.",
}
_UNNAMED = CandidateMeta("heuristic", needs_owner_naming=True)


def proposed_blocks(snapshot: Snapshot, files: FileSet, project: str) -> list[SystemBlock]:
    groups = groups_of(snapshot, files.paths) if files.paths else []
    offered, blocks = _most_used(snapshot, groups), list[SystemBlock]()
    for group, name, symbols in zip(groups, _names(groups, project), offered, strict=True):
        purpose = _PURPOSES[group.support] if group.support else f"Offers {', '.join(symbols)}." * bool(symbols)
        members = [Member(path, _role(group, files.matching(path))) for path in files.patterns_for(set(group.paths))]
        members.sort(key=lambda member: (member.role != "primary", -len(files.matching(member.path))))
        blocks.append(
            SystemBlock(
                free_id(name, (block.block_id for block in blocks)), name, purpose[:200],
                membership_source="proposed", membership=members, candidate_meta=_UNNAMED,
            )
        )  # fmt: skip
    return measured(blocks, snapshot, files)


def measured(blocks: Sequence[SystemBlock], snapshot: Snapshot, files: FileSet) -> list[SystemBlock]:
    """The blocks, with the `candidate_meta` of those that have one brought up to date."""
    owners, ties, code = (
        owners_of((b for b in blocks if b.is_live), files),
        file_ties(snapshot),
        product_lines(snapshot),
    )

    def measure(block: SystemBlock) -> SystemBlock:
        if block.candidate_meta is None:
            return block
        own = files_of(block, files)
        uses = [(used, n) for path in own & code.keys() for used, n in ties.get(path, {}).items() if used in code]
        sample, inside = sum(n for _, n in uses), sum(n for used, n in uses if used in own)
        meta = replace(
            block.candidate_meta,
            graph_cohesion=round(inside / sample, 2) if sample >= FEWEST_EDGES and len(own & code.keys()) > 1 else None,
            edge_sample_size=sample,
            directory_support=round(_in_whole_folders(own, files) / len(own), 2) if own else None,
            coverage_ratio=round(len(own & snapshot.files.keys()) / len(own), 2) if own else None,
            shared_member_count=sum(len(owners.get(path, ())) > 1 for path in own),
        )
        return replace(block, candidate_meta=meta)

    return list(map(measure, blocks))


def with_given_names(blocks: Sequence[SystemBlock], earlier: Sequence[SystemBlock]) -> list[SystemBlock]:
    """Keep the name and purpose that somebody gave to an earlier block of the same id."""
    named = {block.block_id: block for block in earlier if not block.is_provisional}

    def kept(block: SystemBlock) -> SystemBlock:
        if not (old := named.get(block.block_id)) or not block.candidate_meta:
            return block
        named_by = old.candidate_meta.named_by if old.candidate_meta else "owner" if old.is_ratified else "runner"
        meta = replace(block.candidate_meta, named_by=named_by, needs_owner_naming=False)
        return replace(block, name=old.name, purpose=old.purpose, candidate_meta=meta)

    return list(map(kept, blocks))


def _in_whole_folders(own: set[str], files: FileSet) -> int:
    """How many of a block's files lie in a folder whose own files it has all of."""
    folders = Counter(path[: path.rfind("/") + 1] for path in own)
    return sum(n for folder, n in folders.items() if n == len(children(folder, files.under(folder))[0]))


def _role(group: Group, paths: Sequence[str]) -> MemberRole:
    if group.support == DOCS:
        return "docs"
    return "test" if all(role_of(path) in ("test", "fixture") for path in paths) else "primary"


def _names(groups: Sequence[Group], project: str) -> list[str]:
    """Paths from the folder that holds most groups, without the folders that every project has."""
    homes = [group.home for group in groups if not group.support]
    base = shared_folder(homes)
    while (inner := max(children(base, homes)[1].values(), key=len, default=[])) and len(inner) > 0.7 * len(homes):
        homes, base = inner, shared_folder(inner)

    def words(path: str) -> list[str]:
        return [word for word in path.split("/") if word and word not in _GENERIC_FOLDERS]

    def name(group: Group) -> str:
        home = group.home if group.is_rest or group.home.endswith("/") else group.home.rpartition(".")[0] or group.home
        inside = words(home.removeprefix(base))[-3:] if home.startswith(base) else words(home)[-2:]
        is_part = group.is_rest and any(
            other is not group and other.home.startswith(home) for other in groups if not other.support
        )
        return "/".join(inside or words(base)[-1:] or [project]) + " (rest)" * is_part

    names = [group.support or name(group) for group in groups]
    names = [
        name if names.count(name) == 1 else g.support or g.home or name for name, g in zip(names, groups, strict=True)
    ]
    return ["".join(filter(str.isprintable, name)).strip()[:100] or "block" for name in names]


def _most_used(snapshot: Snapshot, groups: Sequence[Group]) -> list[list[str]]:
    """Of each group, the top-level names that most product files of other groups use."""
    number_of: Mapping[str, int] = {path: number for number, group in enumerate(groups) for path in group.paths}
    group_of = snapshot.for_nodes([number_of.get(path, -1) for path in snapshot.files])
    edges, outside, size = snapshot.edges, outside_product(snapshot), len(snapshot.nodes)
    rows = (group_of[edges.source] != group_of[edges.target]) & ~outside[edges.source] & ~outside[edges.target]
    uses = np.unique(snapshot.file_of[edges.source[rows]].astype(np.int64) * size + edges.target[rows])
    found: dict[int, Counter[str]] = defaultdict(Counter)
    for node in (uses % size).tolist():
        if snapshot.nodes[node].parent == 0 and "." not in (name := snapshot.nodes[node].qualname) and name[:1] != "_":
            found[int(group_of[node])][name] += 1
    return [[name for name, _ in found[number].most_common(_NAMED_SYMBOLS)] for number in range(len(groups))]
