"""Ordinary documents: their sections, the code that they mention, and how that drifts."""

import json
import time
from pathlib import Path

import pytest
from repos import write

from m1nd_lab import Refusal

CODE = {
    "shop/__init__.py": "from shop.cart import Cart, add_tax\n",
    "shop/cart.py": """
        class Base:
            def clear(self): pass
        class Cart(Base):
            limit = 3
            def total(self):
                return add_tax(1)
        def add_tax(price, tax_code=None):
            return price * 1.2
        def order(): pass
        def tax_code(): pass
        def send_mail(): pass
        """,
    "shop/mail.py": "def send_mail(): pass\n",
    "tests/test_cart.py": "def make_cart(): pass\n",
}
RST = """Prices
======

.. currentmodule:: shop

Tax is added by :func:`add_tax`, at the
very end of :meth:`the total <Cart.total>`::

    add_tax(``Cart``)

Carts
-----

.. class:: Cart

   .. method:: clear()

.. a comment on ``add_tax``
"""
GUIDES = {
    "g.rst": RST,
    "g.txt": RST,
    "g.md": "# Prices\n\n\n\n\nTax is added by `add_tax`, at the\nvery end of `Cart.total()`.\n```\n`Cart`\n```\n"
    "## Carts\n\n\n`shop.Cart`\n\n| a |\n|-|\n| `Cart.clear` |\n",
    "g.html": "<h1>Prices</h1>\n<script>`x`</script>\n<nav><code>order()</code></nav>\n\n\n<p>Tax is added by "
    "<code>add_tax</code>,\nat the very end of <code><b>Cart</b>.total</code>.<pre><code>Cart</code></pre>\n\n\n\n"
    "<h2>Carts</h2>\n\n\n<code>shop.Cart</code>\n\n<table><tr><td><p><code>Cart.clear</code></table>",
}


def bound(lab, path):
    return {b.target_label for b in lab.document_bindings(path=path, top_k=99) if b.candidates == 1}


def drift(lab, path="docs"):
    return [(f.class_, f.mention.written) for f in lab.document_drift(path=path)]


@pytest.fixture
def lab(open_lab):
    lab = open_lab(CODE | {"docs/g.rst": RST})
    lab.ingest("docs", adapter="universal")
    return lab


@pytest.mark.parametrize("name", GUIDES)
def test_each_format_gives_the_same_bindings_however_it_is_saved(open_lab, name):
    text = GUIDES[name]
    lab = open_lab(CODE | {f"a/{name}": text, f"b/{name}": text.replace("\n", "\r\n").encode("utf-16")})
    assert lab.ingest(".", adapter="universal").summary == "repo: 4 sections in 2 files."
    for folder in "ab":
        found = {b.target_label: (b.mention.section, b.mention.line) for b in lab.document_bindings(path=folder)}
        assert found.pop("Base.clear")[0] == "Carts"
        assert found == {"add_tax": ("Prices", 6), "Cart.total": ("Prices", 7), "Cart": ("Carts", 14)}


def test_what_binds_and_what_does_not(open_lab):
    binding = "`shop/mail.py` [a](../shop/cart.py#L2) `order()` `shop.cart` `@shop.add_tax` `Cart#total`"
    plain = "order Cart `order` `total` `total()` `tax_code` `make_cart` `os.order` `Cart.limit` `app.py` `other.Cart`"
    odd = "`send_mail` `shop.cart.gone` `Cart.empty()` `shop/gone.py` `yours/app.py`"
    lab = open_lab(CODE | {"docs/a.md": binding, "docs/b.md": plain, "docs/c.md": odd})
    lab.ingest("docs", adapter="universal")
    assert bound(lab, "docs/a.md") == {"shop/mail.py", "Base.clear", "order", "shop/cart.py", "add_tax", "Cart.total"}
    assert lab.document_bindings(path="docs/b.md").summary.startswith("No mention in docs/b.md resolves")
    assert lab.document_drift(path="docs/b.md").summary.endswith("so nothing was checked.")
    assert drift(lab, "docs/c.md") == [
        *(("doc_claim_unbacked", written) for written in ("shop.cart.gone", "Cart.empty()", "shop/gone.py")),
        ("binding_ambiguous", "send_mail"),
    ]


def test_a_rename_is_reported_alone_until_the_mention_is_mended(lab, open_lab):
    assert lab.document_drift(path="docs").summary == "4 bindings checked in docs/g.rst: no drift."
    lab.edit_commit(lab.rename("add_tax", "with_tax").preview_id, confirm=True)
    lab.close()
    lab = open_lab(lab.root)
    [finding] = lab.document_drift(path="docs/g.rst")
    assert finding.message == "add_tax is gone; with_tax in shop/cart.py has its source."
    assert finding.mention.sentence == "Tax is added by `add_tax`, at the very end of `Cart.total`:"

    write(lab.root, {"docs/g.rst": f"{RST}\nMore.\n"})
    lab.ingest("docs", adapter="universal")
    assert drift(lab) == [("binding_missing", "add_tax")]
    write(lab.root, {"docs/g.rst": RST.replace("add_tax", "with_tax")})
    assert drift(lab) == []


