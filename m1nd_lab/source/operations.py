"""Whether git is in the middle of something, and the work tree therefore in no state that anyone meant."""

import os
from pathlib import Path

from m1nd_lab.source.git import run_git

_MARKERS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class Operations:
    def __init__(self) -> None:
        self._git_folders: dict[Path, str] = {}

    def under_way(self, folder: Path) -> str | None:
        """Such as `merge` or `rebase`."""
        if folder not in self._git_folders:
            if (answer := run_git(folder, "rev-parse", "--absolute-git-dir")) is None:
                return None
            self._git_folders[folder] = answer.rstrip("\n")
        git = self._git_folders[folder]
        return next((name for marker, name in _MARKERS.items() if os.path.lexists(f"{git}/{marker}")), None)
