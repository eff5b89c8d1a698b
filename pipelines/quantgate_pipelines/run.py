"""A handle on a run, wherever it executes."""

import time
from collections.abc import Callable
from typing import Any, Protocol

from quantgate_components.gate.results import Result
from quantgate_components.store.publish import RunOutcome
from quantgate_pipelines.events import Event

type Listener = Callable[[Event], None]


class Execution(Protocol):
    @property
    def url(self) -> str | None: ...

    def has_ended(self, within: float) -> bool:
        """It may wait a little, and no more than that many seconds."""

    def events(self) -> list[Event]:
        """All so far."""

    def result(self) -> dict[str, Any]:
        """Once it has ended: what it found, or its error."""

    def cancel(self) -> None: ...


class Run:
    """Reading any of its results waits for it to end. A local run stops when this process does."""

    def __init__(self, execution: Execution, on_event: Listener) -> None:
        self.url = execution.url
        """Its page in Kubeflow. None for a local run."""
        self._execution, self._on_event = execution, on_event
        self._heard, self._ended = 0, False

    def wait(self, timeout: float | None = None) -> RunOutcome:
        """A refusal is an outcome. After a TimeoutError the run goes on, and can be waited for again."""
        return RunOutcome.model_validate(self.result(timeout))

    def result(self, timeout: float | None = None) -> dict[str, Any]:
        """What `wait` returns, as plain JSON."""
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        while not self._ended:
            ended = self._execution.has_ended(max(0, deadline - time.monotonic()))
            for event in self._execution.events()[self._heard :]:
                self._heard += 1
                self._on_event(event)
            self._ended = ended
            if not ended and time.monotonic() >= deadline:
                raise TimeoutError(f"The run is still going after {timeout:g} seconds.")
        return self._execution.result()

    def cancel(self) -> None:
        self._execution.cancel()

    @property
    def verdict(self) -> Result:
        return self.wait().verdict

    @property
    def reason(self) -> str:
        return self.wait().reason

    @property
    def digest(self) -> str | None:
        return self.wait().digest

    @property
    def changed(self) -> bool:
        """Whether a release was added."""
        return self.wait().changed

    @property
    def report(self) -> str:
        """Where the HTML report is."""
        return self.wait().report
