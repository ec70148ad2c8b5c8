"""Every language's test repositories: as they are, as users save them, cut short, and under random edits."""

import os
import random

import pytest
from languages import cases_by_language
from repos import edges, whole_graph, write

from m1nd_lab.indexing.extraction import UNUSABLE_SETTINGS

LANGUAGES = cases_by_language()
CASES = {f"{language}: {name}": case for language, cases in LANGUAGES.items() for name, case in cases.items()}
SEEDS = range(int(os.environ.get("M1ND_SEEDS", "2")))


def problems(lab):
    return {path: part.problem for path, part in lab._engine.indexer.current.snapshot.files.items() if part.problem}


def all_files(language):
    """The language's repositories side by side, each in a folder of its own."""
    cases = enumerate(LANGUAGES[language].values())
    return {f"case{number}/{path}": text for number, case in cases for path, text in case.files.items()}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_graph(open_lab, case):
    lab = open_lab(case.files)
    assert problems(lab) == {}
    assert {relation: edges(lab, relation) for relation in case.relations} == case.relations
    if case.unresolved is not None:
        assert sorted(lab.unresolved().name) == sorted(case.unresolved)
    if case.nodes is not None:
        assert [
            f"{node.kind} {node.qualname}" for node in lab.nodes().query("kind != 'file'").itertuples()
        ] == case.nodes


@pytest.mark.parametrize("language", LANGUAGES)
def test_utf_16_with_crlf_gives_the_same_graph(open_lab, language):
    lab = open_lab(all_files(language))
    saved = {path: (lab.root / path).read_text().replace("\n", "\r\n").encode("utf-16") for path in all_files(language)}
    assert whole_graph(open_lab(saved)) == whole_graph(lab)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_damaged_file_is_still_parsed(open_lab, language):
    chance, damaged = random.Random(0), {}
    for path, text in all_files(language).items():
        for number in range(12):
            start = chance.randrange(len(text) + 1)
            damaged[f"{number}/{path}"] = (text[:start] + text[start + chance.choice([1, 3, 10, 10**6]) :]).encode()
    found = problems(open_lab(damaged))
    assert found
    assert [problem for problem in found.values() if not problem.startswith(("syntax error", UNUSABLE_SETTINGS))] == []


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("language", LANGUAGES)
def test_an_updated_graph_equals_a_rebuilt_one(open_lab, tmp_path, language, seed):
    chance = random.Random(seed)
    lab = open_lab(all_files(language))
    originals = {path: (lab.root / path).read_text() for path in all_files(language)}
    for step in range(4):
        for path in chance.sample(sorted(originals), min(5, len(originals))):
            file, lines = lab.root / path, originals[path].splitlines(keepends=True) or ["\n"]
            line = chance.randrange(len(lines))
            match chance.choice(["cut", "cut", "repeat", "restore", "move", "delete"]):
                case "cut":
                    file.write_text("".join(lines[:line] + lines[line + 1 :]))
                case "repeat":
                    file.write_text("".join(lines[: line + 1] + lines[line:]))
                case "restore":
                    file.write_text(originals[path])
                case "move" if file.exists():
                    write(
                        lab.root,
                        {f"{os.path.dirname(chance.choice(sorted(originals)))}/{file.name}": file.read_bytes()},
                    )
                    file.unlink()
                case _:
                    file.unlink(missing_ok=True)
            lab.nodes()
        assert whole_graph(lab) == whole_graph(open_lab(lab.root, state_dir=tmp_path / f"rebuilt{step}"))
