"""Bad inputs made from good ones, for each parser of our own."""

import json
import random
import re
from collections.abc import Callable
from typing import NamedTuple

from m1nd_lab.analysis.claim_wording import read_claim
from m1nd_lab.analysis.tracebacks.reading import read_traceback
from m1nd_lab.documents.canonical import as_markdown
from m1nd_lab.documents.light_graph import light_outline
from m1nd_lab.documents.light_reader import is_light, read_light
from m1nd_lab.documents.notes import notes_outline
from m1nd_lab.documents.secrets import unshareable
from m1nd_lab.documents.soul import read_soul
from m1nd_lab.documents.universal import canonical_of, universal_outline
from m1nd_lab.graph.json_graph import MalformedGraph, read_json_graph
from m1nd_lab.languages.endpoints import endpoints
from m1nd_lab.source.decoding import Unreadable, decode
from m1nd_lab.source.unified import MalformedDiff, parse_diff

ODD = [
    *"\0\1\2\t\n\r\x0b\x0c\x1b\x85\u2028\ufeff\u0130\u00b2\u0663\U0001d53b\\\"'`()[]{}<>:;,.#*-+=|@$%&/ ",
    *("9" * 5000, "-1", "0", "1e999", "null", "..", "<![", "<!", "&#", "&#x110000;", "\n\n", "```", "\\N", "\\x"),
]

TRACEBACKS = [
    'Traceback (most recent call last):\n  File "shop/cart.py", line 3, in Cart.total\n    rate(x)\nKeyError: 1\n\n'
    "During handling of the above exception, another exception occurred:\n\n"
    '  + Exception Group Traceback (most recent call last):\n  |   File "a.py", line 1, in <module>\n'
    "  | ExceptionGroup: two\n  +-+---------------- 1 ----------------\n    | ValueError: x\n",
    "____ test_a ____\n    def test_a():\n>       assert f()\nE       assert 0\n\nt.py:3: AssertionError\n"
    "Cell In[3], line 2\n----> 2 f()\nFile ~/shop/tax.py:4, in rate(x)\na.py in f(x)\nb.py:3: in g\nTypeError: no\n",
    'Exception in thread "main" a.b.Oops: x\n\tat a.b.C.lambda$run$0(C.java:3)\nCaused by: a.Error: y\n'
    "\tat m/a.D$E.<init>(D.java:9)\n\tSuppressed: a.Exception\n\t... 2 more\n",
    "panic: x [recovered]\n\ngoroutine 1 [running]:\nexample.com/a.(*T).Run.func1(0x1)\n\t/a/t.go:12 +0x1d\n"
    "created by main.main in goroutine 1\n\t/a/m.go:3\n",
    "thread 'main' panicked at src/a.rs:2:5:\noops\n   1: <a::T<u8> as B>::f::h0123456789abcdef\n   at ./a.rs:3:1\n",
    "web-1  | \x1b[31mTypeError\x1b[0m: x\n    at async new A.b [as c] (/a/b.ts:1:2) {\n  [errors]: [\n"
    "  [cause]: Error: y\n ❯ f a.js:1:2\nf@http://example.com/a.js:3:4\n  ]\n● a test\n",
]
LIGHT = (
    "---\nProtocol: L1GHT/1.0\nNode: Tax\nDepends on:\n- Cart\n---\n# Tax\n## Rates\n- Rates &#91; are `rate`.\n"
    "[⍂ entity: Rate] [\U0001d53b confidence: high]\n[\U0001d53b evidence: shop/tax.py:1]\n[⟁ binds_to: rate]\n"
    "```\ncode\n```\n"
)
SOUL = (
    "# Shop\n## Current state\n- [x] `rate` is in `shop/tax.py:1`, and [it](shop/*.py) has 3 tests.\n  v1.2 of #4\n"
    "North star\n---\n<!-- BEGIN:auto-a -->\n<!-- END:auto-a -->\nBe `kind`.\n> Quoted\n"
)
MARKDOWN = SOUL + "\n| a | b |\n|---|---|\n| {py:func}`f` | *c* ![d](e%20f) |\n\n::: shop.tax\n" + LIGHT
RST = (
    "=====\nTitle\n=====\n\n.. module:: shop\n.. py:class:: Cart(x)\n   :noindex:\n\n   .. method:: total()\n\n"
    "- See :func:`it <rate>`, ``x`` and `a <b>`_::\n\n    code\n\n>>> 1\n\n.. code-block:: py\n\n  x\n\n"
    ".. include:: a\n"
)
HTML = (
    "<!DOCTYPE html><title>t</title><![CDATA[x]]><h1>A &amp; &#65;</h1><!-- c --><p><code>f</code> <a href='a%20b'>"
    "l</a><br></p><table><tr><td><p>c</td></tr></table><pre>x</pre><script>y</script>"
)
DIFF = (
    "diff --git a/shop/tax.py b/shop/tax.py\n--- a/shop/tax.py\n+++ b/shop/tax.py\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n"
    '\\ No newline\ndiff --git "a/\\303\\251" "b/\\303\\251"\nnew file mode 1\nBinary files differ\n'
    "diff --git a/x.py b/y.py\nrename from x.py\nrename to y.py\n--- /dev/null\n+++ b/n.py\n@@ -0,0 +1 @@\n+x\n"
)
GRAPH = json.dumps(
    {
        "nodes": [{"id": "a", "label": "A", "type": "x", "tags": ["t"]}, {"id": "b"}],
        "edges": [{"source": "a", "target": "b", "relation": "r", "weight": 0.5}],
    },
    indent=1,
)
ENDPOINTS = {
    "python": "from a import B as C\nP = '/a' + f'{C}/b'\nc = httpx.Client(base_url=P)\n"
    "@app.get('/x', methods=['GET'])\ndef f():\n    for u in ['/a', P]: c.get(urljoin(u, '%s' % P), **o)\n",
    "typescript": "import d, {a as b} from 'm'; const {e: g} = require('n');"
    "const o = {method: 'PUT', ...p, q: {r: 's'}};\n"
    "const u = `/a/${b}` + d; export default axios.create({baseURL: u}); fetch(u ? u : '/z', {...o, [k]: 1});\n",
    "go": 'package a\nconst P = "/a" + Q\nfunc f() { g := r.Group(P); g.GET(fmt.Sprintf("%s/b", P), func() {}) }\n',
    "java": '@Path("/a") class A { static String P = "/b" + Q; @Get(value = {P, "c"}) void f() { t.get(P + 1); } }\n',
    "rust": 'const P: &str = "/a";\n#[get("/b")]\nfn f() { let u = format!("{}/c", P); c.get(&u).send(); }\n',
    "ruby": "P = '/a'\nget \"#{P}/b\", to: 'c#d' do\n  Faraday.get(P + ENV.fetch('X', 'y'))\nend\n",
    "php": "<?php const P = '/a'; $u = P . \"/$b\"; R::get($u, fn() => 1); #[R('/c', name: 'd')] function f() {}\n",
    "csharp": '[Route("a")] class A { const string P = "/b"; [HttpGet(P)] void F() { c.GetAsync($"{P}/c" + P); } }\n',
}


