"""Where a round's files are. The round's folder leads to its lanes, and nothing in a lane leads back."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from m1nd_lab.refusal import Refusal
from m1nd_lab.rounds.blinded.key import Key
from m1nd_lab.rounds.blinded.records import Kind, Lane, Round, Run, read, schema_of
from m1nd_lab.source.decoding import Unreadable
from m1nd_lab.store.record import Record

OPERATOR_ONLY = "operator-only"
_Read = TypeVar("_Read")


class Lock(Record, frozen=True):
    """By fixture, its commit as fetched, and the commit that lanes get once it is seeded."""

    commits: dict[str, str] = {}
    lane_commits: dict[str, str] = {}


class LaneFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.workspace = folder / "workspace"
        self.other_checkout = folder / "other-checkout"
        self.prompt = folder / "prompt.md"
        self.result = folder / "result.json"
        self.events = folder / "events.jsonl"
        self.mcp_config = folder / "mcp.json"
        self.judge_input = folder / "judge-input.json"
        self.log = folder / "agent.log"
        self.state = folder / "state"
        self.cut_mark = self.state / "connection-ended"


@dataclass(frozen=True)
class RoundFolder:
    path: Path
    round: Round

    @classmethod
    def open(cls, given: str | os.PathLike[str], kind: Kind | None = None) -> "RoundFolder":
        path = Path(given).expanduser().resolve()
        hint = f"Start one with: m1nd-lab round {kind or 'bug-hunt'} init FOLDER"
        try:
            found = read(path / "round.json", Round)
        except Unreadable as error:
            raise Refusal("invalid_params", f"{path} holds no round. round.json: {error}.", hint) from None
        if found.schema != schema_of(found.kind, "round"):
            raise Refusal("invalid_params", f"{path / 'round.json'} has the foreign schema {found.schema!r}.", hint)
        if kind not in (None, found.kind):
            hint = f"Use: m1nd-lab round {found.kind} …"
            raise Refusal("invalid_params", f"{path} holds a {found.kind} round, not a {kind} one.", hint)
        return cls(path, found)

    @property
    def lanes_folder(self) -> Path:
        """An archived round has the lanes themselves where the link was."""
        link = self.path / "lanes"
        return link.resolve() if link.is_dir() else Path(self.round.lanes_folder)

    @property
    def key_file(self) -> Path:
        return self.path / OPERATOR_ONLY / "answer-key.json"

    @property
    def lock_file(self) -> Path:
        return self.path / OPERATOR_ONLY / "fixture-lock.json"

    def fixture(self, name: str) -> Path:
        return self.path / OPERATOR_ONLY / "fixtures" / name

    def run_file(self, lane: Lane) -> Path:
        return self.path / OPERATOR_ONLY / "runs" / f"{lane.lane_id}.json"

    def files(self, lane: Lane) -> LaneFiles:
        return LaneFiles(self.lanes_folder / lane.lane_id)

    def key(self) -> Key:
        return _own_file(self.key_file, Key)

    def lock(self) -> Lock:
        return _own_file(self.lock_file, Lock)

    def run(self, lane: Lane) -> Run | None:
        return _own_file(self.run_file(lane), Run) if self.run_file(lane).exists() else None

    def command(self, step: str) -> str:
        return shlex.join(["m1nd-lab", "round", self.round.kind, step, str(self.path)])


def _own_file(file: Path, shape: type[_Read]) -> _Read:
    try:
        return read(file, shape)
    except Unreadable as error:
        raise Refusal(
            "damaged_round", f"{file} cannot be read: {error}.", "Restore it, or start a new round."
        ) from None
