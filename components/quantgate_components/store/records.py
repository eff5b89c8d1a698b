"""What a store remembers about runs and releases."""

from datetime import datetime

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
    settled: bool
    """Whether the same key would end the same way. After a crash, it might not."""
    started: datetime
    finished: datetime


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
