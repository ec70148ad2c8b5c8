"""The `m1nd-lab` command. Each subcommand imports what it needs, so that none pays for the others."""

import json
import os
import shlex
import sys
from collections import Counter
from contextlib import closing
from importlib.metadata import version
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from m1nd_lab.refusal import Call, Refusal
from m1nd_lab.rounds import bench_command, round_command
from m1nd_lab.store.folders import StateFolder

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
    help="Investigate a codebase with your agents. `m1nd-lab [PATH]` is short for `m1nd-lab open [PATH]`.",
)
app.add_typer(round_command.app, name="round")
app.add_typer(bench_command.app, name="bench")
_REFUSED = 2

Repo = Annotated[str, typer.Option(metavar="PATH", help="The repository.")]
StateDir = Annotated[
    str | None, typer.Option(metavar="PATH", help="Where state lives. Default: M1ND_STATE_DIR, or your data folder.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to parse files on. Default: M1ND_SCHEDULER.")
]
Allow = Annotated[
    list[str] | None,
    typer.Option(metavar="VERBS", help="Verbs, with commas between, that the bridge's agent may use without asking."),
]


@app.command("open", context_settings={"ignore_unknown_options": True})
def open_lab(
    words: Annotated[list[str] | None, typer.Argument(metavar="[PATH]", help="The repository. Default: here.")] = None,
    state_dir: StateDir = None,
    scheduler: Scheduler = None,
) -> None:
    """Open JupyterLab on a repository's notebook. Other options, such as --no-browser, go to JupyterLab."""
    from m1nd_lab.source.listing import list_files, nothing_in
    from m1nd_lab.source.roots import Root, Roots
    from m1nd_lab.views.launcher import jupyter_command, starter_notebook

    path, options = _path_and_options(words or [])
    root, state = _folder(path), StateFolder.open(state_dir)
    listing = list_files(Roots(state.path, (Root(root),)))
    if not listing.files:
        raise Refusal(
            "needs_ingest",
            nothing_in(root, Counter(listing.skipped.values())),
            "Run m1nd-lab PATH on a folder with code.",
        )
    _use_scheduler(scheduler, try_now=True)
    notebook = starter_notebook(root, state)
    command, environment = jupyter_command(notebook, state, options)
    print(f"Opening {root}\nIts notebook is {notebook}", flush=True)
    os.chdir(notebook.parent)
    os.execve(command[0], command, environment)


@app.command()
def call(
    verb: Annotated[str, typer.Argument(help="The verb; `help` lists them.")],
    arguments: Annotated[str, typer.Argument(metavar="[JSON]", help="An object of arguments, or - to read it.")] = "{}",
    repo: Repo = ".",
    as_json: Annotated[bool, typer.Option("--json", help="Print the result's data.")] = False,
    state_dir: StateDir = None,
    scheduler: Scheduler = None,
) -> None:
    """Run one verb as the owner. A refusal exits with status 2."""
    from m1nd_lab.investigation.callers import OWNER
    from m1nd_lab.text.compact import answer_text
    from m1nd_lab.verbs.dispatch import dispatch
    from m1nd_lab.verbs.engine import Engine
    from m1nd_lab.views.progress import ProgressBar

    _use_scheduler(scheduler)
    try:
        given = _json_object(sys.stdin.read() if arguments == "-" else arguments, verb)
        as_json = as_json or given.get("reply") == "json"
        with ProgressBar() as progress:
            engine = Engine(_folder(repo), StateFolder.open(state_dir), is_one_shot=True, progress=progress)
            try:
                answer = dispatch(engine, OWNER, verb, given, progress=progress)
            finally:
                engine.close()
    except Refusal as refusal:
        if as_json:
            print(json.dumps(refusal.to_dict(), indent=2))
        else:
            _explain(refusal, refusal.next_call and _as_command(refusal.next_call, _place_options(repo, state_dir)))
        raise typer.Exit(_REFUSED) from None
    print(json.dumps(answer.to_dict(), indent=2) if as_json else answer_text(answer))


