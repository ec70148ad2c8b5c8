import pytest
from repos import SHOP, write

from m1nd_lab import Lab, Refusal


def places(result):
    return [(row.file_path, row.line_number) for row in result]


def test_search_links_each_line_to_its_symbol_and_puts_tests_last(shop):
    found = shop.search("checkout(", context_lines=1)
    assert [(row.label, row.line_number) for row in found] == [
        ("checkout", 4),
        ("test_checkout", 4),
        ("test_checkout", 5),
    ]
    assert (found[0].context_after, found[0].spans) == (['    """Charge the customer\'s card."""'], [(4, 13)])


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"query": "ALPHA"}, [("a.txt", 1), ("d/b.md", 1)]),
        ({"query": "Alpha", "case_sensitive": True}, [("d/b.md", 1)]),
        ({"query": "a.b"}, [("a.txt", 3)]),
        ({"query": "^b.*a$", "mode": "regex"}, [("a.txt", 2)]),
        ({"query": r"alpha\s+beta", "mode": "regex"}, []),
        ({"query": r"alpha\s+beta", "mode": "regex", "multiline": True}, [("a.txt", 1)]),
        ({"query": "^$", "mode": "regex"}, []),
        ({"query": "alpha", "invert": True}, [("a.txt", 2), ("a.txt", 3)]),
        ({"query": "alpha", "scope": "d"}, [("d/b.md", 1)]),
        ({"query": "alpha", "filename_pattern": "*.md"}, [("d/b.md", 1)]),
    ],
)
def test_search_modes_and_filters(open_lab, arguments, expected):
    lab = open_lab({"a.txt": "alpha alpha\nbeta\na.b\n", "d/b.md": "Alpha", "dd.md": ""})
    assert places(lab.search(**arguments)) == expected


def test_search_counts_beyond_its_cap_and_explains_nothing(shop):
    capped = shop.search("def ", top_k=2)
    assert (len(capped), capped.total_matches, capped.truncated) == (2, 8, True)
    assert shop.search("def ", count_only=True).match_count == 8
    assert shop.search("zebra", scope="tests").summary.endswith("1 file searched; scope removed 5.")


def test_a_bad_regex_gives_its_position_and_a_literal_call(shop):
    with pytest.raises(Refusal, match="position 5") as refused:
        shop.search("total(", mode="regex")
    assert refused.value.next_call["arguments"] == {"query": "total(", "mode": "literal"}


def test_patterns_built_to_backtrack_are_answered(open_lab):
    lab = open_lab({"a" * 200 + ".txt": "a" * 50_000})
    assert lab.search("(a+)+b", mode="regex").total_matches == 0
    assert lab.glob("*a" * 40 + "b").total_matches == 0


def test_a_match_far_along_a_line_stays_in_view(open_lab):
    match = open_lab({"a.js": "x" * 9000 + "needle" + "y" * 9000}).search("needle")[0]
    assert match.matched_line[slice(*match.spans[0])] == "needle"


def test_search_can_index_the_one_folder_that_its_scope_names(open_lab):
    lab = open_lab({"a/util/x.py": "", "b/util/y.py": "", "c/.ci/run": "needle"})
    found = lab.search("needle", scope=".ci", auto_ingest=True)
    assert (places(found), found.auto_ingested_paths) == ([("c/.ci/run", 1)], ["c/.ci"])
    with pytest.raises(Refusal) as refused:
        lab.search("x", scope="util", auto_ingest=True)
    assert refused.value.candidates == ["a/util", "b/util"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("*.md", ["README.md"]),
        ("**/*checkout.py", ["shop/checkout.py", "tests/test_checkout.py"]),
        ("shop/{tax,cart}.py", ["shop/cart.py", "shop/tax.py"]),
        ("shop/[!c_]??.py", ["shop/tax.py"]),
        ("tests/**", ["tests/test_checkout.py"]),
    ],
)
def test_glob(shop, pattern, expected):
    assert [row.file_path for row in shop.glob(pattern)] == expected


def test_glob_offers_the_deep_form_and_sorts_by_connections(shop):
    assert shop.glob("tax.py").next_call["arguments"] == {"pattern": "**/tax.py"}
    assert shop.glob("*.py", scope="shop", sort="activation")[0].file_path == "shop/cart.py"
    one = shop.glob("*.py", scope="shop/tax.py")
    assert (one.total_matches, one.scope_applied) == (1, "shop/tax.py")
    assert shop.metrics(scope="shop/tax.py").summary.startswith("shop/tax.py has 1 file")


def test_view(shop):
    part = shop.view("shop/tax.py", offset=1, limit=1)
    assert (part.content, part.total_lines, part.next_offset) == (
        '2\t    """Look up the sales tax of a country."""',
        3,
        2,
    )
    assert shop.view("shop/tax.py", offset=9).lines_returned == 0
    assert [line.line for line in shop.view("Cart.total")] == [10, 11, 12]
    assert [line.line for line in shop.view("shop/cart.py:8-15")] == [*range(8, 16)]
    assert shop.view(shop.root / "shop/tax.py").file_path == "shop/tax.py"


