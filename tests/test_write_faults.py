"""Whatever goes wrong in a write, nothing is lost or half written, and no staging file stays."""

import json
import os
import resource
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from interrupted_writes import tree
from repos import git
from test_editing import refusal_of

from m1nd_lab import Refusal
from m1nd_lab.editing.swapping import Swap

FILES = {"a.py": "A = 1\n", "pkg/b.py": "B = 1\n"}
EDITS = [{"file_path": "a.py", "new_content": "A = 2\n"}, {"file_path": "pkg/b.py", "new_content": "B = 2\n"}]
KILLED_BETWEEN_FILES = """
import json, os, signal, sys
from m1nd_lab import Lab
lab = Lab(sys.argv[1])
sys.addaudithook(lambda name, args: name == "os.rename" and str(args[1]).endswith("b.py") and os.kill(os.getpid(), 9))
lab.apply_batch(json.loads(sys.argv[2]))
"""
COMMITTER = """
import sys
from m1nd_lab import Lab, Refusal
with Lab(sys.argv[1]) as lab:
    agent = lab.as_agent(sys.argv[2])
    lab.grant(sys.argv[2], "edit_commit")
    preview_id = agent.edit_preview("a.py", f"A = {sys.argv[2]!r}\\n").preview_id
    print("ready", flush=True)
    input()
    try:
        print(agent.edit_commit(preview_id, confirm=True) and "written")
    except Refusal as refusal:
        print(refusal.code)
"""


@pytest.fixture
def lab(open_lab):
    return open_lab(FILES)


def edit(path, content="X = 2\n"):
    return {"file_path": str(path), "new_content": content}


def killed_between_files(lab):
    done = subprocess.run([sys.executable, "-c", KILLED_BETWEEN_FILES, lab.root, json.dumps(EDITS)])
    assert done.returncode == -signal.SIGKILL
    assert [(lab.root / name).read_text() for name in FILES] == ["A = 2\n", "B = 1\n"]


def before_each(monkeypatch, step, action):
    """Let something happen at a step of the real write."""
    real = getattr(Swap, step)
    monkeypatch.setattr(Swap, step, lambda swap: action(swap) or real(swap))


@contextmanager
def small_disk(monkeypatch):
    """The kernel refuses to stage more than a kilobyte. The store is taken to lie on another disk."""
    usual, real = resource.getrlimit(resource.RLIMIT_FSIZE), Swap.stage

    def stage(swap):
        resource.setrlimit(resource.RLIMIT_FSIZE, (1024, usual[1]))
        try:
            return real(swap)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    with monkeypatch.context() as patched:
        patched.setattr(Swap, "stage", stage)
        yield


@pytest.mark.parametrize(
    ("fault", "ends"), [("kill", {"old", "new"}), ("interrupt", {"old", "new"}), ("kill in recovery", {"old"})]
)
def test_a_stop_after_any_step_ends_with_all_old_or_all_new(tmp_path, fault, ends):
    command = [sys.executable, Path(__file__).with_name("interrupted_writes.py"), tmp_path, fault]
    outcomes = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    assert set(outcomes) == ends
    assert outcomes["old"] > 5


@pytest.mark.parametrize("recovered_by", ["the next lab", "a lab that is open"])
def test_a_kill_between_two_files_is_undone(lab, open_lab, recovered_by):
    before = tree(lab.root)
    killed_between_files(lab)
    survivor = open_lab(lab.root) if recovered_by == "the next lab" else lab
    assert "A = 1" in str(survivor.view("a.py"))
    assert tree(lab.root) == before
    assert "recover" in [event.verb for event in survivor.journal()]


def test_recovery_spares_what_the_person_wrote_after_the_kill(lab):
    before = tree(lab.root)
    killed_between_files(lab)
    (lab.root / "a.py").write_text("A = 'mine'\n")
    lab.view("a.py")
    assert tree(lab.root) == before | {"a.py": b"A = 'mine'\n"}
    assert any("edited since: a.py" in event.summary for event in lab.journal())


def test_a_failed_write_restores_all_or_leaves_out_that_file(lab, monkeypatch):
    before, edits = tree(lab.root), [EDITS[0], edit("new/big.txt", "x" * 5000), EDITS[1]]
    with small_disk(monkeypatch):
        refusal = refusal_of(lambda: lab.apply_batch(edits))
        assert (refusal.code, refusal.file_path, tree(lab.root)) == ("write_failed", "new/big.txt", before)
        result = lab.apply_batch(edits, atomic=False)
    assert result.results[0].error == "new/big.txt could not be written: File too large."
    assert tree(lab.root) == before | {"a.py": b"A = 2\n", "pkg/b.py": b"B = 2\n"}
    lab.undo(result.batch_id)
    assert tree(lab.root) == before


def test_nothing_is_written_if_the_recovery_record_cannot_be(lab):
    before, usual = tree(lab.root), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1024**2, usual[1]))
    try:
        refusal = refusal_of(lambda: lab.apply_batch([*EDITS, edit("big.txt", "x" * 900_000)]))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert (refusal.code, tree(lab.root)) == ("state_unavailable", before)
    assert lab.apply_batch(EDITS).all_succeeded


def test_a_read_only_file_stops_the_batch_also_if_it_became_so_after_the_request(lab):
    before = tree(lab.root)
    request_id = refusal_of(lambda: lab.as_agent("a").apply_batch(EDITS)).request_id
    (lab.root / "pkg/b.py").chmod(0o444)
    assert refusal_of(lambda: lab.approve(request_id)).code == "read_only"
    assert refusal_of(lambda: lab.apply_batch(EDITS)).code == "read_only"
    assert tree(lab.root) == before