@app.command()
def report(
    file: Annotated[str, typer.Argument(help="Ends in .html, .md, .ipynb or, for a trail, .json.")] = "report.html",
    trail: Annotated[str | None, typer.Option(metavar="ID", help="Report on this trail alone.")] = None,
    mission: Annotated[str | None, typer.Option(metavar="ID", help="Report on this mission alone.")] = None,
    repo: Repo = ".",
    state_dir: StateDir = None,
) -> None:
    """Write a report of the investigation. A file that is there is replaced."""
    from m1nd_lab.verbs.engine import Engine
    from m1nd_lab.views.progress import ProgressBar
    from m1nd_lab.views.reports.exporting import checked_target, export

    try:
        checked_target(file, trail, mission)  # Before indexing, which may take a while.
        with ProgressBar() as progress:
            engine = Engine(_folder(repo), StateFolder.open(state_dir), is_one_shot=True, progress=progress)
            with closing(engine):
                written = export(engine, file, trail, mission, progress)
    except Refusal as refusal:
        _explain(refusal, refusal.next_call and _as_command(refusal.next_call, _place_options(repo, state_dir)))
        raise typer.Exit(_REFUSED) from None
    print(f"Wrote {written}")


@app.command()
def mcp(
    path: Annotated[str | None, typer.Argument(help="The same as --repo.")] = None,
    repo: Repo = ".",
    tools: Annotated[
        Literal["core", "all"] | None, typer.Option(help="The verbs to list. Default: as the kernel does.")
    ] = None,
    allow: Allow = None,
    state_dir: StateDir = None,
    scheduler: Scheduler = None,
) -> None:
    """Speak MCP on stdio, for the repository's live kernel or, while there is none, by itself."""
    from m1nd_lab.server.bridge import run_bridge

    _use_scheduler(scheduler)
    run_bridge(_folder(path or repo), StateFolder.open(state_dir), tools, _allowed(allow))


@app.command()
def setup(
    host: Annotated[str, typer.Argument(help="claude-code, codex, cursor or vscode.")],
    repo: Repo = ".",
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before writing.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the change.")] = False,
    allow: Allow = None,
    state_dir: StateDir = None,
) -> None:
    """Add the bridge to an agent host's configuration. Shows the change, and in a terminal asks first."""
    from m1nd_lab.server.hosts import plan_setup

    change = plan_setup(host, _folder(repo), StateFolder.open(state_dir), _allowed(allow))
    if change.after == change.before:
        print(f"{change.host.title} is set up already, in {change.file}.")
        return
    print(change.diff(), end="\n\n")
    if dry_run or not (yes or not sys.stdin.isatty() or typer.confirm("Write this change?", default=True)):
        print("Nothing was written.")
        return
    change.write()
    print(f"Wrote {change.file}. Restart {change.host.title} to load it.")


def main() -> None:
    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        print(version("m1nd-lab"))
        return
    try:
        app(_with_command(arguments), prog_name="m1nd-lab")
    except Refusal as refusal:
        _explain(refusal, None)
        sys.exit(_REFUSED)


def _with_command(arguments: list[str]) -> list[str]:
    """Put in the `open` that may be left out."""
    commands = typer.main.get_group(app).commands
    first, rest = arguments[0] if arguments else ".", arguments[1:]
    if first == "help":
        if rest and rest[0] not in commands:
            _refuse_verb("help", rest)
        return [*rest[:1], "--help"]
    if first in (*commands, "-h", "--help"):
        return arguments
    # A repository may well hold a folder named like a verb, such as `search`.
    if first.isidentifier() and (not os.path.isdir(first) or (rest and not rest[0].startswith("-"))):
        _refuse_verb(first, rest)
    return ["open", *arguments]


