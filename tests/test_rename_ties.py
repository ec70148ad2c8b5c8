"""rename: ties to a name that no edge shows, and changes between a preview and its commit."""

import pytest
from repos import write

from m1nd_lab import Refusal

LOAD = "def load():\n    return 1\n"


def test_a_name_that_is_taken_in_a_way_that_keeps_the_edges_is_refused(open_lab):
    lab = open_lab({
        "a.py": f"{LOAD}x = [prin for prin in ()]\n",
        "main.py": "from os.path import *\nfrom a import *\nprint(load(), max(1, 2), join('a'))\n",
        "p/__init__.py": "from .b import *\ndef fetch(): ...\n", "p/b.py": "def get(): ...\n", "p/util.py": "",
        "p/sub/c.py": "",
    })  # fmt: skip
    for symbol, name in [("load", "max"), ("load", "join"), ("fetch", "util"), ("fetch", "sub"), ("get", "util")]:
        with pytest.raises(Refusal) as refused:
            lab.rename(symbol, name)
        assert refused.value.code == "name_clash"
    result = lab.rename("load", "prin")
    assert (result.sites_rewritten, result.proof_state) == (2, "ready_to_edit")


def test_a_name_that_a_protocol_a_runner_or_a_wildcard_may_need_is_a_doubt(open_lab):
    lab = open_lab({
        "w.py": "class W:\n    def write(self, s): ...\n    def put(self): ...\nW().write(1)\nW().put()\n",
        "test_a.py": "def test_a(): ...\ndef helper(): test_a()\nhelper()\n",
        "i.mjs": "class It { next() {} }\nnew It().next()\n",
        "a.py": LOAD, "late.py": "from a import *\nfrom math import *\nload()\n",
    })  # fmt: skip
    for symbol, name, doubt in [
        ("W.write", "out", "write belongs to a standard protocol"),
        ("W.put", "close", "close belongs to a standard protocol"),
        ("It.next", "step", "next belongs to a standard protocol"),
        ("test_a.py:1", "check_a", "runner finds test_a"),
        ("helper", "test_helper", "runner would pick up"),
        ("load", "floor", "late.py:2 may bring another floor"),
    ]:
        result = lab.rename(symbol, name)
        assert (result.proof_state, doubt in " ".join(result.what_is_missing)) == ("proving", True), symbol
    assert lab.rename("test_a.py:1", "test_b").proof_state == "ready_to_edit"


def test_a_binding_from_a_dynamic_import_is_rewritten_with_its_uses(open_lab):
    user = 'const {foo} = await import("./a.mjs")\nfoo()\n'
    others = 'const {foo: own} = await import("./a.mjs")\nown()\n'
    lab = open_lab({"a.mjs": "export function foo() {}\n", "m.mjs": user, "n.mjs": others})
    lab.edit_commit(lab.rename("foo", "bar").preview_id, confirm=True)
    assert [(lab.root / name).read_text() for name in ("m.mjs", "n.mjs")] == [
        text.replace("foo", "bar") for text in (user, others)
    ]


def test_scripts_count_as_code_and_ignored_code_as_unsearched(open_lab):
    files = {"a.py": f"{LOAD}def save(): load()\nsave()\n", "bin/tool": "#!/usr/bin/env python\nfrom a import load\n"}
    lab = open_lab(files | {".gitignore": "local.py\n"}, git=True)
    assert [site.kind for site in lab.rename("load", "fetch").possible_sites] == ["code"]
    result = lab.rename("save", "keep")
    assert (result.proof_state, result.what_is_missing) == ("ready_to_edit", [])
    write(lab.root, {"local.py": "from a import save\n"})
    result = lab.rename("save", "keep")
    assert result.what_is_missing == ["Git-ignored files were not searched, and may hold code."]
    assert result.proof_state == "proving"


def test_a_commit_is_refused_if_the_name_has_a_new_user(open_lab):
    lab = open_lab({"a.py": f"{LOAD}load()\n"})
    preview = lab.rename("load", "fetch")
    for user in ("from a import load\n", "def f(x):\n    x.load()\n", "from a import *\nfetch()\n"):
        write(lab.root, {"c.py": user})
        with pytest.raises(Refusal, match=r"Since the preview.*c\.py") as refused:
            lab.edit_commit(preview.preview_id, confirm=True)
        assert (refused.value.code, refused.value.next_call["tool"]) == ("source_modified", "rename")
    write(lab.root, {"c.py": "x = 1\n"})
    assert lab.edit_commit(preview.preview_id, confirm=True).batch_id


def test_a_moved_file_keeps_its_permissions_and_a_second_undo_says_why_not(open_lab):
    lab = open_lab({"Cart.java": "public class Cart {}\n"})
    (lab.root / "Cart.java").chmod(0o750)
    written = lab.edit_commit(lab.rename("Cart.java:1", "Basket").preview_id, confirm=True)
    assert (lab.root / "Basket.java").stat().st_mode & 0o777 == 0o750
    undone = lab.undo(written.batch_id)
    assert (lab.root / "Cart.java").stat().st_mode & 0o777 == 0o750
    with pytest.raises(Refusal, match=f"already undone, by {undone.batch_id}"):
        lab.undo(written.batch_id)
    with pytest.raises(Refusal, match="shorter name"):
        lab.apply("x" * 300, "1")
