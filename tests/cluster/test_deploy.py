"""Every command here runs as an account that has only the rights in manifests/."""

import html
import json
import os
import re
import signal
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.client import HTTPResponse
from pathlib import Path

import httpx
import pytest
import yaml

from quantgate_components.store.location import Location
from quantgate_components.store.store import Store
from quantgate_pipelines import Client
from quantgate_runtime import __version__, cpu
from quantgate_runtime.errors import InputError, QuantgateError
from support.commands import QUANTGATE, quantgate, quantgate_json, serving, wait_for
from support.kubeflow import kubeflow
from support.releases import release
from support.servers import free_ports


def corrupt(store, digest):
    """The size stays, so only the pod's own check of the hashes can tell."""
    objects, name = (Location.parse(store) / f"model/artifacts/{digest}").open(), "model.onnx.data"
    objects.put(name, bytes(objects.head(name)["size"]))


def digests(team, env=None):
    return [each.digest for each in team.client.history("model", env or team.namespace)]


@contextmanager
def sampling(observe):
    seen, done = set(), threading.Event()

    def sample():
        while not done.wait(0.05):
            seen.add(observe())

    with ThreadPoolExecutor(1) as pool:
        sampled = pool.submit(sample)
        try:
            yield seen
        finally:
            done.set()
        sampled.result()


def test_deploy_upgrade_and_rollback(team, cluster):
    where = ("--namespace", team.namespace)
    first = quantgate_json("deploy", "model", *where, "--cpus=2", "--image=runtime:old")
    [pod] = cluster.pods(team.namespace)
    assert (first["changed"], first["release"], team.served()) == (True, 1, {team.first})
    assert (pod["spec"]["nodeName"], pod["status"]["qosClass"]) == ("amx", "Guaranteed")
    assert not team.client.deploy("model", namespace=team.namespace, image="runtime:old").changed
    assert [each["metadata"]["uid"] for each in cluster.pods(team.namespace)] == [pod["metadata"]["uid"]]

    second = team.release(1)
    upgraded = team.client.deploy("model", env=team.namespace, max_replicas=3)
    assert (upgraded.digest, upgraded.image.rpartition("/")[2]) == (second, f"runtime:{__version__}")
    assert cluster.pods(team.namespace)[0]["spec"]["containers"][0]["resources"]["limits"]["cpu"] == "2"
    assert team.get("ScaledObject", "model-predictor") and team.get("PodDisruptionBudget", "model-predictor")

    assert f"on {cpu.kernel_class()} kernels" in quantgate("rollback", "model", "--env", team.namespace).stdout

    [pod] = cluster.pods(team.namespace)
    assert pod["spec"]["containers"][0]["image"] == "runtime:old"
    assert not team.get("ScaledObject", "model-predictor") and not team.get("Lease", "quantgate-model")
    assert digests(team) == [team.first, second, team.first]
    wait_for(lambda: team.served() == {team.first})
    assert "back to 1" in quantgate("history", "model", "--env", team.namespace).stdout
    assert f"pass --digest {second:.12}" in quantgate("deploy", "model", *where, expect=2).stderr


def test_a_corrupt_upgrade_is_undone_while_ready_stays_true(team, cluster):
    team.client.deploy("model", namespace=team.namespace, max_replicas=2)
    before, [pod] = team.get(), cluster.kubelet.serving(team.namespace)
    corrupt(team.store, team.release(1))

    def observe():
        answer = httpx.post(f"{pod.url}/v1/embeddings", json={"input": "still here?"})
        return team.get()["status"]["conditions"][0]["status"], answer.status_code

    with sampling(observe) as seen:
        changes = ("--min-replicas=1", "--max-replicas=0", "--spot")
        failed = quantgate("deploy", "model", "--env", team.namespace, *changes, expect=1)

    assert "model.onnx.data has changed since it passed the gate" in failed.stderr
    assert "What was there before is serving again" in failed.stderr
    assert seen == {("True", 200)}
    assert digests(team) == [team.first]
    assert team.get()["spec"] == before["spec"]
    assert team.get()["metadata"]["annotations"] == before["metadata"]["annotations"]
    assert team.get("ScaledObject", "model-predictor")["spec"]["maxReplicaCount"] == 2
    # Had the undoing kept any field as its own, no later apply could remove it.
    team.client.deploy("model", env=team.namespace, digest=team.first[:8], max_replicas=0)
    owners = [each["operation"] for each in team.get()["metadata"]["managedFields"] if each["manager"] == "quantgate"]
    assert owners == ["Apply"]