def _refuse_verb(name: str, rest: list[str]) -> None:
    """If this is a verb that was typed as a command, refuse with the call that was meant."""
    from m1nd_lab.verbs.catalog import PUBLIC_VERBS

    verb = next((verb for verb in PUBLIC_VERBS if verb.name == name), None)
    if verb is None:
        return
    words = list(takewhile(lambda word: not word.startswith("-"), rest))
    options, names = rest[len(words) :], verb.required or (["tool_name"] if name == "help" else [])
    values = [" ".join(words)] if words and len(names) == 1 else words
    if words and words[0].startswith("{"):
        command = shlex.join(["m1nd-lab", "call", name, *rest])
    elif len(values) == len(names) and all(_is_call_option(word) for word in options):
        command = _as_command({"tool": name, "arguments": dict(zip(names, values, strict=True))}, options)
    else:
        command = _as_command({"tool": "help", "arguments": {"tool_name": name}}, [])
    reason = f"Run the verb {name} with: m1nd-lab call {name} [JSON]."
    raise Refusal("invalid_params", reason, f"Try: {command}")


def _is_call_option(word: str) -> bool:
    return not word.startswith("-") or word.partition("=")[0] in ("--repo", "--json", "--state-dir", "--scheduler")


def _path_and_options(words: list[str]) -> tuple[str, list[str]]:
    """The path is the word that is neither an option of JupyterLab's nor the value of one."""
    paths, options = list[str](), list[str]()
    for before, word in pairwise(["", *words]):
        is_option = word.startswith("-") or _takes_value(before)
        (options if is_option else paths).append(word)
    if len(paths) > 1:
        reason = f"A lab opens one folder, and {len(paths)} were given: {shlex.join(paths)}."
        raise Refusal("invalid_params", reason, "Quote a path that has spaces. For the commands, run: m1nd-lab help")
    return paths[0] if paths else ".", options


def _takes_value(word: str) -> bool:
    if not word.startswith("-") or "=" in word:
        return False
    from jupyter_server.serverapp import aliases
    from jupyterlab.labapp import LabApp

    name = word.lstrip("-")
    return name not in LabApp.flags and ("." in name or name in LabApp.aliases or name in aliases)


def _folder(path: str) -> Path:
    from m1nd_lab.source.roots import require_folder

    try:
        return require_folder(Path(os.path.realpath(os.path.expanduser(path))))
    except Refusal as refusal:
        better = refusal.next_call and refusal.next_call["arguments"].get("path")
        mended = [better or "." if given == path else given for given in sys.argv[1:]]
        hint = f"{refusal.hint}\nTry: {shlex.join(['m1nd-lab', *mended])}"
        raise Refusal(refusal.code, refusal.reason, hint) from None


def _use_scheduler(address: str | None, *, try_now: bool = False) -> None:
    """The environment carries it to every engine that starts from here, a notebook's too."""
    from m1nd_lab.indexing.cluster import SCHEDULER, cluster_at

    if address:
        os.environ[SCHEDULER] = address
        if try_now:
            with cluster_at(address):
                pass


def _allowed(options: list[str] | None) -> list[str]:
    if not options:
        return []
    from m1nd_lab.verbs.approvals import require_verbs

    verbs = list(dict.fromkeys(" ".join(options).replace(",", " ").split()))
    require_verbs(verbs)
    return verbs


def _json_object(text: str, verb: str) -> dict[str, Any]:
    try:
        given = json.loads(text.removeprefix("\ufeff").strip() or "{}")
        if isinstance(given, dict):
            return given
        cause = f"it is a {type(given).__name__}"
    except (ValueError, RecursionError) as error:
        cause = str(error)
    hint = """Quote an object for the shell, as in: m1nd-lab call seek '{"query": "retry"}'"""
    step: Call = {"tool": "help", "arguments": {"tool_name": verb}}
    raise Refusal("invalid_params", f"The arguments are not a JSON object: {cause}.", hint, step)


def _place_options(repo: str, state_dir: str | None) -> list[str]:
    return [*(["--repo", repo] if repo != "." else []), *(["--state-dir", state_dir] if state_dir else [])]


def _as_command(step: Call, options: list[str]) -> str:
    return shlex.join(["m1nd-lab", "call", step["tool"], json.dumps(step["arguments"], ensure_ascii=False), *options])


def _explain(refusal: Refusal, command: str | None) -> None:
    lines = [f"{refusal.reason} [{refusal.code}]", refusal.hint, *refusal.details.get("candidates", ())]
    print(*lines, *([f"Try: {command}"] if command else []), sep="\n", file=sys.stderr)
