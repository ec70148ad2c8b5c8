import io
import json
import os
import shlex
import subprocess
import sys
import tomllib
from contextlib import chdir, redirect_stderr, redirect_stdout
from unittest import mock

import nbformat
import pytest
from jupyter import PROGRAM
from repos import SHOP, write

from m1nd_lab import cli
from m1nd_lab.source import jsonc
from m1nd_lab.store.folders import StateFolder
from m1nd_lab.views.launcher import starter_notebook


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "my shop", SHOP)


def run(folder, *arguments):
    """The command in this process, which saves seconds of imports each time."""
    out, err, status = io.StringIO(), io.StringIO(), 0
    with (
        chdir(folder),
        redirect_stdout(out),
        redirect_stderr(err),
        mock.patch.multiple(sys, argv=["m1nd-lab", *map(str, arguments)], stdin=io.StringIO()),
    ):
        try:
            cli.main()
        except SystemExit as stop:
            status = stop.code
    return subprocess.CompletedProcess(arguments, status, out.getvalue(), err.getvalue())


def test_call_prints_text_or_json(root):
    printed = subprocess.check_output([PROGRAM, "call", "impact", '{"node_id": "rate"}'], cwd=root, text=True)
    assert "shop/cart.py:12 Cart.total - calls rate" in printed
    events = json.loads(run(root.parent, "call", "journal", "--repo", root, "--json").stdout)["events"]
    assert [(event["author"], event["verb"]) for event in events] == [("owner", "impact")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["call", "impact", '{"node_id": "total"}'], "matches 2 nodes"),
        (["call", "seek", "{query: tax}"], "not a JSON object"),
        (["call", "health", "--repo", "shopp"], "There is no folder"),
        (["call", "health", "--repo", "README.md"], "is a file"),
        (["seek", "sales", "tax", "--json"], """m1nd-lab call seek '{"query": "sales tax"}' --json"""),
        (["why", "checkout", "rate"], "m1nd-lab call why"),
        (["impact", '{"node_id": "rate"}'], "m1nd-lab call impact"),
        (["health"], "m1nd-lab call health"),
        (["seek", "tax", "--top-k", "3"], "m1nd-lab call help"),
        (["help", "seek"], """m1nd-lab call help '{"tool_name": "seek"}'"""),
    ],
)
def test_a_refusal_prints_a_command_that_works(root, arguments, cause):
    refused = run(root, *arguments)
    assert refused.returncode == 2 and cause in refused.stderr and "Traceback" not in refused.stderr
    assert run(root, *shlex.split(refused.stderr.partition("Try: m1nd-lab")[2])).returncode == 0


def test_the_launcher_refuses_what_it_cannot_open(tmp_path):
    (tmp_path / "empty").mkdir()
    assert "holds no files" in run(tmp_path / "empty").stderr
    assert "There is no folder" in run(tmp_path, "nowhere").stderr


@pytest.mark.parametrize(
    ("line", "folder", "options"),
    [
        ("--no-browser --port=9 shop", "shop", "--no-browser --port=9"),
        ("--no-browser shop --port 9", "shop", "--no-browser --port 9"),
        ("--port 9 --ServerApp.base_url tests shop -y", "shop", "--port 9 --ServerApp.base_url tests -y"),
        ("open --debug shop", "shop", "--debug"),
        ("--browser tests", "", "--browser tests"),
        ("search --no-browser", "search", "--no-browser"),
    ],
)
def test_the_path_may_stand_anywhere_among_jupyters_options(root, monkeypatch, capsys, line, folder, options):
    started = []
    monkeypatch.chdir(write(root, {"search/index.py": ""}))
    monkeypatch.setattr(sys, "argv", ["m1nd-lab", *line.split()])
    monkeypatch.setattr(os, "execve", lambda program, command, environment: started.extend(command))
    with pytest.raises(SystemExit, match="0"):
        cli.main()
    assert capsys.readouterr().out.startswith(f"Opening {root / folder}\n")
    assert " ".join(started).endswith(f" {options}") and "shop" not in started


def test_two_paths_are_refused(root):
    assert "2 were given: shop tests" in run(root, "shop", "--no-browser", "tests").stderr


def test_help_prints_the_usage(root):
    assert run(root, "help").stdout == run(root, "--help").stdout != ""
    assert run(root, "help", "call").stdout.startswith("Usage: m1nd-lab call")


def test_the_starter_is_valid_lies_outside_the_repository_and_is_never_overwritten(root):
    starter = starter_notebook(root, StateFolder.open())
    nbformat.validate(nbformat.read(starter, 4))
    assert not starter.is_relative_to(root)
    starter.write_text("mine")
    assert starter_notebook(root, StateFolder.open()).read_text() == "mine"


