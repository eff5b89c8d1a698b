"""`quantgate run`, `retrain` and `schedule`."""

from functools import partial
from typing import Annotated, Any

import typer

from quantgate_pipelines.cli.common import (
    AsJson,
    DeployedEnvironment,
    Host,
    Name,
    Namespace,
    Placement,
    Profile,
    Reindex,
    RunAs,
    StoreUri,
    console,
    print_json,
    table,
)
from quantgate_pipelines.cli.follow import follow
from quantgate_runtime.errors import InputError

NewModel = Annotated[str, typer.Option(metavar="MODEL", help="Another source than the live release's.")]
Revision = Annotated[str, typer.Option(help="A branch, tag or commit on the Hub.")]
Data = Annotated[str, typer.Option(metavar="FILE", help="Texts or labelled rows to judge on.")]
Calibration = Annotated[str, typer.Option(metavar="FILE", help="Texts to calibrate on.")]
Adapter = Annotated[str, typer.Option(metavar="MODEL", help="A PEFT LoRA adapter to merge first.")]
Train = Annotated[str, typer.Option(metavar="FILE", help="Pairs or labelled texts to fine-tune on first.")]
Force = Annotated[bool, typer.Option("--force", help="Build even if nothing has changed.")]
Deploy = Annotated[bool, typer.Option("--deploy", help="If it passes, roll it out on KServe.")]


def run(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A Hugging Face id or URL, a folder, or its URI.")],
    name: Annotated[str, typer.Option(help="The name to release under. By default, from MODEL.")] = "",
    revision: Revision = "",
    task: Annotated[str, typer.Option(help="The model's task, if it cannot be worked out.")] = "",
    recipes: Annotated[str, typer.Option(metavar="A,B", help="Recipes to try, if not all that suit.")] = "",
    gguf: Annotated[
        list[str] | None, typer.Option(metavar="REPO:FILE|PATH", help="A ready-made GGUF to gate too. Repeatable.")
    ] = None,
    quality: Annotated[str, typer.Option(metavar="strict|balanced", help="How close it must stay.")] = "strict",
    optimize: Annotated[
        str, typer.Option(metavar="throughput|latency|memory", help="What the winner is best at.")
    ] = "throughput",
    threshold: Annotated[
        list[str] | None, typer.Option(metavar="METRIC=VALUE", help="Override one threshold. Repeatable.")
    ] = None,
    prompt: Annotated[
        list[str] | None, typer.Option(metavar="NAME=TEXT", help="A prompt that the model lacks. Repeatable.")
    ] = None,
    data: Data = "",
    calibration: Calibration = "",
    adapter: Adapter = "",
    train: Train = "",
    epochs: Annotated[float | None, typer.Option(help="Of training, if not 2.")] = None,
    batch_size: Annotated[int | None, typer.Option(help="Of training, if not 32.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="Of training, if not 0.00005.")] = None,
    gpu: Annotated[bool, typer.Option("--gpu", help="Train on a GPU.")] = False,
    force: Force = False,
    reindex: Reindex = False,
    deploy: Deploy = False,
    namespace: Namespace = "",
    env: DeployedEnvironment = "",
    placement: Placement = None,
    host: Host = "",
    profile: Profile = "",
    run_as: RunAs = "",
    step_memory_gib: Annotated[int, typer.Option(help="For each large step in Kubeflow, if not by the model.")] = 0,
    store: StoreUri = None,
    as_json: AsJson = False,
) -> None:
    """Quantize MODEL, and release the fastest candidate that still answers like it."""
    client, options = _client(locals())
    training = {key: options.pop(key) for key in ("epochs", "batch_size", "learning_rate")} | {
        "gpus": options.pop("gpu") or None
    }
    options["training"] = {key: float(value) for key, value in training.items() if value is not None}
    options |= {f"{key}s": _pairs(f"--{key}", options.pop(key)) for key in ("threshold", "prompt")}
    follow(client, partial(client.run, **options), as_json=as_json)


def retrain(
    name: Name,
    model: NewModel = "",
    revision: Revision = "",
    data: Data = "",
    calibration: Calibration = "",
    adapter: Adapter = "",
    train: Train = "",
    force: Force = False,
    reindex: Reindex = False,
    deploy: Deploy = False,
    namespace: Namespace = "",
    env: DeployedEnvironment = "",
    placement: Placement = None,
    host: Host = "",
    profile: Profile = "",
    run_as: RunAs = "",
    store: StoreUri = None,
    as_json: AsJson = False,
) -> None:
    """Repeat the live release's run, if its source or its data has changed.

    Give `none` to drop a file or an adapter that it had.
    """
    client, options = _client(locals())
    follow(client, partial(client.retrain, **options), as_json=as_json)


def schedule(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The name that the model was released under.")] = "",
    cron: Annotated[str, typer.Option(help="Five fields, such as '0 3 * * 1', in Kubeflow's time zone.")] = "",
    listing: Annotated[bool, typer.Option("--list", help="Show the store's schedules.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Remove NAME's schedule.")] = False,
    model: NewModel = "",
    data: Data = "",
    calibration: Calibration = "",
    adapter: Adapter = "",
    train: Train = "",
    deploy: Deploy = False,
    namespace: Namespace = "",
    env: DeployedEnvironment = "",
    placement: Placement = None,
    webhook: Annotated[str, typer.Option(metavar="URL", help="Where to post each outcome.")] = "",
    host: Host = "",
    profile: Profile = "",
    run_as: RunAs = "",
    store: StoreUri = None,
    as_json: AsJson = False,
) -> None:
    """Have Kubeflow retrain NAME on a schedule. Each call replaces the whole of its schedule."""
    client, options = _client(locals())
    if bool(cron) + options.pop("listing") + options.pop("remove") != 1 or not (name or listing):
        raise InputError("Give NAME with --cron or with --remove, or give --list.")
    if remove:
        client.unschedule(name)
    schedules = [client.schedule(**options)] if cron else client.schedules(name)
    if as_json:
        print_json(schedules[0].model_dump() if cron else [each.model_dump() for each in schedules])
        return
    rows = table("name", "cron", "deploys", "webhook", "")
    for each in schedules:
        flags = ("yes" if flag else "no" for flag in (each.deploys, each.webhook))
        rows.add_row(each.name, each.cron.removeprefix("0 "), *flags, "" if each.enabled else "disabled")
    console().print(rows if schedules else f"{name or 'The store'} has no schedule.")


def _client(arguments: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The client, and the arguments that are left for its method."""
    from quantgate_pipelines.client import Client

    options = {key: value for key, value in arguments.items() if key != "as_json"}
    store, host, profile, account = (options.pop(key) for key in ("store", "host", "profile", "run_as"))
    return Client(store, host=host, profile=profile, service_account=account), options


def _pairs(option: str, values: list[str] | None) -> dict[str, str]:
    for value in values or ():
        if "=" not in value[1:]:
            raise InputError(f"{option} got {value!r}: give a name, then =, then its value.")
    return {key: rest for key, _, rest in (value.partition("=") for value in values or ())}
