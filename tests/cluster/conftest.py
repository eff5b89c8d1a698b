from types import SimpleNamespace

import httpx
import pytest

from quantgate_pipelines import Client
from support.cluster.world import world
from support.releases import release


@pytest.fixture(scope="package")
def whole_cluster(tmp_path_factory, s3_server):
    with world(tmp_path_factory.mktemp("cluster"), s3_server) as made:
        yield made


@pytest.fixture
def cluster(whole_cluster):
    whole_cluster.set_nodes("avx2", "vnni", "amx")
    yield whole_cluster
    whole_cluster.clear()
    errors, whole_cluster.errors[:] = whole_cluster.errors[:], []
    assert not errors


@pytest.fixture
def team(cluster, s3, tiny_run, monkeypatch):
    """A namespace, a store in S3 with one release, and the pipeline's account, which has only the shipped rights."""
    namespace = cluster.namespace()
    monkeypatch.setenv("KUBECONFIG", cluster.plane.login("kubeflow", "quantgate-pipeline"))
    monkeypatch.setenv("QUANTGATE_STORE", s3)

    def served(where=namespace):
        return {httpx.get(f"{pod.url}/v1/models/model").json()["digest"] for pod in cluster.kubelet.serving(where)}

    return SimpleNamespace(
        namespace=namespace,
        store=s3,
        client=Client(s3),
        first=release(tiny_run, s3),
        release=lambda variant: release(tiny_run, s3, variant),
        get=lambda kind="InferenceService", name="model": cluster.plane.get(kind, namespace, name),
        served=served,
    )
