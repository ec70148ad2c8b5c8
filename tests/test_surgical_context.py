"""What an edit needs to see: the source, its neighbours, and excerpts around the sites."""

import pytest

from m1nd_lab import Refusal

FILLER = "".join(f"    x{n} = {n}\n" for n in range(200))
WIDE = {
    "base.py": "def low():\n    return 1\n",
    "core.py": f"from base import low\ndef work():\n{FILLER}    return low()\n",
    "far.py": f"from core import work\ndef far():\n{FILLER}    work()\n{FILLER}    work()\n",
    "near.py": "from core import work\ndef near():\n    work()\n",
    "tests/test_core.py": "from core import work\ndef test_work():\n    work()\n",
}


def labels(rows):
    return [row.label for row in rows]


def test_a_symbol_narrows_the_source_and_the_neighbours(shop):
    whole, part = shop.surgical_context("shop/cart.py"), shop.surgical_context("shop/cart.py", symbol="Cart.total")
    assert whole.file_contents == (shop.root / "shop/cart.py").read_text()
    assert [s.name for s in whole.symbols] == ["Cart", "Cart.__init__", "Cart.total", "GiftCart", "GiftCart.total"]
    assert (part.first_line, part.lines_returned, part.line_count) == (10, 3, 17)
    assert set(labels(part.callers)) == {"GiftCart.total", "checkout", "receipt"}
    assert (labels(part.callees), labels(part.possible_callers)) == (["rate"], ["refund"])
    assert [test.name for test in part.tests] == ["test_checkout"]


def test_radius_and_tests(shop):
    def callers(**arguments):
        return labels(shop.surgical_context("shop/cart.py", symbol="Cart.total", **arguments).callers)

    assert "test_checkout" in callers(radius=2)
    assert "test_checkout" not in callers() + callers(radius=2, include_tests=False)
    assert "no neighbours at coverage level text" in shop.surgical_context("README.md").summary


def test_excerpts_centre_on_every_site(open_lab):
    lab = open_lab(WIDE)
    files = {row.file_path: row for row in lab.surgical_context_v2("core.py").connected_files}
    assert files["far.py"].site_lines == [1, 203, 404]
    assert "2\tdef far():\n199\t" in files["far.py"].source_excerpt
    assert (files["base.py"].source_excerpt, files["far.py"].truncated) == ("1\tdef low():\n2\t    return 1", False)
    cut = lab.surgical_context_v2("core.py", max_lines_per_file=2, max_connected_files=1).connected_files[0]
    assert (cut.source_excerpt, cut.truncated) == ("203\t    work()\n404\t    work()", True)


@pytest.mark.parametrize("arguments", [{"proof_focused": True}, {"max_connected_files": 3}])
def test_few_slots_show_every_side(open_lab, arguments):
    result = open_lab(WIDE).surgical_context_v2("core.py", **arguments)
    assert sorted(row.relation_type for row in result.connected_files) == ["callee", "caller", "test"]
    assert (result.omitted_files, result.proof_state) == (["near.py"], "proving")


def test_pages_hold_every_line_once_and_the_first_has_the_callers(open_lab):
    lab = open_lab(WIDE)
    pages = [lab.surgical_context_v2("core.py", max_output_chars=2000)]
    while step := pages[-1].continue_call:
        pages.append(lab.call(step["tool"], step["arguments"]))
    assert len(pages) > 1 and pages[0].callers
    assert "\n".join(page.file_contents for page in pages if page.lines_returned) + "\n" == WIDE["core.py"]
    assert sum(len(page.connected_files) for page in pages) == 4


@pytest.mark.parametrize("name", ["surgical_context", "surgical_context_v2"])
def test_refusals(shop, name):
    for arguments, code in (
        ({"file_path": "shop/cartt.py"}, "path_not_found"),
        ({"file_path": "shop"}, "not_a_file"),
        ({"file_path": "shop/cart.py", "symbol": "rate"}, "unknown_node"),
        ({"file_path": "shop/cart.py", "symbol": "total"}, "ambiguous_node"),
        ({"file_path": "shop/cart.py", "radius": 3}, "invalid_params"),
    ):
        with pytest.raises(Refusal) as refused:
            shop.call(name, arguments)
        assert refused.value.code == code
        assert shop.call(refused.value.next_call["tool"], refused.value.next_call["arguments"]).summary
    for path in ("secrets.env", "file::secrets.env"):
        with pytest.raises(Refusal, match="ignored file"):
            shop.as_agent("a").call(name, {"file_path": path})
    assert shop.call(name, {"file_path": "secrets.env"}).node_id is None
