"""Near-copies, in languages of every kind of syntax."""

import re
from textwrap import dedent

# Each language's function, and an unrelated one of the same size. Words that start with `q` are renamed in the copy.
_CURLY = """{{
    {let}qsum = 0;
    while (qitems > qsum) {{
        if (qcheck(qitems, 3) && qlimit < 9) {{ qsum = qsum + qprice(qitems) * 2; }}
        qitems = qnext(qitems - 1);
    }}
    return qround(qsum / qlimit, "up");
}}"""
_OTHER_CURLY = """{{
    {let}door = open(path, mode, "r");
    if (door == 0) {{ return fail(log(path), -1); }}
    seek(door, size(door) % 512);
    {let}head = read(door);
    close(door, !head);
    return head;
}}"""


def curly(head, let, end="", dollar=False):
    bodies = [
        f"{head.format(name)} {body.format(let=let)}{end}\n"
        for name, body in (("qtotal", _CURLY), ("load", _OTHER_CURLY))
    ]
    variables = r"\b(qsum|qitems|qlimit|door|path|mode|head)\b"
    return [re.sub(variables, r"$\1", body) if dollar else body for body in bodies]


PYTHON = '''
def qtotal(qitems, qlimit):
    """Adds up."""
    qsum = 0
    for qitem in qitems:
        if qcheck(qitem, 3) and qlimit < 9:
            qsum += qitem.qprice * 2
        qseen.qadd(qitem)
    return qround(qsum / qlimit, "up")
'''
OTHER_PYTHON = """
def load(path, mode):
    try:
        with open(path, mode) as door:
            head = [line.strip() for line in door]
    except OSError as error:
        raise Failure(path) from error
    log(len(head))
    return {"head": head}
"""
SOURCES = {
    "py": [PYTHON, OTHER_PYTHON],
    "js": curly("function {}(qitems, qlimit)", "let "),
    "ts": curly("export function {}(qitems: number, qlimit: number): number", "let "),
    "c": curly("int {}(int qitems, int qlimit)", "int "),
    "cpp": curly("int {}(int qitems, int qlimit)", "auto "),
    "java": curly("class Qa {{\nint {}(int qitems, int qlimit)", "int ", "\n}"),
    "cs": curly("class Qa {{\nint {}(int qitems, int qlimit)", "var ", "\n}"),
    "rs": curly("fn {}(qitems: i32, qlimit: i32) -> i32", "let "),
    "kt": curly("fun {}(qitems: Int, qlimit: Int): Int", "var "),
    "swift": curly("func {}(qitems: Int, qlimit: Int) -> Int", "var "),
    "scala": curly("def {}(qitems: Int, qlimit: Int): Int =", "var "),
    "dart": curly("int {}(int qitems, int qlimit)", "var "),
    "zig": curly("fn {}(qitems: i32, qlimit: i32) i32", "var "),
    "php": curly("<?php\nfunction {}(qitems, qlimit)", "", dollar=True),
    "pl": curly("sub {}", "my ", dollar=True),
    "go": [text.replace("while", "for") for text in curly("package a\nfunc {}(qitems, qlimit int) int", "var ")],
    "rb": [
        "def qtotal(qitems)\n qsum = 0\n qitems.qeach do |qitem|\n"
        "  qsum += qitem.qprice * 2 if qcheck(qitem, 3) && qsum < 9\n"
        " end\n qround(qsum / qitems.qsize, 'up')\nend\n",
        "def load(path)\n door = File.open(path, 'r')\n raise Failure, path unless door\n head = [door.gets, -1]\n"
        " while door.more? do log(door.pos % 512) end\n { head: head }\nend\n",
    ],
    "lua": [
        "function qtotal(qitems)\n local qsum = 0\n for _, qitem in qpairs(qitems) do\n"
        "  if qcheck(qitem, 3) and qsum < 9 then\n"
        "   qsum = qsum + qitem.qprice * 2\n  end\n end\n return qround(qsum / 4, 'up')\nend\n",
        "function load(path)\n local door, why = io.open(path, 'r')\n assert(not why, 'no ' .. path)\n repeat\n"
        "  log(door:read(), #path)\n until door.done\n door:close()\n return { head = door, -1 }\nend\n",
    ],
    "hs": [
        "qtotal qitems qlimit\n  | qnull qitems = 0\n  | qlimit < 9 = qsum (qmap (\\qx -> qprice qx * 2) qitems)\n"
        "  | qelse = let qrest = qtail qitems in qround (qtotal qrest (qlimit - 1) / 4)\n",
        "load path = do\n  door <- openFile path ReadMode\n"
        '  case size door of { Just n -> print [n, 1]; _ -> fail "no" }\n'
        "  if done door then close door else return (door, path)\n",
    ],
}


