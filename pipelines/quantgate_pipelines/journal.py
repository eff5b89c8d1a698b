"""A Kubeflow run's events, kept in the store. Its API gives neither a step's outputs nor its log."""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self

from quantgate_pipelines.events import Event
from quantgate_runtime.errors import NotFoundError, QuantgateError

if TYPE_CHECKING:
    from quantgate_components.store.store import Store


@dataclass
class Journal:
    store: str
    name: str
    job: str
    """Empty for a local run, whose events are read from its output."""
    _read: dict[str, Event] = field(default_factory=dict)

    @classmethod
    def of(cls, planned: str) -> Self:
        from quantgate_components import files
        from quantgate_components.plan import PLAN, Plan

        plan = files.load(Plan, Path(planned), PLAN)
        return cls(plan.request.store, plan.name, plan.request.job)

    def add(self, event: Event) -> None:
        """A store that fails is for the step itself to report."""
        if self.job:
            with suppress(QuantgateError):
                self._open(create=True).objects.write(
                    f"jobs/{self.job}/{time.time_ns()}.json", json.dumps(asdict(event)).encode()
                )

    def events(self) -> list[Event]:
        try:
            objects = self._open().objects
        except NotFoundError:  # On a claim, the run has yet to make the model's folder.
            return []
        for path in objects.sizes(f"jobs/{self.job}").keys() - self._read.keys():
            if content := objects.read(path):
                self._read[path] = Event(**json.loads(content))
        return [self._read[path] for path in sorted(self._read)]

    def _open(self, *, create: bool = False) -> Store:
        from quantgate_components.prepare import cluster_store
        from quantgate_components.store.store import Store

        uri = cluster_store(self.store, on_cluster=False)
        return Store.create(uri, self.name) if create else Store(uri, self.name, exists=False)
