"""OpenAI's models and embeddings routes. kserve's own classes for that protocol need vLLM."""

import time
from typing import Annotated, Literal

from pydantic import BeforeValidator, FailFast
from starlette.requests import Request
from starlette.responses import Response

from quantgate_runtime.api.http import json_response
from quantgate_runtime.api.service import Service
from quantgate_runtime.encoder.embedding import EmbeddingOptions, to_base64


def _as_texts(value: object) -> object:
    if isinstance(value, str):
        return [value]
    first = value[0] if isinstance(value, list) and value else None
    if type(first) is int or (isinstance(first, list) and first and type(first[0]) is int):
        # They would be valid ids in this model's vocabulary too, and mean something else.
        raise ValueError(
            "send text, not token ids. In LangChain's OpenAIEmbeddings, set check_embedding_ctx_length=False."
        )
    return value


class EmbeddingRequest(EmbeddingOptions):
    input: Annotated[list[str], FailFast(), BeforeValidator(_as_texts, json_schema_input_type=str | list[str])]
    model: str | None = None
    encoding_format: Literal["float", "base64"] | None = None


class OpenAI:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._started = int(time.time())

    def model_card(self) -> dict[str, str | int]:
        return {
            "id": self._service.name,
            "object": "model",
            "created": self._started,
            "owned_by": "quantgate",
            "root": self._service.card.source,
            "digest": self._service.card.digest,
            "cpu": self._service.loaded.kernels if self._service.loaded else "",
        }

    async def embeddings(self, _: Request, body: bytes) -> Response:
        request = EmbeddingRequest.model_validate_json(body)
        result = await self._service.embedder(request.model).embed(request.input, request)
        as_text = request.encoding_format == "base64"
        return json_response(
            {
                "object": "list",
                "model": self._service.name,
                "digest": self._service.card.digest,
                "data": [
                    {"object": "embedding", "index": i, "embedding": to_base64(vector) if as_text else vector}
                    for i, vector in enumerate(result.vectors)
                ],
                "usage": {"prompt_tokens": result.tokens, "total_tokens": result.tokens},
            }
        )
