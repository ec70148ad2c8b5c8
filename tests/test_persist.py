"""Saving the graph, and getting it back."""

import gzip
import json
from pathlib import Path

import pytest
from repos import SHOP, edges, notebook, whole_graph, write

from m1nd_lab import Lab, Refusal

# Written by hand, and never to be edited: it stands for the files that users already have.
FORMAT_1 = Path(__file__).parent / "snapshots" / "format-1.json"
GRAPH = json.dumps({"nodes": [{"id": "a"}, {"id": "b"}], "edges": [{"source": "a", "target": "b", "weight": 0.5}]})


@pytest.mark.parametrize("format", ["json", "bin"])
def test_a_loaded_snapshot_answers_as_the_saved_graph_did(open_lab, format):
    lab = open_lab(SHOP | {"n.ipynb": notebook("def f(*a): g(*a)"), "map.json": GRAPH, "bad.py": "def ("})
    lab.ingest("map.json", adapter="json")

    def answers():
        impacts = [lab.impact(node) for node in ("Cart.total", "b")]
        return whole_graph(lab), lab.health().coverage, [(i.blast_radius, i.possible_callers) for i in impacts]

    before, saved = answers(), lab.persist("save", format=format)
    assert (saved.nodes, saved.edges, saved.format) == (len(lab.nodes()), len(lab.edges()), format)
    write(lab.root, {"shop/tax.py": "def other(): pass"})
    assert answers() != before
    assert lab.persist("load").snapshot_path == saved.snapshot_path
    assert answers() == before


def test_a_loaded_graph_is_pinned_until_ingest_and_says_so(shop):
    shop.persist("save")
    shop.persist("load")
    write(shop.root, {"shop/tax.py": "def other(): pass", "new.py": ""})
    assert not shop.view("new.py").auto_ingested
    assert "snapshot" in shop.impact("rate").what_is_missing[-1]
    assert (shop.health().freshness, shop.cross_verify().total_differences) == ("pinned", 2)
    shop.ingest(shop.root, incremental=True)
    assert "Cart.total > rate" not in edges(shop)
    write(shop.root, {"shop/tax.py": SHOP["shop/tax.py"]})
    assert "Cart.total > rate" in edges(shop)


def test_ingest_ends_the_pin_even_if_no_file_has_changed(shop):
    before = whole_graph(shop)
    shop.persist("load", path=FORMAT_1)
    shop.ingest(shop.root, incremental=True)
    nodes = shop.nodes()
    assert nodes[nodes.file_path != "map.json"].to_dict("records") == before[0]
    assert "till" in set(nodes.id)


def test_words_are_read_once_a_snapshots_files_can_be(open_lab, tmp_path):
    first = open_lab(SHOP)
    first.persist("save", path=tmp_path / "shop.json")
    with Lab(None) as lab:
        lab.persist("load", path=tmp_path / "shop.json")
        assert not lab.seek("rounded")
        assert lab.help("transplant").next_call["tool"] == "glob"
        for verb in (lab.daemon_start, lab.federate_auto):
            with pytest.raises(Refusal, match="No project is loaded"):
                verb()
        assert not lab.daemon_status().active
        lab.ingest(first.root)
        assert lab.seek("rounded")[0].file_path == "README.md"


def test_format_1_opens():
    with Lab(None) as lab:
        loaded = lab.persist("load", path=FORMAT_1)
        assert (loaded.nodes, loaded.edges, loaded.saved_at) == (9, 9, "2026-01-05T09:30:00Z")
        assert edges(lab) == {"Gift.total > Cart.total", "pay > Cart.total"}
        assert edges(lab, "depends_on") == {"The till > pay"}
        assert list(lab.unresolved().name) == ["charge", "total"]
        assert [(row.language, row.level, row.external) for row in lab.health().coverage] == [
            ("python", "calls", 4),
            ("lua", "definitions", None),
            ("json", "stated", None),
        ]
        step = lab.seek("cart").next_call
        assert lab.call(step["tool"], step["arguments"]).summary
        assert not lab.trust_selftest().ok


@pytest.mark.parametrize(
    ("old", "new", "code", "cause"),
    [
        ('"version": 1', '"version": 2', "newer_snapshot", "format 2"),
        ('"macro"', '"telepathic"', "newer_snapshot", "telepathic"),
        ('["lua"]\n}', "", "unreadable", "damaged"),
        ('"lines": 12', '"lines": "12"', "unreadable", r"files\[0\].lines"),
        ('[0, 3, "imports"', '[0, 99, "imports"', "unreadable", "no node at its end"),
        ('"Gift", 5, 5, 7, 0', '"Gift", 5, 5, 7, 4', "unreadable", "do not nest"),
        ("class::Gift", "class::Cart", "unreadable", "share an id"),
        ("init.lua", "../init.lua", "unreadable", "leaves its root"),
        ("init.lua", "/init.lua", "unreadable", "leaves its root"),
    ],
)
def test_a_bad_snapshot_is_refused_and_the_graph_stays(shop, tmp_path, old, new, code, cause):
    before, file = whole_graph(shop), tmp_path / "bad.json"
    file.write_text(FORMAT_1.read_text().replace(old, new))
    with pytest.raises(Refusal, match=cause) as refused:
        shop.persist("load", path=file)
    assert (refused.value.code, refused.value.next_call["tool"]) == (code, "ingest")
    assert (whole_graph(shop), shop.persist("status").pinned) == (before, False)


