"""Starting the operator's agent once in each lane."""

import os
import re
import shlex
import shutil
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from m1nd_lab.refusal import Refusal
from m1nd_lab.rounds.blinded.collecting import has_started
from m1nd_lab.rounds.blinded.judging import write_judge_input
from m1nd_lab.rounds.blinded.key import Key
from m1nd_lab.rounds.blinded.layout import LaneFiles, RoundFolder
from m1nd_lab.rounds.blinded.preflight import readiness
from m1nd_lab.rounds.blinded.processes import exit_status
from m1nd_lab.rounds.blinded.records import ADJUDICATOR, Lane, Run, write
from m1nd_lab.source.git import GIT_REDIRECTS

_EXAMPLE = "As in: --agent 'my-agent --mcp-config {mcp_config}'. The prompt comes on standard input."


def run_round(folder: RoundFolder, agent: str, seconds: float, only: Sequence[str] = ()) -> Iterator[tuple[Lane, Run]]:
    """Run the lanes that have not started, one at a time so that their times compare, and adjudicators last."""
    round, key, command = folder.round, folder.key(), _command(agent, folder)
    names = [lane.lane_id for lane in round.lanes]
    if unknown := [name for name in only if name not in names]:
        raise Refusal("invalid_params", f"This round has no lane {unknown[0]}.", f"Its lanes are {', '.join(names)}.")
    lanes = [lane for lane in (*round.workers, *round.adjudicators) if lane.lane_id in (only or names)]
    if problems := [problem for found in readiness(folder, lanes).values() for problem in found]:
        raise Refusal("round_not_ready", " ".join(problems[:3]), f"Try: {folder.command('preflight')}")
    for lane in lanes:
        if has_started(folder, key, lane):
            continue
        if lane.mode == ADJUDICATOR:
            write_judge_input(folder)
        run = _run(command, folder.files(lane), lane, _environment(folder, key, lane), seconds)
        write(folder.run_file(lane), run)
        yield lane, run


def _command(agent: str, folder: RoundFolder) -> list[str]:
    try:
        words = shlex.split(agent)
    except ValueError as error:
        raise Refusal("invalid_params", f"The agent command cannot be read: {error}.", _EXAMPLE) from None
    if not words or not (program := shutil.which(os.path.expanduser(words[0]))):
        raise Refusal("invalid_params", f"There is no program {''.join(words[:1])!r} to run.", _EXAMPLE)
    # It starts in the lane's workspace, where a path from here would mean nothing.
    words = [os.path.abspath(program), *(os.path.abspath(w) if os.path.isfile(w) else w for w in words[1:])]
    if any(_names(word, folder.path) for word in words):
        reason = f"The agent command would show every lane the way to {folder.path}."
        raise Refusal("invalid_params", reason, "Keep the agent's files outside the round's folder.")
    return words


def _run(command: list[str], files: LaneFiles, lane: Lane, environment: dict[str, str], seconds: float) -> Run:
    try:
        values = {name: str(path) for name, path in _places(files).items()}
        values["prompt"] = files.prompt.read_text(encoding="utf-8", errors="replace")
        words = [re.sub(r"\{(\w+)\}", lambda name: values.get(name[1], name[0]), word) for word in command]
        with files.prompt.open("rb") as prompt, files.log.open("wb") as log:
            started = time.monotonic()
            status = exit_status(words, files.workspace, seconds, environment=environment, given=prompt, log=log)
    except (OSError, ValueError) as error:
        return Run(lane.lane_id, "failed", None, f"it did not start: {error}")
    taken = round(time.monotonic() - started, 2)
    if status is None:
        return Run(lane.lane_id, "timed_out", taken, f"it was stopped after {seconds:g} s")
    return Run(lane.lane_id, "failed" if status else "finished", taken, f"its exit status was {status}" * bool(status))


def _places(files: LaneFiles) -> dict[str, Path]:
    return {
        "workspace": files.workspace,
        "prompt_file": files.prompt,
        "result_file": files.result,
        "events_file": files.events,
        "mcp_config": files.mcp_config,
    }


def _environment(folder: RoundFolder, key: Key, lane: Lane) -> dict[str, str]:
    """The operator's own, without what names the round's folder or an unseeded original."""
    files = folder.files(lane)
    hidden = [folder.path, *key.originals]
    environment = {}
    for name, value in os.environ.items():
        kept = [part for part in value.split(os.pathsep) if not any(_names(part, path) for path in hidden)]
        is_ours = name.startswith("M1ND_") and not (lane.has_tool and name == "M1ND_MODEL")
        if kept and not is_ours and name not in ("OLDPWD", "_", *GIT_REDIRECTS):
            environment[name] = os.pathsep.join(kept)
    environment |= {f"LANE_{name.upper()}": str(path) for name, path in _places(files).items()}
    return environment | {"PWD": str(files.workspace)} | ({"M1ND_STATE_DIR": str(files.state)} if lane.has_tool else {})


def _names(text: str, folder: Path) -> bool:
    is_inside = os.path.isabs(text) and Path(os.path.realpath(text)).is_relative_to(folder)
    return is_inside or bool(re.search(rf"{re.escape(str(folder))}(?![\w.-])", text))
