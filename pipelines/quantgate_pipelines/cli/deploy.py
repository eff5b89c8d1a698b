"""`quantgate deploy`, `verify` and `rollback`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from quantgate_pipelines.cli.common import (
    AsJson,
    DeployedEnvironment,
    Environment,
    Host,
    Name,
    Namespace,
    Placement,
    Profile,
    Reindex,
    RunAs,
    StoreUri,
    print_json,
    warn,
)
from quantgate_pipelines.events import exit_on_sigterm
from quantgate_runtime.errors import InputError

if TYPE_CHECKING:
    from quantgate_components.deploy.outcome import DeployOutcome

DryRun = Annotated[bool, typer.Option("--dry-run", help="Print the YAML. It needs no cluster.")]
Output = Annotated[Path | None, typer.Option(metavar="DIR", help="Write the YAML for GitOps. `verify` concludes it.")]
Timeout = Annotated[int, typer.Option(min=1, metavar="SECONDS", help="How long a rollout may take.")]
Move = Annotated[bool, typer.Option("--move", help="Let the environment move to this cluster and namespace.")]
_TIMEOUT = 900


def deploy(
    name: Name,
    namespace: Namespace = "",
    env: DeployedEnvironment = "",
    from_env: Annotated[
        str, typer.Option("--from", metavar="ENV", help="Take what is live there, not in latest.")
    ] = "",
    digest: Annotated[str, typer.Option(help="Take this artifact. The first 8 digits are enough.")] = "",
    image: Annotated[str, typer.Option(help="The serving image, if not the runtime's.")] = "",
    canary: Annotated[int | None, typer.Option(metavar="PERCENT", help="Send it only this much traffic.")] = None,
    placement: Placement = None,
    mode: Annotated[str | None, typer.Option(metavar="standard|knative", help="KServe's deployment mode.")] = None,
    cpus: Annotated[int | None, typer.Option(help="Whole CPUs for each replica. At first, 4.")] = None,
    memory_mib: Annotated[int | None, typer.Option(help="Memory for each replica, if more than measured.")] = None,
    min_replicas: Annotated[int | None, typer.Option(help="At first 1, or 2 on spot.")] = None,
    max_replicas: Annotated[int | None, typer.Option(help="Autoscale up to this many. 0 turns that off.")] = None,
    target: Annotated[int | None, typer.Option(help="Requests in flight for each replica, if not measured.")] = None,
    cooldown: Annotated[int | None, typer.Option(metavar="SECONDS", help="The wait before scaling down.")] = None,
    warm_hours: Annotated[str | None, typer.Option(help="Such as 'Mon-Fri 08:00-18:00 Europe/Berlin'.")] = None,
    warm_replicas: Annotated[int | None, typer.Option(help="The fewest replicas in those hours.")] = None,
    prometheus: Annotated[str | None, typer.Option(metavar="URL", help="Where KEDA reads the load.")] = None,
    spot: Annotated[bool | None, typer.Option(help="Prefer spot nodes, and survive losing one.")] = None,
    scale_from_zero: Annotated[bool | None, typer.Option(help="A pool that is empty now will supply nodes.")] = None,
    pvc: Annotated[str | None, typer.Option(help="For a folder store, the claim that holds it at its root.")] = None,
    service_account: Annotated[str | None, typer.Option(help="The account that reads the store.")] = None,
    storage_container: Annotated[str | None, typer.Option(help="The ClusterStorageContainer that downloads.")] = None,
    dry_run: DryRun = False,
    output: Output = None,
    timeout: Timeout = _TIMEOUT,
    move: Move = False,
    reindex: Reindex = False,
    host: Host = "",
    profile: Profile = "",
    run_as: RunAs = "",
    store: StoreUri = None,
    as_json: AsJson = False,
) -> None:
    """Roll a released artifact out on KServe, check its answers, and record it. A failure is undone.

    An environment keeps its settings, from --placement to --storage-container, until they are given again.
    """
    given = dict(locals())
    from quantgate_components.deploy.settings import DeploySettings
    from quantgate_pipelines.client import Client

    what = ("namespace", "env", "from_env", "digest", "image", "canary", "reindex", *DeploySettings.model_fields)
    client = Client(store, host=host, profile=profile, service_account=run_as)
    options = {key: given[key] for key in what}
    if _only_yaml(dry_run, output):
        _show_yaml(client.render(name, output=output, **options), output, as_json)
    else:
        exit_on_sigterm()
        _show(client.deploy(name, timeout=timeout, move=move, on_progress=_say, **options), as_json)


def verify(
    name: Name,
    namespace: Namespace = "",
    env: DeployedEnvironment = "",
    timeout: Timeout = _TIMEOUT,
    move: Move = False,
    store: StoreUri = None,
    as_json: AsJson = False,
) -> None:
    """Wait for the rollout of an InferenceService that is already applied, check its answers, and record it."""
    from quantgate_pipelines.client import Client

    exit_on_sigterm()
    _show(
        Client(store).verify(name, namespace=namespace, env=env, timeout=timeout, move=move, on_progress=_say), as_json
    )


def rollback(
    name: Name,
    env: Environment = "latest",
    to: Annotated[int | None, typer.Option(metavar="RELEASE", help="Its number, if not the one before.")] = None,
    dry_run: DryRun = False,
    output: Output = None,
    timeout: Timeout = _TIMEOUT,
    reindex: Reindex = False,
    host: Host = "",
    profile: Profile = "",
    run_as: RunAs = "",
    store: StoreUri = None,
    as_json: AsJson = False,
) -> None:
    """Go back to an environment's earlier release, with the image and settings that it had."""
    from quantgate_pipelines.client import Client

    client = Client(store, host=host, profile=profile, service_account=run_as)
    if _only_yaml(dry_run, output):
        _show_yaml(client.render_rollback(name, env, to=to, reindex=reindex, output=output), output, as_json)
    else:
        exit_on_sigterm()
        _show(client.rollback(name, env, to=to, reindex=reindex, timeout=timeout, on_progress=_say), as_json)


def _only_yaml(dry_run: bool, output: Path | None) -> bool:
    if dry_run and output:
        raise InputError("Give --dry-run or --output, not both.")
    return dry_run or bool(output)


def _say(text: str) -> None:
    typer.echo(text, err=True)


def _show_yaml(resources: Sequence[dict[str, Any]], output: Path | None, as_json: bool) -> None:
    from quantgate_components.deploy.resources import to_yaml

    if as_json:
        print_json(resources[0] if len(resources) == 1 else {"apiVersion": "v1", "kind": "List", "items": resources})
    elif output:
        typer.echo(
            f"Wrote {output / resources[0]['metadata']['name']}.yaml. Once it is applied, run `quantgate verify`."
        )
    else:
        typer.echo(to_yaml(resources), nl=False)


def _show(outcome: DeployOutcome, as_json: bool) -> None:
    warn(outcome.warnings)
    if as_json:
        print_json(outcome.model_dump())
        return
    state = "is now live" if outcome.changed else "was live already"
    typer.echo(f"Release {outcome.release} of {outcome.name} {state} in {outcome.environment}: {outcome.digest:.12}")
    if outcome.cpus:
        typer.echo(f"It gave the known answers, on {' and '.join(outcome.cpus)} kernels. Its address is {outcome.url}")
