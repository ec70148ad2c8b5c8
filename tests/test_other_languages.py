"""How verbs treat what only other languages have."""

import json

import pytest
from repos import write

LANGUAGES = {"rs": "rust", "cs": "csharp", "rb": "ruby"}


@pytest.fixture
def given(open_lab, tmp_path):
    """Open a lab on files whose graph is spelled out.

    A node is 'path kind qualname first-line last-line traits…', and an edge 'source relation target line'. An edge's
    end is a path, a qualname, or path:qualname.
    """

    def opener(files, nodes, edges=(), definitions_only=()):
        lab, parts, places = open_lab(files), {}, {}
        for path in files:
            lines, language = len((lab.root / path).read_text().splitlines()), path.rpartition(".")[2]
            own = [[f"file::{path}", "file", path, path, 1, 1, lines, None]]
            places[path] = path, 0, sum(len(part["nodes"]) for part in parts.values())
            for _, kind, name, first, last, *traits in (n.split() for n in nodes if n.startswith(f"{path} ")):
                owner, _, short = name.rpartition(".")
                parent = places.get(f"{path}:{owner}", (path, 0))[1]
                places[name] = places[f"{path}:{name}"] = path, len(own), places[path][2] + len(own)
                line = next(n for n in range(int(first), lines + 1) if short in _line(lab.root / path, n))
                own.append([f"file::{path}::{kind}::{name}", kind, short, name, line, int(first), int(last), parent])
                own[-1] += [traits, "", "", 2]
            language = LANGUAGES.get(language, language)
            parts[path] = dict(path=path, language=language, sha256="", lines=lines, parsed=True, nodes=own, edges=[])  # noqa: C408
        for source, relation, target, line in map(str.split, edges):
            path, position, _ = places[source]
            parts[path]["edges"].append([position, places[target][2], relation, int(line), "scope"])
        saved = {"format": "m1nd-lab-snapshot", "version": 1, "saved_at": "then", "roots": {}}
        saved |= {"files": list(parts.values()), "definitions_only": definitions_only}
        lab.persist("load", path=write(tmp_path, {"given.json": json.dumps(saved)}) / "given.json")
        return lab

    return opener


def _line(file, number):
    return file.read_text().splitlines()[number - 1]


TESTS = {
    "xunit": (
        {"A.cs": "int add() {}", "A.Tests/Sums.cs": "[Theory, InlineData(1)]\nvoid Sums() {}\nvoid TestData() {}"},
        ["A.Tests/Sums.cs function Sums 1 2", "A.Tests/Sums.cs function TestData 3 3"],
        ["Sums calls add 2", "TestData calls add 3"],
        ["Sums"],
    ),
    "rust": (
        {"a.rs": "fn add() {}\nmod tests {\n  #[test]\n  #[ignore]\n  fn sums() {}\n  fn test_data() {}\n}"},
        ["a.rs module tests 2 7", "a.rs function tests.sums 5 5", "a.rs function tests.test_data 6 6"],
        ["tests.sums calls add 5", "tests.test_data calls add 6"],
        ["tests.sums"],
    ),
    "rspec": (
        {
            "a.rb": "def add; end",
            "spec/a_spec.rb": "RSpec.describe A do\n  it 'sums' do\n    context = add\n  end\nend",
        },
        [],
        ["spec/a_spec.rb calls add 3"],
        ["sums"],
    ),
}


@pytest.mark.parametrize(("files", "nodes", "edges", "expected"), TESTS.values(), ids=TESTS)
def test_impact_finds_tests_by_the_languages_conventions(given, files, nodes, edges, expected):
    impact = given(files, [f"{next(iter(files))} function add 1 1", *nodes], edges).impact("add")
    assert ([row.nearest for row in impact.affected_tests], impact.total_affected_tests) == ([expected], len(expected))


SUITES = {
    "go": {
        "a.go": "package a\nfunc add() {}",
        "a_test.go": """
            package a
            func TestSums(t *T) { add() }
            func BenchmarkCarries(b *B) { testData() }
            func testData() { add() }
        """,
    },
    "junit": {
        "m/A.java": "class A { static void add() {} }",
        "m/ATest.java": """
            class ATest {
                @Test
                void sums() { A.add(); }
                @BeforeEach
                void fill() { A.add(); }
                @ParameterizedTest(name = "x") void carries() { fill(); }
            }
        """,
    },
    "describe and it": {
        "a.js": "export function add() {}",
        "a.test.js": """
            import { add } from "./a";
            function twice() { add(); add(); }
            describe("add", () => {
              it("sums", () => {
                add(1);
                add(2);
              });
              it("is unrelated", () => {});
              test.skip('carries', () => twice());
            });
        """,
        "b.test.js": 'import { add } from "./a";',
    },
}


@pytest.mark.parametrize("files", SUITES.values(), ids=SUITES)
def test_impact_counts_tests_and_not_their_helpers(open_lab, files):
    (found,) = open_lab(files).impact("add").affected_tests
    assert [name.lower()[-4:] for name in found.nearest] == ["sums", "ries"]


