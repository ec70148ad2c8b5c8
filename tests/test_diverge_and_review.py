"""Comparing the work tree, commits and diffs."""

import pytest
from repos import SHOP, commit_all, git, whole_graph, write

from m1nd_lab import Refusal
from m1nd_lab.graph.saving import to_saved
from m1nd_lab.indexing.update import Update, no_progress


def edit(lab, path, old, new):
    text = (lab.root / path).read_text()
    assert old in text
    (lab.root / path).write_text(text.replace(old, new))


def commit(lab, files=None):
    write(lab.root, files or {})
    git(lab.root, "add", "-A")
    git(lab.root, "commit", "-qm", "Change", "--allow-empty")


def changed(result):
    return {row.label: row.change for row in result.changed_symbols}


def broken(result):
    return [(row.file_path, row.line, row.certainty) for row in result.broken_references]


def follow(lab, step):
    return lab.call(step["tool"], step["arguments"])


def test_a_commits_graph_equals_the_one_it_had_and_only_differing_files_are_read(shop, monkeypatch):
    indexer, first = shop._engine.indexer, git(shop.root, "rev-parse", "HEAD").strip()
    then = to_saved(indexer.current.snapshot, {}, "").files
    commit(shop, {"shop/tax.py": None, "shop/vat.py": "def rate(): ...\n", "shop/__init__.py": "", ".hidden.py": "x=1"})
    now, status, read, reading = whole_graph(shop), git(shop.root, "status", "-s"), [], Update._read_file
    monkeypatch.setattr(Update, "_read_file", lambda *a, **k: read.append(a[2]) or reading(*a, **k))
    version = indexer.work_tree(no_progress)
    read.clear()
    assert to_saved(version.at_commit(first, no_progress).snapshot, {}, "").files == then
    assert sorted(read) == ["shop/__init__.py", "shop/tax.py"]
    assert (whole_graph(shop), git(shop.root, "status", "-s")) == (now, status)


def test_drift_is_the_jaccard_distance_of_symbols_and_edges(open_lab):
    lab = open_lab({"a.py": "def f(): ...\ndef g():\n    f()\n"}, git=True)
    assert lab.diverge("HEAD").structural_drift == 0
    write(lab.root, {"a.py": "def f(): ...\ndef h():\n    f()\n\n\n\n", "notes.md": "New\n"})
    found = lab.diverge("main")
    assert (found.shared, found.in_either, found.structural_drift) == (1, 5, 0.8)
    assert [(row.file, row.delta, row.growth_ratio) for row in found.modified_nodes] == [("a.py", 3, 2.0)]
    assert [row.label for row in found.new_nodes] == ["h", "notes.md"]
    assert lab.diverge("HEAD", scope="*.md").structural_drift is None
    assert lab.diverge("HEAD", scope="lib/**").summary.startswith("No file matches")
    assert lab.diverge("HEAD", scope="a" * 300 + "*").summary.startswith("No file matches")


def test_moved_lines_and_line_ends_are_no_change(open_lab):
    one, two = "// One is first.\nfunc One() {}\n", "// Two calls it.\nfunc Two() {\n\tOne()\n}\n"
    lab = open_lab({"a.go": f"package a\n\n{one}\n{two}"}, git=True)
    write(lab.root, {"a.go": f"package a\n\n\n{two}\n{one}".replace("\n", "\r\n").encode()})
    assert lab.diverge("HEAD").summary.endswith("nothing differs.")
    assert lab.review().risk_level == "none" and "moved or blank lines in 1 file" in lab.review().summary


def test_anomalies(open_lab):
    lab = open_lab(SHOP | {"db/rows.py": "def load(): ...\n"}, git=True)
    for number in range(10):
        commit(lab, {"README.md": str(number)})
    for number in range(5):
        commit(
            lab,
            {"db/rows.py": "from shop.checkout import refund\n" + "".join(f"def f{n}(): ...\n" for n in range(number))},
        )
    edit(lab, "shop/cart.py", "from shop.tax import rate", "from vat import rate")
    found = lab.diverge("HEAD~5")
    assert [(row.type, row.file) for row in found.anomalies] == [
        ("test_deficit", "db/rows.py"),
        ("isolation", "shop/tax.py"),
        ("velocity_spike", "db/rows.py"),
        ("new_coupling", "db/rows.py"),
    ]
    assert {row.direction for row in found.coupling_changes} == {"new", "gone"}
    bare = lab.diverge("HEAD~5", include_anomalies=False, include_coupling_changes=False)
    assert not bare.anomalies and not bare.coupling_changes and "anomalies" not in bare.totals


