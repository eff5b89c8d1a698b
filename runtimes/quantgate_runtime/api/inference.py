"""KServe V1 and V2 inference over REST.

kserve's own routes convert each float through Python and pydantic, which takes longer than the model.
"""

from typing import Annotated, Any

from kserve import InferInput, InferRequest
from kserve.constants.constants import INFERENCE_CONTENT_LENGTH_HEADER
from kserve.protocol.dataplane import DataPlane
from kserve.protocol.infer_type import RequestedOutput, serialize_byte_tensor
from pydantic import BaseModel, FailFast, Field
from starlette.requests import Request
from starlette.responses import Response

from quantgate_runtime.api.http import dumps, json_response
from quantgate_runtime.errors import InputError

type Parameters = dict[str, Any] | None


class V2Input(BaseModel):
    name: str
    datatype: str
    shape: Annotated[list[int], Field(max_length=8)]
    data: list[Any] | None = None
    parameters: Parameters = None


class V2Output(BaseModel):
    name: str
    parameters: Parameters = None


class V2Request(BaseModel):
    id: str | None = None
    inputs: Annotated[list[V2Input], FailFast()]
    outputs: Annotated[list[V2Output], FailFast()] | None = None
    parameters: Parameters = None


class Inference:
    def __init__(self, dataplane: DataPlane) -> None:
        self._dataplane = dataplane

    async def predict(self, http: Request, body: bytes) -> Response:
        answer, _ = await self._dataplane.infer(http.path_params["model_name"], body)
        return json_response(answer)

    async def infer(self, http: Request, body: bytes) -> Response:
        request = _decode(http, body)
        answer, _ = await self._dataplane.infer(request.model_name, request)
        binary = {output.name: output.binary_data for output in request.request_outputs or ()}
        outputs, blobs = [], []
        for output in answer.outputs:
            entry = {"name": output.name, "datatype": output.datatype, "shape": output.shape}
            is_text = output.datatype == "BYTES"
            if request.use_binary_outputs if binary.get(output.name) is None else binary[output.name]:
                blobs.append(serialize_byte_tensor(output.data).item() if is_text else output.data.tobytes())
                outputs.append(entry | {"parameters": {"binary_data_size": len(blobs[-1])}})
            else:
                outputs.append(entry | {"data": output.data.tolist() if is_text else output.data.ravel()})
        names = {"id": answer.id, "model_name": answer.model_name, "model_version": answer.model_version}
        head = dumps(names | {"outputs": outputs})
        if not blobs:
            return Response(head, media_type="application/json")
        headers = {INFERENCE_CONTENT_LENGTH_HEADER: str(len(head))}
        return Response(b"".join([head, *blobs]), headers=headers, media_type="application/octet-stream")


def _decode(http: Request, body: bytes) -> InferRequest:
    """With the binary extension, a header gives the JSON's length, and raw tensors follow the JSON."""
    header = http.headers.get(INFERENCE_CONTENT_LENGTH_HEADER, str(len(body)))
    if not (header.isdecimal() and len(header) < 12):
        raise InputError(f"{INFERENCE_CONTENT_LENGTH_HEADER} must be the length of the request's JSON.")
    offset = int(header)
    request = V2Request.model_validate_json(body[:offset])
    tensors = []
    for given in request.inputs:
        tensor = InferInput(given.name, given.shape, given.datatype, given.data)
        if given.data is None:
            size = (given.parameters or {}).get("binary_data_size")
            if type(size) is not int or not 0 <= size <= len(body) - offset:
                raise InputError("Each input needs data, or a binary_data_size that the body holds.")
            tensor._raw_data = body[offset : offset + size]
            offset += size
        tensors.append(tensor)
    return InferRequest(
        http.path_params["model_name"],
        tensors,
        request_id=request.id,
        parameters=request.parameters,
        request_outputs=[RequestedOutput(output.name, output.parameters) for output in request.outputs or ()],
        model_version=http.path_params.get("model_version"),
    )
