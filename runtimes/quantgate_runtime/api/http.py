"""What every HTTP inference route shares: body limits, hang-ups, error shapes and metrics."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

import orjson
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from quantgate_runtime.api.metrics import Metrics
from quantgate_runtime.api.statuses import failure
from quantgate_runtime.errors import OverloadedError, TooLargeError
from quantgate_runtime.limits import Capacity, Limits

type Handler = Callable[[Request, bytes], Awaitable[Response | Events]]

CLIENT_HUNG_UP = 499
# Most requests finish sooner, and never pay for a task that watches their connection.
_WATCH_AFTER_SECONDS = 0.1
_BODIES_HELD = 8
# The last stops nginx from holding events back.
_EVENT_HEADERS = [
    (b"content-type", b"text/event-stream"),
    (b"cache-control", b"no-cache"),
    (b"x-accel-buffering", b"no"),
]
_OPENAI_TYPES = {404: "not_found_error", 429: "rate_limit_error", 500: "server_error", 503: "server_error"}


def json_response(content: object, status: int = 200) -> Response:
    return Response(dumps(content), status, media_type="application/json")


def dumps(content: object) -> bytes:
    return orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY)


def error_response(path: str, status: int, message: str) -> Response:
    """KServe's protocols give the message alone, and OpenAI's wraps it in an object."""
    is_kserve = path.startswith(("/v2", "/v1/models/"))
    response = json_response({"error": message} if is_kserve else _openai_error(status, message), status)
    if status in (429, 503):
        response.headers["retry-after"] = "1"
    return response


def _openai_error(status: int, message: str) -> dict[str, object]:
    kind = _OPENAI_TYPES.get(status, "invalid_request_error")
    return {"error": {"message": message, "type": kind, "param": None, "code": None}}


@dataclass
class Events:
    """A response of server-sent events."""

    source: AsyncGenerator[object]

    async def stream(self, send: Send) -> int:
        """Return the status to count. The headers wait for the first event, so an early error keeps its own."""

        async def write(data: bytes) -> None:
            await send({"type": "http.response.body", "body": b"data: %b\n\n" % data, "more_body": True})

        async with aclosing(self.source) as events:
            first = await anext(events)
            await send({"type": "http.response.start", "status": 200, "headers": _EVENT_HEADERS})
            await write(dumps(first))
            status = 200
            try:
                async for event in events:
                    await write(dumps(event))
            except Exception as error:
                failed = failure(error)
                status = failed.http
                await write(dumps(_openai_error(status, failed.message)))
        await send({"type": "http.response.body", "body": b"data: [DONE]\n\n"})
        return status


@dataclass
class _Endpoint:
    """Starlette gives a class the raw connection, and would wrap a function."""

    serve: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.serve(scope, receive, send)


class Endpoints:
    def __init__(self, limits: Limits, metrics: Metrics) -> None:
        self._limits = limits
        self._metrics = metrics
        self._bodies = Capacity(_BODIES_HELD * limits.max_body_bytes)

    def wrap(self, protocol: str, handler: Handler) -> Any:
        async def serve(scope: Scope, receive: Receive, send: Send) -> None:
            began, status = self._metrics.begin(), CLIENT_HUNG_UP
            try:
                answer = await self._answer(Request(scope, receive), handler, send)
                status = answer if isinstance(answer, int) else answer.status_code
            finally:
                self._metrics.end(began, protocol, status)
            if isinstance(answer, Response):
                await answer(scope, receive, send)

        return _Endpoint(serve)

    async def _answer(self, request: Request, handler: Handler, send: Send) -> Response | int:
        """Return the response, or the status of one that has been streamed."""

        async def respond(body: bytes) -> Response | int:
            answer = await handler(request, body)
            return await answer.stream(send) if isinstance(answer, Events) else answer

        chunks, size = [], 0
        try:
            self._check_size(int(request.headers.get("content-length", 0)))
            async for chunk in request.stream():
                self._check_size(size + len(chunk))
                if not self._bodies.admits(len(chunk), already=size):
                    raise OverloadedError("Too many large requests are in progress: retry shortly.")
                self._bodies.held += len(chunk)
                size += len(chunk)
                chunks.append(chunk)
            chunks = [b"".join(chunks)]
            return await _until_hang_up(request, respond(chunks[0]))
        except ClientDisconnect:
            return CLIENT_HUNG_UP
        except Exception as error:
            failed = failure(error)
            return error_response(request.scope["path"], failed.http, failed.message)
        finally:
            self._bodies.held -= size

    def _check_size(self, size: int) -> None:
        if size > self._limits.max_body_bytes:
            raise TooLargeError(f"The request is over {self._limits.max_body_mb} MiB: send it in parts.")


async def _until_hang_up[T](request: Request, work: Awaitable[T]) -> T:
    """Cancel `work` if the client leaves. Starlette would let it run on."""
    loop = asyncio.get_running_loop()
    watcher: asyncio.TimerHandle | asyncio.Task[None]

    async def watch() -> None:
        await request.receive()  # The body has been read, so the only message left is the disconnect.
        deadline.reschedule(0)

    def start_watching() -> None:
        nonlocal watcher
        watcher = loop.create_task(watch())

    watcher = loop.call_later(_WATCH_AFTER_SECONDS, start_watching)
    try:
        async with asyncio.timeout(None) as deadline:
            return await work
    except TimeoutError:
        raise ClientDisconnect from None
    finally:
        watcher.cancel()
