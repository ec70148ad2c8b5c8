"""`%m1nd`, in a real IPython shell."""

import sys

import pytest
from IPython.core.completer import provisionalcompleter
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from m1nd_lab import Refusal
from m1nd_lab.verbs.catalog import VERBS
from m1nd_lab.views.magic_line import arguments_of


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    # A shell takes over the main module, and leaves its last exception in `sys`.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    shell.run_cell("%load_ext m1nd_lab\n%reload_ext m1nd_lab").raise_error()
    yield shell
    shell.cleanup()
    InteractiveShell.clear_instance()
    vars(sys).pop("last_value", None)


def answer(shell, cell):
    outcome = shell.run_cell(cell)
    outcome.raise_error()
    return outcome.result


def refusal(shell, cell):
    error = shell.run_cell(cell).error_in_exec
    assert isinstance(error, Refusal), error
    return error


def completions(shell, text):
    with provisionalcompleter():
        return sorted(completion.text for completion in shell.Completer.completions(text, len(text)))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("seek what's  {a} \"$b\" top_k=3 scope='x y'", {"query": 'what\'s  {a} "$b"', "top_k": "3", "scope": "x y"}),
        ("seek who passes timeout=None", {"query": "who passes timeout=None"}),
        ("seek is top_k=3 the default", {"query": "is top_k=3 the default"}),
        ("seek retries topk=3", {"query": "retries", "topk": "3"}),
        ('search "key"', {"query": '"key"'}),
        ("search query='mode=fast'", {"query": "mode=fast"}),
        (r"search [a-z]+\( mode=regex", {"query": r"[a-z]+\(", "mode": "regex"}),
        ("impact a.b way=up", {"node_id": "a.b", "way": "up"}),
        ('view "my file.py" limit=3', {"file_path": "my file.py", "limit": "3"}),
        ("why A.f(int, int) B.g", {"source": "A.f(int, int)", "target": "B.g"}),
        ("why B source=A", {"source": "A", "target": "B"}),
        ("counterfactual a, f(x, y) 'c d'", {"node_ids": ["a", "f(x, y)", "c d"]}),
        ("seek x node_types=class,function", {"query": "x", "node_types": ["class", "function"]}),
        ('xray_orient manifest={"forbid": [["a", "b"]]}', {"manifest": {"forbid": [["a", "b"]]}}),
        ("layers shop", {"scope": "shop"}),
        ("health", {}),
    ],
)
def test_a_line_becomes_arguments(line, expected):
    name, _, rest = line.partition(" ")
    assert arguments_of(VERBS[name], rest, None) == expected


def test_a_cell_fills_the_last_required_argument_or_the_named_one():
    assert arguments_of(VERBS["trace"], "top_k=2", "  at a=b\n") == {"top_k": "2", "error_text": "  at a=b"}
    assert arguments_of(VERBS["review"], "diff=-", "--- a\n") == {"diff": "--- a\n"}


def test_questions_reach_the_lab_as_typed(shell, shop):
    shell.user_ns |= {"lab": shop, "same": shop, "rate": "expanded"}
    for question in ("where is the rate?", "what's {rate} or $rate??", 'is "it (open?', "a # b?", "{1/0} ''' it"):
        for cell in (f"%m1nd search {question}", f"if True:\n    hits = %m1nd search {question}\nhits"):
            assert answer(shell, cell).summary == shop.search(question).summary
    assert answer(shell, 'text = """\n%m1nd seek what?\n"""\ntext') == "\n%m1nd seek what?\n"
    assert len(answer(shell, "%m1nd search RATE top_k=1 case_sensitive=false")) == 1
    reverse = shop.impact("Cart.total", direction="reverse")
    assert answer(shell, "%m1nd impact Cart.total direction=reverse").summary == reverse.summary
    assert answer(shell, "%m1nd why Cart.total rate").summary == shop.why("Cart.total", "rate").summary
    assert answer(shell, "%m1nd seek?").summary == shop.help("seek").summary

    pasted = 'Traceback (most recent call last):\n  File "shop/tax.py", line 2, in rate\nKeyError: {rate}'
    assert answer(shell, f"%%m1nd trace\n{pasted}\n").summary == shop.trace(pasted).summary
    shell.run_cell("1 / 0")
    assert "ZeroDivisionError" in answer(shell, "%m1nd trace").summary

    for cell, cause in {
        "%m1nd impcat rate": "Did you mean impact?",
        "%m1nd impact rate directon=reverse": "did you mean direction?",
        "%m1nd impact": "node_id is required",
        "%m1nd health now": "no argument is left for 'now'",
        "%m1nd seek a top_k=1 top_k=2": "top_k is given twice",
        "%m1nd counterfactual [rate]": "neither JSON nor a Python literal",
        "%%m1nd\nKeyError": "%%m1nd trace",
        "%%m1nd health\nnow": "no argument is left for the cell",
    }.items():
        assert cause in str(refusal(shell, cell))


def test_the_one_open_lab_is_asked_or_the_named_one(shell, open_lab, capsys):
    assert answer(shell, "%m1nd") is None and "%m1nd why" in capsys.readouterr().out
    assert refusal(shell, "%m1nd health").code == "no_lab"

    first, second = open_lab({"a.py": "def one(): pass"}), open_lab({"b.py": "def two(): pass"})
    shell.user_ns |= {"first": first, "second": second, "_7": first}
    several = refusal(shell, "%m1nd impact two")
    assert several.code == "several_labs" and several.hint.endswith("%m1nd first.impact two")
    assert "b.py" in answer(shell, "%m1nd second.impact two").summary
    assert "second.impact(" in refusal(shell, "%m1nd second.impact two way=up")._render_traceback_()[-1]
    assert refusal(shell, "%m1nd third.health").code == "no_lab"
    first.close()
    assert "b.py" in answer(shell, "%m1nd impact two").summary


def test_verbs_and_their_options_are_completed(shell):
    assert completions(shell, "%m1nd trail_re") == ["trail_resume"]
    assert completions(shell, "x = 1\nhits = %m1nd other.imp") == ["other.impact"]
    assert completions(shell, "%%m1nd trac") == ["trace"]
    assert completions(shell, "%m1nd impact rate dir") == ["direction="]
