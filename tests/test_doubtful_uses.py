"""What `impact` and `why` say of uses that are possible, or inferred from little."""

SHAPES = {
    "Box.java": """
        class Box {
            Box() { }
            Box(int size) { Limits.check(size); }
        }
    """,
    "Limits.java": "class Limits { static void check(int size) { } }\n",
    "Crate.java": "class Crate extends Box { }\n",
    "Bag.java": "class Bag { Bag() { } }\n",
    "Shop.java": """
        class Shop {
            void box() { new Box(); }
            void crate() { new Crate(); }
            void bag() { new Bag(); }
        }
    """,
    "ShopTest.java": "class ShopTest { @Test void packs() { new Shop().box(); } }\n",
}


def test_tests_that_reach_a_possible_caller_are_counted_apart(open_lab):
    tests = """
        from net import Socket, relay
        def test_sure(other): Socket().read(); other.read()
        def test_direct(ws): ws.read()
        def test_indirect(ws): relay(ws)
        def test_unrelated(): pass
    """
    lab = open_lab(
        {"net.py": "class Socket:\n    def read(self): pass\ndef relay(s): s.read()\n", "test_net.py": tests}
    )
    result = lab.impact("Socket.read")
    assert (result.total_affected_tests, result.total_possible_tests) == (1, 2)
    assert "1 test found, 2 more tests possibly reach it" in result.summary


def test_blocks_that_hold_a_possible_caller_are_counted(open_lab):
    spec = "it('a', (s) => {\n  s.drain()\n})\nit('b', (s) => {\n  s.drain()\n})\n"
    lab = open_lab({"net.js": "export class Socket { drain() {} }\n", "net.test.js": spec})
    assert "2 possible callers, 2 tests possibly reach it" in lab.impact("Socket.drain").summary


def test_a_call_by_usage_is_dispatched_and_says_so(open_lab):
    source = """
        class Store:
            def fetch_row(self): pass
            def drop_row(self): pass
        class Cached(Store):
            def fetch_row(self): pass
        def move(store):
            store.fetch_row()
            store.drop_row()
        def typed(store: Store): store.fetch_row()
    """
    lab = open_lab({"m.py": source})
    result = lab.impact("Cached.fetch_row", direction="reverse")
    assert {row.label: row.by_usage for row in result} == {"move": True, "typed": False}
    assert str(result).count("by usage") == 1
    assert "through Store.fetch_row, by usage" in str(lab.why("move", "Cached.fetch_row"))


def test_constructions_are_possible_callers_of_each_overload(open_lab):
    lab = open_lab(SHAPES)
    for constructor in ("Box.java:2", "Box.java:3"):
        result = lab.impact(constructor, direction="reverse")
        assert result.total_dependents == 0 and result.total_possible_tests == 1
        assert [row.label for row in result.possible_callers] == ["Shop.box", "Shop.crate"]
        assert "may depend" in lab.why("Shop.box", constructor).summary
        assert "may depend" in lab.why(constructor, "Shop.box").summary
    assert [row.label for row in lab.impact("Bag.Bag", direction="reverse")] == ["Shop.bag"]
    assert "Shop.box" in [row.label for row in lab.impact("Box", direction="reverse")]


def test_a_construction_possibly_depends_on_every_overload(open_lab):
    rows = open_lab(SHAPES).impact("Shop.box", direction="forward")
    assert {(row.line, row.certainty) for row in rows if row.label == "Box.Box"} == {(2, "possible"), (3, "possible")}


def test_a_walk_that_ends_at_an_overload_says_so(open_lab):
    result = open_lab(SHAPES).impact("Limits.check")
    assert any("2 constructions may run a dependent" in gap for gap in result.what_is_missing)
    assert (result.total_affected_tests, result.total_possible_tests) == (0, 1)


def test_a_special_method_is_not_said_to_be_called_by_the_language(open_lab):
    result = open_lab({"m.py": "class Table:\n    def __rich__(self): pass\n"}).impact("Table.__rich__")
    assert result.what_is_missing[0].startswith("__rich__ may be called without its name being written")


def test_a_static_constructor_is_no_overload_and_a_primary_one_is(open_lab):
    source = """
        class One {
            static One() { }
            public One(int a) { }
        }
        class Two(int a) {
            public Two() : this(1) { }
        }
        class Use { void Run() { new One(1); new Two(2); } }
    """
    lab = open_lab({"m.cs": source})
    assert [row.label for row in lab.impact("m.cs:3", direction="reverse")] == ["Use.Run"]
    assert {2, 3} <= {row.line for row in lab.impact("Use.Run", direction="forward")}
    second = lab.impact("m.cs:6", direction="reverse")
    assert second.total_dependents == 0 and "Use.Run" in [row.label for row in second.possible_callers]


def test_a_guess_by_usage_hides_no_caller_of_another_override(open_lab):
    source = """
        class Field:
            def bind_to(self): ...

        class Nested(Field):
            def narrow_down(self): ...

        class Date(Field):
            def bind_to(self): ...

        def prepare(inner):
            inner.bind_to()
            if isinstance(inner, Nested):
                inner.narrow_down()
    """
    assert "prepare" in str(open_lab({"fields.py": source}).impact("Date.bind_to"))
