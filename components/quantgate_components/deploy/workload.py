"""Everything that decides a service's Kubernetes resources."""

from dataclasses import dataclass

from quantgate_components.capacity.sizing import Sizing
from quantgate_components.deploy.settings import DeploySettings
from quantgate_components.store.location import Location
from quantgate_runtime.settings import ModelSettings

DEFAULT_CLAIM = "quantgate-store"


@dataclass(frozen=True)
class Workload:
    name: str
    store: Location
    digest: str
    model: ModelSettings
    sizing: Sizing
    settings: DeploySettings
    namespace: str = ""
    environment: str = ""
    image: str = ""
    canary: int | None = None

    @property
    def predictor(self) -> str:
        """The name that KServe gives the Deployment and the Service."""
        return f"{self.name}-predictor"

    @property
    def generates(self) -> bool:
        return self.model.task.name == "generation"

    @property
    def source(self) -> Location:
        """The store as the cluster sees it. A plain folder is taken to be a claim's root."""
        return Location(f"pvc://{self.settings.pvc or DEFAULT_CLAIM}") if self.store.is_plain_folder else self.store

    @property
    def storage_uri(self) -> str:
        """S3 matches raw prefixes, hence the last slash."""
        return f"{self.source}/{self.name}/artifacts/{self.digest}/"

    @property
    def memory_mib(self) -> int:
        return max(self.settings.memory_mib, self.sizing.memory_mib(self.settings.cpus))

    @property
    def target(self) -> int:
        return self.settings.target or self.sizing.target_in_flight(self.settings.cpus)
