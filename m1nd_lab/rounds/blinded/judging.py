"""The packet that an adjudicator gets: answers and changes, without modes, self-scores or the answer key."""

import os
import re
from pathlib import Path
from typing import Any

from m1nd_lab.rounds.blinded.collecting import Outcome, collect
from m1nd_lab.rounds.blinded.key import Key
from m1nd_lab.rounds.blinded.layout import Lock, RoundFolder
from m1nd_lab.rounds.blinded.records import ADJUDICATOR, LaneResult, schema_of, write
from m1nd_lab.source.git import git_bytes, run_git
from m1nd_lab.wording import clipped

_LONGEST_DIFF = 60_000
_MOST_NEW_FILES = 50


def write_judge_input(folder: RoundFolder) -> tuple[Path, int]:
    """Write it to the round's folder and to each adjudicator's. Returns the first, and how many lanes it holds."""
    round, key, lock = folder.round, folder.key(), folder.lock()
    workers = [outcome for outcome in collect(folder, key)[0] if outcome.lane.mode != ADJUDICATOR]
    lanes = [_entry(key, lock, outcome, outcome.result) for outcome in workers if outcome.result]
    packet = {
        "schema": schema_of(round.kind, "judge-input"),
        "round_id": round.round_id,
        "tasks": [{"task_id": task.id, "type": task.type, "prompt": task.prompt.strip()} for task in key.tasks],
        "lanes": lanes,
    }
    file = folder.path / "judge-input.json"
    for place in (file, *(folder.files(lane).judge_input for lane in round.adjudicators)):
        write(place, packet)
    return file, len(lanes)


def _entry(key: Key, lock: Lock, outcome: Outcome, result: LaneResult) -> dict[str, Any]:
    def masked(text: str) -> str:
        return re.sub(r"(?i)\bm1nd(?:[ _-]lab)?", "a tool", text.replace(f"{outcome.files.folder}{os.sep}", ""))

    def cited(evidence: list[Any] | str) -> list[str]:
        return [masked(str(item)) for item in ([evidence] if isinstance(evidence, str) else evidence)]

    answers = [
        {"task_id": task.task_id, "answer": masked(task.answer), "evidence": cited(task.evidence)}
        for task in result.tasks
    ]
    changes = {
        fixture.name: _changes(outcome.files.workspace / key.folder_of(fixture), lock.lane_commits.get(fixture.name))
        for fixture in key.fixtures
    }
    return {"lane_id": outcome.lane.lane_id, "answers": answers, "changes": changes}


def _changes(repository: Path, commit: str | None) -> str | None:
    """None if git can no longer tell."""
    diff = commit and git_bytes(repository, "diff", "--no-ext-diff", "--no-textconv", "--no-color", commit, "--")
    if not isinstance(diff, bytes):
        return None
    listed = run_git(repository, "ls-files", "-z", "--others", "--exclude-standard") or ""
    for path in [path for path in listed.split("\0") if path][:_MOST_NEW_FILES]:
        if (repository / path).is_file() and not (repository / path).is_symlink():
            with (repository / path).open("rb") as new:
                diff += b"\nnew file " + os.fsencode(path) + b"\n" + new.read(_LONGEST_DIFF).partition(b"\0")[0]
    return clipped(diff.decode(errors="replace"), _LONGEST_DIFF)
