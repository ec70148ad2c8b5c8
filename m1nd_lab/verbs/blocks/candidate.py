"""The two ways to get a map: from the code, or from a seed."""

from typing import Annotated, Literal

from msgspec.structs import asdict, replace
from pydantic import Field

from m1nd_lab.investigation.authority import Floor
from m1nd_lab.investigation.skeleton.membership import hash_of
from m1nd_lab.investigation.skeleton.proposing import proposed_blocks, with_given_names
from m1nd_lab.investigation.skeleton.records import MOST_BLOCKS, SEED_SCHEMA, BlockStore, Repo, Seed, Skeleton
from m1nd_lab.investigation.skeleton.seeds import store_from
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.git import head_of
from m1nd_lab.store.record import Record
from m1nd_lab.verbs.arguments import PathRef, Seq
from m1nd_lab.verbs.blocks.access import (
    SNAPSHOT,
    Change,
    approval_of,
    commit,
    names_of,
    repository_files,
    stored,
)
from m1nd_lab.verbs.blocks.charting import chart_of, rows_of
from m1nd_lab.verbs.blocks.overview import Mapped, gaps_of, led_on, standing
from m1nd_lab.verbs.blocks.snapshot import coherence_of, foreign
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.reading.access import need_to_read, read_text
from m1nd_lab.verbs.session.ingest import project_root
from m1nd_lab.wording import clipped, counted

_EXAMPLE_SEED = (
    f'{{"schema": "{SEED_SCHEMA}", "repo": {{"repo_id": "mine"}}, "skeleton": {{"skeleton_id": "main"}}, '
    '"blocks": [{"block_id": "tests", "name": "Tests", "membership": [{"path": "tests/**", "role": "test"}]}]}'
)


class Report(Record, frozen=True):
    file_count: int
    provisional_names: int
    receipts_discarded: int


class Proposed(Mapped, frozen=True, kw_only=True):
    transaction_state: Literal["created", "replaced_candidate", "revision_filed"]
    candidate_revision_written: bool
    report: Report
    candidate_seed: Seed


class Imported(Mapped, frozen=True, kw_only=True):
    overwritten: bool
    warning: str | None


def _proposal(context: Context) -> Change:
    is_first = context.engine.skeletons.current() is None and not context.arguments["expected_store_version"]
    before, root = None if is_first else stored(context), project_root(context).path
    blocks = proposed_blocks(context.snapshot, repository_files(context), root.name)
    if before and context.arguments["naming"] == "auto":
        blocks = with_given_names(blocks, before.blocks)
    skeleton = Skeleton(root.name, before.skeleton.version + 1 if before else 1)
    seed = Seed(SEED_SCHEMA, Repo(root.name, ".", (head_of(root) or (None, None))[1]), skeleton, blocks)
    version, size = before.store_version + 1 if before else 1, counted(len(blocks), "block")
    if before and before.has_ratified:
        after = replace(before, candidate_revision=seed, store_version=version)
        return Change(before, after, f"Filing a revision of {size} beside the ratified map")
    effect = (
        f"Replacing the candidate map, with its edits and receipts, by {size}"
        if before
        else f"Proposing a map of {size}"
    )
    return Change(before, BlockStore(**asdict(seed), store_version=version), effect, baselines={})


