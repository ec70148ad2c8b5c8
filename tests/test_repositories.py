"""Ignore rules, worktrees, submodules and repositories inside repositories."""

import time

import pytest
from reports import skipped
from repos import SHOP, commit_all, git, whole_graph, write

from m1nd_lab import Refusal

RULES = (
    "build/\n!build/keep.py\n/out/*\n!/out/keep.py\n*.log\ngen/**\n!gen/api/\n!gen/api/keep.py\n\\#old\nend  \n[z-a\n"
)
KEPT = {"a.py", "out/keep.py", "gen/api/keep.py", "sub/kept.log", "sub/out/a.py", "sub/build"}
IGNORED = {"build/keep.py", "out/a.py", "a.log", "gen/a.py", "gen/api/a.py", "#old", "end", "sub/a.log", "a.secret"}


def files(lab):
    return set(lab.nodes().file_path)


@pytest.fixture
def personal_excludes(tmp_path, monkeypatch):
    write(tmp_path, {"excludes": "*.secret\n", "gitconfig": f"[core]\nexcludesFile = {tmp_path / 'excludes'}\n"})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    return tmp_path / "excludes"


@pytest.mark.parametrize("with_git", [True, False])
def test_rules_mean_the_same_with_and_without_a_repository(open_lab, personal_excludes, with_git):
    rules = {".gitignore": RULES.replace("\n", "\r\n").encode("utf-8-sig"), "sub/.gitignore": "!kept.log"}
    lab = open_lab(dict.fromkeys(KEPT | IGNORED, "") | rules, git=with_git)
    assert files(lab) == KEPT and set(skipped(lab).values()) == {"git-ignored"}
    with pytest.raises(Refusal) as refused:
        lab.as_agent("a").view("a.secret")
    assert refused.value.code == "generic_action_authority_required"


def test_a_repository_keeps_its_rules_where_git_is_not_installed(open_lab, tmp_path, monkeypatch):
    root = commit_all(write(tmp_path / "project", {"a.py": "", ".gitignore": "*.log"}))
    write(root, {".git/info/exclude": "mine.py", "mine.py": "", "a.log": "", "b.old": ""})
    monkeypatch.setenv("XDG_CONFIG_HOME", str(write(tmp_path / "config", {"git/ignore": "*.old"})))
    monkeypatch.setenv("PATH", "")
    assert files(open_lab(root)) == {"a.py"}


def test_a_tracked_file_is_read_though_a_rule_names_it(open_lab):
    lab = open_lab({"gen/api.py": ""}, git=True)
    write(lab.root, {".gitignore": "gen/", "gen/new.py": ""})
    assert files(lab) == {"gen/api.py"}


def test_a_folder_that_holds_only_ignored_files_is_still_watched(open_lab):
    left = dict.fromkeys(["old/in/__pycache__/a.pyc", "keys/a.md"], "x")
    lab = open_lab({"a.py": "", ".gitignore": "__pycache__/\nkeys/*"} | left, git=True)
    for _ in range(3):  # Until the watcher alone is trusted.
        time.sleep(0.03)
        assert files(lab) == {"a.py"}
    write(lab.root, {"old/in/new.py": ""})
    assert files(lab) == {"a.py", "old/in/new.py"}
    with pytest.raises(Refusal, match="approval"):
        lab.as_agent("a").view("keys/a.md")
    assert "Being ignored" in lab.ingest(str(lab.root / "keys"), adapter="universal").summary


@pytest.mark.parametrize(
    "rules", ["excludes", "top/.gitignore", "top/.git/info/exclude", "top/app/in/.git/info/exclude"]
)
def test_a_rule_outside_the_watched_folders_takes_effect_at_once(open_lab, tmp_path, personal_excludes, rules):
    top = commit_all(write(tmp_path / "top", {"app/a.py": ""}))
    commit_all(write(top / "app/in", {"b.py": ""}))
    lab = open_lab(write(top / "app", {"new.py": "", "in/new.py": ""}))
    for _ in range(3):  # Until the watcher alone is trusted.
        before = files(lab)
    write(tmp_path, {rules: "new.py\n"})
    gone = {"new.py", "in/new.py"} if rules == "excludes" else {"in/new.py" if "/in/" in rules else "new.py"}
    assert before - files(lab) == gone


def test_a_second_worktree_reuses_the_first_ones_parses(open_lab, tmp_path):
    first = open_lab(SHOP | {".gitignore": "*.log"}, git=True)
    git(first.root, "worktree", "add", tmp_path / "second", "-b", "second")
    write(tmp_path / "second", {"a.log": "", "shop/tax.py": (first.root / "shop/tax.py").read_text() + "# Mine\n"})
    second = open_lab(None)
    assert second.ingest(tmp_path / "second", incremental=True).files_parsed == 1
    assert whole_graph(second)[1] == whole_graph(first)[1] and files(second) == files(first)


def test_a_worktree_inside_its_repository_does_not_double_the_graph(open_lab):
    lab = open_lab(SHOP, git=True)
    git(lab.root, "worktree", "add", "trees/fix", "-b", "fix")
    assert files(lab) == set(SHOP) and skipped(lab) == {"trees/fix/": "another worktree of this repository"}
    assert files(open_lab(lab.root / "trees/fix")) == set(SHOP)


def test_a_submodule_is_read_by_its_own_rules_once_it_is_checked_out(open_lab, tmp_path):
    local = ("-c", "protocol.file.allow=always")
    library = commit_all(write(tmp_path / "library", {"lib.py": "", "kept.log": "", ".gitignore": "*.o"}))
    origin = commit_all(write(tmp_path / "origin", {"a.py": "", ".gitignore": "*.log"}))
    git(origin, *local, "submodule", "add", library, "ext/my lib")
    git(origin, "commit", "-m", "Add the library")
    git(tmp_path, "clone", origin, "clone")
    lab = open_lab(tmp_path / "clone")
    assert skipped(lab) == {"ext/my lib/": "submodule that is not checked out"}
    git(lab.root, *local, "submodule", "update", "--init")
    write(lab.root, {"ext/my lib/lib.o": ""})
    assert files(lab) == {"a.py", "ext/my lib/lib.py", "ext/my lib/kept.log"}
    assert skipped(lab) == {"ext/my lib/lib.o": "git-ignored"}


def test_a_nested_repository_is_read_by_its_own_rules(open_lab):
    lab = open_lab({"a.py": "", ".gitignore": "*.log\nclones/"}, git=True)
    for folder in ("inner", "clones/other"):
        commit_all(write(lab.root / folder, {"kept.log": "", "a.tmp": "", ".gitignore": "*.tmp"}))
    write(lab.root, {"moved/.git": "gitdir: nowhere", "moved/b.py": "", "moved/b.log": ""})
    assert files(lab) == {"a.py", "inner/kept.log", "moved/b.py"}
    assert skipped(lab) == dict.fromkeys(["clones/", "inner/a.tmp", "moved/b.log"], "git-ignored")
