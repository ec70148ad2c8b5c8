"""Measure speed and memory on a temporary copy of a repository, and print a Markdown table.

Times are also given as ratios to the floor: one core parsing every parsed file with tree-sitter, and nothing else.
If `codegraph` is on PATH, it is measured on a copy of its own.
"""

import argparse
import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, cast

import psutil
from bench_commands import CodeGraph, CommandFailed, Run, run
from tree_sitter import Parser
from tree_sitter_language_pack import get_language

from m1nd_lab import Refusal
from m1nd_lab.source.decoding import decode, is_notebook
from m1nd_lab.source.git import ignored_entries
from m1nd_lab.source.ignoring import VERSION_CONTROL
from m1nd_lab.source.listing import list_files
from m1nd_lab.source.roots import Root, Roots, require_folder

LAB = [sys.executable, str(Path(__file__).resolve().with_name("bench_lab.py"))]
FLOOR_PASSES = 3
NOT_COPIED = ("git-ignored", "not a regular file", "unreadable", "another worktree")
EDITS = {"body": "Edit inside a function", "added": "Add a top-level function"}


def copy_of(repo: Path, copy: Path) -> Path:
    """Without what git ignores. A repository becomes a new one, so that nothing can write into the original's."""
    skipped = list_files(Roots(copy, (Root(repo, include_dotfiles=True),))).skipped
    left_out = {repo / path for path, reason in skipped.items() if reason.startswith(NOT_COPIED)} | {copy.parent}

    def ignore(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if name in VERSION_CONTROL or Path(folder, name) in left_out]

    shutil.copytree(repo, copy, symlinks=True, ignore=ignore, copy_function=shutil.copyfile)
    if ignored_entries(repo) is not None:
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        git = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"]
        for step in (["init"], ["add", "--all", "--force"], ["commit", "--allow-empty", "--message=Copy"]):
            subprocess.run([*git, *step], cwd=copy, env=environment, check=True, capture_output=True)
    time.sleep(0.1)  # A file that was written this instant is read again on reopening.
    return copy


def floor_of(root: Path, languages: Mapping[str, str]) -> float:
    grammars = {path: "tsx" if path.endswith(".tsx") else language for path, language in languages.items()}
    parsers = {grammar: Parser(get_language(cast(Any, grammar))) for grammar in set(grammars.values())}
    jobs = [
        (parsers[grammar], decode((root / path).read_bytes(), notebook=is_notebook(path)).content.encode())
        for path, grammar in grammars.items()
    ]
    passes = []
    for _ in range(FLOOR_PASSES):
        start = time.perf_counter()
        for parser, source in jobs:
            parser.parse(source)
        passes.append(time.perf_counter() - start)
    return statistics.median(passes)


def command_rows(cold: Run, root: Path, found: Mapping[str, Any], update: Callable[[], Run]) -> dict[str, float]:
    """What both tools can do: each step as a command, with the start of its process."""
    rows = {"Cold index, as a command": cold.seconds}
    for kind, label in EDITS.items():
        (root / found["file"]).write_bytes(found["versions"][kind].encode())
        rows[f"{label}, as a command"] = update().seconds
    return rows


def table(floor: float, columns: Mapping[str, tuple[Mapping[str, float], Run]]) -> list[str]:
    """For each tool, its seconds by row and the run that sampled its memory."""
    rows = [["Measure", *(title for name in columns for title in (name, "× floor"))]]
    rows.append(["---", *["---:"] * 2 * len(columns)])
    for label in next(iter(columns.values()))[0]:
        rows.append([label])
        for seconds, _ in columns.values():
            rows[-1] += [f"{seconds[label]:.3f} s", f"{seconds[label] / floor:.3f}"] if label in seconds else ["", ""]
    for kind in ("rss", "pss"):
        rows.append([f"Peak memory of the cold index, {kind.upper()}"])
        for _, cold in columns.values():
            rows[-1] += [f"{peak / 1e6:,.0f} MB" if (peak := getattr(cold, kind)) else "not reported", ""]
    return [f"| {' | '.join(row)} |" for row in rows]


