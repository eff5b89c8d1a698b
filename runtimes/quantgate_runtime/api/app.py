"""The HTTP routes."""

from typing import Any

from fastapi import FastAPI
from kserve.protocol.dataplane import DataPlane
from kserve.protocol.rest.v1_endpoints import V1Endpoints
from kserve.protocol.rest.v2_endpoints import V2Endpoints
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Router
from starlette.types import ASGIApp, Receive, Scope, Send

from quantgate_runtime import __version__
from quantgate_runtime.api import statuses
from quantgate_runtime.api.completions import Completions
from quantgate_runtime.api.http import Endpoints, Handler, error_response
from quantgate_runtime.api.inference import Inference
from quantgate_runtime.api.metrics import Metrics
from quantgate_runtime.api.openai import OpenAI
from quantgate_runtime.api.service import Service

_OPENAI_PREFIXES = ("/v1", "/openai/v1")


def create_app(service: Service, dataplane: DataPlane, metrics: Metrics) -> ASGIApp:
    app = FastAPI(
        title="quantgate",
        version=__version__,
        openapi_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},
        exception_handlers=dict.fromkeys((HTTPException, *statuses.EXPECTED), _on_error),
    )
    openai, completions, inference = OpenAI(service), Completions(service), Inference(dataplane)
    v1, v2 = V1Endpoints(dataplane), V2Endpoints(dataplane)

    # FastAPI's layers cost a tenth of a small model's request, and these routes handle their own errors.
    direct = Router(default=app, redirect_slashes=False)
    openai_routes: dict[str, Handler] = {
        "embeddings": openai.embeddings,
        "chat/completions": completions.chat,
        "completions": completions.complete,
    }
    endpoints = Endpoints(service.limits, metrics)
    for path, protocol, handler in (
        *(
            (f"{prefix}/{route}", "openai", handler)
            for prefix in _OPENAI_PREFIXES
            for route, handler in openai_routes.items()
        ),
        ("/v1/models/{model_name}:predict", "v1", inference.predict),
        ("/v2/models/{model_name}/infer", "v2", inference.infer),
        ("/v2/models/{model_name}/versions/{model_version}/infer", "v2", inference.infer),
    ):
        direct.add_route(path, endpoints.wrap(protocol, handler), methods=["POST"])
    app.router.routes += direct.routes  # So that another method gets a 405.

    async def models() -> dict[str, Any]:
        return {"object": "list", "data": [openai.model_card()], **await v1.models()}

    async def model(model_name: str) -> dict[str, Any]:
        service.check_name(model_name)
        return {**openai.model_card(), **await v1.model_ready(service.name)}

    async def model_metadata(model_name: str) -> dict[str, Any]:
        metadata = await dataplane.model_metadata(model_name)
        return {**metadata, "platform": "quantgate", "versions": [service.card.digest]}

    async def model_ready(model_name: str) -> Any:
        return await v2.model_ready(model_name)

    async def scrape() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    for prefix in _OPENAI_PREFIXES:
        app.get(f"{prefix}/models")(models)
        app.get(f"{prefix}/models/{{model_name}}")(model)
    app.get("/")(dataplane.live)
    app.get("/v2")(v2.metadata)
    app.get("/v2/health/live")(v2.live)
    app.get("/v2/health/ready")(v2.ready)
    app.get("/v2/models")(v2.models)
    app.get("/v2/models/{model_name}")(model_metadata)
    app.get("/v2/models/{model_name}/ready")(model_ready)
    app.get("/metrics")(scrape)

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        await (direct if scope.get("method") == "POST" else app)(scope, receive, send)

    return dispatch


async def _on_error(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        response = error_response(request.url.path, error.status_code, error.detail)
        response.headers.update(error.headers or {})
        return response
    failed = statuses.failure(error)
    return error_response(request.url.path, failed.http, failed.message)
