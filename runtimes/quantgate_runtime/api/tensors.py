"""What each task takes and gives over KServe's V1 and V2 protocols."""

from typing import Annotated, Any, Protocol

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, BeforeValidator, FailFast, Field

from quantgate_runtime.api.service import Service
from quantgate_runtime.encoder.embedding import EmbeddingOptions
from quantgate_runtime.generation.options import Chat, GenerationOptions
from quantgate_runtime.generation.results import Delivery


class Predictor(Protocol):
    @property
    def output(self) -> dict[str, Any]:
        """The output tensor's metadata."""

    async def predict(self, body: bytes) -> Any:
        """V1's predictions, for its JSON body."""

    async def infer(self, texts: list[str], parameters: dict[str, Any]) -> NDArray[Any]: ...


def predictor(service: Service) -> Predictor:
    embedding = service.card.embedding
    return _Embedding(service, embedding.dimensions) if embedding else _Generation(service)


class _EmbeddingV1(BaseModel):
    instances: Annotated[list[str], FailFast()]
    parameters: EmbeddingOptions = EmbeddingOptions()


class _Embedding:
    def __init__(self, service: Service, dimensions: int) -> None:
        self._service = service
        self.output = {"name": "embedding", "datatype": "FP32", "shape": [-1, dimensions]}

    async def predict(self, body: bytes) -> Any:
        request = _EmbeddingV1.model_validate_json(body)
        return (await self._service.embedder(None).embed(request.instances, request.parameters)).vectors

    async def infer(self, texts: list[str], parameters: dict[str, Any]) -> NDArray[Any]:
        return (await self._service.embedder(None).embed(texts, EmbeddingOptions.model_validate(parameters))).vectors


class _GenerationParameters(GenerationOptions):
    max_tokens: int | None = Field(256, ge=1)
    chat: bool = False
    """Send each text as a user's message, through the chat template."""


class _ChatInstance(Chat, extra="forbid"):
    """These protocols return only text, so there is nowhere for a call to go."""

    tools: Annotated[list[Any], Field(max_length=0)] = []


def _as_instance(value: object) -> object:
    return {"messages": value} if isinstance(value, list) else value


class _GenerationV1(BaseModel):
    instances: Annotated[list[Annotated[_ChatInstance | str, BeforeValidator(_as_instance)]], FailFast()]
    parameters: _GenerationParameters = _GenerationParameters()


class _Generation:
    def __init__(self, service: Service) -> None:
        self._service = service
        self.output = {"name": "text", "datatype": "BYTES", "shape": [-1]}

    async def predict(self, body: bytes) -> Any:
        request = _GenerationV1.model_validate_json(body)
        return await self._generate([*request.instances], request.parameters)

    async def infer(self, texts: list[str], parameters: dict[str, Any]) -> NDArray[Any]:
        own = {name: value for name, value in parameters.items() if name != "binary_data_output"}
        return np.array(await self._generate([*texts], _GenerationParameters.model_validate(own)), object)

    async def _generate(self, instances: list[Chat | str], options: _GenerationParameters) -> list[str]:
        model = self._service.generator(None)
        prompts = [Chat.of(each) if options.chat and isinstance(each, str) else each for each in instances]
        answers = await model.complete(await model.prepare(prompts, options), options, Delivery())
        return [answer.content for answer in answers]
