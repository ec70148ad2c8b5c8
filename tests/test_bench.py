import os
import subprocess
import sys
from pathlib import Path

from repos import SHOP, commit_all, git, write

BENCH = Path(__file__).parents[1] / "tools" / "bench.py"


def test_the_benchmark_prints_its_table_and_leaves_the_repository_alone(tmp_path):
    root, log = commit_all(write(tmp_path / "shop", SHOP)), tmp_path / "log"
    peer = f'#!/bin/sh\necho "$* $DO_NOT_TRACK$CODEGRAPH_NO_DAEMON ${{HOME##*/}}" >> "{log}"\ntouch index\necho 1.0\n'
    (write(tmp_path / "bin", {"codegraph": peer}) / "codegraph").chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run([sys.executable, BENCH, root], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    rows = {cells[1]: cells[2:-1] for line in done.stdout.splitlines() if (cells := f" {line} ".split(" | "))[1:]}
    assert rows["Measure"] == ["m1nd Lab", "× floor", "CodeGraph 1.0", "× floor"] and rows["Floor"][1] == "1.000"
    timed = ["Cold index", "Reopen", "Edit inside a function, to a fresh `impact`", "Warm `why`"]
    assert all(rows[label][0].endswith(" s") for label in timed)
    assert rows["Peak memory of the cold index, RSS"][0].endswith(" MB") and "Edited `shop/cart.py`" in done.stdout
    assert log.read_text().splitlines()[1:] == ["init --yes . 11 home"] * 2 + ["sync . 11 home"] * 2
    assert git(root, "status", "--porcelain") == ""
