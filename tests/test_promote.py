"""Sharing a memory with every project."""

from pathlib import Path

import pytest

from m1nd_lab import Refusal
from m1nd_lab.documents.light_reader import read_light
from m1nd_lab.documents.secrets import unshareable

CLAIM = {"label": "LevyComesLast", "text": "The levy is applied after summing.", "evidence": "Cart.total"}
OTHER = {"shop/cart.py": "class Cart:\n    def total(self): pass\n"}


def asked(agent, root):
    with pytest.raises(Refusal) as refused:
        agent.promote(root, "pricing", "It is the law.")
    return refused.value


def test_an_agent_proposes_and_the_owner_decides_each_time(shop, open_lab):
    agent, other = shop.as_agent("scout"), open_lab(OTHER)
    agent.memorize("Pricing", CLAIM)
    assert asked(agent, shop.root).code == "unverified_claim"
    original = Path(agent.memorize("Pricing", CLAIM, state="verified").path)
    shop.grant("scout", "promote")
    request = asked(agent, shop.root)
    assert "after summing" in request.reason
    original.write_text(original.read_text().replace("after", "before"))
    with pytest.raises(Refusal, match="changed"):
        shop.approve(request.request_id)
    assert not other.seek("levy")

    promoted = shop.approve(asked(agent, shop.root).request_id)
    copy = read_light(Path(promoted.medulla_path).read_text())
    assert copy.claims[0].evidence == [f"{shop.root}#shop/cart.py:10"]
    assert (copy.fields["Origin-Claim"], copy.fields["Promoted-By"]) == ("pricing", "scout")
    assert read_light(original.read_text()).fields["Promoted-To"].startswith("medulla@pricing@")
    (hit,) = found = other.seek("levy")
    assert (hit.tier, hit.origin_brain, hit.evidence[0].reason) == ("medulla", str(shop.root), "unverifiable")
    assert "before summing" in other.as_agent("b").call(found.next_call["tool"], found.next_call["arguments"]).content
    assert [hit.tier for hit in shop.seek("levy")] == ["project"]
    assert asked(other.as_agent("b"), shop.root).code == "invalid_params"


def test_two_projects_keep_their_copies_of_one_name(shop, open_lab):
    paths = []
    for lab in (shop, open_lab(OTHER), shop):
        lab.memorize("Pricing", {"label": "Bare"})
        promoted = lab.promote(lab.root, "Pricing", "Useful.")
        paths.append(promoted.medulla_path)
    assert paths[0] == paths[2] != paths[1]
    assert "Evidence-Unverifiable: true" in Path(paths[0]).read_text()


@pytest.mark.parametrize(
    "text",
    [
        "AKIA" + "A1" * 8,
        "ghp_" + "a1" * 18,
        "sk-" + "aB3" * 10,
        "password=tr0ub4dor",
        "db://u:hush@h",
        "<" * 7 + " HEAD",
    ],
)
def test_what_looks_like_a_credential_is_not_shared(shop, text):
    shop.memorize("Pricing", {"label": "Leak", "text": f"First line\n{text}"})
    refusal = asked(shop, shop.root)
    assert refusal.code == "unsafe_content"
    assert text not in refusal.reason


def test_ordinary_words_are_no_credentials():
    lines = [
        "task-scheduler-for-background-jobs2",
        "The token is a secret.",
        "token = sha256hex(x)",
        "risk-free",
        "a >>> 1",
    ]
    assert unshareable([*lines, "password: required", "sk-learn-compatible-estimators"]) is None


def test_a_stale_claim_is_named_in_the_request_and_stale_elsewhere(shop, open_lab):
    agent, other, cart = shop.as_agent("scout"), open_lab(OTHER), shop.root / "shop/cart.py"
    agent.memorize("Pricing", CLAIM, state="verified")
    cart.write_text(cart.read_text().replace("def total(self", "def total(self, free=False", 1))
    request = asked(agent, shop.root)
    assert "1 STALE claim" in request.reason
    shop.approve(request.request_id)
    found = other.seek("levy")
    assert found[0].stale
    assert other.call(found.next_call["tool"], found.next_call["arguments"]).content
    checked = other.cross_verify(check="evidence_freshness")
    assert [row.reason for row in checked.stale_evidence] == ["evidence_changed"]
    assert other.call(checked.next_call["tool"], checked.next_call["arguments"]).summary
