"""The serve command, shared by `quantgate serve` and the serving image."""

import importlib.util
import logging
import re
import socket
from pathlib import Path
from typing import Annotated

import typer

from quantgate_runtime.errors import InputError, QuantgateError
from quantgate_runtime.limits import Limits

HTTP_PORT, GRPC_PORT = 8080, 8081

Name = Annotated[str | None, typer.Option(envvar="QUANTGATE_NAME", help="The name that the model answers to.")]
Host = Annotated[str, typer.Option(envvar="QUANTGATE_BIND", help="The address to listen on.")]
Port = Annotated[
    int, typer.Option(envvar="QUANTGATE_HTTP_PORT", min=0, max=65535, help="The HTTP port. 0 picks a free one.")
]
GrpcPort = Annotated[
    int | None,
    typer.Option(
        envvar="QUANTGATE_GRPC_PORT",
        min=0,
        max=65535,
        help="The gRPC port: 8081 beside HTTP port 8080, and otherwise a free one.",
    ),
]
Threads = Annotated[
    int | None, typer.Option(envvar="QUANTGATE_THREADS", min=1, help="Cores to use, if not all within the CPU limit.")
]
MaxInputs = Annotated[int, typer.Option(envvar="QUANTGATE_MAX_INPUTS", min=1, help="Inputs in one request.")]
MaxQueue = Annotated[
    int | None, typer.Option(envvar="QUANTGATE_MAX_QUEUE", min=1, help="Unanswered inputs past which requests get 429.")
]
MaxBodyMb = Annotated[
    int, typer.Option(envvar="QUANTGATE_MAX_BODY_MB", min=1, max=2047, help="The largest request, in MiB.")
]
Slots = Annotated[
    int | None, typer.Option(envvar="QUANTGATE_SLOTS", min=1, max=128, help="Answers to generate at once, if not 16.")
]
Context = Annotated[
    int | None,
    typer.Option(envvar="QUANTGATE_CONTEXT", min=128, help="Tokens in a prompt with its answer, if not up to 16,384."),
]
Ungated = Annotated[
    bool, typer.Option("--ungated", envvar="QUANTGATE_UNGATED", help="Serve a bare GGUF file that no gate has checked.")
]
DrainSeconds = Annotated[
    int, typer.Option(envvar="QUANTGATE_DRAIN_SECONDS", min=0, help="How long to take new requests after SIGTERM.")
]


def default_name(model: str) -> str:
    """A name that Kubernetes accepts, from the last part of a model's id or path."""
    name = re.sub(r"[^a-z0-9]+", "-", model.rstrip("/").rpartition("/")[2].lower()).strip("-")
    return (name if name[:1].isalpha() else f"model-{name}")[:48].rstrip("-")


def locate(path: Path, *, ungated: bool) -> Path:
    """KServe puts a single file in a folder, or from a volume mounts it in the folder's place."""
    if path.is_file() and not ungated:
        from quantgate_runtime.artifact import GATE_OR_UNGATED

        raise InputError(f"{path} is one file and not an artifact's folder: if it is a GGUF, {GATE_OR_UNGATED}.")
    if path.is_file() or not ungated:
        return path
    found = sorted(path.glob("*.gguf", case_sensitive=False))
    # llama.cpp opens a split model by its first part.
    whole = [file for file in found if not re.search(r"-(?!00001)\d{5}-of-\d{5}$", file.stem)]
    if len(whole) != 1:
        raise InputError(f"--ungated needs exactly one GGUF model, and {path} has {len(whole)}: point at one file.")
    return whole[0]


def serve(
    path: Path, name: str | None, host: str, port: int, grpc_port: int | None, drain_seconds: int, limits: Limits
) -> None:
    """Serve the artifact in a folder, or a bare GGUF file."""
    if not importlib.util.find_spec("kserve"):
        raise QuantgateError("Serving needs the `serve` extra: install quantgate[serve] with uv.")
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logger = logging.getLogger("quantgate_runtime")
    logger.setLevel(logging.INFO)

    # Imported here so that other commands and --help do not wait for them.
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    import uvloop

    from quantgate_runtime import models
    from quantgate_runtime.artifact import Artifact

    artifact = None if path.is_file() else Artifact.open(path)
    if not artifact:
        logger.warning("%s is ungated: nothing has checked that it answers like its source", path.name)
    if grpc_port is None:
        grpc_port = GRPC_PORT if port == HTTP_PORT else 0

    def load() -> models.Model:
        return asyncio.run(models.load_checked(artifact, limits)) if artifact else models.load_ungated(path, limits)

    with _listen(host, port) as listener, ThreadPoolExecutor(1) as loader:
        # The model loads on one core while kserve, which takes over a second, imports on another.
        loading = loader.submit(load)
        from quantgate_runtime.api import server
        from quantgate_runtime.api.service import Card, Service

        card = Card.of(artifact) if artifact else Card(path.name)
        service = Service(name or default_name(card.source if artifact else path.stem), card, limits)
        uvloop.run(server.serve(service, loading, server.Listeners(listener, grpc_port, drain_seconds)))


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048, dualstack_ipv6=host == "::")
    except OSError as error:
        raise InputError(f"Cannot listen on {host} port {port} ({error.strerror}): pick another.") from None
