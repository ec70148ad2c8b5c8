"""The example notebooks run in a real kernel, and show what their prose says that they show."""

import re
from pathlib import Path

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"
# What the prose rests on, in the order of the outputs. If a new Jinja breaks one of these, read that prose again.
SHOWN = {
    "1-tour": [
        r"0 test files.*Start reading:(?=.* CodeGenerator )(?=.* Environment )(?=.* Parser )(?=.* Node )",
        r"the best is CodeGenerator\._output_child_pre",
        r'volatile:.*self\.write\("escape\("\).*self\.write\("str\("\)',
        r"False yield str\(.*True yield escape\(",
        r"_parse\(\).*_generate\(\).*may return.*_compile\(\)",
        r"calls Environment\._load_template.*calls Environment\.compile",
        r"Dependents.*Environment\.compile_templates",
        r"'early': '<b>', 'late': '&lt;b&gt;'",
    ],
    "2-traceback": [
        r"TypeError: 'builtin_function_or_method' object is not iterable",
        r"first suspect sync_do_join.*map\(str, value\).*not mapped:.*<template>",
        r"Environment\.getattr +\d+ +2 +0",
        r"return getattr\(obj, attribute\).*return obj\[attribute\]",
        r"generated: True\s+getattr: +builtin_function_or_method\s+getitem: +\['tea', 'scone'\]",
        r"Table 4: tea, scone",
        r"1 conclusion, 1 open question",
        r"A dot prefers attributes.*Could a dot prefer keys instead",
    ],
    "3-risky-change": [
        r"\([34] direct\).*Getattr\.as_const - calls.*SandboxedEnvironment\.getattr - overrides.*\.get_field - calls",
        r'self\.write\("environment\.getattr\("\)',
        r"def getattr(?!.*super\(\)).*value = getattr\(obj, attribute\).*return obj\[attribute\].*self\.undefined",
        r"BROKEN.*passed before the change and fails now.*no broken reference.*'list' object is not callable",
        r"^True$",
    ],
    "4-architecture": [
        r"9\d% of the dependency weight leads down.*\(2 at load\).*environment\.py.*parser\.py.*lexer\.py.*nodes\.py"
        r".*Violations:\n(defaults\.py[^\n]* - high[^\n]*\n){2}(?!.* - high)",
        r"^2 violations.*in a function: from \.compiler import has_safe_repr.*in a function: from \.lexer import",
        r"has_safe_repr \(compiler\.py.* 0 dependencies\..*\n((nodes|nativetypes)\.py[^\n]* has_safe_repr\n){3}"
        r"[^\n]*hop 2",
        r"Pairs:\n[^\n]*NativeTemplate\.render_async(?=.*parse_math2)(?=.* do_groupby)",
        r"^Blocked: parser\.py; 1 planned violation",
    ],
    "5-agent": [
        r"1 note for you",
        r"no static dependents.*missing: [^\n]*other projects",
        r"needs the owner's approval",
        r"useful for extensions",
        r"denied\. Reason: It is there for extensions",
        r"Moved has_safe_repr .* 2 references rewritten.*Code outside the project",
        r"No violation",
        r"True 42",
        r"owner \| deny.*owner \| approve",
    ],
    "6-own-analysis": [
        r"or < and < not < compare < math1 < concat < math2 < pow < unary < primary",
        r"-2 \*\* 2 gives 4",
        r"1 ~ 2 \* 3 gives '16'",
        r"1 ~ 2 \+ 3 fails",
        r"name\nvisit +[4-9]\d\n\w+ +1?\d\n",
        r"NodeVisitor\.get_visitor",
        r"ran: visit_Filter, visit_For, visit_Getattr, visit_Name, visit_Output, visit_Template",
        r"calls CodeGenerator\.visit_For, observed",
    ],
}


def outputs_of(client, source):
    """Run a cell, and return each of its outputs as its kind and its text."""
    messages, outputs = [], []
    client.execute_interactive(source, output_hook=messages.append, stop_on_error=False, timeout=120)
    for message in messages:
        content = message["content"]
        if message["msg_type"] == "stream":
            outputs.append((content["name"], content["text"]))
        elif message["msg_type"] == "error":
            outputs.append(("error", f"{content['ename']}: {content['evalue']}"))
        elif message["msg_type"] in ("display_data", "execute_result"):
            outputs.append(("display", content["data"].get("text/markdown") or content["data"].get("text/plain", "")))
    return outputs


def read(name):
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)
    nbformat.validate(notebook)
    return notebook


@pytest.fixture
def client(tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "TMPDIR"):
        monkeypatch.setenv(name, str(tmp_path))
    manager, client = start_new_kernel(cwd=tmp_path)
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_every_notebook_runs_and_shows_what_its_prose_says(client):
    """One test, so that the notebooks share a kernel and an index however the suite is split."""
    for name, claims in SHOWN.items():
        texts = []
        for cell in (cell for cell in read(name).cells if cell.cell_type == "code"):
            outputs = outputs_of(client, cell.source)
            faults = [kind for kind, _ in outputs if kind in ("error", "stderr")]
            assert faults == ["error"] * ("raises-exception" in cell.metadata.get("tags", ())), (name, outputs)
            texts += [text for _, text in outputs]
        for claim in claims:
            while texts and not re.search(claim, texts[0], re.DOTALL):
                texts.pop(0)
            assert texts, f"{name} no longer shows {claim}"
        assert outputs_of(client, "lab.close()\n%reset -f") == []


def test_notebooks_are_kept_without_outputs_and_their_links_lead_somewhere():
    assert sorted(file.stem for file in NOTEBOOKS.glob("*.ipynb")) == list(SHOWN)
    for name in SHOWN:
        notebook = read(name)
        assert set(notebook.metadata) == {"kernelspec", "language_info"}
        for cell in notebook.cells:
            assert not cell.get("outputs") and not cell.get("execution_count")
            assert all((NOTEBOOKS / link).exists() for link in re.findall(r"\]\((\S+\.ipynb)\)", cell.source))
