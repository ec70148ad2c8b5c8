import pytest
from repos import commit_all, git, write

from m1nd_lab import Refusal

CART = "import os\nLIMIT = 3\n\ndef total():\n    return os.path.join('a')\n\ndef other():\n    pass\n"
SOUL = """# Shop: checkout rewrite

## North Star
A customer never pays a total they were not shown, says `gone.py`.

## Current State
- Totals come from `cart::total` in `shop/cart.py:5`,
  released in v2.1.0.
- The suite passes under `pytest -q; touch ran`.

## Known Problems
- Refunds feel slow.
"""


@pytest.fixture
def lab(open_lab):
    lab = open_lab({"shop/cart.py": CART, "docs/PATHOS.md": SOUL, ".gitignore": "*.env\n", "a.env": "A=1"}, git=True)
    git(lab.root, "tag", "v2.1.0")
    git(lab.root, "commit", "--allow-empty", "-m", "Round once (#12)")
    return lab


def states(lab, text):
    write(lab.root, {"docs/PATHOS.md": f"# Shop\n## Current State\n{text}\n"})
    return [(c.state, c.failed.reason) if c.failed else c.state for c in lab.soul_check().checked]


@pytest.mark.parametrize(
    "saved", [SOUL.encode(), SOUL.replace("\n", "\r\n").encode("utf-8-sig"), SOUL.encode("utf-16")]
)
def test_each_claim_gets_its_state_and_nothing_is_run(lab, saved):
    write(lab.root, {"docs/PATHOS.md": saved})
    result = lab.soul_check()
    assert result.receipt_line.startswith("1 fresh · 1 stale · 1 receipt-priced, checked ")
    assert result.receipt_line.endswith(f"@{git(lab.root, 'rev-parse', 'HEAD')[:7]}")
    assert result.claims.to_dict() == {"total": 4, "verifiable": 3, "declared": 1, "unanchored_in_verifiable": 1}
    assert [(row["claim"], row["reason"]) for row in result.to_dict()["stale"]] == [
        ("Refunds feel slow.", "unanchored")
    ]
    assert result.soul_lag.commits_behind_head == 1
    assert not (lab.root / "ran").exists()


def test_each_kind_of_anchor(lab):
    expected = {
        "- See `shop/` and `cart.py`.": "verified_fresh",
        "- See `shop/gone.py`.": ("evidence_stale", "evidence_file_missing"),
        "- `total` is at `shop/cart.py:8`.": ("evidence_stale", "line_drift"),
        "- See `shop/cart.py:99`.": ("evidence_stale", "line_drift"),
        "- It uses `cart.gone`.": ("evidence_stale", "evidence_changed"),
        "- It uses `Basket::add()`.": ("evidence_stale", "evidence_changed"),
        "- It stops at `shop.cart.LIMIT`.": "verified_fresh",
        "- It calls `os.path.join`.": "unprovable_now",
        "- Mended in #12.": "verified_fresh",
        "- Mended in #1.": ("evidence_stale", "contradicted"),
        "- It is in v9.0.": ("evidence_stale", "contradicted"),
        "- `other` needs Node v20.1 and `origin/main`.": "verified_fresh",
        "- The key is in `a.env`.": "unprovable_now",
        "- Or in `../../etc/x.cfg`.": "unprovable_now",
        "- The API is live.": "unprovable_now",
        "- All tests pass.": "receipt_required",
        "- It is `fast`.": "evidence_stale",
    }
    assert dict(zip(expected, states(lab, "\n".join(expected)), strict=True)) == expected


