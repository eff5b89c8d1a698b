"""Retraining MiniLM, by the SDK's documented examples and by the command line."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer

from quantgate_pipelines import Client
from quantgate_runtime.errors import RefusedError
from support import needs, tiny
from support.commands import QUANTGATE, quantgate, quantgate_json
from support.kubeflow import TOKEN, kubeflow
from support.stages import Stages, cosines, embed

TEXTS = ["My card has not arrived.", "Why was I charged a fee?", "The ferry leaves at dawn."]


@pytest.fixture
def client(minilm, tmp_path, monkeypatch):
    minilm.store.copy(tmp_path / "claim")
    monkeypatch.setenv("QUANTGATE_CLAIMS", str(tmp_path))
    monkeypatch.setenv("QUANTGATE_STORE", "pvc://claim")
    return Client()


def served(client):
    artifact = client.artifact("minilm")
    return embed(artifact.folder, artifact.manifest.settings, TEXTS)


def test_the_sdks_examples_fine_tune_minilm_past_the_live_release(client, minilm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("QUANTGATE_KFP_TOKEN", TOKEN)
    # Twenty of its 77 intents, to save time.
    lines = needs.shared("data/banking77/test.csv").read_bytes().split(b"\r\n")
    Path("intents.csv").write_bytes(b"\r\n".join(lines[:801]))
    blocks = re.findall(r"```python\n(.*?)```", (needs.ROOT / "docs/sdk.md").read_text(), re.DOTALL)
    first, retrain, tune, back, remote = blocks
    names, before = {}, served(client)

    exec(first + retrain, names)
    assert [release.digest for release in client.history("minilm")] == [names["run"].digest] == [minilm.digest]

    exec(tune, names)
    tuned, score = names["tuned"], names["score"]
    assert (tuned.verdict, tuned.changed, client.artifact("minilm").manifest.recipe) == ("pass", True, "onnx-int8")
    assert score.rows > 140 and score.low > 0
    with pytest.raises(RefusedError, match="pass --reindex"):
        client.rollback("minilm")

    exec(back, names)
    assert np.array_equal(served(client), before)
    assert not Path(tmp_path, "claim/minilm/artifacts", tuned.digest).exists()

    with kubeflow(tmp_path / "kubeflow", "search") as host:
        exec(remote.replace("https://kubeflow.example.com/pipeline", host.url), names)
    assert (names["run"].reason, len(host.recurring)) == ("Nothing has changed since release 3.", 1)


def test_an_adapter_changes_the_served_vectors_as_it_changes_the_sources_and_stays_rolled_back(
    client, minilm, tmp_path
):
    source = SentenceTransformer(minilm.model, device="cpu")
    plain, before = source.encode(TEXTS), served(client)
    tiny.save_adapter(source[0].model, tmp_path / "adapter", ["query", "value"], strength=0.2)
    adapted = source.encode(TEXTS)
    request = {"name": "minilm", "store": client.store, "adapter": str(tmp_path / "adapter")}

    refused = Stages(tmp_path / "work", minilm.model, **request).publish()
    assert (refused.verdict, refused.digest, len(client.history("minilm"))) == ("fail", None, 1)
    arguments = ("run", minilm.model, "--recipes=onnx-int8", *(f"--{key}={value}" for key, value in request.items()))
    assert quantgate_json(*arguments, "--reindex")["changed"]

    assert cosines(served(client), adapted).min() > 0.995
    assert cosines(served(client) - before, adapted - plain).min() > 0.9

    assert "pass --reindex" in quantgate("rollback", "minilm", expect=3).stderr
    quantgate("rollback", "minilm", "--reindex")
    again = client.retrain("minilm", adapter=tmp_path / "adapter", reindex=True, force=True)

    assert (again.changed, again.digest) == (False, minilm.digest)
    assert "Release 3 rolled this model back" in again.reason
    assert np.array_equal(served(client), before)


def test_two_retrains_at_once_of_changed_weights_add_one_release(tiny_model, tiny_run, tmp_path):
    store, model = Path(tiny_run.plan.request.store).copy(tmp_path / "store"), tiny_model.copy(tmp_path / "model")
    tiny.nudge(model, 1e-4)
    # Its artifact is built beforehand, so that both reach the log at the same time.
    Stages(tmp_path / "work", model, store=str(store)).publish()
    (store / "model/releases/latest/000002.json").unlink()

    command = [QUANTGATE, "retrain", "model", "--model", model, "--store", store, "--json"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) for _ in range(2)]
    outcomes = [json.loads(run.communicate()[0]) for run in runs]

    assert sorted(outcome["changed"] for outcome in outcomes) == [False, True]
    assert [each.digest for each in Client(store).history("model")] == [tiny_run.outcome.digest, outcomes[0]["digest"]]
    shutil.rmtree(model)
    assert "is not a folder" in quantgate("retrain", "model", "--store", store, expect=2).stderr
    assert "nothing named 'other'" in quantgate("retrain", "other", "--store", store, expect=2).stderr
