import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

from quantgate_runtime import __version__
from support import crds
from support.commands import quantgate, serving
from support.needs import ROOT

RUNTIME = yaml.safe_load((ROOT / "manifests/runtime/clusterservingruntime.yaml").read_text())


@pytest.fixture(scope="module")
def service(tiny_run):
    arguments = ("deploy", "model", "--dry-run", "--namespace=search", "--store", tiny_run.plan.request.store)
    return yaml.safe_load(quantgate(*arguments).stdout)


def test_the_runtime_and_the_service_fit_their_crds_and_a_misspelt_field_would_not(service):
    crds.validate(RUNTIME)
    crds.validate(service)
    with pytest.raises(jsonschema.ValidationError, match="afinity"):
        crds.validate(RUNTIME | {"spec": RUNTIME["spec"] | {"afinity": {}}})


def test_the_service_points_at_the_live_artifact_and_at_our_runtime(service, tiny_run):
    model = service["spec"]["predictor"]["model"]
    inside = model["storageUri"].removeprefix("pvc://quantgate-store/")
    assert Path(tiny_run.plan.request.store, inside) == Path(tiny_run.outcome.artifact)
    assert model["runtime"] == RUNTIME["metadata"]["name"]
    assert model["modelFormat"]["name"] in [entry["name"] for entry in RUNTIME["spec"]["supportedModelFormats"]]


def test_the_runtime_requires_amx():
    required = RUNTIME["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    [term] = required["nodeSelectorTerms"]
    assert {match["key"].rpartition(".")[2] for match in term["matchExpressions"]} == {"AMXTILE", "AMXINT8"}


def test_the_runtimes_own_command_serves_and_its_probes_answer(artifact):
    [container] = RUNTIME["spec"]["containers"]
    arguments = [
        a.replace("{{.Name}}", "search").replace("/mnt/models", str(artifact.folder)) for a in container["args"]
    ]
    command = (sys.executable, *container["command"][1:])
    with serving(*arguments, "--host=127.0.0.1", "--grpc-port=0", command=command) as server:
        assert server.embed("hello", model="search")
        for probe in ("readinessProbe", "livenessProbe"):
            assert server.http.get(container[probe]["httpGet"]["path"]).status_code == 200
    assert container["image"].endswith(f":{__version__}")


def test_the_compiled_pipeline_is_current(tmp_path):
    subprocess.run([sys.executable, "-m", "quantgate_pipelines.pipeline", tmp_path / "fresh.yaml"], check=True)
    compiled = (ROOT / "pipelines/compiled/quantgate.yaml").read_text()
    assert compiled == (tmp_path / "fresh.yaml").read_text(), "run `make pipeline`"
