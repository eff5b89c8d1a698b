"""`quantgate deploy`."""

from typing import Annotated

import typer

from quantgate_pipelines.cli.common import AsJson, Name, StoreUri, print_json
from quantgate_runtime.errors import InputError


def deploy(
    name: Name,
    namespace: Annotated[str | None, typer.Option(help="The namespace to deploy to.")] = None,
    pvc: Annotated[str, typer.Option(help="The claim that holds the store, at its root.")] = "quantgate-store",
    cpus: Annotated[int, typer.Option(min=1, help="Whole CPUs for each replica.")] = 4,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the YAML. It needs no cluster.")] = False,
    store: StoreUri = None,
    as_json: AsJson = False,
) -> None:
    """Print the InferenceService for a model's live artifact."""
    import yaml

    from quantgate_pipelines.client import Client

    if not dry_run:
        raise InputError("deploy does not reach a cluster: pass --dry-run, and pipe it to `kubectl apply -f -`.")
    service = Client(store).inference_service(name, namespace=namespace, pvc=pvc, cpus=cpus)
    if as_json:
        print_json(service)
    else:
        typer.echo(yaml.safe_dump(service, sort_keys=False), nl=False)
