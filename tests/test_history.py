"""Mining git's history."""

from repos import commit_all, git, write

from m1nd_lab.source import history as mining

TEXT = "".join(f"line {number}\n" for number in range(20))


def history_of(lab):
    return lab._engine.historian.history(lab._engine.indexer.current.roots)


def commit(root, subject, files):
    write(root, files)
    git(root, "add", "-A")
    git(root, "commit", "-qm", subject)


def subjects(lab, path):
    return [found.subject for found in history_of(lab).by_file.get(path, ())]


def test_renames_are_followed_and_only_new_commits_are_read(open_lab, monkeypatch):
    lab = open_lab({"old\tnäme.py": TEXT, "logo.png": b"\0\1"}, git=True)
    commit(lab.root, "Grow", {"old\tnäme.py": TEXT + "more\n"})
    assert history_of(lab) is history_of(lab)
    read, parsed = [], mining._parsed
    monkeypatch.setattr(mining, "_parsed", lambda output: read.extend(parsed(output)) or read)
    commit(lab.root, "Move", {"old\tnäme.py": None, "src/new.py": TEXT + "more\n"})
    assert subjects(lab, "src/new.py") == ["Move", "Grow", "Start"]
    assert [found.subject for found in read] == ["Move"]
    assert history_of(lab).commits[1].changes == (mining.Change("src/new.py", 1, 0),)


def test_rewritten_history_is_read_again(open_lab):
    lab = open_lab({"a.py": TEXT}, git=True)
    assert subjects(lab, "a.py") == ["Start"]
    git(lab.root, "commit", "--amend", "-qm", "Begin")
    assert subjects(lab, "a.py") == ["Begin"]


def test_a_root_below_the_repository_has_its_own_paths(open_lab, tmp_path):
    root = commit_all(write(tmp_path / "whole", {"part/a.py": TEXT, "b.py": TEXT}))
    commit(root, "Elsewhere", {"b.py": ""})
    assert [
        (c.subject, [change.path for change in c.changes]) for c in history_of(open_lab(root / "part")).commits
    ] == [("Start", ["a.py"])]


def test_what_limits_the_history_is_named(open_lab, tmp_path):
    plain = open_lab({"a.py": TEXT})
    assert history_of(plain).gaps == ["repo is not in a git repository, so it has no history."]
    commit_all(plain.root)
    for subject in ("Second", "Third"):
        commit(plain.root, subject, {"a.py": subject})
    git(tmp_path, "clone", "-q", "--depth=2", plain.root.as_uri(), "copy")
    lab = open_lab(tmp_path / "copy")
    assert subjects(lab, "a.py") == ["Third"] and "shallow clone" in history_of(lab).gaps[0]
    git(lab.root, "fetch", "-q", "--unshallow")
    git(lab.root, "checkout", "-q", "--detach")
    assert subjects(lab, "a.py") == ["Third", "Second", "Start"]
    assert [gap.partition(",")[0] for gap in history_of(lab).gaps] == ["HEAD is detached in copy"]


def test_git_is_asked_only_when_head_may_have_moved(open_lab, monkeypatch, tmp_path):
    root = commit_all(write(tmp_path / "first", {"a.py": TEXT}))
    git(root, "worktree", "add", "-q", str(tmp_path / "second"), "-b", "side")
    lab = open_lab(tmp_path / "second")
    commit(lab.root, "Grow", {"a.py": TEXT * 2})
    git(lab.root, "pack-refs", "--all")
    assert subjects(lab, "a.py") == ["Grow", "Start"]
    with monkeypatch.context() as patch:
        patch.setattr("m1nd_lab.source.heads.run_git", None)
        assert subjects(lab, "a.py") == ["Grow", "Start"]
    git(lab.root, "reset", "-q", "--hard", "main")
    git(lab.root, "pack-refs", "--all")
    assert subjects(lab, "a.py") == ["Start"]