def test_view_indexes_a_dotfile_but_never_an_ignored_file(shop):
    assert (shop.view(".gitignore").auto_ingested, shop.view("secrets.env").auto_ingested) == (True, False)
    assert shop.search("*.env").total_matches == 1
    assert shop.search("hunter2").total_matches == 0


def test_batch_view_keeps_the_order_and_explains_each_failure(shop):
    read = shop.batch_view(["shop/tax.py", "nope.py", "shop/[ct]a*.py", "../x"], max_lines_per_file=3)
    assert [(entry.file_path, entry.truncated, entry.summary) for entry in read] == [
        ("shop/tax.py", False, "rate:1"),
        (None, False, None),
        ("shop/cart.py", True, "Cart:4, GiftCart:15"),
        (None, False, None),
    ]
    assert (read.files_read, read[1].error, read[3].error[:12]) == (2, "There is no file nope.py.", "outside_root")


def test_metrics_count_branches_and_leave_text_unmeasured(open_lab):
    source = """
        def f(xs):
            for x in xs:
                if x and x.ok:
                    return [y for y in x if y]
                elif x:
                    pass
            try:
                g()
            except OSError:
                pass
        def g(): pass
    """
    lab = open_lab({"m.py": source, "notes.txt": "a\n" * 50})
    functions = lab.metrics(node_types=["function"], sort="complexity_desc")
    assert [(e.label, e.loc, e.complexity, e.in_degree, e.out_degree) for e in functions] == [
        ("f", 10, 8, 0, 1),
        ("g", 1, 1, 1, 0),
    ]
    assert [(e.label, e.function_count, e.complexity) for e in lab.metrics()] == [
        ("m.py", 2, 8),
        ("notes.txt", None, None),
    ]
    assert lab.metrics(top_k=1).totals.loc == 61
    assert lab.metrics(node_types="struct").summary.endswith("it has file, function.")


def test_diagram(shop):
    drawn = shop.diagram("rate", depth=1, node_types=["function"], direction="LR")
    assert drawn.source.splitlines()[:4] == ["flowchart LR", '  n0("rate")', '  n1("Cart.total")', "  n1 -->|calls| n0"]
    assert 'n1 -> n0 [label="calls"]' in shop.diagram("rate", format="dot").source
    assert shop.diagram("sales tax").center_node == "file::shop/tax.py::fn::rate"
    assert shop.diagram("Cart.total", max_nodes=2, depth=1).nodes_left_out == 3
    assert "drawn alone" in shop.diagram("README.md").summary


def test_ingest_modes_and_further_roots(open_lab, tmp_path):
    lab = open_lab(SHOP | {".github/ci.yml": "", ".tool.py": ""})

    def dotfiles():
        return {path for path in lab.nodes().file_path if path.startswith(".")}

    lab.ingest(".", dotfile_patterns=[".github/**"])
    assert dotfiles() == {".github/ci.yml"}
    lab.ingest(".", mode="merge", dotfile_patterns=[".tool.py"])
    assert dotfiles() == {".github/ci.yml", ".tool.py"}
    assert (lab.ingest(".").files_parsed, dotfiles()) == (5, set())

    other = write(tmp_path / "other", {"a.py": "from b import f\nf()", "b.py": "def f(): pass"})
    assert lab.ingest(other).nodes_created == 3
    assert lab.impact("other/b.py::f")[0].file_path == "other/a.py"
    assert lab.view(other / "b.py").file_path == "other/b.py"

    hidden = lab.ingest(write(tmp_path / "hidden", {".env": ""}))
    assert "dotfile: 1" in hidden.summary
    assert len(lab.health().roots) == 2


def test_a_lab_can_start_empty(tmp_path):
    with Lab(None) as lab:
        assert (lab.health().node_count, len(lab.nodes()), len(lab.edges()), len(lab.unresolved())) == (0, 0, 0, 0)
        lab.ingest(write(tmp_path / "shop", SHOP))
        assert lab.impact("rate").source == "file::shop/tax.py::fn::rate"


def test_a_diagram_tells_overloads_and_namesakes_apart(open_lab):
    java = "class A {\n  void f(int n) {}\n  void f(String s) {}\n}\n"
    lab = open_lab({"A.java": java, "a/x.py": "def g(): pass\n", "b/x.py": "def g(): pass\n"})
    source = lab.diagram(format="dot", node_types=["function"]).source
    assert all(f'label="{label}"' in source for label in ("A.f (int)", "A.f (String)", "g a/x.py:1", "g b/x.py:1"))


def test_printing_a_minified_line_cuts_it(open_lab):
    result = open_lab({"a.min.js": "a=1;" * 50_000}).view("a.min.js")
    assert len(str(result)) < 3000 < len(result.content) and "more characters" in str(result)


def test_a_search_that_finds_nothing_names_what_it_did_not_read(open_lab):
    lab = open_lab({"a.py": "x = 1\n", ".flake8": "needle\n", ".gitignore": "*.env\n", "a.env": "needle\n"}, git=True)
    assert lab.search("needle").what_is_missing == [
        "Not searched, being left out of the graph: .flake8.",
        "Git-ignored files were not searched.",
    ]
    assert lab.search("x = 1").what_is_missing == []
    across = lab.search(r"1\n", mode="regex")
    assert (across.total_matches, lab.search(**across.next_call["arguments"]).total_matches) == (0, 1)
