import json
import os
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import httpx
import psutil
import pytest
from kserve.protocol.grpc import grpc_predict_v2_pb2 as pb
from kserve.protocol.grpc.grpc_predict_v2_pb2_grpc import GRPCInferenceServiceStub
from starlette.testclient import TestClient

from quantgate_components.data.samples import long_text
from quantgate_runtime.api.app import create_app
from quantgate_runtime.api.dataplane import ServiceDataPlane
from quantgate_runtime.api.metrics import Metrics
from quantgate_runtime.api.service import Card, Service
from quantgate_runtime.limits import Limits
from support import tiny
from support.commands import quantgate, serving, wait_for
from support.stages import Stages

PASSAGE = long_text(200)
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /proc and CPU affinity")


def peak_megabytes(server):
    return int(Path(f"/proc/{server.process.pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1000


def test_while_loading_it_is_live_and_not_ready(artifact):
    service = Service("tiny", Card.of(artifact), Limits())
    http = TestClient(create_app(service, ServiceDataPlane(service), Metrics(service)))
    inference = [
        http.post("/v1/embeddings", json={"input": "a"}),
        http.post("/v1/models/tiny:predict", json={"instances": ["a"]}),
    ]
    probes = [http.get(path) for path in ("/v2/health/ready", "/v2/models/tiny/ready", "/v1/models/tiny")]
    assert [response.status_code for response in inference + probes] == [503] * 5
    assert http.get("/v2/health/live").status_code == 200


def test_responses_and_metrics_carry_the_digest_and_the_log_has_no_text(server, minilm):
    before = server.metric("quantgate_requests_total", protocol="openai", status="200")
    response = server.http.post("/v1/embeddings", json={"input": "a private remark"})
    server.http.post("/v1/embeddings", json={"input": {"a private remark": 1}})

    assert response.headers["x-quantgate-digest"] == response.json()["digest"] == minilm.digest
    assert server.metric("quantgate_requests_total", protocol="openai", status="200") == before + 1
    assert {s.labels["digest"] for s in server.samples() if s.name.startswith("quantgate_")} == {minilm.digest}
    assert "private" not in server.log.read_text()


def test_it_listens_only_on_loopback_and_a_busy_port_is_named(server, artifact):
    listening = [c.laddr for c in psutil.Process(server.process.pid).connections() if c.status == "LISTEN"]
    assert {address.ip.removeprefix("::ffff:") for address in listening} == {"127.0.0.1"}
    port = server.url.rpartition(":")[2]
    assert port in quantgate("serve", artifact.folder, "--port", port, expect=2).stderr


def test_a_full_queue_answers_429_and_small_requests_pass_a_large_one(minilm):
    with serving(minilm.outcome["artifact"], "--max-queue=512") as server, ThreadPoolExecutor() as pool:
        large = pool.submit(server.embed, [PASSAGE] * 380)
        wait_for(lambda: server.metric("quantgate_inputs_in_flight"))

        refused = server.http.post("/v1/embeddings", json={"input": ["another large one"] * 100})
        small = [server.embed("a question") for _ in range(5)]

        assert not large.done()
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
        assert (len(small), len(large.result())) == (5, 380)
        assert len(server.embed(["another large one"] * 100)) == 100


def test_work_stops_when_its_client_hangs_up(server):
    before = server.metric("quantgate_inputs_total")
    body = json.dumps({"input": [PASSAGE] * 2000}).encode()
    with socket.create_connection(("127.0.0.1", httpx.URL(server.url).port)) as connection:
        connection.sendall(b"POST /v1/embeddings HTTP/1.1\r\nhost: x\r\ncontent-length: %d\r\n\r\n" % len(body) + body)
        wait_for(lambda: server.metric("quantgate_inputs_total") > before)
    wait_for(lambda: not server.metric("quantgate_requests_in_flight"))
    server.embed("whatever is still queued would run beside this")
    assert server.metric("quantgate_inputs_total") - before < 500
    assert server.metric("quantgate_requests_total", status="499") >= 1


def test_sigterm_turns_it_unready_and_finishes_what_it_accepted(minilm):
    tensor = {"name": "text", "datatype": "BYTES", "shape": [300]}
    tensor["contents"] = {"bytes_contents": [PASSAGE.encode()] * 300}
    with (
        serving("minilm", "--store", minilm.store, "--drain-seconds=1") as server,
        grpc.insecure_channel(server.grpc) as channel,
        ThreadPoolExecutor() as pool,
    ):
        over_http = pool.submit(server.embed, [PASSAGE] * 200)
        request = pb.ModelInferRequest(model_name="minilm", inputs=[tensor])
        over_grpc = GRPCInferenceServiceStub(channel).ModelInfer.future(request)
        wait_for(lambda: server.metric("quantgate_requests_in_flight") == 2)

        server.process.send_signal(signal.SIGTERM)

        wait_for(lambda: server.http.get("/v2/health/ready").status_code == 503)
        assert server.embed("sent before the endpoint was removed")
        assert len(over_http.result()) == 200
        assert over_grpc.result().outputs[0].shape == [300, 384]
        assert server.process.wait(30) == 0


@linux_only
def test_threads_follow_the_affinity(artifact):
    one_core = {min(os.sched_getaffinity(0))}
    with serving(artifact.folder, preexec_fn=lambda: os.sched_setaffinity(0, one_core)) as server:
        assert server.metric("quantgate_threads") == 1


@linux_only
def test_memory_stays_bounded_on_8192_token_texts(tmp_path):
    """All the attention scores of one such text would take 1 GB."""
    outcome = Stages(tmp_path, tiny.save_embedder(tmp_path / "model", "modernbert")).publish()
    with serving(outcome.artifact, "--threads=2") as server:
        before = peak_megabytes(server)
        server.embed([long_text(9000)] * 6)
        assert server.metric("quantgate_tokens_total") >= 6 * 8192
        assert peak_megabytes(server) - before < 300
