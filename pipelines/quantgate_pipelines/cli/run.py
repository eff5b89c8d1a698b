"""`quantgate run`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from quantgate_pipelines.cli.common import (
    AsJson,
    DeployedEnvironment,
    Namespace,
    Placement,
    StoreUri,
    console,
    print_json,
    table,
)
from quantgate_runtime.errors import InputError

if TYPE_CHECKING:
    from quantgate_components.report.report import Report
    from quantgate_components.store.publish import RunOutcome
    from quantgate_pipelines.events import Event

_EXIT = {"pass": 0, "error": 1, "fail": 3, "inconclusive": 3}
_COLOURS = {"pass": "green", "error": "red", "fail": "red", "inconclusive": "yellow"}


def run(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A Hugging Face id or URL, or a folder.")],
    name: Annotated[str, typer.Option(help="The name to release under. By default, from MODEL.")] = "",
    revision: Annotated[str, typer.Option(help="A branch, tag or commit on the Hub.")] = "",
    task: Annotated[str, typer.Option(help="The model's task, if it cannot be worked out.")] = "",
    recipes: Annotated[str, typer.Option(metavar="A,B", help="Recipes to try, if not all that suit.")] = "",
    gguf: Annotated[
        list[str] | None, typer.Option(metavar="REPO:FILE|PATH", help="A ready-made GGUF to gate too. Repeatable.")
    ] = None,
    quality: Annotated[str, typer.Option(metavar="strict|balanced", help="How close it must stay.")] = "strict",
    threshold: Annotated[
        list[str] | None, typer.Option(metavar="METRIC=VALUE", help="Override one threshold. Repeatable.")
    ] = None,
    prompt: Annotated[
        list[str] | None, typer.Option(metavar="NAME=TEXT", help="A prompt that the model lacks. Repeatable.")
    ] = None,
    data: Annotated[str, typer.Option(metavar="FILE", help="Texts to judge on, one on each line.")] = "",
    calibration: Annotated[str, typer.Option(metavar="FILE", help="Texts to calibrate on.")] = "",
    force: Annotated[bool, typer.Option("--force", help="Build even if nothing has changed.")] = False,
    deploy: Annotated[bool, typer.Option("--deploy", help="If it passes, roll it out on KServe.")] = False,
    namespace: Namespace = "",
    env: DeployedEnvironment = "",
    placement: Placement = None,
    store: StoreUri = None,
    as_json: AsJson = False,
) -> None:
    """Quantize MODEL, and release the fastest candidate that still answers like it."""
    from quantgate_pipelines.client import Client

    client = Client(store)
    with _progress() as show:
        outcome = client.run(
            model,
            name=name,
            revision=revision,
            task=task,
            recipes=recipes,
            gguf=gguf or (),
            quality=quality,
            thresholds=_pairs("--threshold", threshold),
            prompts=_pairs("--prompt", prompt),
            data=data,
            calibration=calibration,
            force=force,
            deploy=deploy,
            namespace=namespace,
            env=env,
            placement=placement,
            on_event=show,
        )
    _summarize(outcome, client.report(outcome.name, outcome.run), stderr=as_json)
    if as_json:
        print_json(outcome.model_dump())
    raise typer.Exit(_EXIT[outcome.verdict])


def _pairs(option: str, values: list[str] | None) -> dict[str, str]:
    for value in values or ():
        if "=" not in value[1:]:
            raise InputError(f"{option} got {value!r}: give a name, then =, then its value.")
    return {key: rest for key, _, rest in (value.partition("=") for value in values or ())}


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
    out.print("", rows, "", Text(outcome.reason, _COLOURS[outcome.verdict]), sep="\n")
    if outcome.reused:
        out.print("An earlier run had the same source, data and settings, so nothing was built. --force rebuilds.")
    out.print(f"Report:   {outcome.report}", soft_wrap=True)
    if outcome.artifact:
        out.print(f"Artifact: {outcome.artifact}", soft_wrap=True)
    if outcome.deployed:
        out.print(f"Serving:  {outcome.deployed.url}", soft_wrap=True)
