"""Whether a round is fit to run."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from m1nd_lab.rounds.blinded.collecting import has_started
from m1nd_lab.rounds.blinded.fixtures import departure, off_lock
from m1nd_lab.rounds.blinded.key import Key
from m1nd_lab.rounds.blinded.layout import OPERATOR_ONLY, RoundFolder
from m1nd_lab.rounds.blinded.records import ADJUDICATOR, DIRECT, MISSION_STEPS, Lane, Round, read, text_in
from m1nd_lab.source.decoding import Unreadable
from m1nd_lab.verbs.pack import offered_modes

_RELIABILITY_LANES = (3, 3, 1)
_SHORTEST_SECRET = 25  # Characters. A shorter description may be in a repository by chance.


def preflight(folder: RoundFolder) -> dict[str, list[str]]:
    """By check, the problems that it found."""
    checks = readiness(folder, folder.round.lanes)
    return checks | {"modes": list(missing_modes(folder.round)), "server": _missing_verbs()}


def readiness(folder: RoundFolder, lanes: list[Lane]) -> dict[str, list[str]]:
    """The checks without which a run would be wasted. A lane that has started may have changed its own files."""
    key = folder.key()
    waiting = [lane for lane in lanes if not has_started(folder, key, lane)]
    return {
        "shape": list(_misshapen(folder, waiting)),
        "lock": [*off_lock(folder), *_changed_workspaces(folder, key, waiting)],
        "blinding": list(_leaks(folder, key, waiting)),
    }


def missing_modes(round: Round) -> Iterator[str]:
    modes = Counter(lane.mode for lane in round.lanes)
    counts = (sum(lane.has_tool for lane in round.lanes), modes[DIRECT], modes[ADJUDICATOR])
    if round.kind == "reliability" and counts != _RELIABILITY_LANES:
        yield "A reliability round has 3 lanes with the tool, 3 without and 1 adjudicator, not {}, {} and {}.".format(
            *counts
        )
    elif not all(counts[:2]):
        yield f"There is no {'direct lane' if counts[0] else 'lane with the tool'} to compare with."


def _misshapen(folder: RoundFolder, lanes: list[Lane]) -> Iterator[str]:
    for lane in lanes:
        files = folder.files(lane)
        needed = (files.prompt, files.result, files.events, files.mcp_config, files.workspace)
        if lacking := [file.name for file in needed if not file.exists()]:
            yield f"{lane.lane_id} lacks {', '.join(lacking)}."
        if files.log.exists():
            yield f"{lane.lane_id} was interrupted, and must be prepared again."
        if lane.mode != ADJUDICATOR and lane.mode not in offered_modes():
            yield f"{lane.lane_id} has the unknown mode {lane.mode}."


def _changed_workspaces(folder: RoundFolder, key: Key, lanes: list[Lane]) -> Iterator[str]:
    commits = folder.lock().lane_commits
    for lane in lanes:
        workspace = folder.files(lane).workspace
        for fixture in key.fixtures if workspace.exists() else ():
            if how := departure(workspace / key.folder_of(fixture), commits.get(fixture.name, "")):
                yield f"The copy of {fixture.name} in {lane.lane_id} is off its lock: {how}."


def _leaks(folder: RoundFolder, key: Key, lanes: list[Lane]) -> Iterator[str]:
    """Such as an answer key that was committed to the repository which it is about."""
    said = [text.strip() for defect in key.defects for text in (defect.description, defect.proof)]
    secrets = [f"{folder.path}{os.sep}{OPERATOR_ONLY}", *(text for text in said if len(text) >= _SHORTEST_SECRET)]
    for number, lane in enumerate(lanes):
        files = folder.files(lane)
        # The lock makes the workspaces alike, so one stands for all.
        for file in [*files.folder.glob("*"), *(() if number else _files_under(files.workspace))]:
            with suppress(Unreadable):
                text = text_in(file)
                if any(secret in text for secret in secrets) or _is_a_key(file):
                    yield f"{file} gives away a part of the answer key."


def _is_a_key(file: Path) -> bool:
    key = read(file, Key) if file.suffix.lower() in (".json", ".toml") else Key()
    return bool(key.defects or key.tasks)


def _files_under(root: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(root):
        folders[:] = sorted(set(folders) - {".git"})
        yield from (Path(parent, name) for name in sorted(names))


def _missing_verbs() -> list[str]:
    from m1nd_lab.lab import Lab
    from m1nd_lab.rounds.client import connected

    with TemporaryDirectory() as state, Lab(None, state_dir=state, model="off") as lab:
        server = lab.serve(tools="all")
        with connected(server.url, server.token, "preflight") as session:
            offered = {tool.name for tool in session.tools()}
    return [f"The server does not offer mission_{step}." for step in MISSION_STEPS if f"mission_{step}" not in offered]
