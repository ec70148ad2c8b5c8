"""`trace`, on what failing programs really print."""

import json
import os
import runpy
import shutil
import subprocess
import sys

import pytest
from crashes import GO, GO_PANIC, JAVA, JAVA_EXCEPTION, RUST, RUST_PANIC
from repos import git, notebook, write

from m1nd_lab import Refusal
from m1nd_lab.analysis.tracebacks.reading import LONGEST_LINE, read_traceback

APP = {
    "app/__init__.py": "",
    "app/decoder.py": """
        import json


        def decode(text):
            return json.loads(text)
    """,
    "app/tax.py": """
        RATES = {"UK": 0.2}


        def rate(country):
            return RATES[country]
    """,
    "app/cart.py": """
        from app.tax import rate


        class Cart:
            def total(self, country):
                return sum(price * rate(country) for price in [1])


        class Gift:
            def total(self, country):
                return 5
    """,
    "app/orders.py": """
        from app.cart import Cart
        from app.decoder import decode


        def pay():
            try:
                return Cart().total("FR")
            except KeyError as error:
                raise RuntimeError("cannot <b>pay</b>") from error


        def apologise():
            return 1 / 0


        def recover():
            try:
                pay()
            except RuntimeError:
                apologise()


        def batch():
            errors = []
            for job in (pay, lambda: decode("{")):
                try:
                    job()
                except Exception as error:
                    errors.append(error)
            raise ExceptionGroup("two jobs", errors)
    """,
    "main.py": """
        import sys

        from app import orders

        getattr(orders, sys.argv[1])()
    """,
    "tests/test_app.py": """
        from app.orders import pay
        from app.tax import rate


        def test_pay():
            pay()


        def test_rate():
            assert rate("UK") == 1
    """,
}
WEB = {
    "package.json": '{"name": "web"}',
    "src/cart.mjs": """
        export class Cart {
          constructor(items) {
            this.prices = items.map((item) => price(item));
          }
        }

        function price(item) {
          return item.cost.net;
        }
    """,
    "src/main.mjs": """
        import { Cart } from "./cart.mjs";

        async function checkout() {
          try {
            new Cart([{}]);
          } catch (cause) {
            throw process.argv[2] ? new AggregateError([cause], "all failed") : new Error("no checkout", { cause });
          }
        }
        await checkout();
    """,
}
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs node")


def printed(folder, *command):
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "IPYTHONDIR": str(folder.parent / "ipython")}
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, env=environment)
    return done.stdout + done.stderr


def places(result):
    return [(row.label, row.line) for row in result.suspects]


@pytest.fixture
def elsewhere(tmp_path):
    """The programs run in another folder than the one that the lab reads."""
    return write(tmp_path / "else where", APP | WEB)


@pytest.fixture
def crash(elsewhere):
    return lambda job: printed(elsewhere, sys.executable, "main.py", job)


def test_the_root_cause_comes_first(open_lab, crash):
    lab = open_lab(APP, git=True)
    result = lab.trace(crash("pay"))
    assert (result.language_detected, result.error_type) == ("python", "RuntimeError")
    assert places(result)[:2] == [("rate", 5), ("Cart.total", 6)]
    assert [row.label for row in result.causal_chain] == ["pay", "Cart.total", "rate"]
    assert result.frames_parsed == result.frames_mapped == 6
    assert result.suspects[0].related_callers[0] == "file::app/cart.py::fn::Cart.total"
    assert (result.fix_scope.tests, result.proof_state, result.what_is_missing) == (2, "triaging", [])
    assert "RATES[country]" in str(lab.call(result.next_call["tool"], result.next_call["arguments"]))


def test_a_failure_in_a_handler_comes_before_what_it_handled(open_lab, crash):
    result = open_lab(APP).trace(crash("recover"))
    assert (result.error_type, places(result)[0]) == ("ZeroDivisionError", ("apologise", 13))
    assert [row.part for row in result.exceptions] == ["handled", "handled", "origin"]
    assert result.suspects[0].signals.recency is None


