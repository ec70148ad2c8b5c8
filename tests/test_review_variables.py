"""`review` of what the graph has no nodes or edges for: variables, and calls through outside types."""

import pytest
from repos import git, write

from m1nd_lab.analysis.variables import declared

SETTINGS = 'LIMIT = 3\nlogger = make(\n    name="x",\n)\n\ndef cap(n):\n    return min(n, LIMIT)  # LIMIT\n'
APP = {
    "README.md": "Set `LIMIT`.\n",
    "app/settings.py": SETTINGS,
    "app/direct.py": "from app.settings import LIMIT\n\ndef f():\n    return f'{LIMIT}'\n",
    "app/dotted.py": "from app import settings\n\ndef g():\n    return settings.LIMIT\n",
    "app/own.py": "from app.settings import cap\nLIMIT = 9\nlogger = 1\n\ndef h():\n    return cap(LIMIT), logger\n",
    "app/prose.py": 'from app.settings import cap\n\ndef i(job):\n    """\n    LIMIT\n    """\n    return job.logger\n',
}
WRITER = """
    package web

    import "net/http"

    type Writer interface {
        http.Flusher
    }

    type writer struct{}

    func (w *writer) Flush() {}

    func Stream(w Writer) {
        w.Flush()
    }
"""


def broken(result):
    return [(row.file_path, row.line, row.certainty) for row in result.broken_references]


def test_a_removed_constant_breaks_its_users(open_lab):
    lab = open_lab(APP, git=True)
    write(lab.root, {"app/settings.py": "\n" * 5 + SETTINGS.partition("\n\n")[2]})
    found = lab.review()
    assert broken(found) == [
        ("app/direct.py", 1, "certain"), ("app/settings.py", 7, "certain"), ("app/direct.py", 4, "possible"),
        ("app/dotted.py", 4, "possible"),
    ]  # fmt: skip
    assert [(row.label, row.kind) for row in found.changed_symbols[:2]] == [
        ("LIMIT", "variable"),
        ("logger", "variable"),
    ]
    assert found.summary.startswith("High risk: 3 changes in 1 file") and len(found.changed_symbols) == 3
    assert [row.file_path for row in found.stale_documents] == ["README.md"]


def test_a_constant_that_moved_and_is_passed_on_breaks_nothing(open_lab):
    lab = open_lab(APP, git=True)
    passed_on = SETTINGS.replace("LIMIT = 3", "from app.limits import (\n    LIMIT,\n)")
    write(lab.root, {"app/settings.py": passed_on, "app/limits.py": "LIMIT = 3\n"})
    assert not broken(lab.review())


def test_a_constant_of_a_class(open_lab):
    limits = "package p;\npublic class Limits {\n  public static final int MAX = 1;\n}\n"
    user = "package p;\nclass User {\n  int f() { return Limits.MAX; }\n}\n"
    lab = open_lab({"p/Limits.java": limits, "p/User.java": user}, git=True)
    write(lab.root, {"p/Limits.java": limits.replace("MAX", "MOST")})
    assert broken(lab.review()) == [("p/User.java", 3, "possible")]


@pytest.mark.parametrize(
    ("language", "text", "names"),
    [
        ("python", 'A, B = 1, 2\nc: list[int] = f(\n  d=1,\n)\n"""\ne = 1\n"""\nif g == 1: pass\nh.i = 2', "A B c"),
        ("go", "const (\n\tA int = iota\n\tB\n)\nvar c, d = `\nvar e = 1\n`, 2\nvar f T", "A B c d f"),
        ("typescript", "export const A: T = {\n  b: c => 1,\n};\n/*\nlet d = 1\n*/\nlet e = 1", "A e"),
        ("c", "#define A 1\nstatic const char *b[] = {0};", "A b"),
        ("rust", 'pub(crate) static mut A: &\'static str = "";', "A"),
    ],
)
def test_declarations(language, text, names):
    assert list(declared(enumerate(text.split("\n"), 1), language)) == names.split()


def test_a_call_through_an_embedded_outside_interface(open_lab):
    lab = open_lab({"go.mod": "module web\n", "web.go": WRITER}, git=True)
    assert [row.label for row in lab.counterfactual(["writer.Flush"]).possible_references] == ["Stream"]
    assert lab.hypothesize("Stream never calls writer.Flush").verdict == "inconclusive"
    write(lab.root, {"web.go": WRITER.replace("func (w *writer) Flush() {}", "")})
    assert broken(lab.review()) == [("web.go", 14, "possible")]


def test_the_next_call_is_about_the_change(open_lab):
    lab = open_lab({"a.py": "def f(): ...\n", "b.py": "def g(): ...\n"}, git=True)
    assert lab.review().next_call["tool"] == "help"
    git(lab.root, "rm", "-q", "b.py")
    assert 'next: search {"query":"g"' in str(lab.review())


def test_an_untyped_call_may_break_though_another_class_keeps_the_name(open_lab):
    classes = "class Rows:\n    def duplicate(self): ...\n\n\nclass Form:\n    def duplicate(self): ...\n"
    lab = open_lab({"m.py": classes, "use.py": "def use(thing):\n    return thing.duplicate()\n"}, git=True)
    write(lab.root, {"m.py": classes.replace("duplicate", "copy", 1)})
    assert [(use.file_path, use.line, use.certainty) for use in lab.review().broken_references] == [
        ("use.py", 2, "possible")
    ]


def test_a_call_that_was_mended_before_its_signature_is_not_broken(open_lab):
    lab = open_lab({"m.py": "def f(a): ...\n", "use.py": "from m import f\n\nf(1, 2)\nf(1)\n"}, git=True)
    write(lab.root, {"m.py": "def f(a, b): ...\n"})
    assert [use.line for use in lab.review().broken_references] == [4]
