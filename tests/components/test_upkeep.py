"""Pruning, and the Model Registry."""

import itertools
from pathlib import Path

import pytest
from mr_openapi import ModelArtifact, ModelVersionCreate, RegisteredModelCreate

from quantgate_components.store import prune
from quantgate_components.store.records import Deployment
from quantgate_components.store.store import LATEST, Store
from quantgate_pipelines import Client
from quantgate_runtime.errors import InputError
from support.commands import quantgate, quantgate_json
from support.endpoints import endpoint
from support.releases import release


def test_prune_keeps_what_is_recent_live_or_pending_anywhere_and_every_record(tiny_run, tmp_path):
    digests = [release(tiny_run, tmp_path, variant) for variant in range(7)]
    store = Store(str(tmp_path), "model")
    for number, canary in ((1, None), (2, 10)):
        where = Deployment(namespace="team", settings={}, canary=canary)
        store.append(store.release(LATEST, number).model_copy(update={"environment": "team", "deployment": where}))
    Client(tmp_path).render("model", namespace="other", digest=digests[2], pvc="claim", output=tmp_path / "git")
    records = sorted(tmp_path.glob("model/runs/**"))

    assert digests[3][:12] in quantgate("prune", "model", "--store", tmp_path, "--dry-run").stdout
    assert quantgate_json("prune", "model", "--store", tmp_path)["removed"] == [digests[3]]
    with store.holding(digests[4]):
        assert Client(tmp_path).prune("model", keep=1).removed == [digests[5]]

    assert {path.name for path in tmp_path.glob("model/artifacts/*")} == {*digests[:3], digests[4], digests[6]}
    assert sorted(tmp_path.glob("model/runs/**")) == records
    with pytest.raises(InputError, match="no longer in the store"):
        Client(tmp_path).rollback("model")
    assert store.live(LATEST).digest == digests[6]


def test_an_artifact_that_goes_live_during_a_prune_stays_whole(tiny_run, tmp_path, monkeypatch):
    first, _ = (release(tiny_run, tmp_path, variant) for variant in range(2))
    client, remove = Client(tmp_path), prune._remove
    monkeypatch.setattr(prune, "_remove", lambda *arguments: client.rollback("model") and remove(*arguments))

    assert client.prune("model", keep=1).removed == []

    assert client.artifact("model").digest == first
    client.artifact("model").verify_files()


class Registry:
    """As much of the Model Registry's API as its client uses here. The client's own models check each body."""

    def __init__(self):
        self.stored, self.up, self._ids = (
            {"registered_models": [], "versions": [], "artifacts": []},
            True,
            itertools.count(1),
        )

    def __call__(self, request):
        kind = request.path.rpartition("/")[2]
        assert request.path.startswith("/api/model_registry/") and request.headers["authorization"] == "Bearer key"
        if not self.up:
            return 403, {"code": "403", "message": "not today"}
        if request.method == "POST":
            kind = {"model_versions": "versions"}.get(kind, kind)
            schema = {
                "registered_models": RegisteredModelCreate,
                "versions": ModelVersionCreate,
                "artifacts": ModelArtifact,
            }
            schema[kind].from_dict(request.body)
            self.stored[kind].append(request.body | {"id": str(next(self._ids))})
            return 201, self.stored[kind][-1]
        if kind in self.stored:
            return 200, {
                "items": self.stored[kind],
                "nextPageToken": "",
                "pageSize": 99,
                "size": len(self.stored[kind]),
            }
        among = self.stored["registered_models" if kind == "registered_model" else "versions"]
        found = [each for each in among if each["name"] == request.query["name"]]
        return (200, found[0]) if found else (404, {"code": "404", "message": "not found"})


def test_each_release_is_registered_and_one_that_was_missed_follows_later(tiny_run, tmp_path, monkeypatch):
    with endpoint(registry := Registry()) as url:
        monkeypatch.setenv("QUANTGATE_MODEL_REGISTRY", url)
        monkeypatch.setenv("QUANTGATE_MODEL_REGISTRY_TOKEN", "key")
        first, _ = (release(tiny_run, tmp_path, variant) for variant in range(2))
        registry.up = False
        assert "Warning: The Model Registry did not" in quantgate("rollback", "model", "--store", tmp_path).stderr
        registry.up = True
        release(tiny_run, tmp_path, 2)

    versions, artifacts = registry.stored["versions"], registry.stored["artifacts"]
    assert [each["name"] for each in versions] == [f"latest-{number}" for number in range(1, 5)]
    assert versions[2]["customProperties"]["digest"]["string_value"] == first
    assert versions[0]["customProperties"]["mean_cosine"]["double_value"] > 0.99
    assert Path(artifacts[0]["uri"], "quantgate.json").is_file()