def test_a_go_file_for_windows_has_possible_callers(open_lab):
    poll = "package io\nfunc poll() {}"
    lab = open_lab({"p_windows.go": poll, "p_linux.go": poll, "run.go": "package io\nfunc run() { poll() }"})
    assert [row.label for row in lab.impact("p_windows.go::poll").possible_callers] == ["run"]


def test_a_call_on_an_outside_interface_may_reach_its_implementation(open_lab):
    job = "class Job implements Runnable { @Override public void run() {} }"
    pool = "class Pool { void start(Runnable task) { task.run(); } }"
    impact = open_lab({"Job.java": job, "Pool.java": pool}).impact("Job.run")
    assert [row.label for row in impact.possible_callers] == ["Pool.start"]
    assert "Runnable.run" in impact.possible_callers[0].reason
    assert "outside code may call it" in impact.what_is_missing[0]


def test_any_part_of_a_partial_type_means_the_whole(given):
    lab = given(
        {"Cart.cs": "partial class Cart {}", "More.cs": "partial class Cart { Sum() {} }", "Pay.cs": "Pay(Cart c) {}"},
        [
            "Cart.cs class Cart 1 1 partial",
            "More.cs class Cart 1 1 partial",
            "More.cs function Cart.Sum 1 1 member",
            "Pay.cs function Pay 1 1",
        ],
        ["Cart.Sum member_of Cart.cs:Cart 1", "Pay references Cart.cs:Cart 1"],
    )
    assert [lab.type_trace(name)[0].label for name in ("Cart", "More.cs::Cart")] == ["Pay", "Pay"]


def test_a_variant_has_the_callers_of_its_nearest_built_twin_as_possible_ones(given):
    lab = given(
        {
            "io/win.c": "void poll() {}",
            "io/unix.c": "void poll() { poll(); }",
            "io/loop.c": "void run() { poll(); }",
            "tool/main.c": "void poll() {}\nvoid main() { poll(); }",
        },
        [
            "io/win.c function poll 1 1 variant",
            "io/unix.c function poll 1 1",
            "io/loop.c function run 1 1",
            "tool/main.c function poll 1 1",
            "tool/main.c function main 2 2",
        ],
        ["run calls io/unix.c:poll 1", "io/unix.c:poll calls io/unix.c:poll 1", "main calls tool/main.c:poll 2"],
    )
    impact = lab.impact("io/win.c::poll")
    assert [(row.label, row.reason) for row in impact.possible_callers] == [
        ("run", "uses its twin for Linux, at io/unix.c:1")
    ]
    assert (impact.total_dependents, lab.impact("io/unix.c::poll").possible_callers) == (0, [])


@pytest.fixture
def cart(open_lab):
    return open_lab(
        {
            "go.mod": "module shop",
            "cart.go": "package shop\ntype Cart struct{}\ntype Priced interface{}\ntype Cents = int",
            "total.go": "package shop\nfunc (c Cart) Total() Cents { if true { return 1 }; return 0 }",
            "pay.go": "package shop\nvar cart Cart\nfunc Pay() { cart.Total() }",
        }
    )


def test_a_type_stands_for_members_that_are_written_elsewhere(cart):
    assert [(row.label, row.side, row.hop_distance) for row in cart.impact("Cart")] == [
        ("Pay", "dependent", 1),
        ("pay.go", "dependent", 1),
        ("Cents", "dependency", 1),
    ]
    assert cart.why("Pay", "Cart")[0].relations == ["calls"]
    assert [row.label for row in cart.type_trace("Cart", direction="reverse")] == ["Cents"]
    (struct,) = cart.metrics(node_types="struct")
    assert (struct.function_count, struct.in_degree, struct.out_degree, struct.complexity) == (1, 2, 1, 2)


def test_every_kind_of_type_is_counted_and_can_be_asked_for(cart):
    measured = cart.metrics(scope="cart.go")
    assert "3 types" in measured.summary
    assert (measured[0].struct_count, measured[0].interface_count, measured[0].class_count) == (1, 1, 0)
    assert [hit.label for hit in cart.seek("Cents Priced", node_types=["type"])] == ["Cents"]
    assert [node.label for node in cart.diagram(node_types=["interface"])] == ["Priced"]
    assert cart.help("type_trace").next_call["arguments"]["target"] in ("Cart", "Cents")


def test_a_types_name_means_the_type_and_not_its_constructor(open_lab):
    lab = open_lab({"A.java": "class Cart {\n  Cart() {}\n}"})
    assert [lab.impact(name).source_node.kind for name in ("Cart", "Cart::Cart")] == ["class", "function"]


def test_definitions_only_is_never_taken_for_no_callers(given):
    lab = given({"a.lua": "function add() end"}, ["a.lua function add 1 1"], definitions_only=["lua"])
    impact = lab.impact("add")
    assert ("impact is unknown" in impact.summary, impact.total_dependents) == (True, None)
    assert "only definitions" in lab.why("add", "a.lua").what_is_missing[0]
    assert [(row.level, row.resolved, row.unknown) for row in impact.coverage] == [("definitions", None, None)]
    assert "lua | definitions only | 1 | - | - | -" in str(lab.health())
    assert (lab.metrics()[0].function_count, lab.metrics()[0].in_degree) == (1, None)
