"""The loaded folders, and the rule that no path leaves them."""

import difflib
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.source.ignoring import is_ignored, matcher_of
from m1nd_lab.source.spelling import as_on_disk


@dataclass(frozen=True)
class Root:
    """A loaded folder, with the choices that decide which of its files are indexed."""

    path: Path
    prefix: str = ""  # Empty for the first root, and `name/` for each later one.
    exclude: tuple[str, ...] = ()
    include_dotfiles: bool = False
    dotfile_patterns: tuple[str, ...] = ()
    included: frozenset[str] = frozenset()  # Hidden or dependency paths that someone asked for by name.
    is_linked: bool = False  # Whether its imports may lead into other linked roots, and theirs into it.

    @property
    def name(self) -> str:
        return self.prefix.rstrip("/") or self.path.name


@dataclass(frozen=True)
class Place:
    """A path inside a root, with links resolved. It need not exist."""

    root: Root
    relative: str

    @property
    def path(self) -> str:
        """The path as the graph spells it."""
        return (self.root.prefix + self.relative).rstrip("/")

    @property
    def absolute(self) -> Path:
        return self.root.path / self.relative

    def is_private(self) -> bool:
        """Whether git ignores it or the owner excluded it. Secrets live in such files."""
        if not self.relative:
            return False
        excluded = matcher_of(self.root.exclude)(self.relative + "/" * self.absolute.is_dir())
        return excluded or is_ignored(self.root.path, self.relative)


@dataclass(frozen=True)
class Roots:
    """Every loaded root, the first being the project's own."""

    state: Path
    loaded: tuple[Root, ...] = ()

    def with_root(self, root: Root) -> "Roots":
        """Add a root, or replace the one at its path."""
        by_path = {known.path: known for known in (*self.loaded, root)}
        return Roots(self.state, tuple(by_path.values()))

    def free_prefix(self, folder: Path) -> str:
        """A prefix for a new root that no path in the graph starts with."""
        if not self.loaded:
            return ""
        name, number = folder.name or "root", 1
        while (self.loaded[0].path / name).exists() or any(root.prefix == f"{name}/" for root in self.loaded):
            number += 1
            name = f"{folder.name}-{number}"
        return f"{name}/"

    def owner_of(self, path: str) -> Root:
        """The root of a path as the graph spells it."""
        for root in self.loaded[1:]:
            if f"{path}/".startswith(root.prefix):
                return root
        return self.loaded[0]

    def absolute(self, path: str) -> Path:
        """Where a path, as the graph spells it, is on disk. Links are not resolved."""
        if not self.loaded:
            return Path(path)
        root = self.owner_of(path)
        return root.path / path[len(root.prefix) :]

    def resolve(self, given: str) -> Path:
        """Where a path from a caller really leads: it may be absolute, start with `~` or use backslashes."""
        for spelling in (given, given.replace("\\", "/")):
            path = as_on_disk(self.absolute(os.path.expanduser(spelling)))
            if os.path.lexists(path):
                break
        return Path(os.path.realpath(path))

    def find(self, real: Path) -> Place | None:
        """The place of a resolved path in the innermost root that holds it."""
        holders = [root for root in self.loaded if real.is_relative_to(root.path)]
        if not holders:
            return None
        root = max(holders, key=lambda holder: len(holder.path.parts))
        return Place(root, "" if real == root.path else real.relative_to(root.path).as_posix())

    def locate(self, given: str) -> Place:
        """Like `find`, for a caller's path. Refuses one that leaves the roots or enters the state folder."""
        real = self.resolve(given)
        place = self.find(real)
        if place is None:
            roots = [str(root.path) for root in self.loaded]
            raise Refusal(
                "outside_root",
                f"{given!r} leads outside the loaded roots.",
                f"Use a path inside {', '.join(roots)}, or load its folder with ingest.",
                namesakes_call(real.name),
                roots=roots,
            )
        if any(real.is_relative_to(folder) for folder in self.state_folders()):
            raise Refusal(
                "protected_state",
                f"{given!r} is part of m1nd Lab's own state.",
                "Choose a source file.",
                namesakes_call(""),
            )
        return place

    def state_folders(self) -> list[Path]:
        return [self.state / name for name in ("cache", "projects", "run")]


def namesakes_call(name: str) -> Call:
    """The call that lists the files of this name or, for what is no file's name, those at the top."""
    return call("glob", pattern=f"**/{name}" if re.fullmatch(r"[\w-][\w.-]{0,99}\.\w+", name) else "*")


def spelled(roots: Roots, file: Path) -> str:
    """A resolved path as the graph and grants spell it: from its root, or absolute outside them."""
    place = roots.find(file)
    return place.path if place else str(file)


def require_folder(real: Path) -> Path:
    """Return `real` if it is a folder that can be listed, else refuse with the nearest thing that works."""
    if os.path.isdir(real):
        if not os.access(real, os.R_OK | os.X_OK):
            raise Refusal("unreadable", f"You may not read {real}.", "Change its permissions, or copy it.")
        return real
    if os.path.exists(real):
        folder = next((parent for parent in real.parents if (parent / ".git").exists()), real.parent)
        raise Refusal(
            "not_a_folder",
            f"{real} is a file, and a root must be a folder.",
            f"Open the folder that holds it: {folder}.",
            call("ingest", path=str(folder)),
        )
    nearest = next(parent for parent in real.parents if os.path.isdir(parent))
    raise Refusal(
        "path_not_found",
        f"There is no folder {real}.",
        f"Check the spelling: the path exists as far as {nearest}.",
        _similar_folder(nearest, real.relative_to(nearest).parts[0]),
    )


def _similar_folder(parent: Path, name: str) -> Call:
    with suppress(OSError):
        names = [entry.name for entry in os.scandir(parent) if entry.is_dir()]
        if close := difflib.get_close_matches(name, names, 1, cutoff=0.75):
            return call("ingest", path=str(parent / close[0]))
    return call("help", tool_name="ingest")
