"""`activate` and `resonate`: the code around a topic."""

import json
from itertools import combinations

import networkx
import pytest
from agents import over_http
from repos import git, write

from m1nd_lab import Refusal

CHAIN = {
    "a.py": 'from b import one\ndef start():\n    """Launch the rocket."""\n    one()\n',
    "b.py": "from c import two\ndef one(): two()\n",
    "c.py": "def two(): pass\n",
    "d.py": "def far(): pass\n",
}


def by_label(result):
    return {row.label: row for row in result}


def test_activation_fades_along_edges_and_says_how_it_came(open_lab):
    result = open_lab(CHAIN).activate("rocket")
    found, seed = by_label(result), result.seeds[0]
    assert (result[0].label, seed.label, "far" in found) == ("start", "start", False)
    levels = [found[name].dimensions.causal / seed.relevance for name in ("start", "one", "two")]
    assert levels == pytest.approx([1, 0.55, 0.55**2], abs=0.01)
    origin = found["two"].provenance
    assert (origin.seed, origin.via, origin.hops) == (seed.node_id, found["one"].node_id, 2)


def test_a_dimension_without_data_is_null_and_its_weight_is_shared(open_lab):
    lab = open_lab(CHAIN)
    result = lab.activate("rocket")
    parts = result[1].dimensions
    assert (parts.temporal, result.ghost_edges, result.structural_holes) == (None, None, None)
    mixed = (0.35 * parts.structural + 0.25 * parts.semantic + 0.25 * parts.causal) / 0.85
    assert result[1].activation == pytest.approx(mixed, abs=0.002)
    assert list(by_label(lab.activate("rocket", dimensions="causal"))) == ["start", "one", "two"]
    nothing = lab.activate("rocket", dimensions=["temporal"])
    assert (len(nothing), nothing.next_call["arguments"]) == (0, {"query": "rocket"})
    assert lab.activate("zebra").next_call["tool"] == "search"


def test_a_hub_is_discounted(open_lab):
    users = "".join(f"def user{n}(): log()\n" for n in range(40))
    lab = open_lab({"a.py": f"def launch():\n  log()\n  fuel()\ndef log(): pass\ndef fuel(): pass\n{users}"})
    plain, quiet = (by_label(lab.activate("launch", xlr=xlr)) for xlr in (False, True))
    assert plain["log"].activation >= plain["fuel"].activation
    assert quiet["log"].activation < quiet["fuel"].activation / 2


def test_history_brings_in_files_that_change_together(open_lab):
    lab = open_lab(CHAIN, git=True)
    for number in range(3):
        write(lab.root, {path: f"{CHAIN[path]}# {number}\n" for path in ("a.py", "b.py", "d.py")})
        git(lab.root, "commit", "-qam", "Change")
    result = lab.activate("rocket")
    assert [(g.source, g.target, g.commits, g.confidence) for g in result.ghost_edges] == [
        ("file::a.py", "file::d.py", 4, 1)
    ]
    partner = by_label(result)["d.py"]
    assert (partner.dimensions.temporal > 0, partner.dimensions.structural, partner.provenance.hops) == (True, 0, None)
    assert lab.activate("rocket", include_ghost_edges=False).ghost_edges is None


def test_stored_ghost_edges_carry_activation_from_any_active_file(open_lab):
    lab = open_lab(CHAIN, git=True)
    for number in range(4):
        write(lab.root, {path: f"{CHAIN[path]}# {number}\n" for path in ("b.py", "d.py")})
        git(lab.root, "commit", "-qam", "Change")
    assert "d.py" not in by_label(lab.activate("rocket"))
    lab.ghost_edges()
    for result in (lab.missing("rocket"), lab.activate("rocket")):
        assert [(g.source, g.target, g.commits) for g in result.ghost_edges] == [("file::b.py", "file::d.py", 5)]
    assert by_label(result)["d.py"].dimensions.temporal > 0
    assert "d.py" not in by_label(lab.activate("rocket", include_ghost_edges=False))
    for change in ("import b\n", None):
        write(lab.root, {"d.py": change})
        assert lab.activate("rocket").ghost_edges == []


