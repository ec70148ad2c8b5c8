"""The verbs that read git's history, on small repositories with dated commits."""

import base64
import re
import subprocess
import time
from xml.etree import ElementTree

import pytest
from repos import SHOP, git, write

from m1nd_lab import Refusal
from m1nd_lab.verbs.history.ghost_edges import stored_ghost_edges

CODE = (
    "def first():\n    a = 1\n    b = 2\n    return a + b\n\n\ndef second():\n    c = 3\n    d = 4\n    return c + d\n"
)


@pytest.fixture
def replayed(open_lab, tmp_path):
    """Open a lab on commits of (days ago, files, subject). Files are names, or map each name to its text or None."""

    def opener(*commits):
        stream, now = [], time.time()
        for number, (age, files, *subject) in enumerate(commits):
            texts = files if isinstance(files, dict) else {name: f"# {name} {number}\n" for name in files.split()}
            message = subject[0] if subject else f"Commit {number}"
            stream += ["commit refs/heads/main", f"committer Ann <a@example.invalid> {int(now - age * 86400)} +0000"]
            stream += [f"data {len(message.encode())}", message]
            for name, text in texts.items():
                stream += [f"D {name}"] if text is None else [f"M 100644 inline {name}", f"data {len(text)}", text]
        root = tmp_path / "past"
        git(tmp_path, "init", "-q", "-b", "main", root)
        subprocess.run(
            ["git", "-C", root, "fast-import", "--quiet"], input="\n".join([*stream, ""]).encode(), check=True
        )
        git(root, "reset", "-q", "--hard")
        return open_lab(root)

    return opener


def daily(*commits):
    return [(len(commits) - number, files) for number, files in enumerate(commits)]


def follow(lab, result):
    return lab.call(result.next_call["tool"], result.next_call["arguments"])


def subjects(result):
    return [change.subject for change in result.changes]


def test_predict_ranks_by_shared_commits_and_leaves_out_bulk_commits_and_deleted_files(replayed):
    bulk = " ".join(["a.py", *(f"bulk/{number}.py" for number in range(31))])
    lab = replayed(*daily(bulk, "a.py c.py", *["a.py b.py gone.py"] * 3, {"gone.py": None}))
    result = lab.predict("a.py")
    assert [(row.file_path, row.support, row.confidence, row.verdict) for row in result.predictions] == [
        ("b.py", 3, 0.75, "reverify"),
        ("c.py", 1, 0.25, "abstain"),
    ]
    assert (result.calibrated, result.velocity.commits_last_30d, result.co_change_count) == (False, 5, 2)
    assert lab.predict("a.py", top_k=1).inline_summary == "Holds 1 of 2 candidates."
    assert "only commits of over 30 files" in lab.predict("bulk/1.py").note
    assert "The shares leave out 1 commit of over 30 files." in lab.timeline("a.py").what_is_missing


def test_predict_prefers_recent_and_small_commits(replayed):
    crowd = "a.py crowd.py " + " ".join(f"x/{number}.py" for number in range(10))
    lab = replayed(*daily(*["a.py old.py"] * 4, *["z/z.py"] * 200, *["a.py new.py"] * 3, *[crowd] * 4))
    ranked = [row.file_path for row in lab.predict("a.py", top_k=50).predictions]
    assert ranked[0] == "new.py" and "old.py" in ranked


def test_without_git_predict_gives_neighbours_and_the_others_say_why_not(open_lab):
    lab = open_lab(SHOP)
    result = lab.predict("checkout")
    assert result.predictions[0].file_path == "tests/test_checkout.py" and "no git history" in result.note
    assert {(row.source, row.support, row.confidence) for row in result.predictions} == {("structural", None, None)}
    assert result.velocity is None and "all of shop/checkout.py" in result.what_is_missing[-1]
    for empty in (lab.timeline("rate"), lab.tremor(), lab.ghost_edges(), lab.calibrate_predict()):
        assert "no git history" in empty.summary and follow(lab, empty).summary


