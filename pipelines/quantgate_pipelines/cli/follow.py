"""Show a run's progress and its outcome."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

from quantgate_pipelines.cli.common import console, print_json, table, warn

if TYPE_CHECKING:
    from quantgate_components.report.report import Report
    from quantgate_components.store.publish import RunOutcome
    from quantgate_pipelines.client import Client
    from quantgate_pipelines.events import Event
    from quantgate_pipelines.run import Run

_EXIT = {"pass": 0, "error": 1, "fail": 3, "inconclusive": 3}
_COLOURS = {"pass": "green", "error": "red", "fail": "red", "inconclusive": "yellow"}


def follow(client: Client, start: Callable[..., Run], *, as_json: bool) -> None:
    with _progress() as show:
        run = start(wait=False, on_event=show)
        if run.url:
            typer.echo(f"Kubeflow is running it, and goes on if you stop watching: {run.url}", err=True)
        outcome = run.wait()
    _summarize(outcome, client.report(outcome.name, outcome.run), stderr=as_json)
    warn([*outcome.warnings, *(outcome.deployed.warnings if outcome.deployed else ())])
    if as_json:
        print_json(outcome.model_dump())
    raise typer.Exit(_EXIT[outcome.verdict])


@contextmanager
def _progress() -> Iterator[Callable[[Event], None]]:
    from rich.text import Text

    out = console(stderr=True)
    with out.status("starting") as status:

        def show(event: Event) -> None:
            if event.state == "started":
                status.update(Text(event.step))
            elif event.state == "done" and event.text:
                out.print(Text.assemble(f"{event.step:<22}", (f"{event.seconds:6.1f} s  ", "dim"), event.text))
                status.update("")

        yield show


def _summarize(outcome: RunOutcome, report: Report, *, stderr: bool) -> None:
    from rich.text import Text

    from quantgate_components.report.report import figure

    scores = [candidate.selection for candidate in report.candidates if candidate.selection]
    metrics = [check.metric for check in scores[0].checks] if scores else []
    rows = table("recipe", "result", *metrics, f"vs {report.conversion.precision}", "size")
    for candidate in report.candidates:
        checks = candidate.selection.checks if candidate.selection else []
        rows.add_row(
            Text(candidate.recipe, "bold" if candidate.recipe == report.recipe else ""),
            Text(candidate.outcome, _COLOURS[candidate.outcome]),
            *([Text(figure(check.value), _COLOURS[check.outcome]) for check in checks] or [Text()] * len(metrics)),
            f"{candidate.speed.speedup:.2f}x" if candidate.speed else "",
            f"{candidate.size / 1e6:,.0f} MB" if candidate.size else "",
        )
    out = console(stderr=stderr)
    # A retrain that had nothing to do gives a reason of its own, beside the live release's report.
    idle = outcome.reason != report.reason
    out.print(*(() if idle else ("", rows)), "", Text(outcome.reason, _COLOURS[outcome.verdict]), sep="\n")
    if not idle and report.comparison and (score := report.comparison.labelled):
        out.print(f"{score.name} on your labels is {score.new:.3f}, against the live release's {score.live:.3f}.")
    for name, reason in () if idle else report.plan.left_out.items():
        out.print(f"There is no {name.upper()} candidate: {reason}.")
    if outcome.reused and not idle:
        out.print("An earlier run had the same source, data and settings, so nothing was built. --force rebuilds.")
    out.print(f"Report:   {outcome.report}", soft_wrap=True)
    if outcome.artifact:
        out.print(f"Artifact: {outcome.artifact}", soft_wrap=True)
    if outcome.deployed:
        out.print(f"Serving:  {outcome.deployed.url}", soft_wrap=True)
