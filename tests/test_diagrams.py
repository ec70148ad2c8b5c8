import csv
import json
from xml.etree import ElementTree

import pytest
from figures import AWKWARD, ORDERS, awkward_diagrams

from m1nd_lab import Refusal
from m1nd_lab.languages.control import control_of


def outline(result):
    return " | ".join(
        step.label if step.kind == "call" else f"{step.kind} {step.label}".strip() for step in result.steps
    )


def test_a_sequence_keeps_to_what_the_branches_allow(open_lab):
    lab = open_lab(ORDERS)
    drawn = lab.diagram("place", kind="sequence")
    assert outline(drawn) == (
        "note may return at line 15 | price() | log() | alt if self.a | first() | else if self.b | second()"
        " | else otherwise | walk() | opt items and … | walk() recursive | end | end"
        " | rows() | opt as the generator is used | first() | end"
        " | loop for item in rows() | put() or 1 override | end"
        " | opt whenever the closure is called | first() | end | blank() ?"
    )
    assert [step.label for step in drawn.steps if step.doubtful] == ["put() or 1 override", "blank() ?"]
    assert drawn.source == lab.diagram(kind="sequence").source

    cut = lab.diagram("place", kind="sequence", max_nodes=2)
    assert outline(cut).endswith("price() | log() | note … and 7 more")
    assert cut.truncated
    assert "walk() …" in outline(lab.diagram("place", kind="sequence", depth=1))
    assert lab.diagram("log", kind="sequence").summary.startswith("log makes no call")
    with pytest.raises(Refusal) as refused:
        lab.diagram("Order", kind="sequence")
    assert refused.value.next_call["arguments"]["center"] == "Order.place"


@pytest.mark.parametrize(
    ("language", "body", "expected"),
    [
        ("python", "x = a() if b() else c()\n[d() for y in e() if f()]", "b then:a else:c e loop:f loop:maybe:d"),
        ("python", "try: a()\nexcept E: b()\nelse: c()\nfinally: d()", "a maybe:b maybe:c d"),
        ("java", "class A{void m(){for(a();b();c())d();}}", "a loop:b loop:d loop:c"),
        ("go", "package p\nfunc m(){defer a(b())\nfor range c(){d()}}", "b later:a c loop:d"),
        ("typescript", "a(b()).c(); x?.d(); e() || f(); g(() => h())", "b a c maybe:d e maybe:f later:h g"),
        ("rust", "fn m(){let Some(x)=a() else {b()}; match c(){X=>d()}}", "a maybe:b c maybe:d"),
        ("ruby", "a() if b()\nc().each { d() }", "b then:a c each later:d"),
        ("kotlin", "fun m(){for(x in a()){b()}\nc()?:d()}", "a loop:b c maybe:d"),
        ("swift", "func m(){if a(){b()}else{c()}\nguard d() else{e()}}", "a then:b else:c d maybe:e"),
        ("php", "<?php if(a()){b();}elseif(c()){d();}else{e();}", "a then:b else:c else:then:d else:else:e"),
        ("csharp", "class A{void M(){foreach(var x in a())b(); x?.c();}}", "a loop:b maybe:c"),
        ("c", "void m(){do a(); while(b()); switch(c()){case 1:d();}}", "loop:a loop:b c maybe:d"),
    ],
)  # fmt: skip
def test_calls_are_read_in_running_order_under_their_branches(language, body, expected):
    control = control_of(language, body)

    def under(arm):
        is_function = arm >= 0 and control.arms[arm].kind == "later" and control.arms[arm].parent < 0 and "(){" in body
        return "" if arm < 0 or is_function else f"{under(control.arms[arm].parent)}{control.arms[arm].kind}:"

    assert " ".join(under(word.arm) + word.text for word in control.words if word.role == "call") == expected


def test_a_class_diagram_has_members_bases_interfaces_and_uses(open_lab):
    java = "interface Shape { int area(); }\nclass Square implements Shape { public int area() { return 1; } }\n"
    lab = open_lab(ORDERS | {"Shape.java": java})
    store = lab.diagram("Store.put", kind="class")
    assert [node.label for node in store] == ["Store", "Disk", "Order"]
    assert [member.label for member in store.members[2].shown] == ["__init__()", "size", "blank()", "place()"]
    assert {"n0 <|-- n1 : inherits", "n2 ..> n0 : uses", "blank()$"} <= set(map(str.strip, store.source.split("\n")))
    shape = lab.diagram("Shape.java::Shape", kind="class")
    assert {"<<interface>>", "area()*", "n0 <|.. n1 : implements"} <= set(map(str.strip, shape.source.split("\n")))
    assert lab.diagram("log", kind="class").proof_state == "blocked"


def test_awkward_names_stay_text_in_every_saved_diagram(open_lab, tmp_path):
    for drawn in awkward_diagrams(open_lab(AWKWARD)):
        assert "<img src=x" not in drawn.save(tmp_path / "d.html").read_text()
        assert ElementTree.parse(drawn.save(tmp_path / "d.svg")).getroot().tag.endswith("svg")
        assert drawn.save(tmp_path / "d.mmd").read_text() == drawn.source + "\n"
        assert drawn.save(tmp_path / "d.dot").read_text().startswith("digraph")


def test_each_format_holds_what_fits_it(shop, tmp_path):
    [health] = csv.DictReader(shop.health().save(tmp_path / "r.csv").read_text().splitlines())
    assert "cursor" not in health
    assert json.loads(health["coverage"])[0]["language"]
    assert int(ElementTree.parse(shop.panoramic().save(tmp_path / "r.svg")).getroot().get("height")) > 0
    classes = shop.diagram("Cart", kind="class", format="dot")
    assert classes.to_mermaid().startswith("classDiagram")
    assert classes.save(tmp_path / "r.dot").read_text() == classes.source + "\n"
    assert "Cart.total" in shop.impact("rate").save_explorer(tmp_path / "r.html").read_text()
    for code, attempt in [
        ("no_slice", lambda: shop.health().save(tmp_path / "x.svg")),
        ("no_slice", lambda: shop.health().save_explorer(tmp_path / "x.html")),
        ("no_slice", lambda: shop.save_explorer(tmp_path / "x.html", scope="nowhere")),
        ("invalid_params", lambda: shop.save_explorer(tmp_path / "x.html", level="all")),
        ("invalid_params", lambda: shop.save_explorer(tmp_path / "x.png")),
        ("invalid_params", lambda: classes.save(None)),
        ("unwritable", lambda: shop.save_explorer(tmp_path / "x" / "x.html")),
    ]:
        with pytest.raises(Refusal) as refused:
            attempt()
        assert refused.value.code == code
    assert not list(tmp_path.glob("x*"))