@verb(
    example={},
    stages=("orient",),
    cues="propose cluster system blocks skeleton subsystems components",
    writes="store",
    approval=approval_of(_proposal),
)
def skeleton_candidate(
    context: Context,
    *,
    expected_store_version: Seq | None = None,
    review_limit: Annotated[int, Field(ge=1, le=MOST_BLOCKS)] = 16,
    naming: Literal["auto", "heuristic"] = "auto",
) -> Proposed:
    """Propose a map of blocks from the code.

    Files are grouped by folder and by dependency into at most two dozen blocks, whose names are provisional. It
    replaces a candidate map. Once a block is ratified, the proposal is only filed beside the map.

    Args:
        expected_store_version: The version that you read. Leave it out only while there is no map.
        review_limit: How many blocks the text lists, largest code first. The seed holds them all.
        naming: `auto` keeps the names that were given to earlier blocks of the same id. `heuristic` generates all.
    """
    change = commit(context, _proposal)
    before, store, revision = change.before, change.after, change.after.candidate_revision
    seed = revision or Seed(store.schema, store.repo, store.skeleton, store.blocks)
    lost = sum(len(block.receipts) for block in before.blocks) if before and not revision else 0
    report = Report(len(repository_files(context).paths), sum(block.is_provisional for block in seed.blocks), lost)
    summary = f"Proposed {counted(len(seed.blocks), 'block')} for {counted(report.file_count, 'file')}"
    summary += " as a revision beside the ratified map" if revision else ", in place of the candidate" * bool(before)
    adopting = (
        "To adopt it, give candidate_seed to system_blocks_seed_import with force; that discards the ratified map."
    )
    answer = Proposed(
        summary=f"{summary}; the store is at version {store.store_version}.",
        store_version=store.store_version,
        block_count=len(seed.blocks),
        overview=rows_of(context, seed.blocks[:review_limit]),
        charts=[chart_of(context, seed.blocks, store.store_version, is_stored=not revision)],
        transaction_state="revision_filed" if revision else "replaced_candidate" if before else "created",
        candidate_revision_written=bool(revision),
        report=report,
        candidate_seed=seed,
        what_is_missing=[adopting]
        if revision
        else gaps_of(context, store) + [f"{counted(lost, 'receipt')} went with the earlier candidate."] * bool(lost),
    ).capped((review_limit, len(seed.blocks), "blocks"))
    if revision or answer.truncated:
        return answer.then(SNAPSHOT, "See the stored map", "triaging")
    return led_on(answer, store)


def _seed_text(context: Context) -> str:
    text, path = context.arguments["seed_json"], context.arguments["seed_path"]
    if (text is None) == (path is None):
        step = call("help", tool_name=context.verb.name)
        raise Refusal("invalid_params", "Give exactly one of seed_json and seed_path.", "Drop or add one.", step)
    if path is None:
        return str(text)
    place = context.locate(path)
    if not context.caller.is_owner and need_to_read(context, place):
        hint = "Read it with view, which asks the owner, and pass it as seed_json."
        raise Refusal(
            "invalid_params", f"{place.path} is ignored or excluded.", hint, call("view", file_path=place.path)
        )
    return read_text(context, place).content


def _seeding(context: Context) -> Change:
    project_root(context)
    text = _seed_text(context)
    try:
        after = store_from(text, by_owner=context.caller.is_owner)
    except ValueError as error:
        step = call("help", tool_name=context.verb.name)
        hint = "Mend it, and import it again. The example shows the least that a seed holds."
        raise Refusal("invalid_params", f"The seed cannot be used: {clipped(str(error), 400)}.", hint, step) from None
    before, effect = context.engine.skeletons.current(), f"Importing a candidate map ({names_of(after.blocks)})"
    if before and not context.arguments["force"]:
        hint = "force=true discards it, with its receipts and its ratification."
        raise Refusal("already_present", f"There is a map already. {standing(before)}", hint, SNAPSHOT)
    # Discarding ratified blocks is deleting them, which no grant covers.
    floor: Floor = "sovereign" if before and before.has_ratified else "scoped"
    effect += f" and discarding the {'RATIFIED' if before.has_ratified else 'candidate'} one" if before else ""
    return Change(before, after, effect, floor, baselines={}, rests_on={"the seed": hash_of([text])})


@verb(
    example={"seed_json": _EXAMPLE_SEED},
    cues="load import seed written system blocks skeleton json",
    writes="store",
    approval=approval_of(_seeding),
)
def system_blocks_seed_import(
    context: Context, *, seed_json: str | None = None, seed_path: PathRef | None = None, force: bool = False
) -> Imported:
    """Load a map of blocks that somebody wrote.

    The store starts again at version 1. An agent's seed arrives as a candidate, whatever it says.

    Args:
        seed_json: The seed, as JSON text. Its paths and globs start at the repository's root.
        seed_path: A file that holds the seed.
        force: Discard the map that is there, with its receipts.
    """
    change = commit(context, _seeding)
    before, store = change.before, change.after
    receipts = counted(sum(len(block.receipts) for block in before.blocks) if before else 0, "receipt")
    warning = f"Discarded the earlier map: {counted(len(before.blocks), 'block')} and {receipts}." if before else None
    answer = Imported(
        summary=" ".join(filter(None, [f"Imported a {store.skeleton.state} map.", standing(store), warning])),
        store_version=store.store_version,
        block_count=len(store.blocks),
        overview=rows_of(context, store.blocks),
        charts=[chart_of(context, store.blocks, store.store_version)],
        overwritten=bool(before),
        warning=warning,
        what_is_missing=[*foreign(coherence_of(context, store)), *gaps_of(context, store)],
    )
    return led_on(answer, store)