def renamed(text, prefix="other_"):
    return re.sub(r"\bq(?=[a-z])", prefix, text).replace("Qa", "Copy").replace("9", "70").replace("up", "down")


def files_of(pair):
    return pair.span_a.file_path, pair.span_b.file_path


def test_a_copy_with_every_name_changed_is_found_and_an_unrelated_function_is_not(open_lab):
    files = {}
    for ending, (original, unrelated) in SOURCES.items():
        texts = {"a": original, "b": "\n\n" + renamed(original), "c": unrelated}
        files |= {f"{ending}/{name}.{ending}": text for name, text in texts.items()}
    lab = open_lab(files)
    for ending in SOURCES:
        found = lab.twins(scope=ending, similarity_threshold=0.6)
        assert [files_of(pair) for pair in found.pairs] == [(f"{ending}/a.{ending}", f"{ending}/b.{ending}")]
        assert (found.pairs[0].structure, found.nodes_analyzed) == (1, 3), ending
        assert found.pairs[0].similarity >= 0.85
    empty = lab.twins(scope="py", similarity_threshold=0.99)
    assert (empty.pairs, empty.best_below_threshold) == ([], 0.85)
    assert len(lab.call(empty.next_call["tool"], empty.next_call["arguments"]).pairs) == 1


def test_groups_take_turns_and_layout_comments_and_trivial_bodies_do_not_count(open_lab):
    commented = OTHER_PYTHON.replace("    try:", '    """<b>Reads.</b>"""\n    # Why.\n    try:').replace(
        "(len(head))", "(\n  len(head),\n)"
    )
    setters = "def fill(self):\n" + "".join(f"    self.field{number} = {number}\n" for number in range(30))
    lab = open_lab(
        {f"many/m{number}.py": PYTHON for number in range(30)}
        | {"a.py": OTHER_PYTHON + setters, "b.py": ("\ufeff" + commented + setters).replace("\n", "\r\n")}
        | {"tests/test_c.py": OTHER_PYTHON.replace("    log(", "    head.sort()\n    log(")}
    )
    found = lab.twins()
    assert sorted(pair.group_size for pair in found.pairs[:2]) == [3, 30]
    assert (len(found.pairs), found.total_groups, found.trivial_skipped) == (6, 2, 2)
    same = next(pair for pair in found.pairs if files_of(pair) == ("a.py", "b.py"))
    assert same.shared_properties == ["same code", "both call Failure, len, log, open, strip", "same name"]
    assert (same.similarity, same.other_members) == (1, ["file::tests/test_c.py::fn::load"])
    assert 0.8 < found.pairs[-1].similarity < 1
    page = found.save(lab.root.parent / "twins.html") and (lab.root.parent / "twins.html").read_text()
    assert "m1-twin-alone" in page
    assert "&lt;b&gt;Reads" in page
    assert "<b>Reads" not in page


def test_inner_functions_are_not_listed_beside_their_copied_holders(open_lab):
    inner = "".join(f"    {line}\n" for line in dedent(PYTHON).splitlines())
    outer = f"def qouter():\n{inner}    return qtotal\n"
    lab = open_lab({"a.py": outer, "b.py": renamed(outer)})
    assert [(pair.span_a.label, pair.span_b.label) for pair in lab.twins().pairs] == [("qouter", "other_outer")]
    assert [pair.node_a_id for pair in lab.twins(node_types=["file"]).pairs] == ["file::a.py"]
    assert lab.twins(scope="a.py").best_below_threshold is None