@pytest.mark.parametrize(
    ("program", "name", "source", "loop"),
    [
        (sys.executable, "a.py", "def leaf(): pass\ndef walk():\n    leaf()\n    walk()\nwalk()\n", [("walk", 4)]),
        (
            sys.executable,
            "a.py",
            "def leaf(): pass\ndef step(): leaf()\ndef ask(): step()\n"
            "def ping():\n    ask()\n    pong()\ndef pong(): ping()\nping()\n",
            [("ping", 6), ("pong", 7)],
        ),
        pytest.param(
            "node", "a.js", "function leaf() {}\nfunction walk() {\n  leaf()\n  walk()\n}\nwalk()\n", [("walk", 4)],
            marks=needs_node,
        ),
    ],
)  # fmt: skip
def test_a_stack_overflow_leads_to_the_recursion_and_not_to_where_it_gave_out(open_lab, program, name, source, loop):
    lab = open_lab({name: source})
    result = lab.trace(printed(lab.root, program, name))
    assert sorted(places(result)[: len(loop)]) == loop
    assert [row.recurses for row in result.suspects].count(True) == len(loop)
    assert "recurses here" in str(result)


def test_a_group_leads_to_its_members_and_not_to_a_library_s_namesake(open_lab, crash):
    result = open_lab(APP).trace(crash("batch"))
    assert result.error_type == "ExceptionGroup"
    assert [row.part for row in result.exceptions] == ["wrapper", "origin", "wrapper", "origin"]
    assert set(places(result)[:2]) == {("rate", 5), ("decode", 5)}
    assert {row.function for row in result.unmapped_frames} == {"loads", "decode", "raw_decode"}
    assert result.library_frames == 3


@pytest.mark.parametrize("style", ["auto", "long", "short", "native"])
def test_pytest(open_lab, elsewhere, style):
    lab = open_lab(APP)
    text = printed(elsewhere, sys.executable, "-m", "pytest", f"--tb={style}", "--color=yes", "tests")
    result = lab.trace(text)
    assert (result.error_type, result.error_message) == ("RuntimeError", "cannot <b>pay</b>")
    assert places(result)[:3] == [("rate", 5), ("test_rate", 10), ("Cart.total", 6)]
    assert [row.error_type for row in result.exceptions] == ["KeyError", "RuntimeError", "AssertionError"]
    assert {row.match for row in result.suspects} == {"confirmed"}
    assertion = lab.trace(text[text.index("_ test_rate _") :])
    assert [row.label for row in assertion.called_on_the_line] == ["rate"]


def test_ipython_with_colours_and_cells(open_lab, elsewhere):
    cells = ["from app.cart import Cart\n\ndef quote():\n    return Cart().total('FR')", "quote()"]
    script = (
        "from IPython.core.interactiveshell import InteractiveShell as Shell\n"
        f"for cell in {cells!r}: Shell.instance(colors='linux').run_cell(cell, store_history=True)"
    )
    text = printed(elsewhere, sys.executable, "-c", script)
    assert "\x1b[" in text
    result = open_lab(APP | {"study.ipynb": notebook("# Study", *cells)}).trace(text)
    assert (result.error_type, result.error_message) == ("KeyError", "'FR'")
    assert [row.label for row in result.suspects] == ["rate", "Cart.total", "quote", "study.ipynb"]
    assert "(cell 2, line 4) quote" in str(result)
    assert "notebook cell" in open_lab(APP).trace(text).unmapped_frames[0].reason


def test_a_syntax_error_is_at_its_line(open_lab, elsewhere, crash):
    broken = {"app/tax.py": "RATES = {}\nRATE = = 1\n"}
    write(elsewhere, broken)
    result = open_lab(APP | broken).trace(crash("pay"))
    assert (result.error_type, result.suspects[0].file_path, result.suspects[0].line) == (
        "SyntaxError",
        "app/tax.py",
        2,
    )


