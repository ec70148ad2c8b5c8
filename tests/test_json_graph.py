"""A graph that is stated in JSON, beside the code."""

import json

import pytest
from repos import SHOP, edges, whole_graph, write

from m1nd_lab import Lab, Refusal

RATE = "file::shop/tax.py::fn::rate"
BAKERY = """
    {
      "nodes": [
        {"id": "mill", "label": "Stone Mill Ltd.", "type": "Supplier"},
        {"id": "loaf", "label": "Rye loaf", "type": "Product", "tags": ["daily"]},
        {"id": "basket", "label": "Breakfast basket", "type": "Hamper"},
        {"id": "van"}
      ],
      "edges": [
        {"source": "loaf", "target": "mill", "relation": "depends_on", "weight": 0.5},
        {"source": "basket", "target": "loaf", "relation": "contains"}
      ]
    }
"""


def graph(nodes, *links):
    names = ("source", "target", "relation", "weight")
    return json.dumps(
        {"nodes": [{"id": node} for node in nodes], "edges": [dict(zip(names, link, strict=False)) for link in links]}
    )


def reached(result):
    return [(row.label, row.relation, row.hop_distance) for row in result]


@pytest.fixture(params=["in the root", "outside it", "with no root"])
def bakery(request, open_lab, tmp_path):
    with Lab(None) if request.param == "with no root" else open_lab(SHOP) as lab:
        lab.file = write(lab.root if request.param == "in the root" else tmp_path, {"map.json": BAKERY}) / "map.json"
        loaded = lab.ingest(lab.file, adapter="json")
        assert (loaded.nodes_created, loaded.edges_created) == (4, 2)
        yield lab


def test_its_nodes_and_edges_are_in_the_frames(bakery):
    nodes = bakery.nodes().query("language == 'json' and line > 1")
    assert list(zip(nodes.id, nodes.kind, nodes.name, nodes.line, strict=True)) == [
        ("mill", "supplier", "Stone Mill Ltd.", 3),
        ("loaf", "product", "Rye loaf", 4),
        ("basket", "hamper", "Breakfast basket", 5),
        ("van", "custom", "van", 6),
    ]
    stated = bakery.edges().query("resolved_by == 'stated'")[["source", "target", "relation", "line"]]
    assert stated.to_numpy().tolist() == [["loaf", "mill", "depends_on", 9], ["basket", "loaf", "contains", 10]]


def test_the_verbs_work_on_it_and_so_do_their_next_calls(bakery):
    found, impact = bakery.seek("daily"), bakery.impact("stone mill ltd.", direction="reverse")
    path, drawn = bakery.why("basket", "mill"), bakery.diagram("loaf")
    assert found[0].node_id == "loaf"
    assert [hit.node_id for hit in bakery.seek("supplier", node_types="Supplier")] == ["mill"]
    assert reached(impact) == [("Rye loaf", "depends_on", 1), ("Breakfast basket", "contains", 2)]
    assert [row.signal_strength for row in impact] == [0.6 * 0.5, round(0.6 * 0.5 * 0.55 * 0.8, 4)]
    assert (path.direction, path[0].relations) == ("forward", ["contains", "depends_on"])
    assert '"depends_on"' in path[0].steps[1].text
    assert (drawn.node_count, "|depends_on|" in drawn.source) == (3, True)
    for result in (found, impact, path, drawn, bakery.metrics(node_types="product"), bakery.type_trace("mill")):
        assert bakery.call(result.next_call["tool"], result.next_call["arguments"]).summary


def test_only_contains_runs_both_ways(bakery):
    assert reached(bakery.impact("basket", direction="reverse")) == [("Rye loaf", "part_of", 1)]
    assert reached(bakery.impact("mill", direction="forward")) == []
    apart = bakery.why("van", "mill")
    assert (apart.found, apart.same_community) == (False, False)


def test_an_edited_file_is_reported_and_never_misquoted(bakery):
    bakery.file.write_text("\n\n" + graph(["mill", "oven"], ("oven", "mill")))
    stale = bakery.why("loaf", "mill")
    assert (stale[0].steps[0].text, "no longer as it was ingested" in stale.what_is_missing[0]) == ("", True)
    assert bakery.call(stale.next_call["tool"], stale.next_call["arguments"]).summary
    step = bakery.cross_verify().next_call
    bakery.call(step["tool"], step["arguments"])
    assert reached(bakery.impact("mill")) == [("oven", "relates_to", 1)]
    assert bakery.trust_selftest().ok


