"""Files as they really are."""

import os
import unicodedata

import pytest
from reports import problems, skipped
from repos import SHOP, edges, git, notebook, write

from m1nd_lab import Lab, Refusal
from m1nd_lab.source.roles import role_of

USE = "# déjà vu\nfrom lib import total\n\ndef pay():\n    return total()\n"
LIB = {"lib.py": "def total(): pass\n"}
SAVED_AS = {
    "utf-8 with a mark": USE.encode("utf-8-sig"),
    "crlf": USE.replace("\n", "\r\n").encode(),
    "cr": USE.replace("\n", "\r").encode(),
    "utf-16": USE.encode("utf-16"),
    "utf-16 without a mark": USE.encode("utf-16-le"),
    "utf-32": USE.encode("utf-32"),
    "cp1252": USE.encode("cp1252"),
    "utf-8 with a pasted byte": USE.encode().replace("é".encode(), b"\xe9"),
    "ended by ctrl-z": USE.encode() + b"\x1a",
}


@pytest.mark.parametrize("data", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(open_lab, data):
    lab = open_lab(LIB | {"données 中文/use.py": data})
    assert edges(lab) == {"pay > total"}
    assert [line.text for line in lab.view("données 中文/use.py")] == USE.splitlines()
    assert lab.search("DÉJÀ")[0].line_number == 1


def test_a_coding_comment_is_honoured(open_lab):
    lab = open_lab({"m.py": "# coding: koi8-r\n# привет\n".encode("koi8-r")})
    assert lab.search("привет").total_matches == 1


@pytest.mark.parametrize(
    ("encoding", "comment"),
    [
        ("cp932", "注文の合計金額を計算して、画面に表示します。税金は含まれていません。"),
        ("gb18030", "计算订单的总金额，并且在页面上显示出来。这个金额不包括税和运费，如果没有商品就返回零。"),
        ("cp1251", "Считает общую сумму заказа и показывает её на экране. Налоги в сумму не входят."),
    ],
)
def test_an_undeclared_script_is_guessed_and_the_guess_is_stated(open_lab, encoding, comment):
    source = f'class A {{ String f() {{ return "{comment}"; }} void g() {{ f(); }} }}'
    lab = open_lab({"A.java": source.encode(encoding)})
    assert edges(lab) == {"A.g > A.f"} and lab.search(comment).total_matches == 1
    assert problems(lab) == {"A.java": f"not UTF-8, and read as {encoding} by a guess"}


def test_text_is_told_from_binary_by_more_than_a_zero(open_lab):
    files = {
        "zero.js": b'function split(text) { return text.split("\0"); }',
        "wide.py": "def f(): pass  # 计算订单的总金额\n".encode("utf-16-be"),
        "video.ts": b"G@\0\x10\0\0\xb0" * 99,
        "packed.bin": bytes(range(1, 256)),
    }
    lab = open_lab(files)
    assert set(lab.nodes().name) == {"zero.js", "split", "wide.py", "f"}
    assert skipped(lab) == {"video.ts": "binary content", "packed.bin": "binary content"}


def test_a_name_is_found_however_its_accents_are_composed(open_lab):
    cafe, prive = (unicodedata.normalize("NFD", name) for name in ("café", "privé"))
    lab = open_lab({f"{cafe}/{cafe}.py": "def f(): pass", f"{prive}/key.py": ""}, exclude=["privé/"])
    assert set(lab.nodes().file_path) == {f"{cafe}/{cafe}.py"}
    assert [line.text for line in lab.view("café/café.py")] == ["def f(): pass"]
    assert lab.search("def", scope="café").total_matches == len(list(lab.glob("café/*"))) == 1
    assert lab.impact("café.py:1").summary == lab.impact("f").summary
    with pytest.raises(Refusal) as refused:
        lab.as_agent("a").view("privé/key.py")
    assert refused.value.code == "generic_action_authority_required"


def test_folders_may_nest_deeper_than_pythons_stack(open_lab, tmp_path):
    folders = [write(tmp_path / "deep", LIB)]
    for _ in range(1100):
        folders.append(folders[-1] / "d")
        folders[-1].mkdir()
    (folders[-1] / "use.py").write_bytes(USE.encode())
    try:
        assert edges(open_lab(folders[0])) == {"pay > total"}
    finally:  # Before Python 3.13, `rmtree` is recursive.
        (folders[-1] / "use.py").unlink()
        for folder in reversed(folders[1:]):
            folder.rmdir()


def test_links_are_listed_and_never_followed(open_lab, tmp_path):
    root = write(tmp_path / "project", {"pkg/lib.py": ""})
    links = {"a": "b", "b": "a", "pkg/up": "..", "alias.py": "pkg/lib.py", "dangling": "nowhere"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    lab = open_lab(root)
    assert set(lab.nodes().file_path) == {"pkg/lib.py"} and skipped(lab) == dict.fromkeys(links, "symbolic link")
    with pytest.raises(Refusal):
        lab.view("a")


@pytest.mark.parametrize(
    ("role", "paths"),
    [
        ("test", "core/src/test/java/a/FooTest.java app/src/androidTest/Foo.kt flat/FooTest.java a/FooSpec.scala"),
        ("test", "a/b_test.go a/b.spec.ts a/b.test-d.ts a/b.e2e-spec.ts packages/a/test/b.ts a/b_unittest.cc"),
        ("test", "src/Foo.Tests/A.cs Foo.UnitTests/A.cs Foo.Test/A.cs Tests/A/B.swift AppUITests/A.swift"),
        ("test", "spec/helper.rb gems/a/spec/b.rb a/b_spec.rb tokio/benches/copy.rs app/tests.py"),
        ("fixture", "a/testdata/b.go src/testFixtures/java/A.java"),
        ("product", "src/main/java/org/test/A.java src/main/java/stat/ChiSquareTest.java"),
        ("product", "src/main/java/com/example/A.java tensor_spec.py pod_spec.go"),
        ("product", "Contest.java KeySpec.java Latest/A.cs Contests/A.cs django/test/client.py"),
        ("example", "examples/shop/src/main/java/A.java benchmarks/a.py _examples/rest/main.go"),
    ],
)
def test_a_path_tells_a_files_role(role, paths):
    assert {path: role_of(path) for path in paths.split()} == dict.fromkeys(paths.split(), role)


@pytest.mark.parametrize("with_git", [True, False])
def test_each_skipped_entry_has_its_reason(open_lab, tmp_path, with_git):
    root = write(
        tmp_path / "project",
        LIB
        | {
            "web/.gitignore": "/gen\n*.log\n!keep.log\n",
            "web/gen/out.py": "",
            "web/a.log": "",
            "web/keep.log": "",
            "node_modules/x/index.js": "",
            "env/pyvenv.cfg": "",
            "logo.png": b"\x89PNG\0\0\0\r",
            "bad.ipynb": "{",
            "docs/index.md": "",
        },
    )
    (root / "loop").symlink_to(".")
    lab = open_lab(root, git=with_git, exclude=["docs/"])
    os.mkfifo(root / "pipe")
    reasons = {note.file_path: note.reason.partition(":")[0] for note in lab.ingest(root).skipped}
    assert set(lab.nodes().file_path) == {"lib.py", "web/keep.log"}
    assert reasons == {
        "web/.gitignore": "dotfile",
        "web/gen/": "git-ignored",
        "web/a.log": "git-ignored",
        "node_modules/": "dependencies or build output",
        "env/": "virtual environment",
        "logo.png": "binary content",
        "bad.ipynb": "not a valid notebook",
        "docs/": "matches exclude",
        "loop": "symbolic link",
        "pipe": "not a regular file",
    }


def test_a_folder_that_its_repository_ignores_can_still_be_opened(open_lab):
    outer = open_lab({".gitignore": "vendor/\n", "a.py": "", "vendor/pkg/m.py": "def f(): pass"}, git=True)
    assert set(open_lab(outer.root / "vendor/pkg").nodes().file_path) == {"m.py"}


def test_the_repository_cannot_make_git_run_its_code(open_lab, tmp_path):
    root = open_lab(LIB, git=True).root
    git(root, "config", "core.fsmonitor", f"touch {tmp_path / 'ran'}")
    assert open_lab(root).health().git.branch == "main"
    assert not (tmp_path / "ran").exists()


def test_a_notebook_in_another_language_is_only_text(open_lab):
    lab = open_lab({"w.ipynb": notebook("f[x_] := g[x]", language="Wolfram")})
    assert [(row.language, row.level) for row in lab.health().coverage] == [("wolfram", "text")]


def test_a_cell_of_an_unknown_type_is_named(open_lab):
    lab = open_lab({"n.ipynb": notebook("def f(): pass", "# Next").replace(b"markdown", b"Code")})
    assert set(lab.nodes().name) == {"n.ipynb", "f"}
    assert problems(lab) == {"n.ipynb": "cell 2 has the unknown type 'Code', and is not read"}


def test_a_read_only_repository_opens_and_is_not_written(open_lab, tmp_path):
    root = write(tmp_path / "frozen", SHOP)
    paths = sorted([root, *root.rglob("*")])
    before = [(path, path.stat().st_mtime_ns) for path in paths]
    for path in paths:
        path.chmod(0o555)
    assert open_lab(root).impact("rate").direct_dependents == 2
    assert [(path, path.stat().st_mtime_ns) for path in sorted([root, *root.rglob("*")])] == before
    for path in paths:
        path.chmod(0o755)


def test_a_missing_path_and_a_file_name_the_folder_that_works(tmp_path):
    root = write(tmp_path / "project", LIB)
    for path, code in ((tmp_path / "projcet", "path_not_found"), (root / "lib.py", "not_a_folder")):
        with pytest.raises(Refusal) as refused:
            Lab(path)
        assert (refused.value.code, refused.value.next_call["arguments"]) == (code, {"path": str(root)})
        assert f"Lab({str(root)!r})" in refused.value._render_traceback_()[-1]


def test_an_empty_folder_says_so_and_fills_by_itself(open_lab, tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.warns(UserWarning, match="holds no files"):
        lab = open_lab(tmp_path / "empty")
    with pytest.raises(Refusal, match="holds no files") as refused:
        lab.seek("anything")
    assert (refused.value.code, lab.health().status) == ("needs_ingest", "empty")
    write(lab.root, LIB)
    assert lab.seek("total")[0].label == "total"


def test_a_state_folder_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Refusal, match="M1ND_STATE_DIR"):
        Lab(None, state_dir=tmp_path / "file" / "state")


def test_state_inside_the_repository_is_neither_indexed_nor_readable(open_lab, tmp_path):
    root = write(tmp_path / "project", LIB)
    lab = open_lab(root, state_dir=root / "state")
    lab.serve()
    assert set(lab.nodes().file_path) == {"lib.py"}
    with pytest.raises(Refusal) as refused:
        lab.as_agent("a").view(next((root / "state/run").glob("server-*")))
    assert refused.value.code == "protected_state"
