import uuid
from types import SimpleNamespace

import pytest
from sentence_transformers import SentenceTransformer

from quantgate_components.data.samples import KNOWN_TEXTS
from quantgate_components.gate import select
from quantgate_components.tasks.generation import cases
from quantgate_runtime.artifact import Artifact
from support import needs, tiny
from support.commands import quantgate_json, serving
from support.servers import BUCKET, seaweedfs
from support.stages import Stages

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a slow fixture go to one worker, so that it is built once."""
    for item in items:
        for fixture in ("s3_server", "smollm", "minilm", "tiny_decoder_run", "tiny_run", "family"):
            if fixture in item.fixturenames:
                item.add_marker(pytest.mark.xdist_group(fixture))
                break


@pytest.fixture(autouse=True)
def _keep_out_of_the_users_store_and_cluster(monkeypatch, tmp_path):
    monkeypatch.setenv("QUANTGATE_STORE", str(tmp_path / "default-store"))
    monkeypatch.delenv("QUANTGATE_MODEL_REGISTRY", raising=False)
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "no-kubeconfig"))


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    with seaweedfs(tmp_path_factory.mktemp("s3")) as running:
        yield running


@pytest.fixture
def s3(s3_server, monkeypatch):
    """The URI of an empty store."""
    for name, value in s3_server.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("AWS_CA_BUNDLE", raising=False)
    return f"s3://{BUCKET}/{uuid.uuid4().hex}"


@pytest.fixture(scope="session")
def minilm(tmp_path_factory):
    """MiniLM, taken through the whole default pipeline by the command line."""
    store = tmp_path_factory.mktemp("store")
    outcome = quantgate_json("run", needs.hub(MINILM), "--name", "minilm", "--store", store)
    return SimpleNamespace(model=MINILM, store=store, outcome=outcome, digest=outcome["digest"])


@pytest.fixture(scope="session")
def minilm_source():
    return SentenceTransformer(needs.hub(MINILM), device="cpu")


@pytest.fixture(scope="session")
def server(minilm):
    with serving("minilm", "--store", minilm.store) as running:
        yield running


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    prompts = {"query": "search query: ", "document": "search document: ", "topic": "Name the topic of: "}
    return tiny.save_embedder(tmp_path_factory.mktemp("models") / "tiny", prompts=prompts)


@pytest.fixture(scope="session")
def tiny_run(tiny_model, tmp_path_factory):
    """A published run. Tests copy from it, and never change it."""
    stages = Stages(tmp_path_factory.mktemp("tiny-run"), tiny_model)
    stages.outcome = stages.publish()
    assert stages.outcome.verdict == "pass", stages.outcome.reason
    return stages


@pytest.fixture
def artifact(tiny_run, tmp_path):
    return Artifact.open((tiny_run.selected / "artifact").copy(tmp_path / "artifact"))


@pytest.fixture(scope="session")
def smollm(tmp_path_factory):
    """SmolLM2-135M, gated with the best recipes and the worst. `outcomes` has a release in each format."""
    work = tmp_path_factory.mktemp("smollm")
    (few := work / "calibration.txt").write_text("\n".join(KNOWN_TEXTS))
    every = Stages(work / "every", needs.hub(SMOLLM), recipes="onnx-int8,gguf-q8_0,gguf-q4_0", calibration=str(few))
    gguf = Stages(work / "gguf", SMOLLM, recipes="gguf-q8_0", calibration=str(few))
    # The thresholds are the real ones. Less calibration, a shorter long text and one round of timing save minutes.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cases, "LONG_TOKENS", 520)
        patch.setattr(select, "_TIMING_SECONDS", 0)
        outcomes = {"onnx": every.publish()}
        for name in ("reference", "converted", "gguf-q8_0"):
            (gguf.work / name).symlink_to(every.work / name)
        return SimpleNamespace(model=SMOLLM, outcomes=outcomes | {"gguf": gguf.publish()})


@pytest.fixture(scope="session", params=["onnx", "gguf"])
def chat_server(smollm, request):
    with serving(smollm.outcomes[request.param].artifact, "--name=smol", "--context=1024") as running:
        running.outcome = smollm.outcomes[request.param]
        assert running.outcome.recipe.startswith(request.param)
        yield running


@pytest.fixture(scope="session")
def tiny_decoder_run(tmp_path_factory):
    """A published run. Tests copy from it, and never change it."""
    model = tiny.save_decoder(tmp_path_factory.mktemp("models") / "decoder")
    stages = Stages(tmp_path_factory.mktemp("tiny-decoder-run"), model, recipes="gguf-q8_0")
    stages.outcome = stages.publish()
    assert stages.outcome.verdict == "pass", stages.outcome.reason
    return stages
