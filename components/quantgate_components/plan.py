"""A request, pinned down to everything that decides its outcome."""

from datetime import datetime

from quantgate_components.hub.ready_made import ReadyMade
from quantgate_components.hub.snapshot import Snapshot
from quantgate_components.quantize.recipes import format_of
from quantgate_components.request import Request
from quantgate_runtime.artifact import Source
from quantgate_runtime.settings import FormatName, Frozen

PLAN = "plan.json"


class Plan(Frozen):
    request: Request
    name: str
    snapshot: Snapshot
    adapter: Snapshot | None = None
    source: Source
    """The snapshot's, with the adapter and the training."""
    task: str
    recipes: list[str]
    """The name of each candidate, ready-made ones included."""
    left_out: dict[FormatName, str] = {}
    """Why a format that the task has gets no candidate."""
    ready_made: dict[str, ReadyMade] = {}
    thresholds: dict[str, float]
    prompts: dict[str, str]
    data: str
    """Where the rows came from, for people."""
    inputs: str
    """A hash of the source, the rows and the settings. The key adds the CPU, the libraries and our own code."""
    key: str
    run_id: str
    started: datetime
    head: int
    """The number of the release that was live when the run began. 0 means none."""
    idle: str = ""
    """Why a retrain has nothing to do."""

    @property
    def formats(self) -> list[FormatName]:
        """GGUF comes first, since it converts to 16 bits, as most people would otherwise serve."""
        return sorted({format_of(recipe) for recipe in self.recipes})
