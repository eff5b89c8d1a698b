"""Options and output that the commands share."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table

Name = Annotated[str, typer.Argument(metavar="NAME", help="The name that the model was released under.")]
StoreUri = Annotated[
    str | None,
    typer.Option("--store", metavar="URI", help="The store. By default $QUANTGATE_STORE, or your data folder."),
]
Environment = Annotated[str, typer.Option("--env", help="The environment whose releases to read.")]
DeployedEnvironment = Annotated[str, typer.Option("--env", help="The environment, if not named for the namespace.")]
Namespace = Annotated[str, typer.Option(help="By default the environment's own, or else your kubectl context's.")]
Placement = Annotated[
    str | None, typer.Option(metavar="amx|prefer-amx", help="Whether AMX is required, as at first, or only preferred.")
]
Host = Annotated[str, typer.Option(metavar="KFP_URL", help="Run it in this Kubeflow, not here.")]
Profile = Annotated[str, typer.Option(metavar="NAMESPACE", help="Yours, in a multi-user Kubeflow.")]
RunAs = Annotated[str, typer.Option(metavar="ACCOUNT", help="The service account of a run in Kubeflow.")]
Reindex = Annotated[bool, typer.Option("--reindex", help="Go ahead even if stored vectors must be made again.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]


def print_json(value: object) -> None:
    typer.echo(json.dumps(value, indent=2))


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        typer.echo(f"Warning: {warning}", err=True)


def console(*, stderr: bool = False) -> Console:
    """Markup is off, because names and messages come from users and models."""
    from rich.console import Console

    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = 200
    return made


def table(*headings: str) -> Table:
    from rich.table import Table

    return Table(*headings, box=None, pad_edge=False, header_style="dim")
