"""Breakage that loses no edge and that a lenient parser lets through: in verdicts, alerts and moves."""

from repos import write

FOO = "def foo(x):\n    return 1\n"
FILES = {
    "a.py": FOO, "b.py": "from a import foo\nfoo(1)\n", "k.py": "from a import foo\nfoo(\n    x=1,\n)\n",
    "p/__init__.py": "from .m import *\n", "p/m.py": "LIMIT = 1\n", "old.py": "print(missing)\n",
    "j.mjs": "export const one = 1\n",
}  # fmt: skip
VERDICTS = [
    ("n.py", "return 1\n", "BROKEN", "syntax"),
    ("n.py", "def f(x):\n    await x\n", "BROKEN", "syntax"),
    ("n.py", "def f():\n    break\n", "BROKEN", "syntax"),
    ("n.py", "# coding: nope\n", "BROKEN", "syntax"),
    ("tool", "#!/usr/bin/env python\nreturn\n", "BROKEN", "syntax"),
    ("c.yaml", "a: [\n", "RISKY", "Syntax was not checked for: c.yaml"),
    ("n.py", "from a import fooo\n", "BROKEN", "n.py:1"),
    ("b.py", "x = 1\nfoo(x)\n", "BROKEN", "b.py:2"),
    ("n.py", "import a\na.foo(1, 2)\n", "BROKEN", "n.py:2"),
    ("n.py", "import a\na.fooo(1)\n", "RISKY", "n.py:2"),
    ("n.py", "import p.nope\n", "RISKY", "n.py:1"),
    ("n.mjs", "import { two } from './j.mjs'\n", "RISKY", "n.mjs:1"),
    ("a.py", FOO.replace("(x", "(*, x"), "BROKEN", "references: b.py:2."),
    ("a.py", FOO.replace("(x", "(y"), "BROKEN", "references: k.py:2."),
    ("old.py", "print(missing, 2)\n", "SAFE", ""),
    (
        "n.py",
        "try:\n    from a import no\nexcept Exception:\n    pass\ntry:\n    long\nexcept:\n    pass\n",
        "SAFE",
        "",
    ),
    ("n.py", "from contextlib import suppress\nwith suppress(ImportError):\n    from a import no\n", "SAFE", ""),
    ("n.py", "try:\n    print(typo)\nexcept Exception:\n    pass\n", "BROKEN", "n.py:2"),
    (
        "n.py",
        "from p import LIMIT, m\ntry:\n    from a import no\nexcept ImportError:\n    m.LIMIT\n",
        "SAFE",
        "",
    ),
]


def test_a_verdict_is_safe_only_for_what_was_checked(open_lab):
    lab = open_lab(FILES)
    for path, content, verdict, reason in VERDICTS:
        result = lab.apply_batch([{"file_path": path, "new_content": content}], verify=True)
        reasons = [said for said in result.verification.reasons if not said.startswith("No test or compiler ran")]
        found = "SAFE" if reasons[0].startswith("The code parses") else result.verification.verdict
        assert (found, reason in reasons[0]) == (verdict, True), content
        lab.undo(result.batch_id)
    assert lab.edit_preview("c.yaml", "a: [\n").proof_state == "proving"


