"""Everything besides its files that decides how a model answers."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

GGUF = "model.gguf"

type FormatName = Literal["onnx", "gguf"]

type Tuning = dict[str, int]
"""Engine settings that change speed, and an answer only by rounding."""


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


class Sampling(Frozen):
    """The model's own defaults, for requests that do not say."""

    temperature: float = 1
    top_p: float = 1
    top_k: int = 0
    min_p: float = 0
    repetition_penalty: float = 1


class GenerationSettings(Frozen):
    name: Literal["generation"] = "generation"
    context: int
    end_tokens: list[int]
    special_tokens: dict[str, str]
    chat_templates: dict[str, str]
    sampling: Sampling


class ModelSettings(Frozen):
    format: FormatName
    task: Annotated[EmbeddingSettings | GenerationSettings, Field(discriminator="name")]
    shares_batches: bool = True
    """False for a graph whose answers depend on the batch. It gets one text per run."""