def test_no_dimension_is_refused(open_lab):
    lab = open_lab(CHAIN)
    with pytest.raises(Refusal, match="dimensions") as refused:
        lab.activate("rocket", dimensions=[])
    assert lab.call(refused.value.next_call["tool"], refused.value.next_call["arguments"])


def test_a_hole_is_a_call_that_the_peers_make(open_lab):
    careful = "".join(f"class View{n}(Base):\n  def get(self): guard()\n" for n in range(3))
    base = "def guard(): pass\nclass Base:\n  def get(self): pass\n"
    indirect = "class Kind(Base):\n  def get(self): self.check()\n  def check(self): guard()\n"
    lab = open_lab({"a.py": f"{base}{careful}{indirect}class Export(Base):\n  def get(self): pass\n"})
    found = {hole.label: hole for hole in lab.activate("get", top_k=50, include_structural_holes=True).structural_holes}
    assert set(found) == {"Export", "Export.get"}
    hole = found["Export.get"]
    assert (hole.absent_link, hole.support, hole.peers) == ("file::a.py::fn::guard", 3, 4)


@pytest.fixture
def barbell(open_lab):
    """Two cliques of four, joined by one edge."""
    sides = [f"red{n}" for n in "abcd"], [f"blue{n}" for n in "abcd"]
    pairs = [*combinations(sides[0], 2), *combinations(sides[1], 2), ("redd", "blued")]
    graph = {
        "nodes": [{"id": name, "label": name, "type": "part"} for side in sides for name in side],
        "edges": [{"source": one, "target": other, "relation": "calls"} for one, other in pairs],
    }
    lab = open_lab({"graph.json": json.dumps(graph), "notes.txt": "Lonely words."})
    lab.ingest("graph.json", adapter="json")
    return lab, networkx.Graph(pairs)


def test_resonate_gives_the_graphs_own_quantities(barbell):
    lab, graph = barbell
    result = lab.resonate(node_id="reda")
    (group,) = result.harmonic_groups
    members = [member.label for member in result.members]
    assert (sorted(members), len(result.internal_edges)) == (["reda", "redb", "redc", "redd"], 6)
    assert (group.conductance, group.cohesion) == (round(networkx.conductance(graph, members), 3), round(12 / 13, 3))
    expected = networkx.pagerank(graph, personalization={"reda": 1})
    assert {row.label: row.amplitude for row in result} == pytest.approx(expected, abs=1e-3)
    assert result.sympathetic_pairs
    assert not any(graph.has_edge(pair.source.label, pair.target.label) for pair in result.sympathetic_pairs)
    assert lab.activate("reda").dimension_weights.causal


def test_a_large_cluster_comes_in_pages(open_lab):
    clique = "".join(f"def step{n}(): {', '.join(f'step{m}()' for m in range(n)) or 'pass'}\n" for n in range(14))
    lab = open_lab({"a.py": clique, "b.py": clique.replace("step", "stage")})
    whole = lab.resonate(node_id="step3")
    with over_http(lab.serve()) as agent:
        pages = [agent.data("resonate", node_id="step3", max_output_chars=4000)]
        while step := pages[-1]["continue_call"]:
            assert step["arguments"].get("arguments", step["arguments"])["max_output_chars"] == 4000
            pages.append(agent.call(step["tool"], **step["arguments"]).structured_content)
    assert sum(len(page.get("internal_edges", ())) for page in pages) == len(whole.internal_edges) > 90


def test_resonate_says_why_it_has_nothing(barbell, open_lab):
    lab, _ = barbell
    assert "no edge touches" in lab.resonate(query="lonely").summary
    assert "no node matches" in lab.resonate(query="zebra").summary
    assert "No cluster" in open_lab({"a.py": "def f(): g()\ndef g(): pass"}).resonate(node_id="f").summary
    for arguments in ({}, {"query": "a", "node_id": "reda"}, {"query": " "}):
        with pytest.raises(Refusal) as refused:
            lab.resonate(**arguments)
        assert lab.call(refused.value.next_call["tool"], refused.value.next_call["arguments"]).summary