def test_timeline_follows_renames_and_counts_only_the_lines_of_a_symbol(replayed):
    one = CODE.replace("a = 1", "a = 10")
    two = one.replace("c = 3", "c = 30\n    c += 1")
    lab = replayed(
        (50, {"old.py": CODE}, "Start"),
        (45, {"old.py": one, "notes.md": "a\n"}, "Change first"),
        (42, {"old.py": None, "-new: 1.py": one}, "Move"),
        (40, {"-new: 1.py": two}, "Change second"),
    )
    whole = lab.timeline(str(lab.root / "-new: 1.py"))
    assert subjects(whole) == ["Change second", "Move", "Change first", "Start"]
    assert whole.total_churn.to_dict() == {"lines_added": 13, "lines_deleted": 2}
    first = lab.timeline("first")
    assert subjects(first) == ["Change first", "Start"]
    assert first.total_churn.to_dict() == {"lines_added": 5, "lines_deleted": 1}
    assert [row.to_dict() for row in first.co_changed_with] == [
        {"file": "notes.md", "times": 1, "coupling_degree": 0.5}
    ]

    quiet = lab.timeline("second", depth="7d")
    assert (quiet.pattern, quiet.commit_count_in_window, quiet.stability_score) == ("dormant", 0, 1)
    assert subjects(follow(lab, quiet)) == ["Change second", "Start"]
    bare = lab.timeline("first", include_churn=False, include_co_changes=False)
    assert (bare.total_churn, bare.changes[0].delta, bare.changes[0].co_changed, bare.periods) == (None, None, None, [])

    edited = "def fresh():\n    x = 0\n    y = 0\n    return x\n\n\n" + two.replace("d = 4", "d = 5")
    write(lab.root, {"-new: 1.py": edited, "loose.py": "x = 1\n"})
    assert subjects(lab.timeline("first")) == ["Change first", "Start"]
    assert subjects(lab.timeline("second")) == ["Change second", "Start"]
    assert "not committed" in lab.timeline("second").what_is_missing[0]
    for name in ("fresh", "loose.py"):
        assert "untracked" in lab.timeline(name).summary and lab.timeline(name).pattern is None
    write(lab.root, {"-new: 1.py": two.partition("def second")[0] + "def third():\n    return 3\n"})
    assert "untracked" in lab.timeline("third").summary


def test_timeline_of_a_symbol_in_a_root_below_the_repository(replayed, open_lab):
    lab = replayed((3, {"part/a.py": CODE}, "Start"), (2, {"part/a.py": CODE.replace("d = 4", "d = 5")}, "Edit"))
    assert subjects(open_lab(lab.root / "part").timeline("first")) == ["Start"]


