"""Layers, their violations, and the map that draws them."""

import base64
import html
import json
import re
from xml.etree import ElementTree

import pytest

from m1nd_lab import Refusal
from m1nd_lab.analysis.ordering import cycle_breakers, cycles_in
from m1nd_lab.views.page import Page
from m1nd_lab.views.pane import Pane

BODY = "\n\ndef work():\n    pass\n"
USES_TEXT = "from app.text import words\n"
APP = {
    "setup.py": "import app\n",
    "tests/test_web.py": "from app.web import views\n",
    "app/__init__.py": "",
    "app/web/__init__.py": "",
    "app/web/views.py": f"from app.orders import cart\nfrom . import forms\n{USES_TEXT}{BODY}",
    "app/web/forms.py": f"from app.orders import cart\n{BODY}",
    "app/jobs.py": f"from app.orders import cart\n{USES_TEXT}{BODY}",
    "app/orders/__init__.py": "",
    "app/orders/cart.py": f"from app.db import (\n    rows,\n)\nfrom app.db.rows import work\n{USES_TEXT}{BODY}",
    "app/db/__init__.py": "",
    "app/db/rows.py": f"""\
import typing
from app.web import forms
{USES_TEXT}
if typing.TYPE_CHECKING:
    import os
    from app.orders import cart


def work():
    from app.orders import cart
    from app.orders.cart import work
""",
    "app/text/__init__.py": "",
    "app/text/words.py": BODY,
}


def shape(result):
    return [[unit.path.removeprefix(result.root) for unit in layer.nodes] for layer in result.layers]


def test_layers_their_violations_and_one_layer_up_close(open_lab):
    lab = open_lab(APP)
    found = lab.layers()
    assert (found.root, shape(found)) == ("app/", [["web", "jobs.py"], ["orders"], ["db"]])
    assert [unit.path for unit in found.utility_nodes] == ["app/text"]
    assert [(v.target, v.violation_type, v.severity, v.line, v.text) for v in found.violations] == [
        ("app/web", "skip-layer", "high", 2, "from app.web import forms"),
        ("app/orders", "upward", "low", 11, "from app.orders import cart"),
    ]
    assert "leads back through orders" in found.violations[0].explanation
    weak = next(link for link in found.links if (link.source, link.target) == ("app/db", "app/orders"))
    assert (weak.weight, [line.binding for line in weak.lines]) == (0.6, ["deferred", "deferred", "types"])
    assert found.totals.layer_separation_score == round(9 / 10.6, 3)
    assert "1 source file outside app/" in found.what_is_missing[0]

    assert shape(lab.layers(scope="app/web")) == [["views.py"], ["forms.py"]]
    assert shape(lab.layers(exclude_tests=False)) == [["setup.py", "tests"], ["app"]]
    assert shape(lab.layers(max_layers=2)) == [["web", "jobs.py"], ["db", "orders"]]
    assert lab.layers(max_layers=2).violations[1].violation_type == "circular"
    assert len(lab.layers(min_nodes_per_layer=100).layers) == 1
    assert lab.layers(naming_strategy="pagerank").layers[0].name == "web"
    assert lab.layers(violation_limit=1).inline_summary == "Holds 1 of 2 violations."
    assert lab.layers(scope="app/jobs.py").summary == "app/jobs.py has no layers: it is one file."
    assert lab.layers(scope="app/text").next_call["arguments"] == {"scope": "app"}
    assert "holds a struct" in lab.layers(node_types=["struct"]).summary
    assert lab.layers(scope="nowhere").next_call == {"tool": "layers", "arguments": {}}
    for scoped in (lab.layers, lab.twins, lab.refactor_plan, lab.external_references):
        for given in ("app/wbe", "web"):
            lost = scoped(scope=given)
            assert lost.summary == f'There is no folder or file "{given}".'
            assert lost.next_call["arguments"] == {"scope": "app/web"}
    with pytest.raises(Refusal, match="no folder or file"):
        lab.layer_inspect(0, scope="app/wbe")

    resaved = open_lab({path: text.replace("\n", "\r\n").encode("utf-8-sig") for path, text in APP.items()})
    assert resaved.layers().links == found.links

    db = lab.layer_inspect(2)
    assert [(n.path, n.connections_up, n.connections_down, n.connections_in) for n in db.nodes] == [("app/db", 4, 1, 2)]
    assert db.layer_health.to_dict() == pytest.approx(
        {"cohesion": 0, "coupling_up": 0.615, "coupling_down": 0.385, "violation_density": 0.615}
    )
    assert lab.layer_inspect(3).layer_health.cohesion is None
    with pytest.raises(Refusal, match=r"0 \(entry points\).*3 \(utilities\)"):
        lab.layer_inspect(4)


