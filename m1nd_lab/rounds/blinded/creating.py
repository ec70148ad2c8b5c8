"""Laying out a new round, and the folders of its lanes."""

import json
import secrets
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from m1nd_lab.refusal import Refusal
from m1nd_lab.rounds.blinded.briefing import mcp_config_for, prompt_for, template_for
from m1nd_lab.rounds.blinded.collecting import has_started
from m1nd_lab.rounds.blinded.fixtures import build_workspace, fetch_fixtures, off_lock, plant
from m1nd_lab.rounds.blinded.key import Key, key_for
from m1nd_lab.rounds.blinded.layout import OPERATOR_ONLY, Lock, RoundFolder
from m1nd_lab.rounds.blinded.records import ADJUDICATOR, DIRECT, MISSION, Kind, Lane, Round, schema_of, write
from m1nd_lab.store.folders import StateFolder
from m1nd_lab.verbs.approvals import require_verbs

MOST_LANES = 100
_USUAL_LANES: dict[Kind, dict[str, int]] = {
    "bug-hunt": {DIRECT: 2, "m1nd-trained": 2, MISSION: 2},
    "real-world": {DIRECT: 2, "m1nd-trained": 2},
    "reliability": {DIRECT: 3, "m1nd-trained": 3},
}


def create_round(
    kind: Kind,
    path: Path,
    counts: Mapping[str, int],
    *,
    key_file: Path | None = None,
    repo: str | None = None,
    lanes_dir: Path | None = None,
    allowed_verbs: Sequence[str] = (),
    fetch: bool = True,
) -> RoundFolder:
    """`counts` gives the number of lanes by mode. If anything is refused, nothing is left behind."""
    path, key, lanes = path.expanduser().resolve(), key_for(kind, key_file, repo), _lanes(kind, counts)
    if allowed_verbs:
        require_verbs(list(allowed_verbs))
    existed = path.exists()
    if existed and (not path.is_dir() or any(path.iterdir())):
        raise Refusal("invalid_params", f"{path} is not an empty folder.", "Give each round a new folder.")
    round_id = secrets.token_hex(6)
    lanes_folder = (lanes_dir or StateFolder.open().path / "lanes").expanduser().resolve() / round_id
    if telling := next((place for place in (path, *key.originals) if lanes_folder.is_relative_to(place)), None):
        reason = f"Lanes in {lanes_folder.parent} would work beside the answer key or the unseeded code."
        raise Refusal("invalid_params", reason, f"Pass a --lanes-dir outside {telling}.")
    round = Round(schema_of(kind, "round"), kind, round_id, str(lanes_folder), lanes, list(allowed_verbs))
    folder = RoundFolder(path, round)
    try:
        _lay_out(folder, key, fetch)
    except BaseException as error:
        for made in (lanes_folder, path):
            shutil.rmtree(made, ignore_errors=True)
        if existed:
            path.mkdir(exist_ok=True)
        if isinstance(error, OSError):
            hint = "Choose folders that you can read and write."
            raise Refusal("unwritable", f"The round cannot be laid out: {error}.", hint) from None
        raise
    return folder


def prepare_lanes(folder: RoundFolder) -> list[Lane]:
    """Give a fresh, seeded copy to each lane that has not started, and return those lanes."""
    if problems := list(off_lock(folder)):
        raise Refusal("fixture_off_lock", " ".join(problems), f"Try: {folder.command('fetch-fixtures')}")
    key = folder.key()
    waiting = [lane for lane in folder.round.lanes if not has_started(folder, key, lane)]
    with TemporaryDirectory(dir=folder.path / OPERATOR_ONLY) as scratch:
        seeded = Path(scratch, "workspace")
        defects, commits = build_workspace(folder, key, seeded)
        write(folder.key_file, replace(key, defects=defects))
        write(folder.lock_file, replace(folder.lock(), lane_commits=commits))
        for lane in waiting:
            files = folder.files(lane)
            _brief(folder, key, lane)
            shutil.copytree(seeded, files.workspace, symlinks=True)
            if other := {path: text for task in key.tasks for path, text in task.other_checkout.items()}:
                shutil.copytree(seeded, files.other_checkout, symlinks=True, ignore=shutil.ignore_patterns(".git"))
                plant(files.other_checkout, other)
    return waiting


def _lanes(kind: Kind, counts: Mapping[str, int]) -> list[Lane]:
    workers = {mode: count for mode, count in counts.items() if mode != ADJUDICATOR} or _USUAL_LANES[kind]
    judges = counts.get(ADJUDICATOR, int(kind != "bug-hunt"))
    if judges and kind == "bug-hunt":
        raise Refusal("invalid_params", "A bug hunt has no adjudicator.", "Leave out --lanes-adjudicator.")
    if not any(workers.values()) or sum(workers.values()) + judges > MOST_LANES:
        raise Refusal(
            "invalid_params", f"A round has 1 to {MOST_LANES} lanes.", "Try --lanes-direct 2 --lanes-trained 2"
        )
    modes = [mode for mode, count in (workers | {ADJUDICATOR: judges}).items() for _ in range(count)]
    # Random names, in whose order lanes are listed and run, so that neither name nor place tells a mode.
    numbers = secrets.SystemRandom().sample(range(0x1000, 0x10000), len(modes))
    return [Lane(f"lane-{number:x}", mode) for number, mode in sorted(zip(numbers, modes, strict=True))]


def _lay_out(folder: RoundFolder, key: Key, fetch: bool) -> None:
    (folder.path / OPERATOR_ONLY).mkdir(mode=0o700, parents=True)
    folder.lanes_folder.mkdir(parents=True)
    with suppress(OSError):  # Only a convenience, and not every system allows links.
        (folder.path / "lanes").symlink_to(folder.lanes_folder, target_is_directory=True)
    write(folder.key_file, key)
    write(folder.lock_file, Lock())
    if fetch:
        fetch_fixtures(folder)
        prepare_lanes(folder)
    else:
        for lane in folder.round.lanes:
            _brief(folder, key, lane)
    write(folder.path / "round.json", folder.round)


def _brief(folder: RoundFolder, key: Key, lane: Lane) -> None:
    round, files = folder.round, folder.files(lane)
    shutil.rmtree(files.folder, ignore_errors=True)
    write(files.result, template_for(round, key, lane))
    write(files.mcp_config, mcp_config_for(round, key, lane, files))
    files.prompt.write_text(prompt_for(round, key, lane, files), encoding="utf-8")
    created = {"schema": schema_of(round.kind, "event"), "source": "harness", "text": f"{lane.lane_id} was created."}
    files.events.write_text(json.dumps(created) + "\n", encoding="utf-8")
    if lane.has_tool:
        files.state.mkdir()