def test_a_first_deploy_that_fails_leaves_nothing_and_names_the_cause(team, cluster, tiny_decoder_run):
    def failure(**options):
        with pytest.raises(QuantgateError, match="was removed") as raised:
            team.client.deploy("model", namespace=team.namespace, **options)
        assert (team.get(), digests(team)) == (None, [])
        return str(raised.value)

    assert "ImagePullBackOff" in failure(image="absent:1")
    assert "violates PodSecurity" in failure(storage_container="")
    [cluster.kubelet.detours["deaf:1"]] = free_ports(1)
    assert "The service was unreachable" in failure(image="deaf:1")
    with serving(tiny_decoder_run.outcome.artifact, "--name=model") as other:
        cluster.kubelet.detours["other:1"] = httpx.URL(other.url).port
        assert re.search(rf"The service was wrong: .* should serve {team.first:.12}", failure(image="other:1"))
    cluster.set_key(team.namespace, "a wrong secret")
    assert "The cluster cannot read the store" in failure()


def test_of_two_deploys_at_once_one_goes_live_and_the_other_changes_nothing(team):
    wanted = [team.first, team.release(1)]
    commands = [[QUANTGATE, "deploy", "model", "--namespace", team.namespace, "--digest", each] for each in wanted]

    with ThreadPoolExecutor(2) as pool:
        done = list(pool.map(lambda command: subprocess.run(command, capture_output=True, text=True), commands))

    [winner] = [digest for digest, each in zip(wanted, done, strict=True) if each.returncode == 0]
    [loser] = [each.stderr for each in done if each.returncode == 1]
    assert "waiting for a deploy by" in loser and "went live in the meantime" in loser
    assert (digests(team), team.served(), team.get()["metadata"]["generation"]) == ([winner], {winner}, 1)


def test_a_stopped_deploy_is_undone_and_after_a_killed_one_the_next_starts_from_the_log(team):
    team.client.deploy("model", namespace=team.namespace)
    second = team.release(1)
    for ending, left in ((signal.SIGTERM, team.first), (signal.SIGKILL, second)):
        with subprocess.Popen([QUANTGATE, "deploy", "model", "--env", team.namespace]) as deploy:
            wait_for(lambda: second in str(team.get()["spec"]))
            deploy.send_signal(ending)
        assert left in str(team.get()["spec"])

    with pytest.raises(QuantgateError, match="serving again"):
        team.client.deploy("model", env=team.namespace, image="absent:1")

    wait_for(lambda: team.served() == {team.first})
    assert digests(team) == [team.first]


def test_staging_goes_to_production_byte_for_byte_with_who_did_it(team, cluster, monkeypatch):
    team.client.deploy("model", namespace=team.namespace, env="staging", cpus=1)
    team.release(1)
    production = cluster.namespace()
    monkeypatch.setenv("KUBECONFIG", cluster.plane.login(production, "quantgate-deployer"))
    monkeypatch.setenv("QUANTGATE_USER", "release-bot")

    done = quantgate("deploy", "model", "--from", "staging")

    [record] = team.client.history("model", production)
    assert (record.digest, record.origin, record.by) == (team.first, "staging", "release-bot")
    assert (record.deployment.cluster, record.deployment.settings.cpus) == (cluster.plane.url, 4)
    assert team.served(production) == {team.first}
    assert "may not check the nodes" in done.stderr
    with pytest.raises(InputError, match="is another: switch context"):
        team.client.deploy("model", namespace=production, env="staging")


