"""Whether a previewed rename is still the whole of it, since files outside its plan may have changed."""

from collections.abc import Sequence

from m1nd_lab.editing.plans import Plan
from m1nd_lab.editing.renaming.hazards import Unrenamable
from m1nd_lab.editing.renaming.planning import Renaming, UnknownSites, plan_renaming
from m1nd_lab.editing.renaming.possible import CODE_KINDS
from m1nd_lab.indexing.update import Progress
from m1nd_lab.indexing.versions import Version
from m1nd_lab.source.decoding import text_digest
from m1nd_lab.store.record import Record


class Grounds(Record, frozen=True):
    """What a preview was made from. `files` is a digest of the whole project, and `sites` are those left in code."""

    node_id: str
    new_name: str
    included: list[str]
    files: str
    sites: list[str]


def grounds_of(version: Version, renaming: Renaming, new_name: str, included: Sequence[str]) -> Grounds:
    sites = [site.site_id for site in renaming.possible if site.kind in CODE_KINDS]
    return Grounds(renaming.uses.symbol.id, new_name, list(included), _digest_of(version), sites)


def outdated_because(version: Version, plan: Plan, grounds: Grounds, progress: Progress) -> str | None:
    if _digest_of(version) == grounds.files:
        return None
    if (node := version.snapshot.position(grounds.node_id)) is None:
        return "the symbol has left the graph"
    try:
        today = plan_renaming(version, node, grounds.new_name, grounds.included, progress)
    except Unrenamable as error:
        return f"the rename has become impossible ({error.reason.removesuffix('.')})"
    except UnknownSites:
        return "an included site has changed"
    for path in sorted(edit.path for edit in {*today.plan.edits} ^ {*plan.edits}):
        return f"what the rename must do to {path} has changed"
    known = set(grounds.sites)
    for site in (site for site in today.possible if site.kind in CODE_KINDS and site.site_id not in known):
        return f"{site.file_path}:{site.line} has come to spell the old name"
    return None


def _digest_of(version: Version) -> str:
    listed = sorted(f"{path} {part.digest}" for path, part in version.snapshot.files.items())
    return text_digest("\n".join(listed))
