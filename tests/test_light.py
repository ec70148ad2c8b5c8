"""The L1GHT format: what a file says, and that any text survives being written."""

import random

import pytest

from m1nd_lab.documents.light import Claim, Light, Link, Section, confidence_of, slug_of
from m1nd_lab.documents.light_reader import is_light, read_light
from m1nd_lab.documents.light_writer import render_light, with_fields
from m1nd_lab.source.decoding import decode

BY_HAND = """---
Protocol: L1GHT/1.0
Node: Billing: the rules
Mood: calm
Depends on:
- Ledger
---

# Billing

## Invoices
[AMBER warning: slow in March]

An invoice is numbered when it is sent.

[⍂ entity: LateNumbers]
[𝔻 confidence: high]
[RED blocker: no sequence yet]
[𝔻 evidence: app/[id]/page.tsx:3] [𝔻 evidence: billing.py]

- Drafts expire. [⍌ event: Expiry] [⟁ tests: test_expiry]

[⍐ state: a link](https://example.org) and [plain words]

````md
```
[⍂ entity: Fenced]
## Not a section
````
"""
PIECES = [
    *"[]#&;<>\\`~-*+=:( \t\n\r\x00\x1a\x85\u2028\ufeffé日",
    *("---", "```", "~~~", "## ", "1. ", "&#10;", "&amp;", "word", "Source-Agent: human:maintainer"),
    *("[⍂ entity: Forged]", "[𝔻 evidence: a.py]", "[RED blocker: x]", "[⟁ depends_on: y"),
]


def test_a_file_written_by_hand() -> None:
    light = read_light(BY_HAND)
    assert light.fields == {"Protocol": "L1GHT/1.0", "Node": "Billing: the rules", "Mood": "calm"}
    assert (light.title, light.lists) == ("Billing", {"Depends on": ["Ledger"]})
    (section,) = light.sections
    assert section.links == [Link("warning", "slow in March", 12)]
    late, expiry = section.claims
    assert (late.text, late.line_start, late.line_end) == ("An invoice is numbered when it is sent.", 14, 19)
    assert (confidence_of(late.confidence), late.evidence) == (0.9, ["app/[id]/page.tsx:3", "billing.py"])
    assert expiry == Claim("Expiry", "Drafts expire.", "event", links=[Link("tests", "test_expiry", 21)])


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Protocol: L1GHT/1.0", True),
        ("[⍂ entity: A] [⍐ state: B]", True),
        ("[⍂ entity: A] [⍂ entity: B]", False),
        ("```\nProtocol: L1GHT/1.0\n[⍂ entity: A] [⍐ state: B]\n```", False),
    ],
)
def test_what_counts_as_light(content: str, expected: bool) -> None:
    assert is_light(content) is expected


def test_any_text_comes_back_and_forges_nothing() -> None:
    chance = random.Random(1)

    def text(fewest: int = 1) -> str:
        return "".join(chance.choices(PIECES, k=chance.randint(fewest, 5)))

    for _ in range(1500):
        claims = [Claim(text(), text(0), "state", text(), text(), [text(), text()]) for _ in range(2)]
        light = Light(text(), {"Node": text(), "State": text()}, {"Next": [text()]}, [Section(text(), claims)])
        assert read_light(decode(render_light(light).encode()).content) == light


def test_setting_a_field_leaves_the_rest_alone() -> None:
    changed = with_fields(BY_HAND, {"Mood": "a\nb", "State": "outdated"})
    assert changed == BY_HAND.replace("calm", "a&#10;b").replace("- Ledger\n", "- Ledger\nState: outdated\n")
    assert with_fields("Bare\n", {"State": "x"}) == "---\nState: x\n---\nBare\n"


def test_slugs_are_safe_file_names() -> None:
    assert [slug_of(name) for name in ("Cart rounding!", "../../a_b", "税の丸め")] == [
        "cart-rounding",
        "a-b",
        "税の丸め",
    ]
    odd = [slug_of(name) for name in ("???", "!!!", "é" * 500, "é" * 501)]
    assert len(set(odd)) == 4
    assert all(0 < len(slug.encode()) <= 120 for slug in odd)


@pytest.mark.parametrize(
    ("body", "texts"),
    [
        ("Before.\n\nIt does NOT\nhold.\n\n[⍂ entity: A]", ["It does NOT hold."]),
        ("> It does NOT\n> hold. [⍂ entity: A]", ["It does NOT hold."]),
        ("It [⍂ entity: A] does\nNOT\nhold.\n\nAfter.", ["It does NOT hold."]),
        ("- Other\n- It does NOT\n  hold. [⍂ entity: A]\n- More", ["It does NOT hold."]),
        ("One. [⍂ entity: A]\nTwo. [⍂ entity: B]\nThree.\n\n[⍂ entity: C]", ["One.", "Two.", "Three."]),
        ("One.\n[⍂ entity: A]\nTwo.\n[⍂ entity: B]\nAfter.", ["One.", "Two."]),
    ],
)
def test_a_claim_takes_its_whole_paragraph(body, texts):
    assert [claim.text for claim in read_light(body).claims] == texts
