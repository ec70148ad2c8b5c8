"""What a card says to a person, where that differs from the text for agents."""

import re

from m1nd_lab.views.people import with_plain_time

FILES = {
    "pkg/__init__.py": "",
    "pkg/base.py": "class Base:\n    def run(self):\n        return 1\n",
    "pkg/job.py": (
        "from pkg.base import Base\nfrom pkg.load import fetch\n\nKEY = 1\nKEY_TOO = 2\n\n\n"
        'class Job(Base):\n    """A :class:`~pkg.base.Base` that fetches."""\n\n'
        "    def run(self):\n        one = fetch()\n        two = one + 1\n        return two\n"
    ),
    "pkg/load.py": "def fetch():\n    return 1\n\n\nasync def pull():\n    return 2\n",
    "pkg/wait.py": "from pkg.load import pull\n\n\nasync def wait():\n    return await pull()\n",
}


def html_of(result):
    return "".join(html for _, html in result.widget.view["slots"])


def words_of(result):
    return " ".join(re.sub(r"<[^>]*>", "", html_of(result)).split())


def test_cards_speak_in_words(open_lab):
    lab = open_lab(FILES, git=True)
    for result in (lab.persist("save"), lab.diverge("HEAD"), lab.session_handshake(), lab.cross_verify()):
        assert not re.search(r"\dT\d\d:|full_trust|evidence_freshness", words_of(result))
    plan = lab.validate_plan([{"action_type": "delete", "file_path": "pkg/load.py"}])
    assert 'm1-status-bad">critical<' in html_of(plan)
    assert "pkg/job.py:12 - critical: " in str(plan)

    found = lab.search("KEY")
    assert [match.line for match in found] == [4, 5]
    assert words_of(found).count("KEY_TOO = 2") == 1
    assert html_of(found).count("<mark>") == 2

    context = str(lab.surgical_context("pkg/job.py", symbol="Job.run"))
    assert re.search(r"It overrides:\n\S+ Base.run.*\nIt uses:\n\S+ fetch", context)
    assert "Read as: no product files import each other" in str(lab.hypothesize("there are no circular imports"))
    audit = str(lab.audit("."))
    assert "A Base that fetches" in audit
    assert "no test reaches it" not in audit


def test_a_function_that_gains_or_loses_async_puts_its_calls_in_doubt(open_lab):
    lab, source = open_lab(FILES), FILES["pkg/load.py"]
    for new, expected in (
        (f"async {source}", [("pkg/job.py", 12, "fetch is now async, and this does not await it")]),
        (source.replace("async ", ""), [("pkg/wait.py", 5, "pull is no longer async, but this awaits")]),
        (source.replace("fetch()", "fetch(async_too=0)"), []),
    ):
        uses = lab.apply("pkg/load.py", new).proactive_insights.broken_references
        assert [(use.file_path, use.line, use.reason) for use in uses] == expected
        lab.apply("pkg/load.py", source)


def test_the_example_of_a_move_makes_no_import_cycle(open_lab):
    files = {
        "pkg/__init__.py": "",
        "pkg/a.py": "def first():\n    return LIMIT\n\n\nLIMIT = 1\nFIRST = first()\n",
        "pkg/b.py": "from pkg.a import FIRST\n\n\ndef second():\n    return 2\n\n\nSECOND = second()\n",
        "pkg/c.py": "from pkg.b import SECOND\n\n\ndef third():\n    return 3\n\n\nTHIRD = third()\n",
    }
    lab = open_lab(files)
    step = lab.help("transplant_preview").next_call
    assert lab.call(step["tool"], step["arguments"]).candidate.moved_symbol == "second"


def test_coverage_names_the_most_used_files_and_counts_the_rest(open_lab):
    lab = open_lab({f"p/m{n}.py": f"import p.m{(n + 1) % 60}\n" for n in range(60)})
    text = str(lab.coverage_session())
    assert text.count(" - 1 dependent") == 25
    assert "Also not read: 35 files (p/ 35)" in text
    assert "on this page" not in text


def test_what_only_looks_like_a_time_stays_as_it_is():
    assert with_plain_time("2026-13-45T25:00:00+00:00") == "2026-13-45T25:00:00+00:00"