@pytest.mark.parametrize(
    ("path", "code"),
    [
        *((path, "outside_root") for path in ("file_link", "folder_link/x.py", "folder_link/new/y.py", "dangling")),
        ("../outside/x.py", "outside_root"),
        *((path, "protected_state") for path in (".git/config", ".git/hooks/new", ".GIT/x", "pkg/.git", "git_link/x")),
        *((path, "protected_state") for path in ("state/run/x", "state/projects/x/lab.sqlite", "state_link/x")),
        ("loop", "unreadable"),
        ("pipe", "unreadable"),
        ("a.py/x", "not_a_file"),
        ("x" * 300, "write_failed"),
    ],
    ids=lambda value: value[:30],
)
def test_a_path_that_no_writer_may_touch(open_lab, tmp_path, path, code):
    outside, root = tmp_path / "outside", tmp_path / "repo"
    lab = open_lab(FILES, git=True, state_dir=root / "state")
    outside.mkdir()
    (outside / "x.py").write_text("X = 1\n")
    os.mkfifo(root / "pipe")
    links = {"file_link": outside / "x.py", "folder_link": outside, "dangling": outside / "no.py", "loop": "loop"}
    for name, target in (links | {"git_link": ".git", "state_link": "state/run"}).items():
        (root / name).symlink_to(target)

    def everything():
        return tree(outside), tree(root / ".git"), tree(root / "pkg"), (root / "a.py").read_text(), os.listdir(root)

    before = everything()
    assert refusal_of(lambda: lab.apply_batch([*EDITS, edit(path)])).code == code
    assert refusal_of(lambda: lab.apply(path, "X = 2\n")).code == code
    assert lab.apply_batch([edit(path)], atomic=False).results[0].code == code
    assert everything() == before


def test_a_git_folder_under_another_name_is_protected(lab):
    git(lab.root, "init", "-q", "--separate-git-dir", lab.root / "history")
    assert refusal_of(lambda: lab.apply("history/config", "")).code == "protected_state"


@pytest.mark.parametrize("swapped", ["pkg", "pkg/b.py"])
@pytest.mark.parametrize("when", ["preview", "request", "stage", "swap"])
def test_a_link_that_is_swapped_in_later_is_not_followed(lab, tmp_path, monkeypatch, swapped, when):
    outside, place = tmp_path / "outside", lab.root / swapped
    outside.mkdir()

    def swap_in(_swap=None):
        if not place.is_symlink():
            place.symlink_to(place.rename(outside / place.name))

    preview_id = lab.edit_preview(**EDITS[1]).preview_id
    request_id = refusal_of(lambda: lab.as_agent("a").apply_batch(EDITS)).request_id
    before_each(monkeypatch, when, swap_in) if when in ("stage", "swap") else swap_in()
    refusal = refusal_of(
        lambda: lab.edit_commit(preview_id, confirm=True) if when == "preview" else lab.approve(request_id)
    )
    assert refusal.code in ("outside_root", "source_modified")
    assert [data for data in tree(outside).values() if data] == [b"B = 1\n"]
    assert ((lab.root / "a.py").read_text(), list(lab.root.rglob(".m1nd-*"))) == ("A = 1\n", [])


@pytest.mark.parametrize("name", ["pkg/b.py", "pkg/new.py"])
def test_a_save_at_the_last_moment_survives(lab, monkeypatch, name):
    before, real, saves = tree(lab.root), Swap.holds, []

    def holds(swap, data):
        answer = real(swap, data)
        if swap.edit.path == name and (lab.root / "a.py").read_text() == "A = 2\n" and not saves:
            saves.append(swap.file.write_text("mine"))
        return answer

    monkeypatch.setattr(Swap, "holds", holds)
    assert refusal_of(lambda: lab.apply_batch([EDITS[0], edit(name)])).code == "source_modified"
    assert tree(lab.root) == before | {name: b"mine"}


def test_of_threads_that_commit_to_one_file_one_wins(lab):
    agents, together = [lab.as_agent(name) for name in "abcd"], threading.Barrier(4)

    def commit(agent):
        lab.grant(agent.name, "edit_commit")
        preview_id = agent.edit_preview("a.py", f"A = {agent.name!r}\n").preview_id
        together.wait(60)
        try:
            return agent.edit_commit(preview_id, confirm=True) and "written"
        except Refusal as refusal:
            return refusal.code

    before = tree(lab.root)
    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(commit, agents))
    assert sorted(outcomes) == ["source_modified"] * 3 + ["written"]
    assert tree(lab.root) == before | {"a.py": f"A = {'abcd'[outcomes.index('written')]!r}\n".encode()}


def test_of_processes_that_commit_to_one_file_one_wins(lab):
    before, pipes = tree(lab.root), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    agents = [subprocess.Popen([sys.executable, "-c", COMMITTER, lab.root, name], **pipes) for name in "ab"]
    assert [agent.stdout.readline() for agent in agents] == ["ready\n"] * 2
    for agent in agents:
        agent.stdin.write("\n")
    outcomes = [agent.communicate()[0].strip() for agent in agents]
    assert sorted(outcomes) == ["source_modified", "written"]
    assert tree(lab.root) == before | {"a.py": f"A = {'ab'[outcomes.index('written')]!r}\n".encode()}
