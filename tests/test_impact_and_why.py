import pytest

from m1nd_lab import Refusal


def dependents(result, hops=1):
    return {row.label for row in result if row.side == "dependent" and row.hop_distance == hops}


def test_impact_gives_certain_dependents_then_possible_callers_and_tests(shop):
    result = shop.impact("Cart.total")
    assert dependents(result) == {"checkout", "receipt", "GiftCart.total"}
    assert [row.label for row in result if row.side == "dependency"] == ["rate"]
    assert [(site.file_path, site.line) for site in result.possible_callers] == [("shop/checkout.py", 14)]
    assert [(row.file_path, row.nearest) for row in result.affected_tests] == [
        ("tests/test_checkout.py", ["test_checkout"])
    ]
    assert result.causal_chains[0].relations == ["calls", "calls"]
    assert "Cart.total < checkout < test_checkout" in str(result)
    assert "checkout > Cart.total > rate" in str(shop.impact("checkout", direction="forward"))
    assert result.proof_state == "proving"


def test_a_caller_of_the_base_method_depends_on_the_override(open_lab):
    source = """
        class Base:
            def run(self): pass
        class Fast(Base):
            def run(self): pass
        class Other(Base):
            def run(self): super().run()
        class Plain(Base): pass
        def any_of(b: Base): b.run()
        def only_plain(p: Plain): p.run()
    """
    lab = open_lab({"m.py": source})
    assert [(row.label, row.through) for row in lab.impact("Fast.run", direction="reverse")] == [("any_of", "Base.run")]
    assert lab.why("any_of", "Fast.run").paths[0].hops == 1


def test_constructing_a_class_depends_on_its_constructor(open_lab):
    source = """
        class Base:
            def __init__(self): pass
        class Heir(Base): pass
        class Own(Base):
            def __init__(self): pass
        def a(): Heir()
        def b(): Own()
    """
    assert dependents(open_lab({"m.py": source}).impact("Base.__init__")) == {"a", "Own.__init__"}


def test_a_mixin_has_the_callers_of_its_partner_as_possible(open_lab):
    source = """
        class View:
            def allowed(self): pass
            def dispatch(self): self.allowed()
        class Guard:
            def allowed(self): pass
        class Page(Guard, View): pass
    """
    assert [site.label for site in open_lab({"m.py": source}).impact("Guard.allowed").possible_callers] == [
        "View.dispatch"
    ]


def test_containment_expands_the_start_but_never_leaks_to_siblings(open_lab):
    lab = open_lab(
        {
            "k.py": "class K:\n    def a(self): pass\n    def b(self): pass\n    a.safe = True\ndef free(): pass",
            "u.py": "from k import K, free\ndef use_b(): K().b()",
            "w.py": "import u",
        }
    )
    assert [row.label for row in lab.impact("K.a", direction="reverse")] == ["K"]
    assert [row.label for row in lab.impact("free", direction="reverse")] == ["u.py"]
    assert dependents(lab.impact("k.py")) == {"use_b", "u.py"}
    assert lab.why("use_b", "K.a").direction == "undirected"


def test_possible_callers_are_ranked_by_evidence(open_lab):
    source = """
        class Mailer:
            def send(self, to): pass
        def too_many(x): x.send(1, 2, 3)
        def plain(x): x.send(1)
        def named(mailer): mailer.send(1)
        def assigns(x): x.send = None
    """
    lab = open_lab({"m.py": source, "tests/t.py": "def in_test(x): x.send(1)"})
    assert [site.label for site in lab.impact("Mailer.send").possible_callers] == [
        "named",
        "plain",
        "in_test",
        "too_many",
    ]


def test_no_dependents_is_never_called_safe(shop):
    result = shop.impact("refund", direction="reverse")
    assert "no static dependents found" in result.summary
    assert "safe" not in str(result)
    assert (result.coverage[0].level, result.total_dependencies) == ("calls", None)
    assert "text only" in shop.impact("README.md").what_is_missing[0]


@pytest.mark.parametrize(
    "reference",
    [
        "file::shop/cart.py::fn::Cart.total",
        "Cart.total",
        "Cart.total()",
        "shop/cart.py:12",
        "cart.py:10",
        "shop/cart.py::Cart::total",
        "shop.cart.Cart.total",
        "shop.Cart.total",
    ],
)
def test_the_ways_to_name_a_node(shop, reference):
    assert shop.impact(reference).source == "file::shop/cart.py::fn::Cart.total"


def test_a_row_or_an_absolute_path_names_a_node(shop):
    hit, row = shop.seek("Cart.total")[0], next(shop.nodes().query("qualname == 'Cart.total'").itertuples())
    for reference in (hit, hit.to_dict(), row, f"{shop.root}/shop/cart.py:11"):
        assert shop.impact(reference).source == hit.node_id


def test_why_tries_each_direction_in_turn(shop):
    forward = shop.why("test_checkout", "rate")
    assert [(step.file_path, step.line, step.direction) for step in forward.paths[0].steps] == [
        ("tests/test_checkout.py", 5, "forward"),
        ("shop/checkout.py", 6, "forward"),
        ("shop/cart.py", 12, "forward"),
    ]
    assert shop.why("rate", "checkout").direction == "reverse"
    assert shop.why("receipt", "checkout").direction == "undirected"
    assert shop.why("refund", "rate").what_is_missing == ["1 unresolved call could hide a dependency path."]
    assert "possibly calls" not in shop.why("refund", "rate").summary
    assert shop.why("refund", "Cart.total").summary.endswith("possibly calls Cart.total.")


def test_why_tells_too_far_from_disconnected_and_names_the_bad_end(shop):
    assert shop.why("test_checkout", "rate", max_hops=1).next_call["arguments"]["max_hops"] == 3
    assert (shop.why("README.md", "rate").found, shop.why("README.md", "rate").reason) == (False, "disconnected")
    with pytest.raises(Refusal) as refused:
        shop.why("checkout", "total")
    assert (refused.value.code, refused.value.argument, len(refused.value.candidates)) == (
        "ambiguous_node",
        "target",
        2,
    )