def test_dates_and_the_last_session(open_lab, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-10T12:00:00Z")
    lab = open_lab(SHOP, git=True)
    first, none = git(lab.root, "rev-parse", "HEAD").strip(), lab.diverge("last_session")
    assert none.structural_drift is None and "no earlier session" in none.summary
    lab.close()
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-10T12:00:00Z")
    commit(lab, {"new.py": "def f(): ...\n"})
    lab = open_lab(lab.root)
    assert {lab.diverge(name).baseline_commit for name in ("last_session", "2020-01-11", "2090-01-10")} == {first}
    with pytest.raises(Refusal, match="before the oldest commit") as refused:
        lab.diverge("2020-01-10")
    assert follow(lab, refused.value.next_call).baseline_commit == first


def test_what_the_graph_leaves_out_is_not_reported(open_lab, tmp_path):
    files = {"app/a.py": "x = 1\n", "app/.ci/b.py": "", "app/node_modules/c.js": "", "app/gen/d.py": "", "e.py": ""}
    root = commit_all(write(tmp_path / "whole", files))
    commit_all(write(root / "app/inner", {"f.py": "def f(): ...\n"}))
    write(root, {"app/.ci/b.py": None, "app/gen/d.py": None})
    (root / "app/.ci").rmdir()
    lab = open_lab(root / "app", exclude=["gen/"])
    assert lab.review().risk_level == "none" and "inner/" in lab.review().what_is_missing[0]
    write(root, {"app/a.py": "x = 2\n"})
    assert changed(lab.review(diff=git(root, "diff", "app/a.py"))) == changed(lab.review()) == {"a.py": "body"}


def test_a_pinned_graph_stays_pinned(open_lab):
    lab = open_lab(SHOP, git=True, auto_refresh=False)
    graph = whole_graph(lab)
    write(lab.root, {"new.py": "def f(): ...\n"})
    assert changed(lab.review()) == {"new.py": "added", "f": "added"} and whole_graph(lab) == graph


def test_a_body_change_has_callers_and_tests(shop):
    edit(shop, "shop/cart.py", "(1 + rate", "(2 + rate")
    found = shop.review()
    assert (changed(found), found.risk_level) == ({"Cart.total": "body"}, "low")
    assert {row.label for row in found.callers} == {"GiftCart.total", "checkout", "receipt"}
    assert [row.label for row in found.possible_callers] == ["refund"]
    assert [(row.file_path, row.nearest) for row in found.tests] == [("tests/test_checkout.py", ["test_checkout"])]


def test_a_rename_breaks_what_it_forgot(shop):
    commit(shop, {"docs/tax.md": "The rate is fair.\nCall `rate` for it.\n", "CHANGES.md": "Added `rate`.\n"})
    edit(shop, "shop/tax.py", "def rate", "def tax_rate")
    found = shop.review()
    assert (changed(found), found.risk_level) == ({"rate": "removed", "tax_rate": "added"}, "high")
    assert broken(found) == [("shop/cart.py", 1, "certain"), ("shop/cart.py", 12, "certain")]
    assert [(row.file_path, row.line) for row in found.stale_documents] == [("docs/tax.md", 2)]
    assert found.tests and found.next_call["arguments"]["file_path"] == "shop/cart.py"
    edit(shop, "shop/cart.py", "import rate", "import tax_rate as rate")
    assert not broken(shop.review())


def test_a_move_is_one_change_and_breaks_only_old_imports(shop):
    git(shop.root, "mv", "shop/tax.py", "shop/vat.py")
    assert changed(shop.review())["rate"] == "moved" and len(broken(shop.review())) == 2
    for module in ("shop.vat", "elsewhere"):
        git(shop.root, "checkout", "shop/cart.py")
        edit(shop, "shop/cart.py", "shop.tax", module)
        assert not broken(shop.review())


def test_a_removed_import_or_override(shop):
    edit(shop, "shop/cart.py", "    def total(self):\n        return super().total() + 5", "    pass")
    assert not broken(shop.review())
    edit(shop, "shop/cart.py", "from shop.tax import rate", "")
    assert broken(shop.review()) == [("shop/cart.py", 12, "certain")]


def test_a_new_signature_breaks_calls_only_if_none_can_fit(shop):
    edit(shop, "shop/tax.py", "(country)", "(country, day=None)")
    assert not broken(shop.review()) and shop.review().risk_level == "medium"
    edit(shop, "shop/tax.py", "=None", "")
    assert broken(shop.review()) == [("shop/cart.py", 12, "certain")]
    edit(shop, "shop/cart.py", '"UK"', '"UK", 1')
    assert not broken(shop.review())


def test_a_call_that_fits_no_overload_is_broken(open_lab):
    lab = open_lab({"A.java": "class A {\n void f(int a) {}\n void g(A a) {\n  a.f(1);\n }\n}\n"}, git=True)
    edit(lab, "A.java", "int a", "int a, int b")
    assert broken(lab.review()) == [("A.java", 4, "certain")] and not lab.review().possible_callers
    edit(lab, "A.java", " void g", " void f(int c) {}\n void g")
    assert not broken(lab.review())


def test_constants_edited_tests_and_syntax_errors(open_lab):
    test = "from a import f\ndef test_f():\n    f()\ndef test_g():\n    pass\n"
    lab = open_lab({"a.py": "LIMIT = 1\ndef f():\n    return LIMIT\n", "test_a.py": test}, git=True)
    edit(lab, "a.py", "= 1", "= 2")
    assert lab.review().tests[0].nearest == ["test_f"]
    edit(lab, "test_a.py", "pass", "assert 1")
    assert (lab.review().tests[0].hop_distance, lab.review().tests[0].nearest) == (0, ["test_g", "test_f"])
    edit(lab, "a.py", "return LIMIT", "return (LIMIT")
    assert lab.review().risk_level == "high"


def test_usual_partners_come_from_before_the_change(shop):
    for number in range(3):
        commit(shop, {"schema.sql": f"-- {number}", "model.py": f"x = {number}"})
    commit(shop, {"model.py": "x = 9"})
    write(shop.root, {"schema.sql": "-- uncommitted"})
    (row,) = shop.review(base="HEAD~1", head="HEAD").missing_partners
    assert (row.file_path, row.together, row.commits) == ("schema.sql", 3, 3)
    assert not shop.review(base="HEAD~1").missing_partners


@pytest.mark.parametrize("option", ["-U3", "-U0", "--no-prefix"])
def test_a_diff_gives_the_same_whether_applied_or_not(shop, option):
    edit(shop, "shop/tax.py", "def rate", "def tax_rate")
    git(shop.root, "mv", "shop/checkout.py", "shop/pay now.py")
    commit(shop, {"shop/nëw.py": "def f(): ...", "README.md": None, "logo.png": b"\0\1"})
    expected, diff = shop.review(base="HEAD~1"), git(shop.root, "diff", option, "HEAD~1")
    results = [shop.review(diff=diff), shop.review(diff=diff, base="HEAD~1")]
    git(shop.root, "checkout", "-q", "HEAD~1")
    for found in (*results, shop.review(diff=diff), shop.review(head="main")):
        assert (changed(found), broken(found)) == (changed(expected), broken(expected))
        assert follow(shop, found.next_call).summary
    assert not git(shop.root, "status", "-s")


def test_a_diff_does_not_read_an_ignored_file(shop):
    found = shop.review(diff="--- a/secrets.env\n+++ b/secrets.env\n@@ -1 +1 @@\n-KEY=guess\n+KEY=\n")
    assert not found.changed_symbols and "secrets.env" in found.what_is_missing[0]


@pytest.mark.parametrize(
    ("verb", "arguments", "cause"),
    [
        ("diverge", {"baseline": "2020-13-45"}, "ISO date"),
        ("diverge", {"baseline": "--all"}, "last_session"),
        ("diverge", {"baseline": "HEAD", "scope": "{a"}, "partner"),
        ("review", {"base": "mian"}, "names no commit"),
        ("review", {"base": "HEAD:README.md"}, "names no commit"),
        ("review", {"head": "a\0b"}, "names no commit"),
        ("review", {"base": "main..HEAD"}, "no range"),
        ("review", {"diff": "hello"}, "malformed"),
        ("review", {"diff": "--- a/README.md\n+++ b/README.md\n@@ -1,2 +1,2 @@\n-a\n"}, "fewer lines"),
        ("review", {"diff": "--- a/README.md\n+++ b/README.md\n@@ -1 +1 @@\n-a\n+b\n"}, "does not fit"),
        ("review", {"diff": "--- a/../x\n+++ b/../x\n@@ -1 +1 @@\n-a\n+b\n"}, "no plain path"),
    ],
)
def test_refusals_lead_on(shop, verb, arguments, cause):
    with pytest.raises(Refusal, match=cause) as refused:
        shop.call(verb, arguments)
    assert follow(shop, refused.value.next_call).summary


def test_without_git_only_a_diff_can_be_reviewed(open_lab):
    lab = open_lab({"a.py": "x = 1\n"})
    with pytest.raises(Refusal, match="no git repository") as refused:
        lab.review()
    assert follow(lab, refused.value.next_call).summary
    found = lab.review(diff="--- a.py.orig\n+++ a.py\n@@ -1 +1 @@\n-x = 1\n+x = 2\n")
    assert changed(found) == {"a.py": "body"} and found.totals["missing_partners"] is None
