"""What the gate's steps find."""

from typing import Literal, Self, SupportsFloat

from quantgate_runtime.artifact import Check, Outcome, Source
from quantgate_runtime.settings import Frozen, ModelSettings, Tuning

CONVERSION = "conversion.json"
CANDIDATE = "candidate.json"
MODEL = "model"
"""The subfolder that holds a servable model."""

type Result = Outcome | Literal["error"]

_EXCERPT = 280


class Example(Frozen):
    text: str
    kind: str
    metric: str
    value: float

    @classmethod
    def of(cls, text: str, kind: str, metric: str, value: SupportsFloat) -> Self:
        excerpt = text if len(text) <= _EXCERPT else text[:_EXCERPT] + "…"
        return cls(text=excerpt, kind=kind, metric=metric, value=float(value))


class Answer(Frozen):
    prompt: str
    source: str
    served: str


class Score(Frozen):
    checks: list[Check]
    """The first is the headline: it is plotted, and it settles a tie in speed."""
    worst: list[Example]
    figures: dict[str, float] = {}
    """Reported, and not judged."""
    answers: list[Answer] = []


class Weights(Frozen):
    types: dict[str, int]
    """The number of weights of each type, commonest first."""
    amx_share: float | None = None

    @property
    def precision(self) -> str:
        main = next(iter(self.types))
        return {"float32": "FP32", "F32": "FP32", "F16": "FP16"}.get(main, main)


class Conversion(Frozen):
    settings: ModelSettings
    precision: str = "FP32"
    checks: list[Check]
    outcome: Outcome
    size: int


class Speed(Frozen):
    inputs_per_second: float
    speedup: float
    """Over the unquantized conversion, in the same interleaved timing."""
    tuning: Tuning


class Candidate(Frozen):
    recipe: str
    outcome: Result
    problem: str | None = None
    """Why it has no score."""
    settings: ModelSettings | None = None
    subject: str | None = None
    size: int | None = None
    tensor_types: dict[str, int] = {}
    amx_share: float | None = None
    selection: Score | None = None
    confirmation: Score | None = None
    speed: Speed | None = None


class Mixing(Frozen):
    """How a new artifact's vectors compare with the live one's."""

    cosine: float | None = None
    overlap: float | None = None
    problem: str = ""

    def refusal(self, number: int, environment: str) -> str:
        return (
            f"Its vectors cannot be mixed with those of release {number} in {environment} ({self.problem}), so a "
            "stored index would break: pass --reindex, and embed your texts again."
        )


class Standing(Frozen):
    """One side of a comparison, as its own run measured it."""

    source: Source
    recipe: str
    size: int | None
    headline: Check
    requests_per_second: float | None
    kernels: str


class LabelledChange(Frozen):
    name: str
    rows: int
    live: float
    new: float
    low: float
    """With `high`, the one-sided 95% bounds on the change."""
    high: float


class Comparison(Frozen):
    """The challenger against the champion."""

    release: int
    live: Standing
    new: Standing
    labelled: LabelledChange | None
    unscored: str = ""
    """Why the user's labels gave no score."""
    mixing: Mixing | None
    refusal: str = ""
