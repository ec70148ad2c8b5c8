"""Product code does not depend on what a test double does."""

FILES = {
    "db.py": """
        class DB:
            def put(self): self.write()
            def write(self): pass
        class Real(DB):
            def write(self): insert()
        def insert(): add()
        def add(): pass
        def dump(): pass
    """,
    "tests/test_db.py": """
        from db import DB, add, dump
        class Model(DB):
            def write(self):
                add()
                dump()
    """,
}


def test_why_prefers_a_longer_path_in_product_code(open_lab):
    result = open_lab(FILES).why("DB.put", "add")
    assert [route.hops for route in result.paths] == [3] and "test_db" not in str(result)


def test_a_path_through_a_test_double_is_said_to_be_a_last_resort(open_lab):
    lab = open_lab(FILES)
    result = lab.why("DB.put", "dump")
    assert result.summary == "DB.put may depend on dump, in 2 hops through a test double."
    assert result.paths[0].steps[0].into_test_double and "last resort" in result.what_is_missing[0]
    assert lab.why("dump", "DB.put").paths[0].steps[1].into_test_double
    assert lab.why("DB.put", "add", max_hops=2).next_call["arguments"]["max_hops"] == 3


def test_impact_lists_a_test_double_last_and_does_not_follow_it(open_lab):
    result = open_lab(FILES).impact("DB.put", direction="forward")
    rows = {row.label: row for row in result}
    assert "dump" not in rows and rows["add"].hop_distance == 3
    assert result[-1].label == "Model.write" and result[-1].into_test_double and "a test double" in str(result)
