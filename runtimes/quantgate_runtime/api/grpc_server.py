"""KServe V2 over gRPC."""

from collections.abc import Awaitable
from typing import Any, NoReturn, override

import grpc
from kserve.protocol.dataplane import DataPlane
from kserve.protocol.grpc.grpc_predict_v2_pb2_grpc import add_GRPCInferenceServiceServicer_to_server
from kserve.protocol.grpc.servicer import InferenceServicer

from quantgate_runtime.api.http import CLIENT_HUNG_UP
from quantgate_runtime.api.metrics import Metrics
from quantgate_runtime.api.statuses import failure
from quantgate_runtime.limits import Limits


class _Servicer(InferenceServicer):
    def __init__(self, dataplane: DataPlane, metrics: Metrics) -> None:
        super().__init__(dataplane, None)
        self._metrics = metrics

    @override
    async def ModelInfer(self, request: Any, context: Any) -> Any:
        began, status = self._metrics.begin(), CLIENT_HUNG_UP
        try:
            response = await super().ModelInfer(request, context)
            status = 200
            return response
        except Exception as error:
            failed = failure(error)
            status = failed.http
            await context.abort(failed.grpc, failed.message)
        finally:
            self._metrics.end(began, "grpc", status)

    @override
    async def ModelReady(self, request: Any, context: Any) -> Any:
        return await _with_status(super().ModelReady(request, context), context)

    @override
    async def ModelMetadata(self, request: Any, context: Any) -> Any:
        return await _with_status(super().ModelMetadata(request, context), context)

    @override
    async def RepositoryModelLoad(self, request: Any, context: Any) -> NoReturn:
        """kserve's own would let any caller load or unload the model."""
        raise await context.abort(grpc.StatusCode.UNIMPLEMENTED, "This server holds one fixed model.")

    RepositoryModelUnload = RepositoryModelLoad


async def _with_status(call: Awaitable[Any], context: Any) -> Any:
    try:
        return await call
    except Exception as error:
        failed = failure(error)
        await context.abort(failed.grpc, failed.message)


def grpc_server(dataplane: DataPlane, metrics: Metrics, limits: Limits) -> grpc.aio.Server:
    server = grpc.aio.server(
        options=[
            ("grpc.max_receive_message_length", limits.max_body_bytes),
            # By default a second server would share the port, and answer half the calls with its model.
            ("grpc.so_reuseport", 0),
        ]
    )
    add_GRPCInferenceServiceServicer_to_server(_Servicer(dataplane, metrics), server)
    return server