def test_timeline_names_the_pattern_and_draws_subjects_as_text(replayed, tmp_path):
    ages = (80, 9, 7, 5, 3, 1)
    lab = replayed(
        *((age, {"grows.py": "x = 1\n" * (100 - age), "spins.py": f"x = {age}\n"}, "<script>\x02]]>") for age in ages)
    )
    assert (lab.timeline("grows.py").pattern, lab.timeline("grows.py").velocity) == ("expanding", "accelerating")
    result = lab.timeline("spins.py")
    assert result.pattern == "churning" and sum(period.commits for period in result.periods) == 6
    result.save(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    drawn = ElementTree.fromstring(base64.b64decode(re.search(r'svg\+xml;base64,([^"]+)', page)[1]))
    assert "<script>\x02" not in page and "<script>" in "".join(drawn.itertext())


def test_calibration_unlocks_act_until_the_history_is_another(replayed, open_lab):
    lab = replayed(*daily(*["a.py b.py", "c.py d.py"] * 25))
    result = lab.calibrate_predict()
    assert (result.calibrated, result.measured_precision, result.n, result.test_commits) == (True, 1, 20, 10)
    assert result.baseline_precision < 1
    lab.close()
    lab = open_lab(lab.root)
    assert [row.verdict for row in lab.predict("a.py").predictions] == ["act", "abstain", "abstain"]
    git(lab.root, "commit", "--amend", "-qm", "Other")
    assert not lab.predict("a.py").calibrated and "moved on" in lab.predict("a.py").what_is_missing[0]
    assert lab.calibrate_predict().calibrated
    strict = lab.calibrate_predict(alpha=0.001)
    assert not strict.calibrated and not lab.predict("a.py").calibrated
    assert follow(lab, strict).calibrated


def test_a_threshold_that_fails_on_the_test_part_is_not_kept(replayed):
    lab = replayed(*daily(*["a.py b.py"] * 40, *["a.py", "b.py"] * 5))
    result = lab.calibrate_predict()
    assert (result.calibrated, result.measured_precision) == (False, 0) and not lab.predict("a.py").calibrated


def test_calibration_refuses_a_bad_alpha_and_needs_history(shop):
    for alpha in (0, 1, -0.5):
        with pytest.raises(Refusal, match="alpha") as refused:
            shop.calibrate_predict(alpha=alpha)
        assert follow(shop, refused.value).summary
    assert "too little history" in shop.calibrate_predict().summary


@pytest.mark.parametrize("name", ["calibrate_predict", "ghost_edges"])
def test_an_agent_needs_approval_to_store(shop, name):
    with pytest.raises(Refusal) as refused:
        shop.as_agent("a").call(name, {})
    assert refused.value.code == "generic_action_authority_required"
    assert shop.approve(refused.value.request_id).summary


def test_tremor_tells_speeding_up_from_steady_and_slowing(replayed):
    ages = {"hot.py": (12, 7, 6, 4, 3, 2, 1), "even.py": (28, 23, 18, 13, 8, 3), "cool.py": (29, 28, 27, 22)}
    lab = replayed((60, "hot.py"), *sorted(((age, name) for name in ages for age in ages[name]), reverse=True))
    result = lab.tremor(include_history=True)
    assert [(row.file_path, row.direction, row.risk_level) for row in result.tremors] == [
        ("hot.py", "accelerating", "medium"),
        ("cool.py", "decelerating", "low"),
    ]
    hot = result.tremors[0]
    assert ([bucket.commits for bucket in hot.history], hot.latest_velocity) == ([0, 0, 0, 1, 2, 4], 0.8)
    assert follow(lab, result).commit_count_in_window == hot.observation_count == 7
    assert lab.tremor(sensitivity=2).tremors[0].risk_level == "high"
    assert lab.tremor(node_filter="file::even").summary.startswith("Observed and calm")
    assert "no speeding up above the threshold" in lab.tremor(threshold=5).summary
    assert lab.tremor(min_observations=50).summary.startswith("Too few")
    assert lab.tremor(node_filter="nowhere").summary.startswith("No indexed file")
    assert lab.tremor(window="7d", node_filter="cool.py").next_call["arguments"]["window"] == "30d"


def test_ghost_edges_are_the_unlinked_pairs_and_are_stored_once(replayed):
    linked = [{"lib.py": f"x = {n}\n", "app.py": f"import lib  # {n}\n"} for n in range(3)]
    pairs = [*["a/x.py b/y.py"] * 4, "a/x.py", *["c/z.py c/z.sql"] * 3]
    lab = replayed(*((age + 10, files) for age, files in daily(*linked, *pairs)))
    edges, result = lab.edges(), lab.ghost_edges()
    assert [(e.paths, e.support, e.confidence_forward, e.lift, e.links_known) for e in result.ghost_edges] == [
        (("c/z.py", "c/z.sql"), 3, 1, 3.67, False),
        (("a/x.py", "b/y.py"), 4, 0.8, 2.2, True),
    ]
    assert (result.commits_parsed, result.new_pairs, result.statically_linked_pairs) == (11, 2, 1)
    again = lab.ghost_edges(scope="b")
    assert (again.ghost_edges_found, again.co_change_pairs_injected, again.new_pairs) == (1, 1, 0)
    assert lab.ghost_edges(depth="7d").next_call["arguments"] == {"depth": "30d"}
    assert "has a static edge" in lab.ghost_edges(scope="lib.py").summary
    assert stored_ghost_edges(lab._engine.store) == list(result.ghost_edges) and lab.edges().equals(edges)