def test_a_deleted_file_keeps_its_graph_until_it_is_refreshed(bakery):
    bakery.file.unlink()
    assert len(bakery.impact("mill", direction="reverse")) == 2
    step = bakery.trust_selftest().next_call
    bakery.call(step["tool"], step["arguments"])
    assert not any(path.endswith("map.json") for path in bakery.nodes().file_path)


def test_a_label_is_found_however_it_was_typed(shop):
    write(shop.root, {"g.json": json.dumps({"nodes": [{"id": "a", "label": " Cafe\u0301\u00a0Nord\n"}]})})
    shop.ingest("g.json", adapter="json")
    assert shop.impact("café nord").source == "a"


def test_it_survives_code_refreshes_and_may_point_at_code(shop):
    write(shop.root, {"map.json": graph(["vat"], ("vat", RATE, "implements"), (RATE, "vat", "obeys"))})
    shop.ingest("map.json", adapter="json")
    assert shop.impact("vat", direction="reverse")[0].site_path == "map.json"
    write(shop.root, {"shop/tax.py": "def other(): pass"})
    shop.ingest(shop.root)
    assert "2 edges of map.json" in shop.impact("vat").what_is_missing[0]
    write(shop.root, {"shop/tax.py": SHOP["shop/tax.py"]})
    assert edges(shop, "implements") == {"vat > rate"}


def test_a_label_changes_nothing_about_calls(open_lab):
    lab = open_lab({"a.py": "import io\nclass A(io.IOBase):\n  def f(self, x): x.go()", "map.json": "{}"})
    before = lab.health().coverage[0]
    write(lab.root, {"map.json": graph(["go", "stop"], ("go", "stop", "calls"))})
    assert lab.ingest("map.json", adapter="json").coverage[0] == before
    assert lab.impact("go").possible_callers == []


def test_skipped_entries_and_ignored_fields_are_listed(shop):
    nodes = [{"id": "a", "label": "First"}, {"id": "a", "label": "Second", "colour": "red"}]
    write(shop.root, {"g.json": json.dumps({"nodes": nodes, "edges": [{"source": "a", "target": "z"}], "links": []})})
    loaded = shop.ingest("g.json", adapter="json")
    assert [(row.position, row.subject) for row in loaded.duplicate_nodes] == [("nodes[1]", "a")]
    assert [(row.position, row.reason) for row in loaded.skipped_edges] == [("edges[0]", "no node has the id 'z'")]
    assert '"colour" in nodes: 1; "links": 1' in loaded.what_is_missing[0]
    assert shop.impact("a").source_node.label == "First"


def test_modes_and_namespaces(shop):
    def ingest(name, content, **options):
        write(shop.root, {name: content})
        shop.ingest(name, adapter="json", **options)
        return [node for node in shop.nodes().id if not node.startswith("file::")]

    with pytest.raises(Refusal, match="nothing to refresh"):
        ingest("one.json", graph("a"), mode="refresh")
    assert ingest("one.json", graph("ab")) == ["a", "b"]
    assert ingest("one.json", graph("c", ("c", "a")), mode="merge") == ["c", "a", "b"]
    assert ingest("two.json", graph("cd", ("d", "c"))) == ["c", "a", "b", "d"]
    assert edges(shop, "relates_to") == {"c > a", "d > c"}
    assert ingest("one.json", "{}") == ["c", "a", "b", "d"]
    assert ingest("one.json", graph("d"), namespace="n") == ["n::d", "d"]
    assert ingest("one.json", graph("e"), mode="refresh") == ["n::e", "d"]


