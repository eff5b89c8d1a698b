"""Everything besides its files that decides how a model answers."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

type Tuning = dict[str, int]
"""Engine settings that change speed and never an answer."""


class Frozen(BaseModel):
    """A value that crosses a boundary. An unknown field is an error, since it could change an answer."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class TextSettings(Frozen):
    max_tokens: int
    truncation_side: Literal["left", "right"]
    pad_id: int


class Prompt(Frozen):
    prefix: str = ""
    unpooled: int = 0
    """Leading tokens that pooling leaves out."""


class EmbeddingSettings(Frozen):
    name: Literal["embedding"] = "embedding"
    text: TextSettings
    dimensions: int
    normalized: bool
    prompts: dict[str, Prompt]
    default_prompt: Prompt


class ModelSettings(Frozen):
    format: Literal["onnx"]
    task: EmbeddingSettings
    shares_batches: bool = True
    """False for a graph whose answers depend on the batch. It gets one text per run."""