def test_other_machines_and_logs(open_lab, elsewhere, crash):
    lab, text = open_lab(APP | {"old/tax.py": APP["app/tax.py"]}), crash("pay")
    windows = text.replace(f"{elsewhere}/app", "C:/Users/Ann Lee/App").replace("/", "\\").replace("\n", "\r\n")
    logged = "".join(f"web-1  | 2025-01-01T10:00:00.123Z {line}\n" for line in text.splitlines())
    for variant in (windows, logged, json.dumps(text)):
        assert lab.trace(variant).suspects[0].node_id == "file::app/tax.py::fn::rate"
    assert "any of 2 files" in lab.trace('File "/x/tax.py", line 5, in rate').unmapped_frames[0].reason


def test_code_that_has_moved(open_lab, crash):
    head, cart, gift = APP["app/cart.py"].split("\n\n\n")
    changes = {"app/cart.py": "\n\n\n".join([head, gift.rstrip(), cart]), "app/tax.py": "def rate(c):\n    return 0\n"}
    result = open_lab(APP | changes).trace(crash("pay"))
    found = [(row.label, row.line, row.match, row.line_is_known) for row in result.suspects[:2]]
    assert found == [("rate", 1, "changed", False), ("Cart.total", 11, "moved", True)]
    assert "another version" in result.what_is_missing[0]
    gone = open_lab(APP | {"app/tax.py": "def other():\n" + "    pass\n" * 9}).trace(crash("pay"))
    assert "does not define rate" in gone.unmapped_frames[0].reason
    assert "began deeper" in gone.what_is_missing[0]


@pytest.mark.parametrize(
    "path", ["/v/lib/python3.12/site-packages/app/tax.py", r"C:\Python312\Lib\tax.py", "/opt/other/tax.py"]
)
def test_a_namesake_from_outside_is_not_mapped(open_lab, path):
    text = f'  File "/srv/app/cart.py", line 6, in total\n  File "{path}", line 5, in rate\nKeyError: 1'
    assert places(open_lab(APP).trace(text)) == [("Cart.total", 6)]


def test_generated_code_is_no_library(open_lab):
    frames = [("<frozen runpy>", 1, "run"), ("/srv/app/cart.py", 6, "total"), ("<template>", 1, "top-level")]
    found = open_lab(APP).trace("".join('  File "{}", line {}, in {}\n'.format(*f) for f in frames) + "KeyError: 1")
    assert [(row.path, row.reason.split()[0]) for row in found.unmapped_frames] == [
        ("<template>", "generated"),
        ("<frozen runpy>", "library"),
    ]
    assert found.library_frames == 1 and "began deeper" in found.what_is_missing[0]


def test_what_holds_for_every_suspect_is_not_said_of_each(open_lab):
    lab = open_lab(APP, git=True)
    inner = '  File "/srv/app/tax.py", line 5, in rate\nKeyError: 1'
    assert "committed lately" in str(lab.trace(inner))
    assert "committed lately" not in str(lab.trace(f'  File "/srv/app/cart.py", line 6, in total\n{inner}'))


def test_an_installed_copy_of_the_project_is_mapped(open_lab):
    lab = open_lab(APP | {"pyproject.toml": '[project]\nname = "App"\n'})
    assert places(lab.trace('File "/v/site-packages/app/tax.py", line 5, in rate')) == [("rate", 5)]


def test_an_exception_or_the_last_one(open_lab, monkeypatch):
    lab = open_lab({"job.py": "def run():\n    raise ValueError('\\ud800' * 2_000_000)\n\nrun()\n"})
    monkeypatch.delattr(sys, "last_value", raising=False)
    with pytest.raises(Refusal, match="no exception has gone uncaught"):
        lab.trace()
    with pytest.raises(ValueError, match="\ud800") as raised:
        runpy.run_path(str(lab.root / "job.py"))
    monkeypatch.setattr(sys, "last_value", raised.value, raising=False)
    assert places(lab.trace(raised.value))[0] == places(lab.trace())[0] == ("run", 2)
    with pytest.raises(Refusal, match="only the owner"):
        lab.as_agent("a").trace()
    with pytest.raises(Refusal, match="error_text is required"):
        lab.as_agent("a").call("trace", {})


