"""How the cost grows with a repository's size: a row of Markdown for each folder. The folders are only read."""

import argparse
import json
import os
import resource
import tempfile
from pathlib import Path

from bench import LAB
from bench_commands import CommandFailed, run

HEADING = (
    "| Tree | Lines | Nodes | Edges | Cold index | CPU time | Memory | Reopen | First `seek` | `seek` | `impact` |"
)


def row(folder: Path, node: str, query: str) -> str:
    with tempfile.TemporaryDirectory() as state:
        environment, before = os.environ | {"M1ND_STATE_DIR": state}, _cpu_seconds()
        cold = run([*LAB, "cold", str(folder)], Path(state), environment, sample=True)
        cpu = _cpu_seconds() - before
        found = json.loads(run([*LAB, "asked", str(folder), node, query], Path(state), environment).output)
    cells = [
        folder.name,
        *(f"{found[size]:,}" for size in ("lines", "nodes", "edges")),
        *(f"{seconds:.0f} s" for seconds in (json.loads(cold.output)["seconds"], cpu)),
        f"{(cold.pss or cold.rss) / 1e6:,.0f} MB",
        *(f"{seconds:.1f} s" for seconds in (found["reopen"], found["first"]["seek"])),
        *(f"{1000 * found['warm'][verb]:,.0f} ms" for verb in ("seek", "impact")),
    ]
    return f"| {' | '.join(cells)} |"


def _cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--node", required=True, help="a node that all of them have, for impact")
    parser.add_argument("--query", required=True, help="what to seek")
    options = parser.parse_args()
    print(HEADING, "|---|" + "---:|" * (HEADING.count("|") - 2), sep="\n")
    try:
        for folder in options.folders:
            print(row(folder.expanduser().resolve(), options.node, options.query), flush=True)
    except CommandFailed as failure:
        raise SystemExit(str(failure)) from None


if __name__ == "__main__":
    main()
