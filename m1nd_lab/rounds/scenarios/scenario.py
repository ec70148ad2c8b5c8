"""A scenario's file."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import msgspec

from m1nd_lab.refusal import Refusal
from m1nd_lab.source.decoding import Unreadable, decode
from m1nd_lab.source.reading import read_bytes

BUILT_IN = Path(__file__).with_name("builtin")
LaneName = Literal["manual", "m1nd_warm"]
ScenarioClass = Literal["retrieval", "triage", "edit_preparation", "continuity", "recovery"]

_ACTIONS = ("search", "read", "git", "edit", "write", "commit", "call", "follow")
_READING_COMMANDS = ("log", "diff", "show", "status", "ls-files")


class _Strict(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Corpus(_Strict, frozen=True):
    """A package with the SHA-256 of its archive, or a git repository at a commit."""

    pypi: str | None = None
    npm: str | None = None
    sha256: str | None = None
    repository: str | None = None
    commit: str | None = None

    def __post_init__(self) -> None:
        is_package = bool(self.pypi) != bool(self.npm) and re.fullmatch(r"[0-9a-f]{64}", self.sha256 or "")
        if not (is_package or (self.repository and self.commit)) or not re.match(r"[\w@./~]", self.name):
            raise ValueError("a corpus is `pypi` or `npm` with `sha256`, or `repository` with `commit`")

    @property
    def name(self) -> str:
        return self.pypi or self.npm or f"{self.repository}@{self.commit}"


class Step(_Strict, frozen=True):
    """One action, with its particulars. What happens `meanwhile` is someone else's doing, and costs nothing."""

    search: str | None = None
    read: str | None = None
    git: list[str] | None = None
    edit: str | None = None
    write: str | None = None
    commit: str | None = None
    call: str | None = None
    follow: bool = False
    paths: list[str] = []
    options: list[str] = []
    tally: bool = False
    lines: tuple[int, int] | None = None
    old: str = ""
    new: str = ""
    arguments: dict[str, Any] = {}
    keep: dict[str, str] = {}
    meanwhile: bool = False

    def __post_init__(self) -> None:
        if sum(bool(getattr(self, action)) for action in _ACTIONS) != 1:
            raise ValueError(f"a step has exactly one of {', '.join(_ACTIONS)}")
        if self.git and self.git[0] not in _READING_COMMANDS:
            raise ValueError(f"git may only run {', '.join(_READING_COMMANDS)}")
        if self.meanwhile and not (self.edit or self.write or self.commit):
            raise ValueError("only an edit, a write or a commit can happen meanwhile")
        _require_patterns(self.keep.values())


class Lane(_Strict, frozen=True):
    """`earlier` is what an earlier sitting left, such as notes or a trail. It is not counted."""

    steps: list[Step]
    earlier: list[Step] = []


class Scenario(_Strict, frozen=True):
    """A lane has its first good answer once the first pattern of `answer` has shown, and its proof once all have."""

    schema: Literal["m1nd-scenario-v0"]
    id: str
    class_: ScenarioClass = msgspec.field(name="class")
    question: str
    corpus: Corpus
    answer: list[str]
    manual: Lane
    m1nd_warm: Lane | None = None
    structural: bool = False
    setup: list[Step] = []
    grants: list[str] = []

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w-]{0,60}", self.id) or not self.answer:
            raise ValueError("a scenario needs an `id` of letters, digits and dashes, and an `answer`")
        if any(step.call or step.follow for step in (*self.setup, *self.manual.earlier, *self.manual.steps)):
            raise ValueError("only the lane `m1nd_warm` can call a verb")
        _require_patterns(self.answer)


def scenarios_in(paths: Iterable[Path]) -> list[Scenario]:
    """Those of these files and folders, in the order of their file names."""
    found: dict[str, Scenario] = {}
    for file in (file for path in paths for file in (sorted(path.glob("*.json")) if path.is_dir() else [path])):
        scenario = read_json(file, Scenario, "scenario")
        if found.setdefault(scenario.id, scenario) is not scenario:
            raise Refusal("invalid_params", f"{file} repeats the id {scenario.id}.", "Give each scenario its own.")
    return list(found.values())


def read_json(file: Path, wanted: Any, noun: str) -> Any:
    try:
        return msgspec.json.decode(decode(read_bytes(file.resolve())[0]).content, type=wanted)
    except (Unreadable, msgspec.DecodeError) as error:
        raise Refusal("invalid_params", f"{file} is no {noun}: {error}.", "See docs/benchmarks.md.") from None


def _require_patterns(patterns: Iterable[str]) -> None:
    for pattern in patterns:
        try:
            re.compile(pattern)
        except re.error as error:
            raise ValueError(f"{pattern!r} is no regular expression ({error})") from None
