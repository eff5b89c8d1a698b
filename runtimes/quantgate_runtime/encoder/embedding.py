"""The embedding task. Pooling, Dense layers and normalisation are inside the graph."""

import base64
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field

from quantgate_runtime import cpu
from quantgate_runtime.artifact import KnownAnswer
from quantgate_runtime.encoder.engine import Engine
from quantgate_runtime.encoder.session import Floats
from quantgate_runtime.errors import InputError, QuantgateError
from quantgate_runtime.known import vector_distance
from quantgate_runtime.limits import Limits
from quantgate_runtime.settings import EmbeddingSettings, Prompt, Tuning

_QUERY, _DOCUMENT = ("query", "search_query"), ("document", "passage", "corpus", "search_document")


class EmbeddingOptions(BaseModel):
    """What a request may ask for, in every protocol."""

    dimensions: int | None = Field(None, ge=1, strict=True)
    input_type: str | None = Field(None, max_length=200)
    prompt_name: str | None = Field(None, max_length=200)


@dataclass(frozen=True)
class Embeddings:
    vectors: Floats
    tokens: int


class Embedder:
    def __init__(
        self, folder: Path, settings: EmbeddingSettings, shares_batches: bool, tuning: Tuning, limits: Limits
    ) -> None:
        self.settings = settings
        self.engine = Engine(folder, settings.text, shares_batches, tuning, limits)

    @property
    def kernels(self) -> str:
        return cpu.kernel_class()

    async def embed(self, texts: Sequence[str], options: EmbeddingOptions) -> Embeddings:
        full = self.settings.dimensions
        dimensions = options.dimensions or full
        if dimensions > full:
            raise InputError(f"dimensions is {dimensions}, and this model has {full}: ask for fewer.")
        outputs, tokens = await self.engine.encode(texts, self.prompt(options))
        vectors = np.array(outputs)
        if not np.isfinite(vectors).all():
            raise QuantgateError("The model gave a vector that is not finite.")
        if dimensions < full:
            vectors = vectors[:, :dimensions].copy()
            if self.settings.normalized:
                vectors = unit(vectors)
        return Embeddings(vectors, tokens)

    def prompt(self, options: EmbeddingOptions) -> Prompt:
        """`prompt_name` must be one of the model's. `input_type` is a role, which may need no prompt."""
        prompts = self.settings.prompts
        if options.prompt_name is not None and options.input_type is not None:
            raise InputError("Send prompt_name or input_type, not both.")
        name = options.prompt_name if options.input_type is None else options.input_type
        if name is None:
            return self.settings.default_prompt
        if name in prompts:
            return prompts[name]
        if options.input_type in (*_QUERY, *_DOCUMENT):
            return prompts.get(prompt_name_for(name, prompts) or "", self.settings.default_prompt)
        known = sorted({*prompts, *(("query", "document") if options.input_type else ())})
        raise InputError(f"This model has no prompt {name!r}. It has: {', '.join(known) or 'none'}.")

    async def distance_from(self, known: KnownAnswer) -> float:
        [vector] = (await self.embed([str(known.input)], EmbeddingOptions())).vectors
        return vector_distance(known, vector)

    def close(self) -> None:
        self.engine.close()


def prompt_name_for(role: str, names: Collection[str]) -> str | None:
    return next((name for name in (_QUERY if role in _QUERY else _DOCUMENT) if name in names), None)


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def to_base64(vector: Floats) -> str:
    return base64.b64encode(vector.astype("<f4", copy=False).tobytes()).decode()
