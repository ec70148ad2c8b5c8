"""The answer key: the repositories of a round, what is planted in them, and the tasks with their right answers."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

import msgspec
from msgspec.structs import replace

from m1nd_lab.refusal import Refusal
from m1nd_lab.rounds.blinded.records import Kind, read
from m1nd_lab.source.decoding import Unreadable
from m1nd_lab.store.record import Record

SAMPLE = "sample:"  # The source of the project that ships in the package.
SAMPLE_FOLDER = Path(__file__).with_name("sample")

Name = Annotated[str, msgspec.Meta(pattern=r"\A\w[\w.-]*\Z")]
Work = Literal[
    "audit", "localisation", "flow_explanation", "triage", "change_plan", "small_patch", "seeded_fix",
    "bounded_refactor", "review", "docs_drift",
]  # fmt: skip
Fault = Literal["wrong_binding", "stale_graph", "closed_transport"]


class Fixture(Record, frozen=True, forbid_unknown_fields=True):
    """`seeded_files` gives the text of files to plant, by path."""

    name: Name
    source: str
    commit: str = "HEAD"
    seeded_files: dict[str, str] = {}


class Defect(Record, frozen=True, forbid_unknown_fields=True):
    """One that is planted, by turning `find` into `replace`, or one that is at `lines` already."""

    id: Name
    file: str
    description: str = ""
    lines: tuple[int, int] | None = None
    find: str = ""
    replace: str = ""
    proof: str = ""


class Task(Record, frozen=True, forbid_unknown_fields=True):
    """One with a `fault` is for reliability rounds. Only `id`, `prompt` and `requires_live_proof` reach a lane."""

    id: Name
    prompt: str
    type: Work | None = None
    fault: Fault | None = None
    requires_live_proof: bool = False
    expect: list[str] = []
    check: list[str] = []
    defect: str | None = None
    other_checkout: dict[str, str] = {}
    cut_on: str = ""


class Key(Record, frozen=True, forbid_unknown_fields=True):
    fixtures: list[Fixture] = []
    defects: list[Defect] = []
    tasks: list[Task] = []

    @property
    def originals(self) -> list[Path]:
        """The local folders that hold the fixtures unseeded."""
        return [Path(fixture.source) for fixture in self.fixtures if os.path.isabs(fixture.source)]

    def folder_of(self, fixture: Fixture) -> str:
        """Where a fixture lies in a workspace. A lone one is the workspace."""
        return fixture.name if len(self.fixtures) > 1 else "."


def key_for(kind: Kind, file: Path | None, repo: str | None) -> Key:
    """The part of an operator's key, or else of the sample's, that this kind of round uses."""
    if repo and not file:
        raise Refusal("invalid_params", "--repo needs an answer key.", "Pass --key FILE too, or neither of them.")
    file = file or SAMPLE_FOLDER / "key.toml"
    try:
        key = read(file, Key)
    except Unreadable as error:
        raise _bad_key(file, str(error)) from None
    fixtures = [replace(fixture, source=_located(fixture.source, file.parent)) for fixture in key.fixtures]
    if repo:
        if len(fixtures) > 1:
            raise _bad_key(file, "it has several fixtures, so --repo cannot say which it means")
        fixtures = [replace(fixtures[0] if fixtures else Fixture("repo", ""), source=_located(repo, Path.cwd()))]
    tasks = [task for task in key.tasks if kind == ("reliability" if task.fault else "real-world")]
    defects = [one for one in key.defects if kind == "bug-hunt" or any(task.defect == one.id for task in tasks)]
    key = Key(fixtures, defects, tasks)
    if fault := next(_faults(kind, key), None):
        raise _bad_key(file, fault)
    return key


def is_url(source: str) -> bool:
    return ":" in source and source != SAMPLE and not os.path.isabs(source)


def _located(source: str, base: Path) -> str:
    return source if ":" in source.split("/")[0] else str((base / os.path.expanduser(source)).resolve())


def _faults(kind: Kind, key: Key) -> Iterator[str]:
    if not key.fixtures:
        yield "it names no fixture, and no --repo was given"
    if not (key.defects if kind == "bug-hunt" else key.tasks):
        yield f"it has no {'defects' if kind == 'bug-hunt' else 'tasks'} for a {kind} round"
    for names in ([f.name for f in key.fixtures], [d.id for d in key.defects], [t.id for t in key.tasks]):
        yield from (f"{name} is named twice" for name, count in Counter(names).items() if count > 1)
    for defect in key.defects:
        if not defect.find and not defect.lines:
            yield f"the defect {defect.id} needs either find and replace, or lines"
        if defect.lines and not 1 <= defect.lines[0] <= defect.lines[1]:
            yield f"the lines of {defect.id} are not a first and a last line"
    for task in key.tasks:
        if task.defect and all(defect.id != task.defect for defect in key.defects):
            yield f"the task {task.id} names the unknown defect {task.defect}"
        if task.fault and not (task.expect or task.check):
            yield f"the task {task.id} needs expect or check"
        if task.fault == "closed_transport" and not task.cut_on:
            yield f"the task {task.id} needs cut_on"
    planted = [*(fixture.seeded_files for fixture in key.fixtures), *(task.other_checkout for task in key.tasks)]
    for path in [*(defect.file for defect in key.defects), *(path for files in planted for path in files)]:
        parts = PurePosixPath(path).parts
        if not parts or os.path.isabs(path) or {"..", ".git"} & set(parts):
            yield f"{path!r} is not the path of a file in the repository"


def _bad_key(file: Path, cause: str) -> Refusal:
    hint = f"{SAMPLE_FOLDER / 'key.toml'} is an example."
    return Refusal("invalid_params", f"The answer key {file} cannot be used: {cause}.", hint)