def test_a_cut_off_binary_snapshot_is_refused(shop, tmp_path):
    write(tmp_path, {"cut.bin": gzip.compress(FORMAT_1.read_bytes())[:-20]})
    with pytest.raises(Refusal, match="damaged"):
        shop.persist("load", path=tmp_path / "cut.bin")


def test_a_snapshot_opens_no_file_that_the_roots_withhold(shop, tmp_path):
    outside = write(tmp_path, {"outside.txt": "hunter2"}) / "outside.txt"
    text = FORMAT_1.read_text().replace("init.lua", "secrets.env").replace("map.json", str(outside))
    shop.persist("load", path=write(tmp_path, {"odd.json": text}) / "odd.json")
    agent = shop.as_agent("a")
    for _ in ("pinned", "ingested again"):
        assert agent.search("hunter2").total_matches == 0
        for path, code in (("secrets.env", "generic_action_authority_required"), (outside, "outside_root")):
            with pytest.raises(Refusal) as refused:
                agent.view(path)
            assert refused.value.code == code
        shop.ingest(shop.root)


def test_status_checkpoint_and_a_later_lab(open_lab):
    lab = open_lab(SHOP)
    assert (lab.persist("status").status, lab.persist("status").nodes) == ("nothing_saved", None)
    assert lab.persist("checkpoint").status == "checkpointed"
    lab.close()
    later = open_lab(lab.root)
    assert (later.persist("status").status, later.persist("status").nodes) == ("available", len(later.nodes()))


def test_saving_replaces_a_snapshot_and_nothing_else(shop, tmp_path):
    file = tmp_path / "kept" / "before.snapshot"
    assert [shop.persist("save", path=file, format=format).format for format in ("bin", "json")] == ["bin", "json"]
    for path in (shop.root / "shop/tax.py", shop.root, shop._engine.store.path):
        with pytest.raises(Refusal, match=r"would replace|state of m1nd Lab"):
            shop.persist("save", path=path)
    assert "def rate" in (shop.root / "shop/tax.py").read_text()


def test_an_agent_saves_by_itself_but_asks_to_load_or_to_name_a_path(shop, tmp_path):
    agent = shop.as_agent("a")
    assert agent.persist("save").status == "saved"
    for arguments in ({"action": "save", "path": tmp_path / "x.json"}, {"action": "load"}):
        with pytest.raises(Refusal, match="approval") as refused:
            agent.persist(**arguments)
    assert not (tmp_path / "x.json").exists()
    write(shop.root, {"new.py": ""})
    agent.persist("save")
    with pytest.raises(Refusal, match="changed after"):
        shop.approve(refused.value.request_id)
    shop.grant("a", ["persist"])
    assert agent.persist("load").pinned


@pytest.mark.parametrize("format", ["json", "bin"])
def test_the_advice_for_a_truncated_snapshot_works(shop, tmp_path, format):
    file = tmp_path / "saved"
    shop.persist("save", path=file, format=format)
    for size, advice in ((400, "Save it again"), (5, "Save to another file")):
        file.write_bytes(file.read_bytes()[:size])
        with pytest.raises(Refusal) as refused:
            shop.persist("load", path=file)
        assert advice in refused.value.hint
        if size > 5:
            assert shop.persist("save", path=file, format=format).status == "saved"


def test_learned_weights_are_saved_and_restored(shop):
    def scores():
        return [(row.node_id, row.activation) for row in shop.activate("tax")]

    taught = ["file::shop/checkout.py::fn::checkout", "file::shop/checkout.py"]
    shop.learn("tax", "correct", taught)
    before, saved = scores(), shop.persist("save")
    shop.learn("tax", "wrong", [*taught, "shop/tax.py"], strength=0.5)
    assert scores() != before
    loaded = shop.persist("load")
    assert (scores(), loaded.learned_weights) == (before, saved.learned_weights)
    assert "It replaced" in loaded.what_is_missing[0]
    assert "present ones stay" in " ".join(shop.persist("load", path=str(FORMAT_1)).what_is_missing)
    assert shop.persist("save").learned_weights == saved.learned_weights >= 2