def test_gitops_writes_stable_yaml_and_verify_records_it(team, cluster, tmp_path):
    def sync(*command):
        quantgate(*command, "--output", tmp_path / "git")
        cluster.plane.kubectl("apply", "-f", tmp_path / "git")
        return (tmp_path / "git/model.yaml").read_text()

    store, where = Store(team.store, "model"), {"namespace": team.namespace}
    text = sync("deploy", "model", "--namespace", team.namespace, "--max-replicas=2")
    assert store.pending(team.namespace, team.first) and digests(team) == []

    assert quantgate_json("verify", "model", "--namespace", team.namespace)["changed"]

    assert not store.pending(team.namespace, team.first)
    assert not team.client.verify("model", **where).changed
    assert text == quantgate("deploy", "model", "--env", team.namespace, "--dry-run").stdout
    second = team.release(1)
    sync("deploy", "model", "--env", team.namespace)
    team.client.verify("model", **where)
    sync("rollback", "model", "--env", team.namespace)
    team.client.verify("model", **where)
    assert [(r.digest, r.restores) for r in store.releases(team.namespace)] == [
        (team.first, None),
        (second, None),
        (team.first, 1),
    ]

    corrupt(team.store, team.release(2))
    sync("deploy", "model", "--env", team.namespace)
    with pytest.raises(QuantgateError, match="has changed since it passed the gate"):
        team.client.verify("model", **where)
    assert len(digests(team)) == 3


def test_knative_gives_a_canary_its_share_and_then_all(team):
    def traffic():
        return [each["percent"] for each in team.get()["status"]["components"]["predictor"]["traffic"]]

    with pytest.raises(InputError, match="deploy once without --canary"):
        team.client.deploy("model", namespace=team.namespace, mode="knative", canary=10)
    team.client.deploy("model", namespace=team.namespace, mode="knative", min_replicas=0, max_replicas=3, spot=True)
    second = team.release(1)

    team.client.deploy("model", env=team.namespace, canary=10)
    assert (traffic(), team.served()) == ([10, 90], {team.first, second})
    team.client.deploy("model", env=team.namespace)

    assert traffic() == [100]
    assert [each.deployment.canary for each in team.client.history("model", team.namespace)] == [None, 10, None]
    assert not team.get("ScaledObject", "model-predictor")
    with pytest.raises(InputError, match="KServe cannot change"):
        team.client.deploy("model", env=team.namespace, mode="standard", min_replicas=1)


def test_the_pipeline_deploys_what_it_released(team, tiny_model):
    arguments = ("run", tiny_model, "--name=model", "--recipes=onnx-int8", "--deploy", "--namespace", team.namespace)
    outcome = quantgate_json(*arguments)
    assert (outcome["reused"], outcome["deployed"]["changed"], team.served()) == (True, True, {outcome["digest"]})


def test_with_a_host_kubeflow_deploys_and_rolls_back_for_a_caller_with_no_kubeconfig(team, tmp_path, monkeypatch):
    with kubeflow(tmp_path) as host:
        host.secrets = {"KUBECONFIG": os.environ["KUBECONFIG"]}
        monkeypatch.setenv("KUBECONFIG", str(tmp_path / "none"))
        client = Client(host=host.url, user="a notebook")
        client.deploy("model", namespace=team.namespace, cpus=2)
        second = team.release(1)
        client.deploy("model", env=team.namespace)
        assert client.rollback("model", team.namespace).digest == team.first

    assert digests(team) == [team.first, second, team.first]
    assert {each.by for each in client.history("model", team.namespace)} == {"a notebook"}
    assert {run["service_account"] for run in host.runs.values()} == {"quantgate-pipeline"}