def test_any_weight_and_any_words_are_safe(shop):
    links = [("a", "b", 'x"|y', 0), ("b", "a", "z", 0), ("c", "a", "z", 50), ("d", "a", "z", -25)]
    write(shop.root, {"g.json": graph("abcd", *links)})
    shop.ingest("g.json", adapter="json")
    strengths = [(row.label, row.signal_strength) for row in shop.impact("a", direction="reverse")]
    assert strengths == [("c", 0.4), ("d", 0.2), ("b", 0)]
    assert '|"x#34;#124;y<br>(z back)"|' in shop.diagram("b", depth=1).source
    assert 'label="x\\"|y"' in shop.diagram("b", format="dot").source
    assert shop.search('"nodes"')[0].node_id == "file::g.json"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_it_is_read_however_it_was_saved(shop, encoding):
    write(shop.root, {"g.json": '{\r\n"nodes": [\r\n{"id": "café"}]}'.encode(encoding)})
    shop.ingest("g.json", adapter="json")
    assert shop.impact("café").source_node.line == 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        ('{"nodes": [\n{"id": "a"} {"id": "b"}]}', "expecting ',' delimiter (line 2, column 13)"),
        ('{"nodes": [] // none\n}', "a comment"),
        ("[]", "holds an array"),
        ('{"nodes": {}}', "nodes (line 1, column 11) must be an array"),
        ('{"nodes": [], "nodes": []}', "given twice"),
        ('{"nodes": [{"id": "a"},\n  {"label": "b"}]}', 'nodes[1] (line 2, column 3) has no "id"'),
        ('{"nodes": ["a"]}', 'must be an object, and is "a"'),
        ('{"nodes": [{"id": 7}]}', 'has 7 as its "id"'),
        ('{"nodes": [{"id": " "}]}', 'an empty "id"'),
        ('{"nodes": [{"id": "\\ud800"}]}', "no character of text"),
        ('{"nodes": [{"id": "a", "tags": "x"}]}', "array of strings"),
        ('{"nodes": [{"id": "file::a.py"}]}', "starts with file::"),
        ('{"edges": [{"source": "a"}]}', 'edges[0] (line 1, column 12) has no "target"'),
        ('{"edges": [{"source": "a", "target": "b", "weight": NaN}]}', "finite number"),
        ('{"edges": [{"source": "a", "target": "b", "weight": true}]}', "finite number"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_file_is_refused_with_its_position(open_lab, content, cause):
    lab = open_lab({"g.json": content})
    before = whole_graph(lab)
    with pytest.raises(Refusal) as refused:
        lab.ingest("g.json", adapter="json")
    assert (refused.value.code, whole_graph(lab)) == ("invalid_params", before)
    assert cause in refused.value.reason
    assert lab.call(refused.value.next_call["tool"], refused.value.next_call["arguments"]).summary


def test_an_agent_asks_before_loading_what_it_may_not_read(shop, tmp_path):
    write(shop.root, {"open.json": graph("a"), "private.env": graph("b"), "../outside.json": graph("c")})
    agent = shop.as_agent("a")
    assert agent.ingest("open.json", adapter="json").nodes_created == 1
    for path in ("private.env", tmp_path / "outside.json"):
        with pytest.raises(Refusal, match="approval") as refused:
            agent.ingest(path, adapter="json")
        assert shop.approve(refused.value.request_id).nodes_created == 1
    assert agent.ingest(path, adapter="json", mode="refresh").nodes_created == 1


def test_an_ignored_graph_shows_its_nodes_by_the_owners_leave_and_never_its_text(shop):
    write(shop.root, {"private.env": graph("ab", ("a", "b"))})
    agent = shop.as_agent("a")
    agent.health()
    shop.grant("a", "ingest")
    with pytest.raises(Refusal, match="every agent") as refused:
        agent.ingest("private.env", adapter="json")
    loaded = shop.approve(refused.value.request_id)
    assert "Every agent now sees" in loaded.summary
    assert agent.call(loaded.next_call["tool"], loaded.next_call["arguments"])
    assert not agent.impact("a").what_is_missing
    assert "private.env" not in str(shop.cross_verify())
    write(shop.root, {"private.env": graph(["hunter3"])})
    assert not agent.search("hunter3")
    assert "hunter3" in shop.view("private.env").content
    for verb, arguments in [
        ("view", {"file_path": "private.env"}),
        ("ingest", {"path": "private.env", "adapter": "json"}),
    ]:
        with pytest.raises(Refusal, match="approval"):
            agent.call(verb, arguments)


def test_a_graph_moves_into_a_root_that_is_loaded_later(shop, tmp_path):
    folder = write(tmp_path / "maps", {"g.json": graph("a")})
    shop.ingest(folder / "g.json", adapter="json")
    shop.ingest(folder)
    assert list(shop.nodes().query("id == 'a'").file_path) == ["maps/g.json"]
