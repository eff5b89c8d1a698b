"""The serving image's entry point: `python -m quantgate_runtime`."""

from pathlib import Path
from typing import Annotated

import typer

from quantgate_runtime import command, cpu, limits
from quantgate_runtime.errors import QuantgateError, exit_status

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def serve(
    folder: Annotated[Path, typer.Argument(envvar="QUANTGATE_MODEL_DIR")] = Path("/mnt/models"),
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
) -> None:
    """Serve the gated artifact in FOLDER."""
    bounds = limits.Limits(threads or cpu.usable_cores(), max_inputs, max_queue, max_body_mb, slots, context)
    try:
        command.serve(command.locate(folder, ungated=ungated), name, host, port, grpc_port, drain_seconds, bounds)
    except QuantgateError as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(exit_status(error)) from None


if __name__ == "__main__":
    app()
