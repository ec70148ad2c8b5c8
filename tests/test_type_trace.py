"""Where a type is used."""

import pytest

MODEL = {
    "money.py": """
        class Money: pass
        class Unused: pass
        def neighbour(): pass
    """,
    "order.py": """
        from money import Money

        class Line:
            price: Money

        class Order:
            def __init__(self, first: Line):
                self.first = first

        class Euro(Money): pass

        class Printer:
            def show(self, amount: Money): pass

        def zero() -> Money:
            return Money()
    """,
    "app.py": """
        from order import Order, Printer, zero

        def place(order: Order): pass
        def report(): Printer()
        def start(): zero()
        def guess(module): module.Unused()
    """,
}


@pytest.fixture
def lab(open_lab):
    return open_lab(MODEL)


def rows(result):
    return [(row.label, row.relation, row.hops) for row in result]


def test_forward_lists_users_and_goes_on_only_through_types_built_from_it(lab):
    traced = lab.type_trace("Money")
    assert rows(traced) == [
        ("Euro", "inherits", 1),
        ("zero", "calls", 1),
        ("Line", "references", 1),
        ("Printer.show", "references", 1),
        ("order.py", "imports", 1),
        ("Order.__init__", "references", 2),
        ("place", "references", 3),
        ("app.py", "imports", 3),
    ]
    assert (traced[1].line_start, traced[1].site_line, traced[1].site_count) == (15, 16, 2)
    assert [(group.file_path, group.usage_count) for group in traced.by_file] == [("order.py", 6), ("app.py", 2)]
    assert ("file::app.py::fn::place", "file::order.py::class::Order") in traced.to_networkx().edges


def test_reverse_lists_the_types_that_it_is_built_from(lab):
    traced = lab.type_trace("Order", direction="reverse")
    assert rows(traced) == [("Line", "references", 1), ("Money", "references", 2)]
    assert (traced[1].file_path, traced[1].site_path, traced[1].text) == ("money.py", "order.py", "price: Money")


def test_limits_keep_both_directions_and_the_true_totals(lab):
    traced = lab.type_trace("Line", direction="both", top_k=2, group_by_file=False)
    assert [(row.label, row.direction) for row in traced] == [("Order.__init__", "forward"), ("Money", "reverse")]
    assert (traced.total_usages, traced.total_files, traced.truncated, traced.by_file) == (4, 3, True, None)
    assert lab.type_trace("Money", max_hops=1).what_is_missing == ["The trace goes on beyond 1 hop."]


def test_an_unused_type_comes_with_its_unresolved_namesakes(lab):
    traced = lab.type_trace("Unused")
    assert (traced.usages, traced.unresolved_same_name, traced.next_call["tool"]) == ([], 1, "impact")


def test_a_cycle_ends_and_a_type_wins_over_a_namesake(open_lab):
    lab = open_lab({"a.py": "class A:\n  b: 'B'\nclass B:\n  a: A\n  def A(self): pass"})
    assert rows(lab.type_trace("A", direction="both")) == [("B", "references", 1)] * 2


def test_a_function_is_said_to_be_no_type(lab):
    traced = lab.type_trace("zero")
    assert "start - calls zero" in str(traced)
    assert "is no type" in traced.what_is_missing[0]