@pytest.mark.parametrize(
    ("host", "file", "section"),
    [
        ("claude-code", ".mcp.json", "mcpServers"),
        ("cursor", ".cursor/mcp.json", "mcpServers"),
        ("vscode", ".vscode/mcp.json", "servers"),
    ],
)
def test_setup_shows_the_change_and_keeps_the_rest(root, host, file, section):
    lines = [
        "// Mine",
        "{",
        f'\t"{section}": {{',
        '\t\t"other": {"url": "http://x/*y*/",}, // why',
        "\t},",
        '\t"é": []',
        "}",
        "",
    ]
    write(root, {file: "\r\n".join(lines).encode("utf-8-sig")})
    assert '+\t\t"m1nd-lab": {' in run(root, "setup", host, "--dry-run").stdout
    assert b"m1nd-lab" not in (root / file).read_bytes()
    run(root, "setup", host)
    written = (root / file).read_bytes().decode()
    assert [line for line in written.removeprefix("\ufeff").split("\r\n") if line in lines][:4] == lines[:4]
    configuration = jsonc.parse(written[1:])
    entry = configuration[section].pop("m1nd-lab")
    assert (written[0], entry["command"], entry["args"][:3]) == ("\ufeff", PROGRAM, ["mcp", "--repo", str(root)])
    assert configuration == jsonc.parse("\n".join(lines))
    assert "already" in run(root, "setup", host).stdout


@pytest.mark.parametrize(
    "text", ["", "{}", "// only a note", '{"a": {}}', '{"a": {"b": 1 /* old */}}', '{"z": [1, {"a": 2}],}']
)
def test_a_value_can_be_set_in_any_shape_of_file(text):
    expected = jsonc.parse(text) | {"a": {"b": ["é"]}}
    assert jsonc.parse(jsonc.with_value(text, ["a", "b"], ["é"])) == expected


def test_setup_for_codex_keeps_comments_and_its_own_options(root, tmp_path):
    before = '# Mine\nmodel = "x"\n\n[mcp_servers.m1nd-lab]\ncommand = "old"\ntool_timeout_sec = 90\n'
    config = write(tmp_path / "codex", {"config.toml": before}) / "config.toml"
    run(root, "setup", "codex")
    entry = tomllib.loads(config.read_text())["mcp_servers"]["m1nd-lab"]
    assert (entry["command"], entry["args"][0], entry["tool_timeout_sec"]) == (PROGRAM, "mcp", 90)
    assert config.read_text().startswith('# Mine\nmodel = "x"\n')
    config.unlink()
    run(root, "setup", "codex")
    assert config.read_text().startswith("[mcp_servers.m1nd-lab]")
    config.write_text("a = {b = 1, b = 2}\n")
    assert "config.toml cannot be read" in run(root, "setup", "codex").stderr


@pytest.mark.parametrize("content", ['{"mcpServers": ', "[]", '{"mcpServers": 3}'])
def test_setup_leaves_a_broken_file_alone(root, content):
    write(root, {".mcp.json": content})
    refused = run(root, "setup", "claude-code")
    assert (refused.returncode, (root / ".mcp.json").read_text()) == (2, content)
    assert ".mcp.json cannot be read" in refused.stderr


@pytest.mark.parametrize(
    ("host", "file", "before"),
    [
        ("claude-code", "my shop/.mcp.json", '{"mcpServers": {"m1nd-lab": {"env": {"MINE": "1"}}}}'),
        ("codex", "codex/config.toml", '[mcp_servers.m1nd-lab]\nenv = {MINE = "1"}\n'),
    ],
)
def test_setup_writes_down_what_a_host_would_not_pass_on(root, tmp_path, monkeypatch, host, file, before):
    monkeypatch.delenv("M1ND_STATE_DIR")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    write(tmp_path, {file: before})
    run(root, "setup", host)
    [servers] = (tomllib if host == "codex" else json).loads((tmp_path / file).read_text()).values()
    assert servers["m1nd-lab"]["args"][-2:] == ["--state-dir", str(tmp_path / "data/m1nd-lab")]
    assert servers["m1nd-lab"]["env"] == {"MINE": "1", "M1ND_MODEL": "off"}
    assert "already" in run(root, "setup", host).stdout


def test_setup_passes_allow_on_to_the_bridge(root):
    run(root, "setup", "claude-code", "--allow", "learn, view", "--allow", "ingest")
    entry = json.loads((root / ".mcp.json").read_text())["mcpServers"]["m1nd-lab"]
    assert entry["args"][-2:] == ["--allow", "learn,view,ingest"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["mcp", "--allow", "view,lern"], "Did you mean learn"), (["setup", "cursor", "--allow", ","], "No verb")],
)
def test_a_mistaken_allow_is_refused_at_the_start(root, arguments, cause):
    refused = run(root, *arguments)
    assert (refused.returncode, refused.stdout, (root / ".cursor").exists()) == (2, "", False)
    assert cause in refused.stderr
