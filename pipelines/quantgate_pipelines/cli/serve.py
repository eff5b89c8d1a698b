"""`quantgate serve`."""

from pathlib import Path
from typing import Annotated

import typer

from quantgate_pipelines.cli.common import Environment, StoreUri
from quantgate_runtime import command, cpu, limits
from quantgate_runtime.errors import InputError


def serve(
    target: Annotated[
        str, typer.Argument(metavar="NAME|FOLDER|FILE.gguf", help="A released name, an artifact, or a GGUF file.")
    ],
    name: command.Name = None,
    host: command.Host = "127.0.0.1",
    port: command.Port = command.HTTP_PORT,
    grpc_port: command.GrpcPort = None,
    threads: command.Threads = None,
    max_inputs: command.MaxInputs = limits.MAX_INPUTS,
    max_queue: command.MaxQueue = None,
    max_body_mb: command.MaxBodyMb = limits.MAX_BODY_MB,
    slots: command.Slots = None,
    context: command.Context = None,
    drain_seconds: command.DrainSeconds = 0,
    ungated: command.Ungated = False,
    env: Environment = "latest",
    store: StoreUri = None,
) -> None:
    """Serve a gated artifact over the OpenAI and KServe protocols."""
    from quantgate_pipelines.client import Client
    from quantgate_runtime.artifact import MANIFEST

    folder = Path(target)
    if folder.suffix.lower() == ".gguf" and not folder.exists():
        raise InputError(f"{target} does not exist: check the path.")
    # A model is often released under the name of the folder that it was trained in.
    if not {"/", "."} & set(target) and not (folder / MANIFEST).exists():
        folder, name = Client(store).artifact(target, env).folder, name or target
    bounds = limits.Limits(threads or cpu.usable_cores(), max_inputs, max_queue, max_body_mb, slots, context)
    # Here, naming the file is explicit enough.
    path = command.locate(folder, ungated=ungated or folder.is_file())
    command.serve(path, name, host, port, grpc_port, drain_seconds, bounds)