class Parser(NamedTuple):
    read: Callable[[str], object]
    samples: list[str]
    refusals: tuple[type[Exception], ...] = ()


def _light(text):
    return is_light(text), unshareable(text.split("\n")), light_outline(read_light(text), "p", "n", 1)


def _document(name):
    def read(text):
        canonical = canonical_of(name, text)
        return as_markdown(canonical.blocks), universal_outline(canonical, "p", name, 1)

    return read


def _diff(text):
    return [file.applied(["a", "b"] * 50, side) for file in parse_diff(text) for side in (0, 1)]


def _graph(text):
    return read_json_graph("g.json", decode(text.encode()), None, lambda _: None, ())


PARSERS = {
    "traceback": Parser(read_traceback, TRACEBACKS),
    "light": Parser(_light, [LIGHT]),
    "soul": Parser(read_soul, [SOUL]),
    "notes": Parser(lambda text: notes_outline(text.split("\n"), "p", "n"), [SOUL]),
    "claim": Parser(
        lambda text: read_claim(text[:2000]),
        ["the function `a` never calls b(x)", "all calls from c to b go through a"],
    ),
    "diff": Parser(_diff, [DIFF], (MalformedDiff,)),
    "graph": Parser(_graph, [GRAPH], (MalformedGraph, Unreadable)),
    "markdown": Parser(_document("a.md"), [MARKDOWN]),
    "rst": Parser(_document("a.txt"), [RST]),
    "html": Parser(_document("a.html"), [HTML]),
    **{
        language: Parser(lambda text, language=language: endpoints(language, text), [sample])
        for language, sample in ENDPOINTS.items()
    },
}


def pieces_of(text):
    return re.findall(r"\w+|\W", text)


def mutated(sample: str, dice: random.Random) -> str:
    """With a few runs of words or lines dropped, repeated, moved or replaced."""
    for _ in range(dice.randint(1, 4)):
        pieces = sample.splitlines(keepends=True) if dice.random() < 0.3 else pieces_of(sample)
        start, other = dice.randint(0, len(pieces)), dice.randint(0, len(pieces))
        stop = start + dice.choice([0, 1, 1, 2, 5, len(pieces)])
        choices = [], [dice.choice(ODD)], pieces[start : start + 3] * 3, pieces[other : other + 3]
        pieces[start:stop] = dice.choice(choices)
        sample = "".join(pieces)
    return sample


def _multiplied(first, step):
    """Names that are each made of many copies of the one before."""
    return first + "".join(step(name, before) for before, name in zip("abcde", "bcdef", strict=True))


# A parser that is quadratic or exponential in one of these takes minutes or more.
REPETITIVE = [
    ("soul", "- a\n" + f"{'a' * 200}\n" * 40_000),
    ("light", f"{'a' * 200}\n" * 500 + "[⍂ entity: a]" * 2000 + "\nmore"),
    ("html", "<a " * 100_000),
    ("html", "<a b='" * 100_000),
    ("html", "<!--" * 100_000),
    ("html", "<![ x <![y[ &#" + "9" * 5000),
    ("diff", "diff --git " + "a " * 500_000),
    ("python", _multiplied("a = 'x'\n", lambda name, part: f"{name} = f'{f'{{{part}}}' * 100}'\n") + "get(f)"),
    ("python", _multiplied("a = 'x'\n", lambda name, part: f"{name} = urljoin({f'{part},' * 100})\n") + "get(f)"),
    ("typescript", _multiplied("a = {x: 1};", lambda name, part: f"{name} = {{{f'...{part},' * 400}}};") + "get(f)"),
]
