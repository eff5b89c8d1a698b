"""What the pipeline needs from a task."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from quantgate_components.data.rows import Half, Row, Split
from quantgate_components.gate.results import Score
from quantgate_components.hub.snapshot import Snapshot
from quantgate_components.plan import Plan
from quantgate_components.request import Quality
from quantgate_runtime.artifact import Check, KnownAnswer
from quantgate_runtime.limits import Limits
from quantgate_runtime.settings import EmbeddingSettings, FormatName, GenerationSettings


@dataclass(frozen=True)
class Strain:
    """What the heaviest load says about a replica's needs."""

    per_core_factor: float = 0
    """The working memory that the longest input would take on every core, over what this load took."""
    least_bytes: int = 0
    slots: int | None = None


@dataclass(frozen=True)
class LabelScores:
    name: str
    values: list[float]
    """From 0 to 1, for each of the user's labelled rows that can be scored."""


class Judge[Model = Any](Protocol):
    """Compares a model, loaded by the runtime, with the source's stored answers."""

    @property
    def settings(self) -> EmbeddingSettings | GenerationSettings: ...

    @property
    def limits(self) -> Limits:
        """What to load a model with."""

    def calibration_rows(self, model: Model) -> list[Any]: ...

    async def check_conversion(self, model: Model) -> list[Check]:
        """Whether an unquantized conversion matches the source."""

    async def score(self, model: Model, half: Half, thresholds: Mapping[str, float]) -> Score: ...

    async def workload(self, model: Model, *, alone: bool) -> int:
        """Run a fixed piece of typical work, as one client or as many, and return its size in the task's unit."""

    async def request(self, model: Model, number: int) -> None:
        """Answer one typical request. Each number gives another."""

    async def strain(self, model: Model, cores: int) -> Strain:
        """Run the kind of load that takes the most memory."""

    async def known_answers(self, model: Model) -> list[KnownAnswer]: ...


@dataclass(frozen=True)
class Task:
    name: str
    recipes: tuple[str, ...]
    """Tried by default."""
    other_recipes: tuple[str, ...]
    thresholds: Mapping[Quality, dict[str, float]]
    unit: str
    """What a speed counts."""
    memory_factor: float
    """The least memory that a run needs, over the size of the stored weights."""
    check: Callable[[Snapshot], None]
    """Refuse what cannot be served, from the model's small files alone."""
    obstacle: Callable[[Snapshot, FormatName], str]
    """Why it cannot be converted to one format, if it cannot."""
    write_reference: Callable[[Path, Plan, Split, Path], int]
    """Write all that a `Judge` needs from the source, computing in FP32. Return the number of rows."""
    open_judge: Callable[[Path], Judge]
    score_labels: Callable[[Any, list[Row]], Awaitable[LabelScores]]
    embeds: bool = False
