"""What a store remembers about runs and releases."""

from datetime import datetime

from quantgate_components.capacity.sizing import Sizing
from quantgate_components.deploy.settings import DeploySettings
from quantgate_components.gate.results import Result
from quantgate_components.request import Request
from quantgate_runtime.artifact import Source
from quantgate_runtime.settings import Frozen

RECORD = "run.json"
STORE_FORMAT = 1


class RunRecord(Frozen):
    format_version: int = STORE_FORMAT
    run: str
    """Its folder under runs/: the key, then the run's own id."""
    request: Request
    source: Source
    verdict: Result
    reason: str
    recipe: str | None
    digest: str | None
    """Of the artifact that passed against its source, even if it was then refused against the live one."""
    inputs: str = ""
    against: str | None = None
    """The digest that was live, if it was compared with one."""
    sizing: Sizing | None = None
    """Kept out of the artifact, whose digest would otherwise change with each measurement."""
    settled: bool
    """Whether the same key would end the same way. After a crash, it might not."""
    started: datetime
    finished: datetime

    @property
    def key(self) -> str:
        return self.run.partition("/")[0]


class Deployment(Frozen):
    namespace: str
    settings: DeploySettings
    image: str = ""
    """Empty only before the rollout, where it means the runtime's own."""
    canary: int | None = None
    """The percentage of traffic that it got, if not all."""
    cluster: str = ""
    namespace_uid: str = ""
    """This tells clusters apart. The address of one differs from inside and from outside."""


class Release(Frozen):
    format_version: int = STORE_FORMAT
    number: int
    environment: str
    digest: str
    recipe: str
    source: Source
    run: str
    by: str
    at: datetime
    origin: str | None = None
    """The environment that the artifact was taken from."""
    restores: int | None = None
    """For a rollback, the release that it went back to."""
    reindex: bool = False
    """Whoever released it undertook to make the stored vectors again."""
    deployment: Deployment | None = None
