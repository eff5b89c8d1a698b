"""Present the service to kserve's data plane, which its V1, V2 and gRPC endpoints call."""

import math
import struct
import uuid
from typing import Annotated, Any, override

from kserve import InferInput, InferOutput, InferRequest, InferResponse, ModelRepository
from kserve.model import InferenceModel
from kserve.protocol.dataplane import DataPlane
from kserve.protocol.infer_type import deserialize_bytes_tensor, to_http_parameters
from pydantic import FailFast, TypeAdapter

from quantgate_runtime import __version__
from quantgate_runtime.api.service import Service
from quantgate_runtime.api.tensors import predictor
from quantgate_runtime.errors import InputError, NotFoundError

_TEXTS: TypeAdapter[list[str]] = TypeAdapter(Annotated[list[str], FailFast()])


class KServeModel(InferenceModel):
    def __init__(self, service: Service) -> None:
        super().__init__(service.name)
        self._service = service
        self._predictor = predictor(service)

    @override
    async def healthy(self) -> bool:
        return self._service.ready

    @override
    def get_input_types(self) -> list[dict[str, Any]]:
        return [{"name": "text", "datatype": "BYTES", "shape": [-1]}]

    @override
    def get_output_types(self) -> list[dict[str, Any]]:
        return [self._predictor.output]

    @override
    async def __call__(self, body: bytes | InferRequest, headers: object = None) -> tuple[Any, dict[str, str]]:
        if isinstance(body, bytes):
            return {"predictions": await self._predictor.predict(body)}, {}
        digest, name = self._service.card.digest, self._predictor.output["name"]
        if body.model_version not in (None, "", digest):
            raise NotFoundError(f"The only version of {self.name!r} here is {digest}.")
        if len(body.inputs) != 1:
            raise InputError(f"The request has {len(body.inputs)} inputs: send one BYTES tensor of texts.")
        if any(output.name != name for output in body.request_outputs or ()):
            raise InputError(f"This model's only output is {name!r}.")
        data = await self._predictor.infer(_texts(body.inputs[0]), to_http_parameters(body.parameters or {}))
        output = InferOutput(name, list(data.shape), self._predictor.output["datatype"], data=data)
        return InferResponse(body.id or str(uuid.uuid4()), self.name, [output], model_version=digest), {}


def _texts(tensor: InferInput) -> list[str]:
    if tensor.datatype != "BYTES":
        raise InputError(f"The input's datatype is {tensor.datatype[:20]}: send texts as BYTES.")
    if math.prod(tensor.shape[1:]) != 1:
        raise InputError("The input's shape must be [texts] or [texts, 1].")
    try:
        raw = tensor._raw_data
        items = tensor.data if raw is None else deserialize_bytes_tensor(raw).tolist()
    except struct.error:
        raise InputError("The input's binary data is cut short: prefix each text with its length.") from None
    texts = _TEXTS.validate_python([item[0] if type(item) is list and len(item) == 1 else item for item in items])
    if tensor.shape[:1] not in ([len(texts)], [-1]):
        raise InputError(f"The input's shape is {tensor.shape[:2]}, and it holds {len(texts)} texts.")
    return texts


class ServiceDataPlane(DataPlane):
    def __init__(self, service: Service) -> None:
        super().__init__(ModelRepository())
        self._service = service
        self._model = KServeModel(service)
        self.model_registry.update(self._model)

    @override
    def metadata(self) -> dict[str, Any]:
        return {"name": "quantgate", "version": __version__, "extensions": ["binary_tensor_data"]}

    @override
    async def ready(self) -> bool:
        """kserve's own answer ignores the model."""
        return self._service.ready

    @override
    async def get_model(self, name: str) -> KServeModel:
        """kserve's own would mark a model that is still loading as ready."""
        self._service.check_name(name)
        return self._model
