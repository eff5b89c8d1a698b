"""How a step tells whoever is watching what it is doing: one marked line of JSON in its log."""

import json
import os
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from quantgate_runtime.errors import ERRORS_BY_STATUS, QuantgateError, exit_status

if TYPE_CHECKING:
    from quantgate_pipelines.journal import Journal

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
    final: bool = False
    """No later step will add to the result."""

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
    final: bool = False


def exit_on_sigterm() -> None:
    """By default Python dies at once, and a deploy could not undo its changes."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))


@contextmanager
def step(name: str, journal: Journal | None = None) -> Iterator[Summary]:
    def say(event: Event) -> None:
        event.emit()
        if journal:
            journal.add(event)

    began, summary = time.monotonic(), Summary()
    say(Event(name, "started"))
    try:
        yield summary
    except Exception as error:
        if isinstance(error, QuantgateError):
            text, status = str(error), exit_status(error)
        else:
            text, status = f"The {name} step failed with {type(error).__name__}: {error}", 1
        say(Event(name, "failed", text, time.monotonic() - began, status))
        show_as_the_reason(text)
        raise
    say(Event(name, "done", summary.text, time.monotonic() - began, result=summary.result, final=summary.final))


def on_cluster() -> bool:
    return "KFP_POD_NAME" in os.environ


def show_as_the_reason(text: str) -> None:
    """The UI shows a failed pod's termination message beside its step."""
    if on_cluster():
        with suppress(OSError):
            Path("/dev/termination-log").write_text(text, encoding="utf-8")


def result_of(events: Sequence[Event]) -> dict[str, Any] | None:
    """What a run that has ended found, or the error that ended it. None if a step died without a word."""
    if events and events[-1].state == "failed":
        raise ERRORS_BY_STATUS.get(events[-1].status, QuantgateError)(events[-1].text)
    if events and events[-1].final:
        return {key: value for event in events for key, value in (event.result or {}).items()}
    return None
