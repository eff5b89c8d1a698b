"""What generation gives back. The API reads these without importing an engine."""

from dataclasses import dataclass, field
from typing import Any, Literal

type Finish = Literal["stop", "length", "tool_calls"]


@dataclass(frozen=True)
class Delivery:
    streamed: bool = False
    top_logprobs: int | None = None
    """None for no log-probabilities at all."""
    prompt_logprobs: bool = False


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Logprob:
    """The model's own log-probability, before penalties, temperature or a grammar."""

    token: int
    value: float
    top: list[tuple[int, float]]


@dataclass
class Delta:
    """What is new in one answer. The last has `finish` and the counts."""

    index: int
    reasoning: str = ""
    content: str = ""
    calls: list[Call] = field(default_factory=list)
    logprobs: list[Logprob] = field(default_factory=list)
    finish: Finish | None = None
    generated: int = 0
    cached: int = 0
