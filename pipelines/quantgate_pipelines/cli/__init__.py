"""The `quantgate` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import sys

import typer

from quantgate_pipelines.cli import deploy, doctor, history, run, serve
from quantgate_runtime import __version__
from quantgate_runtime.errors import QuantgateError, exit_status

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    *(run.run, run.retrain, run.schedule, serve.serve),
    *(deploy.deploy, deploy.verify, deploy.rollback, history.history, history.prune, doctor.doctor),
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(__version__)
        raise typer.Exit


@app.callback()
def _root(version: bool = typer.Option(False, "--version", callback=_show_version, help="Show the version.")) -> None:
    """Quantize a Hugging Face model, check that it still answers like the original, and serve it on CPUs.

    Exit status: 0 done, 2 bad input, 3 the gate refused, 1 anything else.
    """


def main() -> None:
    try:
        app()
    except QuantgateError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(exit_status(error))
