"""What the ratified map of blocks says about the files of a delegation."""

from collections.abc import Sequence

from m1nd_lab.investigation.skeleton.membership import owners_of
from m1nd_lab.source.file_sets import FileSet
from m1nd_lab.verbs.context import Context
from m1nd_lab.wording import clipped, counted


def ratified_places(context: Context, paths: Sequence[str]) -> str | None:
    """Which ratified blocks hold these files, in words. None if no block is ratified."""
    if not (blocks := context.engine.skeletons.ratified()):
        return None
    owners = owners_of(blocks, FileSet(paths))
    held = ", ".join(dict.fromkeys(block_id for block_ids in owners.values() for block_id in block_ids))
    outside = len({*paths} - owners.keys())
    return clipped(held, 300) + f" ({counted(outside, 'path')} in none)" * bool(outside) if held else "none"