def test_a_use_that_may_still_be_answered_is_not_surely_broken(open_lab):
    method, user = "class A:\n    def f(self): pass\n", "from {} import A\nA().f()\n"
    unbound = "class B:\n    def m(self, a{}): pass\nclass C(B):\n    def n(self): B.m(self, 1)\n"
    php, rust = "<?php\nfunction f($a{}) {{}}\nf(1, 2);\n", "pub struct S;\npub fn g() { S::default(); }\n"
    edits = {
        "sure.py": (method, "class A: pass\n"),
        "any.py": (method, "class A:\n    def __getattr__(self, name): pass\n"),
        "field.py": (method, "class A:\n    def __init__(self): self.f = print\n"),
        "lazy.py": ("def one(): pass\n", "def __getattr__(name): pass\n"),
        "extra.py": ("def two(): pass\n", ""),
        "unbound.py": (unbound.format(", b=0"), unbound.format("")),
        "a.php": (php.format(", $b"), php.format("")),
        "a.go": ("package p\nfunc F() {}\n", "package p\n"),
        "b.go": ("package p\n", "package p\nvar F = func() {}\n"),
        "a.js": ("export function j() {}\n", 'export * from "lib"\n'),
        "A.java": ('class A { public String toString() { return ""; } }\n', "class A {}\n"),
        "lib.rs": (rust + "impl S { pub fn default() {} }\n", f"#[derive(Default)]\n{rust}"),
    }
    users = {f"use_{name}.py": user.format(name) for name in ("sure", "any", "field")} | {
        "use.py": "from lazy import one\ntry:\n    from extra import two\nexcept ImportError:\n    pass\n",
        "use.go": "package p\nfunc G() { F() }\n",
        "use.js": 'import { j } from "./a.js"\n',
        "Use.java": "class Use { void g(A a) { a.toString(); } }\n",
    }
    lab = open_lab(users | {path: before for path, (before, _) in edits.items()}, git=True)
    write(lab.root, {path: after for path, (_, after) in edits.items()})
    broken = lab.review().broken_references
    assert [use.file_path for use in broken if use.certainty == "certain"] == ["use_sure.py"]
    assert {use.file_path for use in broken} == {*users, "a.php", "lib.rs"}


def test_the_daemon_is_as_strict_and_keeps_an_alert_that_is_still_true(open_lab):
    lab = open_lab({"a.py": FOO, "b.py": FILES["b.py"], "old.py": "return\n"})
    lab.daemon_start(poll_interval_ms=3_600_000)

    def after(text, path="a.py"):
        write(lab.root, {path: text})
        return [(alert.kind, alert.severity) for alert in lab.alerts_list()]

    for text in ("def foo(x):\nreturn 1\n", 'def foo(x):\n    print "a"\n', "def foo(x):\n    break\n"):
        assert after(text) == after(f"{text}# More.\n", "other.md") == [("syntax_error", "error")]
        assert after('print "b"\ndef foo(x): ...\n') == [("syntax_error", "error")]
        assert after(FOO) == []
    assert after("return 2\n", "old.py") == []
    assert after(FOO.replace("(x", "(x, y")) == after(FOO.replace("(x", "(*, x")) == [("broken_reference", "error")]
    assert after("from a import foo\nfoo(x=1)\n", "b.py") == []


def test_a_move_names_what_it_may_change_as_modules_load(open_lab):
    lab = open_lab({
        "env.py": 'import os\nos.environ["Q"] = "1"\n_Q = os.environ.get("Q")\ndef f(): return _Q\n',
        "path.py": 'import sys\nsys.path.insert(0, "lib")\nimport z\ndef f(): return z.X\n',
        "plain.py": "def f(x: int = 1): return x\n", "user.py": "from plain import f\n",
        "script.py": "import sys\nprint(sys.argv[1])\n", "lazy.py": "from __future__ import annotations\n",
        "guarded.py": 'if __name__ == "__main__":\n    print(1)\n', ".gitignore": "local.py\n",
    }, git=True)  # fmt: skip
    for source, dest, warning in [
        ("env.py", "guarded.py", '_Q may depend on `os.environ["Q"] = "1"`'),
        ("path.py", "guarded.py", "z may depend on `sys.path.insert"),
        ("plain.py", "script.py", "script.py runs `print(sys.argv[1])` when imported"),
        ("plain.py", "lazy.py", "annotations become strings"),
    ]:
        result = lab.transplant_preview("f", source, dest)
        assert (result.proof_state, warning in result.what_is_missing[0]) == ("proving", True)
    assert lab.transplant_preview("f", "plain.py", "guarded.py").proof_state == "ready_to_edit"
    write(lab.root, {"local.py": "from plain import f\n"})
    result = lab.transplant_preview("f", "plain.py", "guarded.py")
    assert (result.proof_state, "Git-ignored" in result.what_is_missing[0]) == ("proving", True)
