"""The commands that the demos run, each shown as it would be typed."""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from quantgate_pipelines import Client


def quantgate(*arguments: str) -> list[str]:
    print(f"\n$ quantgate {' '.join(arguments)}", flush=True)
    return [str(Path(sys.executable).with_name("quantgate")), *arguments]


def release(model: str, name: str, *options: str) -> None:
    if status := subprocess.call(quantgate("run", model, "--name", name, *options)):
        sys.exit(status)


@contextmanager
def serving(name: str) -> Iterator[str]:
    """Give the server's URL."""
    with subprocess.Popen(quantgate("serve", name, "--port", "0"), stderr=subprocess.PIPE, text=True) as server:
        try:
            for line in server.stderr or ():
                print(line, end="")
                if ready := re.search(r"is ready at (\S+)", line):
                    yield ready[1]
                    return
            sys.exit("The server did not start.")
        finally:
            server.terminate()


def report(name: str) -> str:
    client = Client()
    return f"{client.store}/{name}/runs/{client.history(name)[-1].run}/report.html"