def test_history_gives_recency_and_partners(open_lab, crash, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
    lab = open_lab(APP | {"rates.csv": "UK\n"}, git=True)
    monkeypatch.delenv("GIT_COMMITTER_DATE")
    write(lab.root, {"rates.csv": "UK\nDE\n", "app/tax.py": APP["app/tax.py"] + "    # Rates.\n"})
    git(lab.root, "commit", "-qam", "More rates")
    result = lab.trace(crash("pay"), top_k=2)
    assert [row.signals.recency for row in result.suspects] == [1, 0]
    assert [(row.file_path, row.together) for row in result.co_change_suspects] == [("rates.csv", 2)]
    assert result.inline_summary == "Holds 2 of 4 suspects."


@needs_node
@pytest.mark.parametrize(("arguments", "error_type"), [((), "Error"), (("all",), "AggregateError")])
def test_node(open_lab, elsewhere, arguments, error_type):
    text = printed(elsewhere, "node", "src/main.mjs", *arguments)
    assert "file://" in text
    result = open_lab(WEB).trace(text)
    assert (result.language_detected, result.error_type) == ("javascript", error_type)
    assert places(result)[:2] == [("price", 8), ("Cart.constructor", 3)]
    assert [row.part for row in result.exceptions] == ["wrapper", "origin"]


@needs_node
def test_typescript(open_lab, elsewhere):
    lab = open_lab({"src/cart.mts": "type Cost = number;\n\n" + "function price(item: any) {\n  return item.a.b;\n}\n"})
    compiled = lab.trace(printed(elsewhere, "node", "src/main.mjs")).suspects[0]
    assert (compiled.label, compiled.line, compiled.line_is_known) == ("price", 3, False)
    mapped = lab.trace(
        "TypeError: no\n    at price (C:\\w\\node_modules\\x\\src\\cart.mts:4:3)\n"
        "    at async Module.price [as run] (file:///C:/my%20work/src/cart.mts:4:3)"
    )
    assert (mapped.language_detected, places(mapped), mapped.library_frames) == ("typescript", [("price", 4)], 1)


def test_go(open_lab):
    lab = open_lab(GO)
    result = lab.trace(GO_PANIC + "\ngoroutine 6 [select]:\nmain.main.func1()\n\t/home/ci/work/main.go:6 +0xf\n")
    assert (result.language_detected, result.error_type, result.frames_parsed) == ("go", "panic", 4)
    assert places(result) == [("pick", 10), ("Cart.Total", 6), ("main", 9)]
    assert places(lab.trace(GO_PANIC.replace("example.com/shop", "example.com/other"))) == [("main", 9)]


def test_rust(open_lab):
    lab = open_lab(RUST)
    result = lab.trace(RUST_PANIC)
    assert (result.language_detected, result.frames_mapped, result.library_frames) == ("rust", 4, 10)
    assert places(result) == [("parse", 12), ("Cart.total", 7), ("main", 5)]
    short = lab.trace(RUST_PANIC.partition("stack backtrace")[0])
    assert (places(short), short.suspects[0].match) == ([("parse", 12)], "unchecked")
    assert "RUST_BACKTRACE" in short.what_is_missing[0]


def test_java(open_lab):
    namesake = {"src/main/java/com/acme/Integer.java": "package com.acme;\nclass Integer { void parseInt() {} }\n"}
    result = open_lab(JAVA | namesake).trace(JAVA_EXCEPTION)
    assert (result.language_detected, result.error_type) == ("java", "java.lang.IllegalStateException")
    assert places(result) == [("Cart.Prices.parse", 10), ("Cart.Cart", 5), ("Main.main", 6)]
    assert ({row.match for row in result.suspects}, result.library_frames) == ({"confirmed"}, 4)


def test_of_overloads_that_have_moved_the_nearest_is_offered(open_lab):
    lab = open_lab({"A.java": "class A {\n  void f() {}\n  void f(int n) {}\n}\n"})
    first = lab.trace("java.lang.Error\n\tat A.f(A.java:30)").suspects[0]
    assert (first.line, first.match, first.line_is_known) == (3, "overload", False)


def test_no_frames_leads_to_a_search(shop):
    result = shop.trace("ValueError: Totals are rounded 'twice' 3")
    assert (result.frames_parsed, result.language_detected, result.fix_scope) == (0, None, None)
    assert result.next_call == {"tool": "search", "arguments": {"query": "Totals are rounded"}}
    assert shop.trace(GO_PANIC, language="java").next_call["tool"] == "trace"


@pytest.mark.parametrize(
    ("text", "cause"), [(" \n", "blank"), ("x" * 1_000_001, "1000000"), (3, "string")], ids=["blank", "long", "number"]
)
def test_bad_text_is_refused(shop, text, cause):
    with pytest.raises(Refusal, match=cause) as refused:
        shop.trace(text)
    assert shop.call(refused.value.next_call["tool"], refused.value.next_call["arguments"]).summary


def test_odd_text_is_read_to_its_end(shop):
    seeds = ('File "', "at a (", ":1", " ", "<", "a.", "\x1b[", "1: ", "a.go:", "panic serving ", "| ", "+-", "\0")
    text = "\n".join(lead + seed * LONGEST_LINE for seed in seeds for lead in ("", "at ", "File ", "E   "))
    assert not read_traceback(text).reports
    many = "".join(f'  File "shop/tax.py", line {line}, in rate\n' for line in range(3000))
    assert "Only the first 2,000 of 3,000" in shop.trace(many).what_is_missing[0]


def test_the_view_shows_code_and_keeps_text_as_text(open_lab, crash, tmp_path):
    open_lab(APP).trace(crash("pay")).save(tmp_path / "trace.html")
    page = (tmp_path / "trace.html").read_text()
    assert "m1-line m1-marked" in page
    assert "<b>pay" not in page


@pytest.mark.parametrize(
    ("text", "error_type", "frames"),
    [
        (
            "Fatal Python error: Aborted\n\nCurrent thread 0x7f (most recent call first):\n"
            '  File "/a/b.py", line 2 in inner\n  File "/a/b.py", line 5 in outer',
            None,
            [("inner", 2), ("outer", 5)],
        ),
        (
            "KeyError   Traceback (most recent call last)\n<ipython-input-2-ab12> in <module>\n----> 1 f()\n\n"
            "/a/b.py in f(x)\n      3 def f(x):\n----> 4     x[1]\n\nKeyError: 1",
            "KeyError",
            [("f", 4), ("", 1)],
        ),
        ("TypeError: no\n ❯ price src/a.ts:4:3\n ❯ src/a.test.ts:9:1", "TypeError", [("price", 4), ("", 9)]),
        ("TypeError: no\nprice@http://localhost:5173/src/a.js?t=1:4:3", "TypeError", [("price", 4)]),
        (
            "panic: no [recovered]\n\tpanic: no\n\ngoroutine 7 [running]:\na/b.Guard.func1()\n\t/w/b/g.go:3 +0x1\n"
            "panic({0x1?, 0x2?})\n\t/go/src/runtime/panic.go:770 +0x132\na/b.pick(...)\n\t/w/b/b.go:10",
            "panic",
            [("", 770), ("pick", 10)],
        ),
        ("thread 'main' panicked at 'no, never', src/a.rs:2:5", "panic", [("", 2)]),
        (
            "a.Failed: no\n\tat app//a.B.run(B.java:3) ~[b.jar:1]\n\tSuppressed: a.Late\n\t\tat a.B.close(B.java:9)",
            "a.Failed",
            [("run", 3)],
        ),
    ],
    ids=["faulthandler", "IPython 7", "Vitest", "Firefox", "recovered Go", "old Rust", "suppressed Java"],
)
def test_further_forms(text, error_type, frames):
    top = read_traceback(text).top
    assert (top.error_type, [(frame.name, frame.line) for frame in top.frames]) == (error_type, frames)
