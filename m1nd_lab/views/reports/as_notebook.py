"""A report as a notebook that repeats the reading steps. It uses only the public API, so it outlasts this version."""

from collections.abc import Iterable, Iterator

from nbformat import v4, writes

from m1nd_lab.documents.secrets import WITHHELD
from m1nd_lab.investigation.callers import signed
from m1nd_lab.investigation.sharing import SHORTENED
from m1nd_lab.investigation.trails import Step
from m1nd_lab.refusal import as_python
from m1nd_lab.verbs.catalog import VERBS
from m1nd_lab.views.assets import FOLDER
from m1nd_lab.views.repeating import only_reads
from m1nd_lab.views.reports.as_markdown import closing, opening, words
from m1nd_lab.views.reports.contents import Report, Source
from m1nd_lab.views.reports.wording import moment_of
from m1nd_lab.wording import counted

_MOST_STEPS = 60
_MOST_READ = 100
_MOST_STATEMENTS = 100


def as_notebook(report: Report) -> str:
    text, code = v4.new_markdown_cell, v4.new_code_cell
    cited = [source for statement in report.statements for source in statement.sources]
    watched = _watched([*cited, *report.read[:_MOST_READ]])
    calls = _calls(report.steps)
    kept = list(calls.items())[-_MOST_STEPS:]
    present = (source.anchor.file_path for source in (*cited, *report.read) if source.standing == "fresh")
    cells = [
        text("\n\n".join(opening(report, _MOST_STATEMENTS))),
        text(
            "## Open your clone\n\nPut this notebook anywhere in your clone, or set `REPOSITORY`. Then choose "
            "**Run > Run All Cells**. Nothing here changes the repository, or your own investigation of it."
        ),
        code(
            f"REPOSITORY = None  # The folder of your clone.\nLANDMARK = {next(present, None)!r}  # A file in it.\n"
            f"EXCLUDE = {list(report.exclude)!r}\nPROJECT = {report.project!r}  # What its folder was called."
        ),
        code(_helpers(), metadata={"jupyter": {"source_hidden": True}}),
        text("## What has changed since\n\nThe code that was cited or read is compared with its hash of that time."),
        code(_check(report, watched)),
        text(f"## The reading steps\n\n{_about_steps(len(kept), len(calls))}"),
    ]
    for python, step in kept:
        about = [node_id for node_id in step.node_ids if node_id in watched]
        arguments = [f"lambda: {python}", f"was={step.summary!r}", *[f"about={about!r}"] * bool(about)]
        cells.append(text(f"**{words(signed(step))}**, {moment_of(step)}: {words(step.summary)}"))
        cells.append(code("repeat(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"))
    ending = "\n\n".join(closing(report, _MOST_STATEMENTS))
    cells += [text(ending)] * bool(ending)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return f"{writes(v4.new_notebook(cells=cells, metadata={'kernelspec': kernel}))}\n"


def _helpers() -> str:
    return (FOLDER / "templates" / "report_notebook.txt").read_text(encoding="utf-8").strip()


def _watched(sources: Iterable[Source]) -> dict[str, list[str]]:
    """By node id, each hash that it was seen with. An empty one never matches."""
    hashes: dict[str, list[str]] = {}
    for source in sources:
        if source.standing is not None and (source.anchor.digest or source.is_stale):
            known = hashes.setdefault(source.anchor.node_id, [])
            known += [_hash_of(source)] * (_hash_of(source) not in known)
    return hashes


def _hash_of(source: Source) -> str:
    return source.anchor.digest[:16]


def _check(report: Report, watched: dict[str, list[str]]) -> str:
    """A conclusion is held to the hashes that it cited. Any other code is fresh if it is as anyone saw it."""
    rests = [
        [(s.anchor.node_id, _hash_of(s)) for s in conclusion.sources if s.anchor.node_id in watched and s.standing]
        for conclusion in report.said("conclusion")
    ]
    seen = "".join(f"    {node_id!r}: {hashes!r},\n" for node_id, hashes in watched.items())
    cited = "".join(f"    {number}: {dict(pairs)!r},\n" for number, pairs in enumerate(rests, 1))
    return f"SEEN = {{\n{seen}}}\nCONCLUSIONS = {{\n{cited}}}\nCHANGED = compare(SEEN, CONCLUSIONS)"


def _calls(steps: Iterable[Step]) -> dict[str, Step]:
    """Each call once, with its latest answer."""
    return {python: step for step in steps for python in _python_of(step)}


def _python_of(step: Step) -> Iterator[str]:
    # A traceback means the same with its paths shortened, but a query does not.
    is_altered = WITHHELD in repr(step.arguments) or (SHORTENED in repr(step.arguments) and step.verb != "trace")
    if step.outcome == "ok" and only_reads(step.verb) and not is_altered:
        own = {parameter.name for parameter in VERBS[step.verb].parameters}
        arguments = {name: value for name, value in step.arguments.items() if name in own}
        yield as_python({"tool": step.verb, "arguments": arguments})


def _about_steps(kept: int, found: int) -> str:
    if not found:
        return "No call that only reads the code was made, so there is none to repeat."
    repeated = f"The latest {kept} calls" if kept < found else counted(kept, "call")
    return f"{repeated} that only read. Edits, notes and all other calls with an effect are left out."
