"""`m1nd-lab round KIND STEP`. Each step imports what it needs, so that other commands do not pay for it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from m1nd_lab.rounds.blinded.layout import RoundFolder
    from m1nd_lab.rounds.blinded.records import Kind

app = typer.Typer(help="Compare agents with and without m1nd Lab, in a blinded round.", no_args_is_help=True)

Folder = Annotated[Path, typer.Argument(metavar="FOLDER", help="The round's folder.")]
Lanes = Annotated[int | None, typer.Option(min=0, metavar="N", show_default=False)]
_LONGEST_SECONDS = 7 * 24 * 3600


def _opened(context: typer.Context, folder: Path) -> "RoundFolder":
    from m1nd_lab.rounds.blinded.layout import RoundFolder

    return RoundFolder.open(folder, context.obj)


def init(
    context: typer.Context,
    folder: Folder,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="Your answer key. Default: the sample's.")] = None,
    repo: Annotated[str | None, typer.Option(metavar="SOURCE", help="The key's repository: a path or git URL.")] = None,
    lanes_dir: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Where lanes work. Default: in the state folder.")
    ] = None,
    allow: Annotated[str, typer.Option(metavar="VERBS", help="Verbs that lanes may use without approval.")] = "",
    fetch: Annotated[bool, typer.Option(help="Fetch the fixtures and copy them to the lanes now.")] = True,
    lanes_direct: Lanes = None,
    lanes_basic: Lanes = None,
    lanes_trained: Lanes = None,
    lanes_short_audit: Lanes = None,
    lanes_mission_control: Lanes = None,
    lanes_full_spec: Lanes = None,
    lanes_temponizer: Lanes = None,
    lanes_temponizer_compact: Lanes = None,
    lanes_temponizer_full: Lanes = None,
    lanes_adjudicator: Lanes = None,
) -> None:
    """Lay out a new round. Once you give a number of lanes for one mode, the modes that you leave out have none."""
    from m1nd_lab.rounds.blinded.creating import create_round

    given = {
        "direct": lanes_direct,
        "m1nd-basic": lanes_basic,
        "m1nd-trained": lanes_trained,
        "m1nd-short-audit": lanes_short_audit,
        "m1nd-mission-control": lanes_mission_control,
        "m1nd-full-spec": lanes_full_spec,
        "m1nd-temponizer": lanes_temponizer,
        "m1nd-temponizer-compact": lanes_temponizer_compact,
        "m1nd-temponizer-full": lanes_temponizer_full,
        "adjudicator": lanes_adjudicator,
    }
    counts = {mode: count for mode, count in given.items() if count is not None}
    verbs = allow.replace(",", " ").split()
    made = create_round(
        context.obj, folder, counts, key_file=key, repo=repo, lanes_dir=lanes_dir, allowed_verbs=verbs, fetch=fetch
    )
    print(*(f"{lane.lane_id}  {lane.mode}" for lane in made.round.lanes), sep="\n")
    print(f"The lanes are in {made.lanes_folder}\nNext: {made.command('preflight' if fetch else 'fetch-fixtures')}")


def fetch_fixtures(context: typer.Context, folder: Folder) -> None:
    """Fetch the repositories and lock their commits, or put them back on their lock."""
    from m1nd_lab.rounds.blinded import fixtures

    opened = _opened(context, folder)
    print(*(f"{name} is locked at {commit}" for name, commit in fixtures.fetch_fixtures(opened).items()), sep="\n")
    print(f"Next: {opened.command('prepare-lane-fixtures')}")


def prepare_lane_fixtures(context: typer.Context, folder: Folder) -> None:
    """Check the lock, and give each lane that has not started a fresh, seeded copy."""
    from m1nd_lab.rounds.blinded.creating import prepare_lanes

    opened = _opened(context, folder)
    print(f"Prepared {len(prepare_lanes(opened))} of {len(opened.round.lanes)} lanes.")
    print(f"Next: {opened.command('preflight')}")


def preflight(context: typer.Context, folder: Folder) -> None:
    """Check the shape, lock, blinding and modes, and a live server's mission verbs. A problem exits with status 1."""
    from m1nd_lab.rounds.blinded.preflight import preflight as check

    opened = _opened(context, folder)
    checks = check(opened)
    for name, problems in checks.items():
        print(f"{name}: {'FAILED' if problems else 'ok'}", *(f"  {problem}" for problem in problems), sep="\n")
    if checks["shape"] or checks["lock"]:
        print(f"Try: {opened.command('fetch-fixtures')} && {opened.command('prepare-lane-fixtures')}")
    elif checks["blinding"] or checks["modes"]:
        print("Start a new round with that put right.")
    if any(checks.values()):
        raise typer.Exit(1)
    print(f"Next: {opened.command('run')} --agent COMMAND")


def run(
    context: typer.Context,
    folder: Folder,
    agent: Annotated[
        str,
        typer.Option(
            metavar="COMMAND",
            help="Gets the prompt on standard input. {prompt}, {prompt_file}, {mcp_config}, {workspace}, "
            "{result_file} and {events_file} are filled in.",
        ),
    ],
    timeout: Annotated[int, typer.Option(min=1, max=_LONGEST_SECONDS, metavar="SECONDS", help="For each lane.")] = 1800,
    lane: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only this lane. May be repeated.")] = None,
) -> None:
    """Start your agent once in each lane that has not run. If one fails, the rest still run, and the status is 1."""
    from m1nd_lab.rounds.blinded.running import run_round

    opened, outcomes = _opened(context, folder), []
    for done, ran in run_round(opened, agent, timeout, lane or ()):
        told = f"failed: {ran.detail}. See {opened.files(done).log}" if ran.detail else f"finished in {ran.seconds} s"
        print(f"{done.lane_id} ({done.mode}) {told}", flush=True)
        outcomes.append(ran.outcome)
    print(f"{'' if outcomes else 'No lane was left to run. '}Next: {opened.command('score')}")
    if set(outcomes) - {"finished"}:
        raise typer.Exit(1)


def judge_input(context: typer.Context, folder: Folder) -> None:
    """Write the packet for an adjudicator. `run` does this by itself before it starts one."""
    from m1nd_lab.rounds.blinded.judging import write_judge_input

    opened = _opened(context, folder)
    file, count = write_judge_input(opened)
    print(f"Wrote {file}, with the answers of {count} of {len(opened.round.workers)} lanes.")


def score(
    context: typer.Context,
    folder: Folder,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report's data.")] = False,
) -> None:
    """Score the lanes, and save report.json and report.html in the round's folder."""
    from m1nd_lab.rounds import score_round

    path = _opened(context, folder).path
    report = score_round(path)
    data, page = report.save(path / "report.json"), report.save(path / "report.html")
    print(data.read_text(encoding="utf-8").rstrip() if as_json else f"{report}\nSaved {data} and {page.name}.")


def _add_kind(kind: "Kind", question: str) -> None:
    steps = typer.Typer(help=question, no_args_is_help=True)

    @steps.callback()
    def choose(context: typer.Context) -> None:
        context.obj = kind

    for step in (init, fetch_fixtures, prepare_lane_fixtures, preflight, run, judge_input, score):
        if step is not judge_input or kind != "bug-hunt":
            steps.command()(step)
    app.add_typer(steps, name=kind)


_add_kind("bug-hunt", "Do agents find more seeded defects?")
_add_kind("real-world", "Does it help with everyday work in an unknown repository?")
_add_kind("reliability", "Do agents recover from a wrong binding, a stale graph or a closed transport?")
