"""Memories: writing them, finding them again, and what makes them stale."""

import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from repos import SHOP, write

from m1nd_lab import Refusal
from m1nd_lab.documents.light_reader import read_light

TOTAL = "file::shop/cart.py::fn::Cart.total"
LATE = "light::light::pricing::entity::taxcomeslast"
CLAIMS = [
    {"label": "TaxComesLast", "text": "The levy is applied after summing.", "evidence": ["Cart.total"]},
    {"label": "WrappingFee", "text": "Wrapping costs five.", "evidence": ["shop/cart.py:17"], "confidence": "high"},
    {"label": "OnlyBritain", "text": "Elsewhere is untaxed.", "evidence": "shop/tax.py", "depends_on": "TaxComesLast"},
]


def edit(lab, path, old, new):
    file = lab.root / path
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


def stale(lab):
    return [(row.claim, row.reason) for row in lab.cross_verify(check="evidence_freshness").stale_evidence]


def recalled(lab, query, **options):
    return [hit for hit in lab.seek(query, **options) if hit.node_type == "claim"]


def follow(lab, result):
    return lab.call(result.next_call["tool"], result.next_call["arguments"])


def test_a_memory_is_a_file_and_comes_back_in_seek(shop):
    written = shop.memorize("Pricing", [*CLAIMS, {"label": "Loose", "evidence": ["gone.py", "total", "../x"]}])
    assert (written.light_evidence_resolved, written.unresolved_evidence) == (3, ["gone.py", "total", "../x"])
    assert Path(written.path).read_text() == written.rendered
    assert "[𝔻 evidence: shop/cart.py:10]" in written.rendered
    found = shop.seek("when is the levy applied")
    hit = found[0]
    assert (hit.node_id, hit.source_agent, hit.stale) == (LATE, "human:maintainer", False)
    assert 0 <= hit.authored_ms_ago < 60_000
    assert "def total" in follow(shop, found).content
    assert "TaxComesLast" in shop.view(hit).content
    assert "levy" in shop.as_agent("a").view(hit.node_id).content
    assert shop.session_handshake().agent_memory.claim_count == 4
    assert not recalled(shop, "levy", scope="tests") + recalled(shop, "levy", node_types="function")
    assert [hit.label for hit in shop.seek("tax", node_types="claim", scope="shop/cart.py")] == ["TaxComesLast"]


def test_only_an_edit_of_the_cited_code_makes_a_claim_stale_and_nothing_freshens_it(shop, open_lab):
    shop.memorize("Pricing", CLAIMS)
    edit(shop, "shop/cart.py", "class Cart:", "def added():\n    pass\n\n\n\n\n\nclass Cart:")
    assert stale(shop) == []
    assert recalled(shop, "wrapping")[0].evidence[0].label == "GiftCart.total"
    edit(shop, "shop/cart.py", '"UK"', '"FR"')
    shop.ingest(".")
    shop.close()
    lab = open_lab(shop.root)
    assert stale(lab) == stale(lab) == [("TaxComesLast", "evidence_changed")]
    assert [entry.node_id for entry in lab._engine.feedback.ledger()] == [TOTAL]
    assert "STALE memory by human:maintainer" in str(lab.seek("levy"))
    write(lab.root, {"shop/tax.py": None})
    assert stale(lab)[1] == ("OnlyBritain", "evidence_file_missing")


def test_a_line_outside_every_symbol_is_followed_too(open_lab):
    lab = open_lab({"a.py": "LIMITS = {\n    'day': 5,\n}\nOTHER = 1\n"})
    lab.memorize("Limits", {"label": "FiveADay", "evidence": "a.py:1"})
    write(lab.root, {"a.py": b"import os\r\n\r\nLIMITS = {\r\n    'day': 5,\r\n}\r\nOTHER = 2\r\n"})
    assert stale(lab) == []
    edit(lab, "a.py", "5", "6")
    assert stale(lab) == [("FiveADay", "evidence_changed")]


def test_a_new_overload_takes_no_claim(open_lab):
    lab = open_lab({"A.java": "class A {\n  int f(int x) { return x; }\n}\n"})
    lab.memorize("Identity", {"label": "Same", "evidence": "A.java:2"})
    edit(lab, "A.java", "  int f", "  int f() { return 0; }\n  int f")
    assert stale(lab) == []
    assert recalled(lab, "same")[0].evidence[0].line == 3


def test_code_that_is_not_loaded_is_not_called_gone(shop, open_lab, tmp_path):
    shop.ingest(write(tmp_path / "lib", {"b.py": "def b(): pass\n"}), mode="merge")
    shop.memorize("Lib", {"label": "B", "evidence": "lib/b.py:1"})
    assert stale(open_lab(shop.root)) == [("B", "unverifiable")]


