import pytest
import yaml

from quantgate_components.deploy.placement import RUNTIMES, node_affinity
from quantgate_pipelines.images import REGISTRY
from quantgate_runtime import __version__
from support.commands import quantgate, wait_for
from support.needs import ROOT

MANIFESTS = ROOT / "manifests"
OVERLAYS = sorted(f"overlays/{path.name}" for path in (MANIFESTS / "overlays").iterdir() if path.is_dir())
EXAMPLE = yaml.safe_load((MANIFESTS / "examples/embeddings.yaml").read_text())


def place(cluster, runtime):
    """Give the scheduler a hand-written service, and return its pod once the scheduler has decided."""
    namespace = cluster.namespace(runs_pods=False)
    service = yaml.safe_load(yaml.safe_dump(EXAMPLE).replace("runtime: quantgate", f"runtime: {runtime}"))
    cluster.plane.apply(service, namespace)
    [pod] = wait_for(lambda: [p for p in cluster.pods(namespace, "minilm") if "conditions" in p["status"]], every=0.1)
    return pod


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_each_overlay_applies_strictly_and_its_pods_pass_restricted_admission(overlay, cluster):
    cluster.plane.install("cluster")
    namespace = cluster.namespace(overlay, runs_pods=False)
    cluster.plane.install("examples", namespace)

    for name in ("minilm", "smollm", "experiment"):
        [pod] = wait_for(lambda name=name: cluster.pods(namespace, name), every=0.1)
        assert pod["status"]["qosClass"] == "Guaranteed"
        assert pod["spec"]["containers"][0]["image"] == f"{REGISTRY}/runtime:{__version__}"


def test_the_other_manifests_apply_strictly(cluster, tmp_path):
    namespace = cluster.namespace(runs_pods=False)
    assert "podmonitor" in cluster.plane.install("monitoring", namespace)
    assert "configmap" in cluster.plane.kubectl(
        "apply", "--validate=strict", "-f", MANIFESTS / "overlays/prefer-spot.yaml"
    )
    resources = MANIFESTS.parent / "pipelines/compiled/quantgate-resources.yaml"
    assert "pipelineversion" in cluster.plane.kubectl("create", "--validate=strict", "-n", namespace, "-f", resources)
    for storage in (MANIFESTS / "storage").iterdir():
        base, component = (str(path.relative_to(tmp_path, walk_up=True)) for path in (MANIFESTS / "namespace", storage))
        (tmp_path / "kustomization.yaml").write_text(yaml.safe_dump({"resources": [base], "components": [component]}))
        assert "quantgate-store" in cluster.plane.install(tmp_path, namespace)


def test_a_misspelt_field_and_kserves_own_initializer_would_be_refused(cluster):
    namespace, text = cluster.namespace(runs_pods=False), yaml.safe_dump(EXAMPLE)
    arguments = ("apply", "--server-side", "--validate=strict", "-n", namespace, "-f", "-")
    assert "storageUrl" in cluster.plane.kubectl(*arguments, input=text.replace("storageUri", "storageUrl"), expect=1)

    cluster.plane.kubectl(*arguments, input=text.replace("storageContainerName: quantgate", ""))

    wait_for(lambda: "violates PodSecurity" in str(cluster.plane.all("Deployment", namespace)), every=0.1)


def test_the_runtimes_and_the_pipelines_steps_have_the_same_affinity(cluster):
    cluster.plane.install("cluster")
    for placement, name in RUNTIMES.items():
        runtime = cluster.plane.get("ClusterServingRuntime", "", name)
        assert runtime["spec"]["affinity"]["nodeAffinity"] == node_affinity(placement)


@pytest.mark.parametrize(
    ("nodes", "runtime", "chosen"),
    [
        (("avx2", "vnni", "amx"), "quantgate", "amx"),
        (("avx2", "vnni", "amx"), "quantgate-prefer-amx", "amx"),
        (("avx2", "vnni"), "quantgate-prefer-amx", "vnni"),
        (("unlabelled", "avx2"), "quantgate-prefer-amx", "avx2"),
    ],
)
def test_the_scheduler_picks_the_best_cpu(nodes, runtime, chosen, cluster):
    cluster.set_nodes(*nodes)
    assert place(cluster, runtime)["spec"]["nodeName"] == chosen


def test_without_amx_the_default_runtime_stays_pending(cluster):
    cluster.set_nodes("avx2", "vnni")
    pod = place(cluster, "quantgate")
    assert (pod["status"]["phase"], pod["spec"].get("nodeName")) == ("Pending", None)
    assert "node affinity" in pod["status"]["conditions"][0]["message"]


@pytest.mark.parametrize(
    ("nodes", "placement", "chosen"),
    [
        (("vnni-spot", "amx", "amx-spot"), "amx", "amx-spot"),
        (("vnni-spot", "amx"), "amx", "amx"),
        (("vnni-spot", "amx"), "prefer-amx", "amx"),
    ],
)
def test_spot_is_preferred_and_the_cpu_still_comes_first(nodes, placement, chosen, cluster, tiny_run):
    cluster.set_nodes(*nodes)
    namespace = cluster.namespace(runs_pods=False)
    options = ("--namespace", namespace, "--placement", placement, "--spot", "--min-replicas=1", "--max-replicas=3")
    hours = ("--warm-hours", "Mon-Fri 08:00-18:00 Europe/Berlin")
    text = quantgate("deploy", "model", "--dry-run", *options, *hours, "--store", tiny_run.plan.request.store).stdout

    applied = cluster.plane.kubectl("apply", "--server-side", "--validate=strict", "-f", "-", input=text)

    assert [line.split(".")[0] for line in applied.splitlines()] == [
        "inferenceservice",
        "scaledobject",
        "poddisruptionbudget",
    ]
    [pod] = wait_for(lambda: [p for p in cluster.pods(namespace) if "nodeName" in p["spec"]], every=0.1)
    assert pod["spec"]["nodeName"] == chosen