def test_changes_of_signature_body_and_place(lab):
    cart = lab.root / "shop/cart.py"
    before = cart.read_text()
    cart.write_text("# Moved down, and touched.\n" + before.replace("price * 1.2", "price*1.2"))
    assert drift(lab) == []
    cart.write_text(before.replace("add_tax(1)", "add_tax(2)").replace("price, ", "price, rate, "))
    result = lab.document_drift(path="docs")
    assert [(f.message, f.heuristic) for f in result] == [
        ("add_tax has a new signature: def add_tax(price, rate, tax_code=None)", False),
        ("The body of Cart.total has changed.", True),
    ]
    assert (result.totals.stale_bindings, len(lab.document_drift(path="docs", scope="tests"))) == (2, 0)

    function = "def add_tax(price, tax_code=None):\n    return price * 1.2\n"
    moved = {"shop/tax.py": function, "shop/__init__.py": "from shop.cart import Cart\nfrom shop.tax import add_tax"}
    write(lab.root, moved | {"shop/cart.py": before.replace(function, "from shop.tax import add_tax\n")})
    assert [f.message for f in lab.document_drift(path="docs")] == ["add_tax moved from shop/cart.py to shop/tax.py."]


def test_sections_rank_below_code_unless_docs_are_asked_for(lab):
    assert [hit.node_type for hit in lab.seek("add tax") if hit.file_path == "docs/g.rst"] == ["section"]
    assert lab.seek("add tax")[0].label == "add_tax"
    best = lab.seek("docs on how tax is added to prices")[0]
    assert (best.label, best.line_start, best.line_end) == ("Prices", 1, 9)
    assert "Tax is added" in lab.view(best.node_id).content
    assert lab.why(best, "add_tax").summary.startswith("Prices depends on add_tax")
    assert {b.target_label for b in lab.document_bindings(node_id=best)} == {"add_tax", "Cart.total"}


def test_the_artifacts_are_real_files_and_name_their_document(lab):
    result = lab.document_resolve(path="docs/g.rst")
    assert (result.detected_type, result.section_count, result.binding_count) == ("rst", 2, 4)
    assert Path(result.canonical_markdown_path).read_text().startswith("# Prices\n\nTax is added by `add_tax`")
    assert len(json.loads(Path(result.claims_path).read_text())) == result.claim_count == 3
    assert lab.document_resolve(path=result.canonical_json_path).source_path == "docs/g.rst"


def test_a_document_that_is_not_ingested_or_not_open_is_refused(open_lab):
    lab = open_lab(CODE | {".gitignore": "plan.md\n", "plan.md": "`add_tax` is secret", "a.md": "# A"}, git=True)
    with pytest.raises(Refusal, match="not ingested") as refused:
        lab.document_drift(path="a.md")
    assert refused.value.next_call == {"tool": "ingest", "arguments": {"path": "a.md", "adapter": "universal"}}
    lab.ingest("plan.md", adapter="universal")
    assert bound(lab, "plan.md") == {"add_tax"}
    with pytest.raises(Refusal, match="not ingested"):
        lab.as_agent("a").document_bindings(path="plan.md")
    assert "secret" not in str(lab.as_agent("a").seek("docs secret")).partition("\n")[2].replace("docs secret", "")


def test_auto_picks_by_content(open_lab, tmp_path):
    light = "---\nProtocol: L1GHT/1.0\n---\nIt is flat.\n[⍂ entity: Flat]\n[⟁ binds_to: add_tax]\n"
    lab = open_lab(CODE | {"docs/a.md": light, "docs/b.md": "# B", "g.json": '{"nodes": [{"id": "mill"}]}'})
    assert lab.ingest("docs", adapter="auto").adapters == ["light", "universal"]
    assert bound(lab, "docs/a.md") == {"add_tax"}
    assert lab.ingest("g.json", adapter="auto").adapters == ["json"]
    other = write(tmp_path / "other", {"a.go": "package a", "README.md": "# A"})
    assert lab.ingest(other, adapter="auto").adapters == ["code", "universal"]


def test_a_tick_goes_by_content_and_a_bad_file_stops_nothing(open_lab):
    lab = open_lab(CODE | {"docs/a.md": "# A", "docs/b.md": "# B", "docs/bad.docx": "no zip"})
    assert lab.auto_ingest_tick().summary == "The watcher is not started."
    with pytest.raises(Refusal, match="approval"):
        lab.as_agent("a").auto_ingest_start("docs")
    started = lab.auto_ingest_start("docs")
    assert started.summary == "Watching 2 documents in 1 folder; 1 could not be read."
    lab._engine.auto_ingest.close()  # So that only the tick sees what follows.
    write(lab.root, {"docs/a.md": "# A", "docs/b.md": None, "docs/c.md": "# C\n`add_tax`", "docs/bad.docx": None})
    assert lab.auto_ingest_status().queue_depth == 4
    tick = lab.auto_ingest_tick()
    assert (tick.ingested_paths, tick.removed_paths, tick.queue_depth) == (["docs/c.md"], ["docs/b.md"], 0)
    assert lab.auto_ingest_tick().summary == "Documents: nothing changed."
    assert [lab.auto_ingest_stop().manifest_entries for _ in range(2)] == [2, 2]
    assert (lab.auto_ingest_status().running, bound(lab, "docs")) == (False, {"add_tax"})


def test_the_watcher_finds_a_new_file_also_after_a_restart(open_lab):
    lab = open_lab(CODE | {"docs/a.md": "# A"})
    lab.auto_ingest_start(["docs"], debounce_ms=0)
    lab.close()
    lab = open_lab(lab.root)
    write(lab.root, {"docs/new/b.md": "# B\n`add_tax`"})
    while lab.auto_ingest_status().manifest_entries < 2:
        time.sleep(0.05)
    assert bound(lab, "docs/new/b.md") == {"add_tax"}
