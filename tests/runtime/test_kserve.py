import asyncio

import grpc
import numpy as np
import pytest
from kserve import InferenceGRPCClient, InferenceRESTClient, InferInput, InferRequest, RESTConfig
from kserve.protocol.grpc import grpc_predict_v2_pb2 as pb
from kserve.protocol.grpc.grpc_predict_v2_pb2_grpc import GRPCInferenceServiceStub

TEXTS = ["The harbour froze in January.", "港口一月结冰了。"]


def request(*, binary=False, **fields):
    tensor = InferInput("text", [len(TEXTS)], "BYTES")
    tensor.set_data_from_numpy(np.array(TEXTS, dtype=object), binary_data=binary)
    return InferRequest("minilm", [tensor], request_id="r-1", **fields)


def call(make_client, use):
    async def run():
        client = make_client()
        try:
            return await use(client)
        finally:
            await client.close()

    return asyncio.run(run())


@pytest.fixture
def stub(server):
    with grpc.insecure_channel(server.grpc) as channel:
        yield GRPCInferenceServiceStub(channel)


def test_the_rest_client_predicts_over_v1(server):
    async def use(client):
        assert await client.is_server_live(server.url)
        assert await client.is_model_ready(server.url, "minilm")
        return await client.infer(server.url, {"instances": TEXTS}, "minilm")

    answer = call(lambda: InferenceRESTClient(RESTConfig(protocol="v1")), use)
    assert answer["predictions"] == server.embed(TEXTS)
    assert server.http.get("/v1/models").json()["models"] == ["minilm"]


@pytest.mark.parametrize("binary", [False, True])
def test_the_rest_client_infers_over_v2(binary, server, minilm):
    async def use(client):
        assert await client.is_server_ready(server.url)
        assert await client.is_model_ready(server.url, "minilm")
        parameters = {"binary_data_output": binary, "dimensions": 64}
        return await client.infer(server.url, request(binary=binary, parameters=parameters), "minilm", headers={})

    answer = call(lambda: InferenceRESTClient(RESTConfig(protocol="v2")), use)
    assert answer.id == "r-1"
    assert (answer.outputs[0].as_numpy() == np.float32(server.embed(TEXTS, dimensions=64))).all()
    raw = server.http.post("/v2/models/minilm/infer", json=tensor() | {"parameters": {"binary_data_output": binary}})
    assert ("inference-header-content-length" in raw.headers) == binary


@pytest.mark.parametrize("binary", [False, True])
def test_the_grpc_client_infers(binary, server, minilm):
    async def use(client):
        assert await client.is_server_ready()
        assert await client.is_model_ready("minilm")
        return await client.infer(request(binary=binary, parameters={"dimensions": 64}))

    answer = call(lambda: InferenceGRPCClient(server.grpc), use)
    assert answer.model_version == minilm.digest
    assert (answer.outputs[0].as_numpy() == np.float32(server.embed(TEXTS, dimensions=64))).all()


def test_metadata_describes_the_tensors(server, stub):
    assert server.http.get("/v2/models/minilm").json()["outputs"][0]["shape"] == [-1, 384]
    assert stub.ModelMetadata(pb.ModelMetadataRequest(name="minilm")).inputs[0].datatype == "BYTES"


def tensor(**fields):
    return {"inputs": [{"name": "text", "datatype": "BYTES", "shape": [1], "data": ["a"]} | fields]}


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/v1/models/minilm:predict", {"inputs": ["a"]}, 400, "instances"),
        ("/v1/models/minilm:predict", {"instances": [1]}, 400, "instances.0"),
        ("/v1/models/minilm:predict", {"instances": ["a"] * 2049}, 413, "at most"),
        ("/v1/models/other:predict", {"instances": ["a"]}, 404, "no model 'other'"),
        ("/v2/models/minilm/infer", {"inputs": []}, 400, "one BYTES tensor"),
        ("/v2/models/minilm/infer", tensor(datatype="INT64", data=[7]), 400, "as BYTES"),
        ("/v2/models/minilm/infer", tensor(shape=[3]), 400, "holds 1 texts"),
        ("/v2/models/minilm/infer", tensor(shape=[]), 400, "shape"),
        ("/v2/models/minilm/infer", tensor(data=[7]), 400, "string"),
        ("/v2/models/minilm/infer", tensor(data=None), 400, "needs data"),
        ("/v2/models/minilm/infer", tensor() | {"outputs": [{"name": "logits"}]}, 400, "only output"),
        ("/v2/models/minilm/infer", tensor() | {"parameters": {"dimensions": "x"}}, 400, "dimensions"),
        ("/v2/models/minilm/versions/1/infer", tensor(), 404, "only version"),
        ("/v2/repository/models/minilm/unload", {}, 404, "Not Found"),
    ],
)
def test_a_bad_request_gets_a_kserve_error(path, body, status, cause, server):
    response = server.http.post(path, json=body)
    assert response.status_code == status
    assert cause in response.json()["error"]


@pytest.mark.parametrize(
    ("name", "raw", "code"),
    [
        ("other", b"\1\0\0\0a", grpc.StatusCode.NOT_FOUND),
        ("minilm", b"\xff\0\0\0a", grpc.StatusCode.INVALID_ARGUMENT),
        ("minilm", b"\1\0\0\0\xff", grpc.StatusCode.INVALID_ARGUMENT),
        ("minilm", bytes(17 << 20), grpc.StatusCode.RESOURCE_EXHAUSTED),
    ],
    ids=["unknown model", "cut short", "not UTF-8", "too large"],
)
def test_a_bad_grpc_request_gets_its_status(name, raw, code, stub):
    inputs = [{"name": "text", "datatype": "BYTES", "shape": [1]}]
    with pytest.raises(grpc.RpcError) as raised:
        stub.ModelInfer(pb.ModelInferRequest(model_name=name, inputs=inputs, raw_input_contents=[raw]))
    assert raised.value.code() == code


def test_no_caller_can_unload_the_model(server, stub):
    with pytest.raises(grpc.RpcError) as raised:
        stub.RepositoryModelUnload(pb.RepositoryModelUnloadRequest(model_name="minilm"))
    assert raised.value.code() == grpc.StatusCode.UNIMPLEMENTED
    assert server.http.get("/v2/models/minilm/ready").json()["ready"]