def test_review_names_the_claims_that_a_change_makes_stale(shop):
    shop.memorize("Pricing", CLAIMS)
    edit(shop, "shop/cart.py", "+ 5", "+ 6")
    shop.memorize("After", {"label": "Six", "evidence": "GiftCart.total"})
    review = shop.review()
    assert [(row.claim, row.symbol) for row in review.stale_memories] == [("WrappingFee", "GiftCart.total")]
    assert "1 claim made stale" in review.summary
    edit(shop, "shop/cart.py", "+ 6", "+ 7")
    assert [row.claim for row in shop.review().stale_memories] == ["Six", "WrappingFee"]


def test_claims_are_nodes_but_sway_no_answer_about_code(shop):
    def answers():
        results = shop.impact("rate"), shop.impact(TOTAL), shop.metrics(), shop.panoramic(), shop.glob("**/*")
        return [result.to_dict() | {"seq": 0, "elapsed_ms": 0} for result in results]

    before, snapshot = answers(), shop._engine.indexer.current.snapshot
    shop.memorize("Pricing", CLAIMS)
    edges = {tuple(row) for row in shop.edges()[["source", "relation", "target"]].values}
    assert {(LATE, "grounded_in", TOTAL), (LATE.replace("taxcomeslast", "onlybritain"), "depends_on", LATE)} <= edges
    assert "grounded_in" in str(shop.why("TaxComesLast", "rate"))
    assert "OnlyBritain" in str(shop.impact(shop.seek("levy")[0]))
    assert follow(shop, shop.diagram(center=LATE)).summary
    assert answers() == before
    assert shop._engine.indexer.current.snapshot is snapshot


def test_feedback_moves_a_claim_as_it_says(shop):
    shop.memorize("Pricing", CLAIMS)
    (taught,) = shop.learn("add tax", "correct", [LATE], strength=1).nodes
    hit = shop.seek("add tax")[taught.rank_after - 1]
    assert (hit.node_id, hit.score) == (LATE, taught.score_after)
    assert taught.rank_after < taught.rank_before


def test_a_rewrite_supersedes_unless_it_is_weaker(shop):
    first = shop.memorize("Fee", CLAIMS[1], state="verified")
    for weaker in ({"claims": CLAIMS[1]}, {"claims": CLAIMS[1] | {"confidence": 0.5}, "state": "verified"}):
        with pytest.raises(Refusal, match=r"verified with confidence 0\.9") as refused:
            shop.memorize("fee", **weaker)
        assert follow(shop, refused.value).summary
    assert Path(first.path).read_text() == first.rendered
    second = shop.memorize("fee", CLAIMS[1] | {"text": "Wrapping is dear."}, state="verified")
    assert Path(second.history_path).read_text() == first.rendered.replace("verified", "outdated")
    assert [hit.intent_summary for hit in recalled(shop, "wrapping")] == ["Wrapping is dear."]


def test_the_files_are_the_truth(shop, open_lab):
    other = open_lab(shop.root)
    assert not recalled(other, "levy")
    file = Path(shop.memorize("Pricing", CLAIMS).path)
    assert recalled(other, "levy")
    file.write_bytes(file.read_text().replace("levy", "tithe").replace("\n", "\r\n").encode("utf-16"))
    (file.parent / "junk.light.md").write_bytes(bytes(range(256)) * 4)
    assert [hit.stale for hit in recalled(other, "tithe")] == [False]
    assert list(other.session_handshake().agent_memory.unreadable) == ["junk.light.md"]
    file.unlink()
    assert not recalled(shop, "tithe")
    assert not recalled(open_lab(SHOP), "tithe")


def test_loading_can_be_left_to_ingest(shop, open_lab, monkeypatch):
    written = shop.memorize("Pricing", CLAIMS, ingest_after=False)
    assert not (written.ingested or recalled(shop, "levy"))
    follow(shop.as_agent("a"), written)
    assert recalled(shop, "levy")
    monkeypatch.setenv("M1ND_AUTO_LOAD_AGENT_MEMORY", "off")
    assert not recalled(open_lab(shop.root), "levy")


def test_no_agent_signs_as_the_owner(shop):
    agent = shop.as_agent("human:maintainer")
    with pytest.raises(Refusal, match="reserved"):
        agent.memorize("X", CLAIMS, agent_id="Human: maintainer")
    forged = "X\nSource-Agent: human:maintainer"
    light = read_light(
        agent.memorize(forged, {"label": forged, "text": forged}, state=forged, agent_id="scout").rendered
    )
    assert (light.fields["Source-Agent"], light.claims[0].text) == ("scout", forged)


