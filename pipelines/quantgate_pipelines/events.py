"""How a step tells whoever is watching what it is doing: one marked line of JSON in its log."""

import json
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

from quantgate_runtime.errors import QuantgateError, exit_status

_MARK = "quantgate-event "


@dataclass(frozen=True)
class Event:
    step: str
    state: Literal["started", "done", "failed"]
    text: str = ""
    seconds: float = 0
    status: int = 0
    """For a failed step, the exit status that its error calls for."""
    result: dict[str, Any] | None = None

    @classmethod
    def parse(cls, line: str) -> Self | None:
        line = line.strip()  # KFP's local runner indents a step's output.
        return cls(**json.loads(line.removeprefix(_MARK))) if line.startswith(_MARK) else None

    def emit(self) -> None:
        print(f"\n{_MARK}{json.dumps(asdict(self))}", flush=True)


@dataclass
class Summary:
    text: str = ""
    result: dict[str, Any] | None = None


def exit_on_sigterm() -> None:
    """By default Python dies at once, and a deploy could not undo its changes."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))


@contextmanager
def step(name: str) -> Iterator[Summary]:
    began, summary = time.monotonic(), Summary()
    Event(name, "started").emit()
    try:
        yield summary
    except Exception as error:
        if isinstance(error, QuantgateError):
            text, status = str(error), exit_status(error)
        else:
            text, status = f"The {name} step failed with {type(error).__name__}: {error}", 1
        Event(name, "failed", text, time.monotonic() - began, status).emit()
        raise
    Event(name, "done", summary.text, time.monotonic() - began, result=summary.result).emit()
