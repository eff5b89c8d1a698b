"""Each has a message of its own, and changes nothing."""

import json
from pathlib import Path

import pytest

from quantgate_components.store.location import Location
from quantgate_pipelines import Client
from quantgate_runtime.errors import InputError, QuantgateError
from support import needs
from support.cluster.plane import control_plane
from support.commands import quantgate, wait_for
from support.servers import free_ports


@pytest.fixture
def refusal(team):
    def refused(client=team.client, kind=InputError, **options):
        before = team.get()
        with pytest.raises(kind) as raised:
            client.deploy("model", **{"namespace": team.namespace} | options)
        after = team.get()
        assert (after and after["spec"]) == (before and before["spec"])
        assert client.history("model", team.namespace) == []
        return str(raised.value)

    return refused


def test_no_cluster_no_kserve_and_no_rights(refusal, cluster, tmp_path, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "absent"))
    assert "No cluster is configured" in refusal()
    text = Path(cluster.plane.kubeconfig()).read_text()
    (tmp_path / "absent").write_text(text.replace(cluster.plane.url, f"https://127.0.0.1:{free_ports(1)[0]}"))
    assert "cannot be reached" in refusal(kind=QuantgateError)
    monkeypatch.setenv("KUBECONFIG", cluster.plane.kubeconfig("expired"))
    assert "does not accept your login" in refusal()
    monkeypatch.setenv("KUBECONFIG", cluster.plane.kubeconfig("nobody"))
    assert "may not get/create/patch/delete inferenceservices" in refusal()
    monkeypatch.setenv("KUBECONFIG", cluster.plane.kubeconfig())
    assert "has no namespace elsewhere" in refusal(namespace="elsewhere")
    with control_plane(tmp_path, bare=True) as bare:
        monkeypatch.setenv("KUBECONFIG", bare.kubeconfig())
        assert "install KServe first" in refusal()


def test_what_the_cluster_lacks(refusal, cluster, tiny_run):
    assert "ServiceAccount other is missing" in refusal(service_account="other")
    assert "cannot read the folder" in refusal(Client(tiny_run.plan.request.store))
    cluster.plane.add_namespace("knative-serving")
    features = {"name": "config-features", "namespace": "knative-serving"}
    cluster.plane.apply({"kind": "ConfigMap", "metadata": features})
    assert "enable kubernetes.podspec-affinity" in refusal(mode="knative")
    cluster.plane.http.delete(cluster.plane.path("ConfigMap", features["namespace"], features["name"]))
    cluster.plane.kubectl("delete", "crd", "scaledobjects.keda.sh")
    try:
        wait_for(lambda: "scaledobjects" not in cluster.plane.http.get("/apis/keda.sh/v1alpha1").text)
        assert "needs KEDA" in refusal(max_replicas=3)
    finally:
        cluster.plane.kubectl("create", "-f", next(needs.shared("crds").glob("*scaledobject*")))

    cluster.plane.http.delete(cluster.plane.path("ClusterServingRuntime", name="quantgate"))
    assert "no enabled runtime quantgate" in refusal()


def test_no_node_that_could_match(refusal, team, cluster, tiny_model):
    for nodes, cause in (
        (("unlabelled",), "install it, as in manifests/nfd"),
        (("amx-spot", "vnni"), "pass --spot"),
        (("vnni",), "pass --placement prefer-amx"),
    ):
        cluster.set_nodes(*nodes)
        assert cause in refusal()
    assert "lower --cpus" in refusal(placement="prefer-amx", cpus=65)
    # The pipeline says so before it builds.
    failed = quantgate("run", tiny_model, "--deploy", "--namespace", team.namespace, expect=2)
    assert "prefer-amx" in failed.stderr and "resolve" not in failed.stderr
    assert "one has no node" in refusal(kind=QuantgateError, scale_from_zero=True, timeout=3)


def test_a_pool_that_scales_from_zero_is_waited_for(team, cluster):
    cluster.set_nodes("vnni")

    def autoscaler(progress):
        if "has no node" in progress and not cluster.plane.get("Node", "", "amx"):
            cluster.set_nodes("vnni", "amx")

    assert team.client.deploy("model", namespace=team.namespace, scale_from_zero=True, on_progress=autoscaler).changed


def test_someone_elses_service_is_not_replaced(refusal, team, cluster):
    spec = {"predictor": {"model": {"modelFormat": {"name": "sklearn"}, "storageUri": "s3://theirs/"}}}
    cluster.plane.apply({"kind": "InferenceService", "metadata": {"name": "model"}, "spec": spec}, team.namespace)
    assert "serves something else" in refusal()


def test_an_artifact_without_a_passing_verdict(refusal, team):
    assert "passed the gate has the digest" in refusal(digest="0" * 12)
    objects = (Location.parse(team.store) / f"model/artifacts/{team.first}").open()
    objects.put("tokenizer.json", b"{}")
    assert "cut short" in refusal()
    manifest = json.loads(bytes(objects.get("quantgate.json").bytes()))
    manifest["verdict"]["outcome"] = "fail"
    objects.put("quantgate.json", json.dumps(manifest).encode())
    assert "no passing verdict" in refusal()
