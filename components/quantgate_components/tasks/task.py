"""What the pipeline needs from a task."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from quantgate_components.data.rows import Half, Split
from quantgate_components.gate.results import Score
from quantgate_components.plan import Plan
from quantgate_components.request import Quality
from quantgate_runtime.artifact import Check, KnownAnswer
from quantgate_runtime.settings import EmbeddingSettings

if TYPE_CHECKING:
    from quantgate_runtime.encoder.tokenizer import Row
    from quantgate_runtime.models import Model


class SourceModel(Protocol):
    """The original, in its own library, computing in FP32."""

    def write_reference(self, split: Split, out: Path) -> None:
        """Write its settings, its tokenizer and its answers: all that a `Judge` needs."""

    def export_onnx(self, graph: Path) -> None: ...


class Judge(Protocol):
    """Compares a model, loaded by the runtime, with the source's stored answers."""

    @property
    def settings(self) -> EmbeddingSettings: ...

    def calibration_rows(self, model: Model) -> list[Row]: ...

    async def check_conversion(self, model: Model) -> list[Check]:
        """Whether an unquantized conversion matches the source."""

    async def score(self, model: Model, half: Half, thresholds: Mapping[str, float]) -> Score: ...

    async def workload(self, model: Model) -> int:
        """Run a fixed piece of typical work, and return how many inputs it had."""

    async def known_answers(self, model: Model) -> list[KnownAnswer]: ...


@dataclass(frozen=True)
class Task:
    name: str
    recipes: tuple[str, ...]
    thresholds: Mapping[Quality, dict[str, float]]
    load_source: Callable[[Path, Plan], SourceModel]
    open_judge: Callable[[Path], Judge]
