"""The paths that files used to have."""

from m1nd_lab.source.git import run_git
from m1nd_lab.source.history import History
from m1nd_lab.source.roots import Roots

_STAGED = (
    "diff", "--cached", "--find-renames", "--diff-filter=R", "--name-status", "-z", "--relative", "--no-ext-diff",
    "--no-textconv",
)  # fmt: skip


def former_paths(history: History, roots: Roots) -> dict[str, str]:
    """Each path that a commit or the index renamed, with today's. Of several files that had it, the last counts."""
    staged: dict[str, str] = {}
    for root in roots.loaded if history.has_git else ():
        fields = (run_git(root.path, *_STAGED) or "").split("\0")
        staged |= {root.prefix + old: root.prefix + new for old, new in zip(fields[1::3], fields[2::3], strict=True)}
    committed = {
        change.renamed_from: staged.get(change.path, change.path)
        for commit in reversed(history.commits)
        for change in commit.changes
        if change.renamed_from
    }
    return committed | staged