def measure(repo: Path, scratch: Path, options: argparse.Namespace) -> list[str]:
    root, environment = copy_of(repo, scratch / "copy"), os.environ | {"M1ND_STATE_DIR": str(scratch / "state")}
    # Sampling memory takes a good part of a core, so it has a run of its own.
    sampled = run(
        [*LAB, "cold", str(root)], scratch, environment | {"M1ND_STATE_DIR": str(scratch / "sampled")}, sample=True
    )
    cold = run([*LAB, "cold", str(root)], scratch, environment)
    choices = (options.file, options.node, options.query)
    found = json.loads(run([*LAB, "warm", str(root), *choices], scratch, environment).output)
    floor = floor_of(root, found["parsed"])
    impact = [sys.executable, "-m", "m1nd_lab", "call", "impact", json.dumps({"node_id": found["node"]})]
    ours = {
        "Floor": floor,
        "Cold index": json.loads(cold.output)["seconds"],
        "Reopen": found["reopen"],
        **{f"{label}, to a fresh `impact`": found["edits"][kind] for kind, label in EDITS.items()},
        **{f"Warm `{verb}`": seconds for verb, seconds in found["warm"].items()},
        "First `seek`": found["first"]["seek"],
        **{f"First `{verb}`": seconds for verb, seconds in found["analyses"].items()},
        **command_rows(cold, root, found, lambda: run([*impact, "--repo", str(root)], scratch, environment)),
    }
    columns: dict[str, tuple[Mapping[str, float], Run]] = {"m1nd Lab": (ours, sampled)}
    note = "CodeGraph was skipped: `codegraph` is not on PATH."
    if program := shutil.which("codegraph"):
        peer, other = CodeGraph(program, scratch / "home"), copy_of(repo, scratch / "peer")
        try:
            name = f"CodeGraph {peer.run(other, '--version').output.strip()}"
            sampled = peer.run(copy_of(repo, scratch / "peer-sampled"), "init", "--yes", ".", sample=True)
            first = peer.run(other, "init", "--yes", ".")
            columns[name] = command_rows(first, other, found, lambda: peer.run(other, "sync", ".")), sampled
            isolation = "under `unshare -n`" if peer.is_isolated else "without `unshare -n`, which does not work here"
            note = f"CodeGraph ran `init` and `sync` {isolation}."
        except CommandFailed as error:
            note = f"CodeGraph failed, and is left out: {error}"
    return [
        f"**{repo.name}**: {len(found['parsed']):,} parsed files of {found['lines']:,} lines, "
        f"{found['nodes']:,} nodes and {found['edges']:,} edges.",
        "",
        *table(floor, columns),
        "",
        f'- Edited `{found["file"]}`, asked about `{found["node"]}`, and sought "{found["query"]}".',
        "- The floor, the edits to a fresh `impact` and the warm verbs are medians. The rest ran once.",
        "- A command's time includes the start of its process. Ours after an edit is `m1nd-lab call impact`.",
        f"- {note}",
        f"- {platform.system()} {platform.machine()}, {psutil.cpu_count()} cores, Python {platform.python_version()}. "
        f"Model: {found['model']}. Freshness: {found['freshness']}.",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", nargs="?", default=".", help="the repository, which is only read")
    parser.add_argument("--file", default="", help="the file to edit; default: the node's, or the most depended on")
    parser.add_argument("--node", default="", help="the node to ask about; default: the file's most used")
    parser.add_argument("--query", default="", help="what to seek; default: words of the node's name and docs")
    options = parser.parse_args()
    try:
        repo = require_folder(Path(options.repo).expanduser().resolve())
        with tempfile.TemporaryDirectory(prefix="m1nd-bench-") as scratch:
            print(*measure(repo, Path(scratch).resolve(), options), sep="\n")
    except Refusal as refusal:
        sys.exit(refusal.reason)
    except CommandFailed as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