def test_types_are_weak_in_typescript_and_files_of_one_go_package_need_no_import(open_lab):
    lab = open_lab(
        {
            "ts/a.ts": "import { b } from './b';\nexport interface A {}\nexport function a() { b(); }\n",
            "ts/b.ts": "import {\n  A,\n} from './a';\nimport type { A as B } from './a';\nexport function b() {}\n",
            "ts/c.ts": "import { b } from './b';\nexport type B = typeof b;\n",
            "go/go.mod": "module example.com/m\n",
            "go/a.go": "package m\n\nfunc A() { B(); B() }\n",
            "go/b.go": "package m\n\nfunc B() {}\n",
        }
    )
    script = lab.layers(scope="ts")
    assert shape(script) == [["a.ts", "c.ts"], ["b.ts"]]
    assert [link.firm for link in script.links if link.source == "ts/c.ts"] == [0]
    assert [(v.severity, v.line, v.text, v.line_count) for v in script.violations] == [
        ("low", 1, "import { A, } from './a';", 2)
    ]
    assert shape(lab.layers(scope="go")) == [["a.go"], ["b.go"]]


def test_a_root_that_is_a_package_imports_its_modules_and_not_its_own_file(open_lab):
    lab = open_lab({"__init__.py": "from .a import work\n", "a.py": f"from . import b\n{BODY}", "b.py": BODY})
    assert "no cycle" in lab.layers().summary
    assert lab.xray_orient(manifest={"forbid": [["a.py", "b.py"]]}).summary.startswith("1 violation")


def test_a_file_name_cannot_pose_as_a_line_of_the_reply(open_lab):
    odd = "a\nnext: b.py"
    lab = open_lab({odd: f"import b\n{BODY}", "b.py": BODY})
    rules = {"forbid": [["b.py", odd]]}
    for result in (lab.layers(), lab.xray_orient(manifest=rules), lab.validate_plan(odd), lab.batch_view(f"{odd}x")):
        assert "\nnext: b.py" not in str(result) and "next: b.py" in str(result), result.summary


def test_the_breakers_leave_no_cycle_and_none_is_needless():
    weights = {
        (str(a), str(b)): 1 + a * b % 7 for a in range(14) for b in range(14) if a != b and (a * 5 + b * b) % 4 == 0
    }
    breakers = cycle_breakers(weights)
    kept = weights.keys() - breakers
    assert breakers
    assert not cycles_in(kept)
    assert all(cycles_in({*kept, pair}) for pair in breakers)


def test_the_map_opens_arrows_boxes_and_packages_and_keeps_names_as_text(open_lab):
    many = {f"app/<b>&{number}.py": "from app.db import rows\n" + BODY for number in range(30)}
    lab = open_lab(APP | many)
    result = lab.layers()
    pane = Pane(lab._engine, "p", "layers", result._answer)

    def click(label):
        tag = re.search(rf'<[^<>]*aria-label="{label}"[^<>]*>', "".join(pane.slots().values()))[0]
        data = {name: html.unescape(value) for name, _, value in re.findall(r"""data-(\w+)=(["'])(.*?)\2""", tag)}
        pane.act({"block": 0, **data})
        return "".join(pane.slots().values())

    assert "<b>&1" not in "".join(pane.slots().values())
    assert "<code>from app.web import forms</code>" in click("db/ uses web/: 1 line")
    assert "Used by" in click("db/")
    assert "&lt;b&gt;&amp;9.py" in click(r"\d+ more")
    assert "app/web/ has 3 files in 2 layers" in click("Open web/")
    pane.act({"block": 0, "action": "open", "folder": json.dumps(["arrow", "no", "such"])})
    assert pane.slots()
    image = re.search(r"base64,([^\"]+)", str(Page(result._answer).blocks()[0]))[1]
    assert "orders/" in "".join(ElementTree.fromstring(base64.b64decode(image)).itertext())
