"""What the views of paths, changes and excerpts mark, fold and line up."""

import re
from xml.etree import ElementTree

from repos import commit_all


def saved(result, tmp_path):
    return result.save(tmp_path / "page.html").read_text()


def test_before_and_after_marks_the_words_that_differ_and_keeps_code_as_text(open_lab, tmp_path):
    lab = open_lab({"a.py": 'def pay(cash, note="<mark>"):\n    pass\n'})
    commit_all(lab.root)
    (lab.root / "a.py").write_text('def pay(card, note="<mark>"):\n    pass\n')
    page = saved(lab.review(), tmp_path)
    assert re.findall(r"<(del|ins)>(.*?)</\1>", page) == [("del", "cash"), ("ins", "card")]
    assert "&lt;mark&gt;" in page and "<mark>" not in page


def test_each_hop_marks_the_name_that_it_uses(open_lab, tmp_path):
    lab = open_lab({"a.py": "def pay():\n    return tax(taxes)\n\ndef tax(x):\n    rate()\n\ndef rate():\n    pass\n"})
    assert re.findall("<mark>(.*?)</mark>", saved(lab.why("pay", "rate"), tmp_path)) == ["tax", "rate"]


def test_the_excerpts_of_a_file_fold_together(open_lab, tmp_path):
    user = "from tax import rate\n" + "x = 1\n" * 300 + "def total():\n    return rate()\n"
    result = open_lab({"tax.py": "def rate():\n    pass\n", "cart.py": user}).surgical_context_v2("tax.py")
    section = re.search(r"<details([^>]*)>\s*<summary>cart.py(.*?)</details>", saved(result, tmp_path), re.DOTALL)
    assert "open" in section[1] and section[2].count("<pre") == 2
    assert "303>\t    return rate()" in str(result)


def test_a_control_character_in_a_name_leaves_an_image_well_formed(open_lab, tmp_path):
    lab = open_lab({"a\x1b/b\uffff.py": "import lib\ndef f():\n    lib.g()\n", "lib.py": "def g(): pass\n"})
    for result in (lab.impact("g"), lab.diagram("f", kind="sequence"), lab.layers(), lab.panoramic()):
        assert "lib.py" in "".join(ElementTree.parse(result.save(tmp_path / "a.svg")).getroot().itertext())


def test_the_fractions_of_a_column_line_up(open_lab, tmp_path):
    lab = open_lab({"a.py": "x = 1\n", "b.py": "from a import x\n", "c.py": "import b\n", "d.py": "import a\n"})
    risks = re.findall(r'\.py</td><td class="m1-numeric">([\d.]+)', saved(lab.panoramic(), tmp_path))
    assert len(risks) == 4 and len(set(map(len, risks))) == 1
