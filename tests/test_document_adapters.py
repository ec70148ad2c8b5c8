"""Ingesting L1GHT files and plain notes."""

import re

import pytest
from repos import SHOP, write

from m1nd_lab import Refusal

RULES = """---
Protocol: L1GHT/1.0
Node: Rules
---

## Tax

Only one country has a levy.

[⍂ entity: OneCountry]
[𝔻 evidence: shop/tax.py:3]
[𝔻 evidence: shop/vat.py]
[⟁ binds_to: Cart.total]
[⟁ tests: test_checkout]
[⟁ depends_on: The law]
[AMBER warning: The budget may move it]
"""
NOTES = """Diary
=====

## Monday

- Chargebacks go through `refund`,
  and take a week.
- [ ] Ask the bank

```
not a note
```
"""


@pytest.fixture
def lab(open_lab):
    return open_lab(SHOP | {"docs/rules.md": RULES, "docs/diary.md": NOTES, ".gitignore": "own.md\n", "own.md": RULES})


def relations(lab):
    edges = lab.edges().query("resolved_by == 'stated'")
    return sorted((row.relation, row.target.rpartition("::")[2]) for row in edges.itertuples())


def test_markers_become_nodes_and_edges(lab):
    result = lab.as_agent("a").ingest(".", adapter="light")
    assert (result.files_parsed, result.light_evidence_resolved, result.light_evidence_unresolved) == (1, 1, 1)
    assert result.skipped_by_reason == {"no L1GHT markers": 2, "git-ignored": 1}
    assert relations(lab) == [
        ("binds_to", "Cart.total"), ("contains_section", "tax"), ("declares_entity", "onecountry"),
        ("declares_test", "test_checkout"), ("declares_warning", "the-budget-may-move-it"), ("depends_on", "the-law"),
        ("grounded_in", "rate"),
    ]  # fmt: skip
    assert "OneCountry" in str(lab.call(result.next_call["tool"], result.next_call["arguments"]))


def test_a_hash_outlasts_restarts_until_the_claim_is_reworded(lab, open_lab):
    def changed():
        again = open_lab(lab.root)
        again.ingest("docs", adapter="light")
        return [row.symbol for row in again.cross_verify().stale_evidence if row.reason == "evidence_changed"]

    assert changed() == []
    tax = "def first():\n    a = 1\n    return a\n" + (lab.root / "shop/tax.py").read_text()
    write(lab.root, {"shop/tax.py": tax})
    assert changed() == []
    write(lab.root, {"shop/tax.py": tax.replace("0.2", "0.3")})
    assert changed() == changed() == ["rate"]
    write(lab.root, {"docs/rules.md": RULES.replace("a levy", "a higher levy")})
    assert changed() == []


def test_plain_notes_are_found_and_follow_their_file(lab):
    assert lab.ingest("docs/diary.md", adapter="memory", namespace="team").nodes_created == 5
    assert ("references", "refund") in relations(lab)
    (hit,) = lab.seek("chargebacks", node_types="note")
    assert hit.node_id.startswith("memory::team::docs/diary.md::note::")
    assert (hit.line_start, hit.line_end) == (6, 7)
    write(lab.root, {"docs/diary.md": None})
    assert not lab.seek("chargebacks")
    assert relations(lab) == []


def test_what_is_private_or_outside_needs_approval(lab, open_lab, tmp_path):
    outside = write(tmp_path / "notes", {"rules.md": RULES})
    for path in ("own.md", outside):
        with pytest.raises(Refusal, match="approval"):
            lab.as_agent("a").ingest(path, adapter="light")
    with pytest.raises(Refusal, match="own state"):
        lab.ingest(open_lab(SHOP).memorize("Theirs", {"label": "A"}).path, adapter="light")
    with pytest.raises(Refusal, match="nothing to refresh"):
        lab.ingest(outside, adapter="light", mode="refresh")


def test_documents_alone_make_a_graph(open_lab, tmp_path):
    lab = open_lab(None)
    lab.ingest(write(tmp_path / "notes", {"rules.md": RULES}), adapter="light")
    found = lab.seek("levy")
    assert [hit.label for hit in found] == ["OneCountry"]
    assert "OneCountry" in lab.call(found.next_call["tool"], found.next_call["arguments"]).content


@pytest.mark.parametrize("adapter", ["light", "memory"])
def test_an_ignored_document_stays_closed_to_agents_without_a_grant(open_lab, adapter):
    text = "The password is hunter2.\n\n[⍂ entity: Vault]\n[𝔻 evidence: gone.py]\n"
    lab = open_lab(SHOP | {".gitignore": "own.md\n", "own.md": text}, git=True)
    granted, other = lab.as_agent("a"), lab.as_agent("b")
    granted.health()
    lab.grant("a", ["ingest", "view"])
    loaded = granted.ingest("own.md", adapter=adapter)
    assert "only for the owner and for agents with a grant" in loaded.summary
    assert granted.call(loaded.next_call["tool"], loaded.next_call["arguments"]).summary
    other.ingest(".", adapter=adapter)
    (hit,) = lab.seek("password")
    assert granted.seek("password")
    assert "hunter2" in lab.view(hit).content
    lab.revoke("a")
    for agent in (granted, other):
        assert not agent.seek("password")
        assert not agent.search("password")
        assert not agent.cross_verify(check="evidence_freshness").stale_evidence
        assert not {"hunter2", "vault"} & set(re.findall(r"\w+", str(agent.journal().to_dict()).lower()))
        for reference in ("own.md", hit.node_id):
            with pytest.raises(Refusal):
                agent.view(reference)
        with pytest.raises(Refusal, match="approval"):
            agent.ingest("own.md", adapter=adapter)