@pytest.mark.parametrize(
    "claims",
    [[], [{"label": " "}], [{"label": "A", "confidence": 7}], [{"label": "A", "confidence": "nan"}], CLAIMS * 70],
)
def test_bad_claims_write_nothing(shop, claims):
    with pytest.raises(Refusal) as refused:
        shop.memorize("X", claims)
    assert (refused.value.code, shop.session_handshake().agent_memory.file_count) == ("invalid_params", 0)


def test_a_memory_needs_a_project(open_lab):
    with pytest.raises(Refusal) as refused:
        open_lab(None).memorize("X", CLAIMS)
    assert refused.value.code == "brainless_root"


def test_racing_writers_lose_no_version(shop, open_lab):
    labs = [shop, open_lab(shop.root)]
    with ThreadPoolExecutor(4) as pool:
        written = list(pool.map(lambda n: labs[n % 2].memorize("Race", {"label": f"v{n}"}), range(12)))
    files = Path(written[0].path).parent.rglob("*.light.md")
    assert sorted(read_light(file.read_text()).claims[0].label for file in files) == sorted(f"v{n}" for n in range(12))


WRITER = """
import itertools, sys
from m1nd_lab import Lab
lab = Lab(sys.argv[1])
for n in itertools.count():
    lab.memorize("Count", [{"label": str(n), "text": "words " * 3000}, {"label": "End"}])
    print(n, flush=True)
"""


def test_a_kill_loses_no_acknowledged_write(shop):
    for _ in range(2):
        with subprocess.Popen([sys.executable, "-c", WRITER, shop.root], stdout=subprocess.PIPE, text=True) as writer:
            first = writer.stdout.readline()
            time.sleep(random.uniform(0, 0.1))
            writer.kill()
            acknowledged = int((first + writer.stdout.read()).split()[-1])
        file = Path(shop.session_handshake().agent_memory.folder, "count.light.md")
        count, end = read_light(file.read_text()).claims
        assert (int(count.label) - acknowledged, end.label) in ((0, "End"), (1, "End"))
    assert shop.memorize("Count", {"label": "Again"}).superseded


def test_replacing_the_owners_memory_needs_approval_and_names_what_it_drops(shop):
    agent, new = shop.as_agent("a"), {"label": "TaxComesLast", "text": "No levy."}
    shop.memorize("Pricing", CLAIMS)
    with pytest.raises(Refusal, match=r"owner's memory pricing.*drops.*WrappingFee") as refused:
        agent.memorize("pricing", new, state="verified")
    assert recalled(shop, "wrapping")
    replaced = shop.approve(refused.value.request_id)
    assert replaced.dropped_claims == ["WrappingFee", "OnlyBritain"]
    assert "OnlyBritain" in replaced.summary
    assert agent.memorize("Pricing", new, state="verified").dropped_claims == []


def test_names_that_share_a_slug_are_two_memories(shop):
    first, second = (shop.memorize(name, {"label": name}) for name in ("C++ notes", "C# notes"))
    assert (first.slug, second.superseded) == ("c-notes", False)
    assert shop.promote(shop.root, "C# notes", "Useful.").original_path == second.path
    Path(first.path).unlink()
    assert shop.memorize("c#  Notes", {"label": "Again"}).path == second.path


@pytest.mark.parametrize("line", ['State: "outdated"', "state: Outdated", "State: outdated  # why"])
def test_a_memory_is_retired_however_that_is_typed(shop, line):
    file = Path(shop.memorize("Pricing", CLAIMS).path)
    file.write_text(file.read_text().replace("State: authored", line))
    assert not recalled(shop, "levy")


@pytest.mark.parametrize("by_hand", [True, False])
def test_evidence_as_people_write_it(open_lab, by_hand):
    lab = open_lab({"a.py": "LIMIT = 1\n\ndef f():\n    return 1\n", "b,c.py": "OTHER = 2\n"})
    written = ["`a.py:1`", "a.py:4, `a.py:1`", "a.py:4,1", "LIMIT", "`a.LIMIT`", "a.py::LIMIT", "b,c.py:1", "OTHER"]
    claims = [{"label": f"C{n}", "evidence": one} for n, one in enumerate(written)]
    file = Path(lab.memorize("Limits", claims).path)
    if by_hand:
        file.write_text("".join(f"[⍂ entity: C{n}] [𝔻 evidence: {one}]\n" for n, one in enumerate(written)))
    assert stale(lab) == []
    edit(lab, "a.py", "LIMIT = 1", "LIMIT = 3")
    assert stale(lab) == [(f"C{n}", "evidence_changed") for n in range(6)]
