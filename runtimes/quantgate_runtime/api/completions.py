"""OpenAI's chat and completions routes."""

import json
import secrets
import time
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import aclosing
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, BeforeValidator, FailFast, Field, StrictInt
from starlette.requests import Request
from starlette.responses import Response

from quantgate_runtime.api.http import Events, json_response
from quantgate_runtime.api.service import Service
from quantgate_runtime.generation.options import Chat, GenerationOptions
from quantgate_runtime.generation.results import Delivery, Delta, Logprob

if TYPE_CHECKING:
    from quantgate_runtime.generation.completion import Prepared
    from quantgate_runtime.generation.generator import Generator

type Json = dict[str, Any]

_MOST_LOGPROBS = 20


def _as_prompts(value: object) -> object:
    is_one = isinstance(value, str) or (isinstance(value, list) and value and type(value[0]) is int)
    return [value] if is_one else value


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class _Request(GenerationOptions):
    model: str | None = None
    stream: bool = False
    stream_options: StreamOptions = StreamOptions()


class ChatRequest(Chat, _Request):
    max_completion_tokens: int | None = Field(None, ge=1)
    logprobs: bool = False
    top_logprobs: int = Field(0, ge=0, le=_MOST_LOGPROBS)


class CompletionRequest(_Request):
    prompt: Annotated[list[str | Annotated[list[StrictInt], FailFast()]], FailFast(), BeforeValidator(_as_prompts)]
    max_tokens: int | None = Field(16, ge=0)
    logprobs: int | None = Field(None, ge=0, le=_MOST_LOGPROBS)
    echo: bool = False


class Completions:
    def __init__(self, service: Service) -> None:
        self._service = service

    async def chat(self, _: Request, body: bytes) -> Response | Events:
        request = ChatRequest.model_validate_json(body)
        request.max_tokens = request.max_completion_tokens or request.max_tokens
        model = self._service.generator(request.model)
        prompts = await model.prepare([request], request)
        delivery = Delivery(request.stream, request.top_logprobs if request.logprobs or request.top_logprobs else None)
        choices = _ChatChoices(model.vocabulary.pieces, delivery)
        head = self._head("chatcmpl", "chat.completion.chunk" if request.stream else "chat.completion")
        return await _answer(model, prompts, request, delivery, head, choices.of)

    async def complete(self, _: Request, body: bytes) -> Response | Events:
        request = CompletionRequest.model_validate_json(body)
        model = self._service.generator(request.model)
        prompts = await model.prepare(request.prompt, request)
        delivery = Delivery(request.stream, request.logprobs, request.echo and request.logprobs is not None)
        choices = _TextChoices(model, request, prompts)
        return await _answer(model, prompts, request, delivery, self._head("cmpl", "text_completion"), choices.of)

    def _head(self, prefix: str, kind: str) -> Json:
        return {
            "id": f"{prefix}-{secrets.token_hex(12)}",
            "object": kind,
            "created": int(time.time()),
            "model": self._service.name,
            "system_fingerprint": self._service.card.digest,
        }


async def _answer(
    model: Generator,
    prompts: list[Prepared],
    request: _Request,
    delivery: Delivery,
    head: Json,
    choice: Callable[[Delta], Json],
) -> Response | Events:
    def usage(ends: Iterable[Delta]) -> Json:
        """A prompt counts once, however many answers it has."""
        read = sum(len(prompt.tokens) for prompt in prompts)
        written = sum(end.generated for end in ends)
        cached = sum(end.cached for end in ends if end.index % request.n == 0)
        counts = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        return counts | {"prompt_tokens_details": {"cached_tokens": cached}}

    async def events() -> AsyncGenerator[Json]:
        ends = []
        async with aclosing(model.stream(prompts, request, delivery)) as deltas:
            async for delta in deltas:
                if delta.finish:
                    ends.append(delta)
                yield head | {"choices": [choice(delta)]}
        if request.stream_options.include_usage:
            yield head | {"choices": [], "usage": usage(ends)}

    if request.stream:
        return Events(events())
    answers = await model.complete(prompts, request, delivery)
    return json_response(head | {"choices": [choice(answer) for answer in answers], "usage": usage(answers)})


class _ChatChoices:
    def __init__(self, pieces: list[bytes], delivery: Delivery) -> None:
        self._pieces, self._delivery = pieces, delivery
        self._begun: set[int] = set()

    def of(self, delta: Delta) -> Json:
        streamed = self._delivery.streamed
        message: Json = {} if delta.index in self._begun else {"role": "assistant"}
        self._begun.add(delta.index)
        if delta.content or not streamed:
            message["content"] = None if delta.calls and not (streamed or delta.content.strip()) else delta.content
        if delta.reasoning:
            message["reasoning_content"] = delta.reasoning
        if delta.calls:
            message["tool_calls"] = [
                {
                    **({"index": place} if streamed else {}),
                    # Mistral's templates insist on nine letters and digits.
                    "id": secrets.token_hex(5)[:9],
                    "type": "function",
                    "function": {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)},
                }
                for place, call in enumerate(delta.calls)
            ]
        wanted = self._delivery.top_logprobs is not None
        return {
            "index": delta.index,
            "delta" if streamed else "message": message,
            "logprobs": {"content": [self._logprob(entry) for entry in delta.logprobs]} if wanted else None,
            "finish_reason": delta.finish,
        }

    def _logprob(self, entry: Logprob) -> Json:
        return self._token(entry.token, entry.value) | {"top_logprobs": [self._token(*top) for top in entry.top]}

    def _token(self, token: int, logprob: float) -> Json:
        piece = self._pieces[token]
        return {"token": piece.decode(errors="replace"), "logprob": logprob, "bytes": list(piece)}


class _TextChoices:
    def __init__(self, model: Generator, request: CompletionRequest, prompts: list[Prepared]) -> None:
        self._vocabulary, self._request, self._prompts = model.vocabulary, request, prompts
        self._offsets: dict[int, int] = {}

    def of(self, delta: Delta) -> Json:
        request, text, unscored = self._request, delta.content, []
        if delta.index not in self._offsets:
            given, tokens = request.prompt[delta.index // request.n], self._prompts[delta.index // request.n].tokens
            prompt = given if isinstance(given, str) else self._vocabulary.text(given)
            self._offsets[delta.index] = 0 if request.echo else len(prompt)
            if request.echo:
                text, unscored = prompt + text, tokens[:1]
        logprobs = None if request.logprobs is None else self._logprobs(delta, unscored)
        return {"index": delta.index, "text": text, "logprobs": logprobs, "finish_reason": delta.finish}

    def _logprobs(self, delta: Delta, unscored: list[int]) -> Json:
        """Nothing predicts the first token of an echoed prompt."""
        tokens, offsets = [*unscored, *(entry.token for entry in delta.logprobs)], []
        for token in tokens:
            offsets.append(self._offsets[delta.index])
            if token not in self._vocabulary.hidden:
                # A character counts at its first byte.
                self._offsets[delta.index] += sum(byte & 0xC0 != 0x80 for byte in self._vocabulary.pieces[token])
        nothing = [None] * len(unscored)
        tops = [{self._name(token): value for token, value in entry.top} for entry in delta.logprobs]
        return {
            "tokens": [self._name(token) for token in tokens],
            "token_logprobs": [*nothing, *(entry.value for entry in delta.logprobs)],
            "top_logprobs": [*nothing, *tops],
            "text_offset": offsets,
        }

    def _name(self, token: int) -> str:
        return self._vocabulary.pieces[token].decode(errors="backslashreplace")
