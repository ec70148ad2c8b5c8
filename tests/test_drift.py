"""What changed in code and in learned weights since a baseline."""

import pytest
from repos import git, write

from m1nd_lab import Refusal

CODE = {"a.py": "def pay(): ...\ndef order():\n    pay()\n"}


def commit(lab, files):
    write(lab.root, files)
    git(lab.root, "add", "-A")
    git(lab.root, "commit", "-qm", "Change")


def weights(result):
    return [(row.kind, row.baseline_weight, row.current_weight, row.delta) for row in result.weight_drift]


def follow(lab, step):
    return lab.call(step["tool"], step["arguments"])


def test_code_and_weights_since_the_last_session(open_lab, monkeypatch):
    lab = open_lab(CODE, git=True)
    first = lab.drift()
    assert "first session" in first.summary and first.totals == {}
    assert follow(lab, first.next_call).summary.endswith("no node changed; no learned weight moved.")
    lab.learn("payment", "correct", ["pay", "order"])
    lab.close()
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-10T12:00:00Z")
    commit(lab, {"b.py": "def ship(): ...\n"})
    commit(lab, {"b.py": "def ship(fast): ...\n", "a.py": CODE["a.py"].replace("pay():", "pay(sum=0):")})
    lab = open_lab(lab.root)
    assert weights(lab.drift()) == []
    lab.learn("payment", "wrong", ["pay", "order"], strength=3)
    found = lab.drift()
    assert {row.label: row.change for row in found.changed_nodes}.items() >= {("pay", "signature"), ("ship", "added")}
    assert weights(found) == [(kind, 1.2, 0.05, -1.15) for kind in ("edge", "query", "query")]
    assert [(row.file_path, row.commits, row.velocity) for row in found.top_velocities] == [
        ("b.py", 2, 1.0),
        ("a.py", 1, 0.5),
    ]
    assert {row.baseline_weight for row in lab.drift(since="HEAD~2").weight_drift} == {1.0}
    assert weights(lab.drift(since="2090-01-01")) == []
    assert "weight_drift" not in lab.drift(include_weight_drift=False).totals
    follow(lab, found.next_call)


def test_feedback_that_cancels_out_is_no_drift(open_lab):
    lab = open_lab(CODE, git=True)
    lab.learn("payment", "correct", ["pay"])
    assert follow(lab, lab.drift(since="HEAD").next_call)[0].label == "pay"
    lab.learn("payment", "wrong", ["pay"])
    assert weights(lab.drift(since="HEAD")) == []


def test_without_git_only_weights_are_told_and_an_unexplained_one_is_null(open_lab):
    lab = open_lab({"a.py": "def pay(): ...\ndef order(): ...\n"})
    follow(lab, lab.drift().next_call)
    lab.learn("payment", "correct", ["pay", "order"])
    lab.close()
    lab = open_lab(write(lab.root, CODE))
    lab.learn("payment", "correct", ["pay", "order"])
    found = lab.drift()
    assert found.summary == "Code was not compared; 2 learned weights moved, 1 weight may have moved."
    assert weights(found)[-1] == ("edge", None, 1.2, None) and found.commits_since is None
    with pytest.raises(Refusal, match="no git repository"):
        lab.drift(since="HEAD")


@pytest.mark.parametrize("since", ["yesterday", "", "--all", "2025-13-45", "1999-01-01"])
def test_a_baseline_that_means_nothing_is_refused(open_lab, since):
    lab = open_lab(CODE, git=True)
    with pytest.raises(Refusal, match="since") as refused:
        lab.drift(since=since)
    assert follow(lab, refused.value.next_call).baseline_commit
