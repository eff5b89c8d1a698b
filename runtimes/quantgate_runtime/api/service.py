"""The one model that this process serves, and whether it should get traffic."""

from dataclasses import dataclass

from quantgate_runtime.artifact import Artifact
from quantgate_runtime.errors import NotFoundError, NotReadyError
from quantgate_runtime.limits import Limits
from quantgate_runtime.models import Model


@dataclass
class Service:
    name: str
    artifact: Artifact
    limits: Limits
    loaded: Model | None = None
    draining: bool = False

    @property
    def ready(self) -> bool:
        """While draining it is not ready, and still answers whatever reaches it."""
        return self.loaded is not None and not self.draining

    def check_name(self, name: str) -> None:
        if name not in (self.name, self.artifact.manifest.source.model):
            raise NotFoundError(f"There is no model {name[:100]!r} here: ask for {self.name!r}.")

    def model(self, name: str | None) -> Model:
        if name:
            self.check_name(name)
        if self.loaded is None:
            raise NotReadyError(f"Model {self.name!r} is still loading: retry shortly.")
        return self.loaded
