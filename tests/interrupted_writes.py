"""Stops a batch after each step of the write in turn, recovers it, and prints what the files were then."""

import json
import os
import shutil
import signal
import sys
from collections import Counter
from itertools import count
from pathlib import Path

from m1nd_lab.editing import swapping, writer
from m1nd_lab.editing.plans import FileEdit, Plan
from m1nd_lab.investigation.callers import OWNER
from m1nd_lab.investigation.journal import Journal
from m1nd_lab.store.database import Store

OLD = {"a.py": b"old a", "gone.py": b"old gone"}
NEW = {"a.py": b"new a", "made": None, "made/b.py": b"new b"}


def tree(root):
    return {f.relative_to(root).as_posix(): f.read_bytes() if f.is_file() else None for f in root.rglob("*")}


def in_child(folder, work, stops=lambda: False, how=signal.SIGKILL):
    """Whether the work was stopped before its end."""

    def trace(frame, event, _argument):
        if frame.f_code.co_filename not in (writer.__file__, swapping.__file__):
            return None
        if event == "line" and stops():
            signal.raise_signal(how)
        return trace

    if not (child := os.fork()):
        try:
            store = Store(folder / "lab.sqlite")
            sys.settrace(trace)
            work(writer.Writer(store, Journal(store), folder / "run"))
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] != 0


def after_step(folder, step):
    """A test that holds once the files or the store have changed this many times."""
    states = []

    def has_come():
        state = tree(folder / "root"), (folder / "lab.sqlite-wal").stat().st_size
        if state in states[-1:]:
            return False
        states.append(state)
        return len(states) == step + 1

    return has_come


def main(folder, fault):
    root, outcomes = folder / "root", Counter()
    edits = [
        FileEdit(name, str(root / name), OLD.get(name), NEW.get(name)) for name in ("a.py", "made/b.py", "gone.py")
    ]
    for step in count():
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir()
        for name, data in OLD.items():
            (root / name).write_bytes(data)

        def write(path, step=step):
            path.write(f"bat_{step}", OWNER, Plan("It", edits))

        at_step = after_step(folder, step)
        if fault == "kill in recovery":
            assert in_child(folder, write, lambda: not (root / "gone.py").exists())
            was_stopped = in_child(folder, writer.Writer.settled, at_step)
        else:
            was_stopped = in_child(folder, write, at_step, signal.SIGINT if fault == "interrupt" else signal.SIGKILL)
        assert not in_child(folder, writer.Writer.settled)
        found = tree(root)
        outcomes["old" if found == OLD else "new" if found == NEW else f"step {step}: {found}"] += 1
        if not was_stopped:
            break
    return outcomes


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)
    print(json.dumps(main(Path(sys.argv[1]), sys.argv[2])))