def test_a_path_does_not_carry_a_name_that_is_gone_or_elsewhere(lab):
    tax = "MAX_ITEMS = 5\nclass Rate:\n    owner: str\ndef add_tax(net_price):\n    return old_name(sep_char=1)\n"
    write(lab.root, {"shop/tax.py": tax, "shop/use.py": "from shop.tax import add_tax\n", "docs/a b.md": "vat_of"})
    fresh, gone, wrong = "verified_fresh", ("evidence_stale", "evidence_changed"), ("evidence_stale", "contradicted")
    no_file = "evidence_stale", "evidence_file_missing"
    expected = {
        "- `vat()` in `shop/tax.py` rounds.": gone,
        "- `vat(price, 2)` in `shop/tax.py` rounds.": gone,
        "- `shop/tax.py` has `vat_of`.": gone,
        "- `shop/tax.py` has `TaxRate`.": gone,
        "- `MIN_ITEMS` is 5.": gone,
        "- `shop/tax.py` defines `Wishlist`.": "unprovable_now",
        "- `old_name()` in `shop/tax.py` rounds.": "unprovable_now",
        "- `sep_char` is 1.": "unprovable_now",
        "- `MAX_ITEMS` is 5.": fresh,
        "- `LIMIT` is 3.": fresh,
        "- `Rate.owner` is text.": fresh,
        "- `add_tax(x)` in `tax.py` takes `net_price`, and is `fast` or `None`.": fresh,
        "- `add_tax` lives in `shop/cart.py`.": wrong,
        "- `add_tax` is defined in `shop/use.py`.": wrong,
        "- `add_tax` and `total` are in `cart.py:5`.": wrong,
        "- `shop/cart.py` defines the constant `MAX_ITEMS`.": wrong,
        "- `Rate` is built by `shop/cart.py`.": "unprovable_now",
        "- `add_tax` is used in `use.py`.": fresh,
        "- `add_tax` and `total` live in `tax.py` and `cart.py`.": fresh,
        "- `Rate` is no longer in `cart.py`.": fresh,
        "- `Rate` lives in `shop/`.": fresh,
        "- `shop/*.py` are typed.": fresh,
        "- `shop/**/*.go` are typed.": no_file,
        "- `*.env` hold keys.": "unprovable_now",
        "- See [a](a%20b.md#top), [b](../shop/tax.py#L2), [c](shop/) and [d](/shop/use.py).": fresh,
        "- See [the plan](plan.md) for `total`.": no_file,
        "- See [tax](../shop/tax.py#L90).": ("evidence_stale", "line_drift"),
        "- See [a site](https://example.org/a.md) and [above](#12).": "evidence_stale",
    }
    assert dict(zip(expected, states(lab, "\n".join(expected)), strict=True)) == expected
    text = "## Known problems with Pathos parsing\n- `a.py`\n## Prior eras: current state\n- `b.py`"
    assert states(lab, text) == [no_file]


def test_what_is_no_claim(lab):
    text = """Plain prose.
> - `gone.py`
<!-- - `gone.py`
- `gone.py` -->
```
- `gone.py`
```
<!-- BEGIN:auto-log -->
- `gone.py`
<!-- END:auto-log -->
## Prior eras
### Early
- `gone.py`"""
    assert states(lab, text) == []
    assert lab.soul_check().summary == "docs/PATHOS.md has no claim that can be checked."


def test_claims_against_each_other(lab):
    text = "- `total` rounds each line.\n- `total` is slow.\n- `total` now rounds each order."
    assert states(lab, text) == ["superseded", "verified_fresh", "verified_fresh"]
    text = "- It has 12 verbs and 3 hosts.\n- All 14 verbs work.\n- It takes 3 days.\n- Or 5 days.\n- Use the 3 hosts."
    assert states(lab, text) == [*[("evidence_stale", "contradicted")] * 2, *["evidence_stale"] * 2, "verified_fresh"]
    assert [(f.quantity, f.values) for f in lab.soul_check().consistency_findings] == [("verbs", [12, 14])]


def test_a_curators_memory_shows_that_the_evidence_has_changed(lab):
    claim = {"label": "Joins", "text": "It joins.", "evidence": ["shop/cart.py:5"]}
    lab.memorize("Totals", [claim], soul_source="docs/PATHOS.md#Current State")
    assert states(lab, "- `total` joins.") == ["verified_fresh"]
    write(lab.root, {"shop/cart.py": CART.replace("'a'", "'b'")})
    assert states(lab, "- `total` joins.") == [("evidence_stale", "evidence_changed")]


def test_without_git_a_tag_is_not_called_stale(open_lab):
    lab = open_lab({"shop/cart.py": CART, "PATHOS.md": SOUL})
    result = lab.soul_check()
    assert (result.by_state["unprovable_now"], len(result.checks_skipped), result.repo_sha) == (1, 2, None)
    assert result.soul_lag.commits_behind_head is None
    commit_all(lab.root)
    assert "v2.1.0, there is no such tag" in str(lab.soul_check())


def test_reading(lab):
    result = lab.soul_read(section="known")
    assert (result.headline, result.content) == ("Shop: checkout rewrite", "## Known Problems\n- Refunds feel slow.")
    with pytest.raises(Refusal, match="No heading") as refused:
        lab.soul_read(section="Plans")
    assert "North Star" in refused.value.candidates
    with pytest.raises(Refusal, match="approval"):
        lab.as_agent("a").soul_check(soul_path="a.env")
    write(lab.root, {"docs/PATHOS.md": None})
    with pytest.raises(Refusal, match=r"no soul file at docs/PATHOS\.md or PATHOS\.md.*North Star"):
        lab.soul_check()


def test_the_seat_check(lab):
    report = {"curated_by": "a", "pruned": [{"why": "Gone.", "where_it_went": "History"}], "still_stale": []}
    assert lab.as_agent("b").soul_check(verify_curator_report=report).passed
    assert not lab.as_agent("a").soul_check(verify_curator_report=report, agent_id="b").seat_independent
    bad = lab.soul_check(verify_curator_report={"curated_by": "a", "pruned": [{"why": " ", "tissue": "declared"}]})
    assert (bad.passed, len(bad.violations)) == (False, 4)
