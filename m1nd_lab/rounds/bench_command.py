"""`m1nd-lab bench`. Each subcommand imports what it needs, so that other commands do not pay for it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from m1nd_lab.refusal import Refusal
from m1nd_lab.store.folders import StateFolder

if TYPE_CHECKING:
    from m1nd_lab.rounds.scenarios.events import Run

app = typer.Typer(help="Measure scripted scenarios, by hand and through MCP.", rich_markup_mode=None)

_USUAL_FOLDER = Path("m1nd-bench")
Price = Annotated[float | None, typer.Option(min=0, help="For a projection, which needs your own figures.")]


@app.command()
def run(
    paths: Annotated[list[Path] | None, typer.Argument(help="Scenario files or folders. Default: our own.")] = None,
    out: Annotated[Path, typer.Option(help="The folder for the runs.")] = _USUAL_FOLDER,
    only: Annotated[list[str] | None, typer.Option(metavar="ID", help="Run just this one. Repeatable.")] = None,
    lane: Annotated[Literal["manual", "m1nd_warm"] | None, typer.Option(help="Default: both.")] = None,
    model: Annotated[str, typer.Option(help="The embedding model.")] = "off",
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Print what each step gave.")] = False,
    events: Annotated[Path | None, typer.Option(help="Record work done elsewhere, from a JSON array.")] = None,
    answer_quality: Annotated[
        Literal["correct", "partial", "wrong"] | None, typer.Option(help="With --events.")
    ] = None,
    workflow_notes: Annotated[str | None, typer.Option(help="With --events.")] = None,
) -> None:
    """Run both lanes of each scenario. Exits with status 1 if a lane misses its answer."""
    from m1nd_lab.rounds.scenarios.events import Event
    from m1nd_lab.rounds.scenarios.running import recorded, run_scenarios
    from m1nd_lab.rounds.scenarios.scenario import BUILT_IN, read_json, scenarios_in

    known = scenarios_in(paths or [BUILT_IN])
    chosen, ids = [scenario for scenario in known if not only or scenario.id in only], [s.id for s in known]
    if not chosen or set(only or ()) - set(ids):
        hint = f"Choose from {', '.join(ids)}." if ids else "Name a folder of .json files."
        raise Refusal("invalid_params", "There is no such scenario.", hint)
    if events:
        if len(chosen) > 1 or not lane or not answer_quality:
            hint = "Add --only ID, --lane and --answer-quality."
            raise Refusal("invalid_params", "Events belong to one lane of one scenario, with a verdict.", hint)
        origin = {"execution_origin": "events_file", "source_ref": str(events), "workflow_notes": workflow_notes}
        _keep(
            recorded(chosen[0], lane, read_json(events, list[Event], "array of events"), answer_quality, **origin), out
        )
        return
    downloads, has_missed = StateFolder.open().cache / "corpora", False
    for done, transcript in run_scenarios(chosen, [lane] if lane else ["manual", "m1nd_warm"], downloads, model):
        _keep(done, out)
        has_missed |= done.answer_quality != "correct"
        for event, output in transcript if verbose else ():
            print(f"--- {event.tool_name} {event.query or event.target or ''}\n{output.rstrip()}")
    raise typer.Exit(has_missed)


@app.command()
def summarize(
    folder: Annotated[Path, typer.Argument(help="The folder of the runs.")] = _USUAL_FOLDER,
    input_price_per_1m: Price = None,
    time_value_per_hour_usd: Price = None,
    tasks_per_day: Price = None,
) -> None:
    """Print the comparison as a Markdown table, and write summary.json and summary.html beside the runs."""
    from m1nd_lab.rounds.scenarios.summary import Prices, summary_of
    from m1nd_lab.text.compact import answer_text
    from m1nd_lab.views.result import StillResult

    summary = summary_of(folder, Prices(input_price_per_1m, time_value_per_hour_usd, tasks_per_day))
    for name in ("summary.json", "summary.html"):
        StillResult("bench", summary).save(folder / name)
    print(summary.markdown(), answer_text(summary), sep="\n\n")


def _keep(done: "Run", folder: Path) -> None:
    import msgspec

    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{done.scenario_id}.{done.lane}.run.json").write_bytes(
            msgspec.json.format(msgspec.json.encode(done))
        )
    except OSError as error:
        raise Refusal("unwritable", f"{folder} cannot be written: {error.strerror}.", "Choose another --out.") from None
    print(f"{done.scenario_id} {done.lane}: {done.answer_quality}, {done.measures.token_proxy:,} tokens", flush=True)
