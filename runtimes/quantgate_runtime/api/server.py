"""The server's life: listen, turn ready once the model has loaded, and drain on a signal."""

import asyncio
import logging
import signal
import socket
from concurrent.futures import Future
from dataclasses import dataclass
from types import FrameType
from typing import override

import uvicorn

from quantgate_runtime.api.app import create_app
from quantgate_runtime.api.dataplane import ServiceDataPlane
from quantgate_runtime.api.grpc_server import grpc_server
from quantgate_runtime.api.metrics import Metrics
from quantgate_runtime.api.service import Service
from quantgate_runtime.errors import QuantgateError
from quantgate_runtime.models import Model
from quantgate_runtime.throttling import warn_when_throttled

logger = logging.getLogger(__name__)

DIGEST_HEADER = "x-quantgate-digest"
# Longer than the idle timeout of the usual load balancers, so that they close a connection first.
_KEEP_ALIVE_SECONDS = 650
_FINISH_SECONDS = 600


@dataclass(frozen=True)
class Listeners:
    http: socket.socket
    grpc_port: int
    drain_seconds: int


class _HttpServer(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, service: Service) -> None:
        super().__init__(config)
        self._service = service

    @override
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """uvicorn's own raises the signal again once HTTP is done, which would cut gRPC off."""
        self.force_exit = self.should_exit and sig == signal.SIGINT
        self.should_exit = self._service.draining = True


async def serve(service: Service, loading: Future[Model], listeners: Listeners) -> None:
    dataplane, metrics = ServiceDataPlane(service), Metrics(service)
    host, port = listeners.http.getsockname()[:2]
    host = f"[{host}]" if ":" in host else host
    rpc = grpc_server(dataplane, metrics, service.limits)
    try:
        grpc_port = rpc.add_insecure_port(f"{host}:{listeners.grpc_port}")
    except RuntimeError:
        raise QuantgateError(f"Port {listeners.grpc_port} is in use: pick another --grpc-port.") from None
    config = uvicorn.Config(
        create_app(service, dataplane, metrics),
        http="httptools",
        ws="none",
        lifespan="off",
        log_config=None,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        headers=[(DIGEST_HEADER, service.card.digest)],
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_lame_duck=listeners.drain_seconds,
        timeout_graceful_shutdown=_FINISH_SECONDS,
    )
    http = _HttpServer(config, service)
    await rpc.start()
    listening = asyncio.create_task(http.serve([listeners.http]))
    watching = asyncio.create_task(warn_when_throttled())
    try:
        service.loaded = await asyncio.wrap_future(loading)
        if not service.card.embedding:
            engine = service.generator(None).engine
            engine.on_timing = metrics.time_generation()
            room = engine.backend.room
            logger.info("%d slots of up to %d tokens share a cache of %d", room.slots, room.context, room.capacity)
        logger.info(
            "%s is ready at http://%s:%d (gRPC port %d): %s, digest %s, %d threads on %s",
            *(service.name, host, port, grpc_port, service.card.recipe),
            *(service.card.digest, service.limits.threads, service.loaded.kernels),
        )
    except BaseException:
        config.timeout_lame_duck = 0
        http.should_exit = True
        raise
    finally:
        await listening
        watching.cancel()
        await rpc.stop(0 if http.force_exit else _FINISH_SECONDS)
    service.loaded.close()
    logger.info("Stopped after answering every accepted request")