def test_a_language_model_deploys_from_a_claim(team, cluster, tiny_decoder_run, monkeypatch):
    (claims := cluster.plane.folder / "claims").joinpath("chat").mkdir(parents=True)
    monkeypatch.setenv("QUANTGATE_CLAIMS", str(claims))
    digest, client = release(tiny_decoder_run, "pvc://chat/store"), Client("pvc://chat/store")
    with pytest.raises(InputError, match="PersistentVolumeClaim chat is missing"):
        client.deploy("model", namespace=team.namespace)
    spec = {"accessModes": ["ReadWriteMany"], "resources": {"requests": {"storage": "1Gi"}}}
    cluster.plane.apply({"kind": "PersistentVolumeClaim", "metadata": {"name": "chat"}, "spec": spec}, team.namespace)

    assert client.deploy("model", namespace=team.namespace).digest == digest
    assert team.served() == {digest}


def test_the_reports_own_yaml_serves_under_any_name_and_a_deploy_takes_it_over(team, cluster, tiny_run):
    page = Path(tiny_run.outcome.report).read_text()
    text = html.unescape(re.search(r"<pre>(.*?)</pre>", page, re.DOTALL)[1])
    service = yaml.safe_load(text.replace("pvc://quantgate-store", team.store))
    service["spec"]["predictor"] |= {"serviceAccountName": "quantgate-model", "storageContainerName": "quantgate"}
    for name in ("search", "model"):
        cluster.plane.apply(service | {"metadata": service["metadata"] | {"name": name}}, team.namespace)
    wait_for(lambda: len(cluster.kubelet.serving(team.namespace)) == 2, every=0.1)
    [pod] = [pod for pod in cluster.kubelet.serving(team.namespace) if pod.name.startswith("search")]
    assert httpx.post(f"{pod.url}/v1/models/search:predict", json={"instances": ["a"]}).is_success
    before = team.get()

    assert team.client.verify("model", namespace=team.namespace).changed
    with pytest.raises(QuantgateError, match="serving again"):
        team.client.deploy("model", env=team.namespace, image="absent:1")
    assert (team.get()["spec"], team.get()["metadata"]["annotations"]) == (
        before["spec"],
        before["metadata"]["annotations"],
    )


def test_a_spot_pod_that_is_evicted_under_load_loses_no_accepted_request(team, cluster):
    team.client.deploy("model", namespace=team.namespace, spot=True, min_replicas=1)
    [pod], statuses = cluster.kubelet.serving(team.namespace), []

    body = json.dumps({"input": ["some words " * 40] * 16}).encode()
    head = "POST /v1/embeddings HTTP/1.1\r\nhost: pod\r\ncontent-type: application/json\r\nconnection: close\r\n"
    head += f"expect: 100-continue\r\ncontent-length: {len(body)}\r\n\r\n"

    def accepted():
        """The server says so with 100 Continue. A connection that the kernel still holds is reset when it stops."""
        with suppress(ConnectionError):
            connection = socket.create_connection(("127.0.0.1", pod.ports[8080]), timeout=60)
            connection.sendall(head.encode())
            return connection.recv(1024).startswith(b"HTTP/1.1 100") and connection

    def load():
        while connection := accepted():
            with connection:
                connection.sendall(body)
                (response := HTTPResponse(connection)).begin()
                statuses.append((response.status, len(json.load(response)["data"])))

    with ThreadPoolExecutor(8) as pool:
        clients = [pool.submit(load) for _ in range(8)]
        wait_for(lambda: len(statuses) > 16)
        cluster.plane.http.delete(cluster.plane.path("Pod", team.namespace, pod.name))
        before = len(statuses)
        [each.result() for each in clients]

    assert (set(statuses), pod.process.wait(30)) == ({(200, 16)}, 0)
    assert len(statuses) > before + 16
