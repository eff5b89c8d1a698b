"""etcd, the API server, the scheduler and the controller manager, with the upstream CRDs."""

import json
import ssl
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import yaml

from quantgate_components.deploy.cluster import KINDS, Kind
from support import needs
from support.commands import wait_for
from support.servers import certificates, free_ports, running

KINDS = KINDS | {"Secret": Kind("v1", "secrets")}
CONTROLLERS = "deployment,replicaset,serviceaccount,garbagecollector,disruption"
# ../shared/crds lacks these, so their fields go unchecked.
UNCHECKED = (
    ("serving.kserve.io", "v1alpha1", "ClusterStorageContainer", "clusterstoragecontainers", "Cluster"),
    ("serving.knative.dev", "v1", "Service", "services", "Namespaced"),
    ("security.istio.io", "v1", "PeerAuthentication", "peerauthentications", "Namespaced"),
    ("security.istio.io", "v1", "AuthorizationPolicy", "authorizationpolicies", "Namespaced"),
)


@dataclass
class Plane:
    """An administrator's view."""

    folder: Path
    url: str
    tls: list[Path]
    http: httpx.Client

    def kubeconfig(self, token="admin", namespace="default"):
        path = self.folder / f"kubeconfig-{hash((token, namespace))}"
        content = {
            "clusters": [{"name": "test", "cluster": {"server": self.url, "certificate-authority": str(self.tls[0])}}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": namespace}}],
        }
        if not path.exists():  # A server may be reading it.
            path.write_text(json.dumps({"apiVersion": "v1", "kind": "Config", "current-context": "test"} | content))
        return str(path)

    def login(self, namespace, account):
        path = f"/api/v1/namespaces/{namespace}/serviceaccounts/{account}/token"
        return self.kubeconfig(self.http.post(path, json={}).raise_for_status().json()["status"]["token"], namespace)

    def kubectl(self, *arguments, input=None, expect=0):
        command = [needs.program("kubectl"), "--kubeconfig", self.kubeconfig(), "--cache-dir", self.folder / "cache"]
        done = subprocess.run([*command, *map(str, arguments)], input=input, capture_output=True, text=True)
        assert done.returncode == expect, done.stderr
        return done.stdout + done.stderr

    def install(self, folder, namespace="default"):
        options = ("--server-side", "--force-conflicts", "--validate=strict", "--warnings-as-errors")
        return self.kubectl("apply", "-k", needs.ROOT / "manifests" / folder, "-n", namespace, *options)

    def path(self, kind, namespace="", name=""):
        scope = f"namespaces/{namespace}" if namespace and KINDS[kind].namespaced else ""
        return "/".join(filter(None, (KINDS[kind].root, scope, KINDS[kind].plural, name)))

    def get(self, kind, namespace, name):
        response = self.http.get(self.path(kind, namespace, name))
        return None if response.status_code == 404 else response.raise_for_status().json()

    def all(self, kind, namespace="", labels=""):
        return self.http.get(self.path(kind, namespace), params={"labelSelector": labels}).json()["items"]

    def apply(self, resource, namespace="", manager="test"):
        kind, metadata = resource["kind"], resource["metadata"]
        response = self.http.patch(
            self.path(kind, metadata.get("namespace", namespace), metadata["name"]),
            params={"fieldManager": manager, "force": "true", "fieldValidation": "Strict"},
            headers={"content-type": "application/apply-patch+yaml"},
            content=json.dumps({"apiVersion": KINDS[kind].api} | resource),
        )
        assert response.is_success, response.text
        return response.json()

    def merge(self, path, patch, style="merge"):
        headers = {"content-type": f"application/{style}-patch+json"}
        response = self.http.patch(path, headers=headers, content=json.dumps(patch))
        assert response.is_success or response.status_code == 404, response.text

    def add_namespace(self, name):
        labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
        self.apply({"kind": "Namespace", "metadata": {"name": name, "labels": labels}})

    def add_crds(self):
        self.kubectl("create", *(f"--filename={path}" for path in needs.shared("crds").glob("*.yaml")))
        schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
        definitions = [
            {
                "apiVersion": "apiextensions.k8s.io/v1",
                "kind": "CustomResourceDefinition",
                "metadata": {"name": f"{plural}.{group}"},
                "spec": {
                    "group": group,
                    "scope": scope,
                    "names": {"kind": kind, "plural": plural},
                    "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
                },
            }
            for group, version, kind, plural, scope in UNCHECKED
        ]
        self.kubectl("apply", "--server-side", "-f", "-", input=yaml.safe_dump_all(definitions))
        kinds = {kind for _, _, kind, _, _ in UNCHECKED}
        wait_for(lambda: kinds <= set(self.kubectl("api-resources").split()), every=0.2)


@contextmanager
def control_plane(folder, *, bare=False):
    """A bare one is only the API server, with no CRDs."""
    client, peer, port = free_ports(3)
    ca, certificate, key = tls = certificates(folder)
    (folder / "tokens.csv").write_text("admin,admin,1,system:masters\nnobody,nobody,2\n")
    url, etcd = f"https://127.0.0.1:{port}", f"http://127.0.0.1:{client}"
    trust = ssl.create_default_context(cafile=ca)
    with ExitStack() as stack:
        http = httpx.Client(base_url=url, verify=trust, headers={"authorization": "Bearer admin"}, timeout=60)
        plane = Plane(folder, url, tls, stack.enter_context(http))
        for name, *arguments in (
            (
                *("etcd", "--data-dir=etcd", f"--listen-client-urls={etcd}", f"--advertise-client-urls={etcd}"),
                f"--listen-peer-urls=http://127.0.0.1:{peer}",
            ),
            (
                *("kube-apiserver", f"--etcd-servers={etcd}", "--bind-address=127.0.0.1", f"--secure-port={port}"),
                *(f"--tls-cert-file={certificate}", f"--tls-private-key-file={key}", "--advertise-address=127.0.0.1"),
                *("--token-auth-file=tokens.csv", "--authorization-mode=RBAC", "--endpoint-reconciler-type=none"),
                *(f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}"),
                *(f"--service-account-issuer={url}", "--service-cluster-ip-range=10.96.0.0/16"),
                *("--disable-admission-plugins=TaintNodesByCondition", "--kubelet-preferred-address-types=InternalIP"),
            ),
        ):
            stack.enter_context(running(folder, name, *arguments))
        wait_for(lambda: _answers(http), 120, every=0.2)
        if not bare:
            plane.add_crds()
            common = ("--kubeconfig", plane.kubeconfig(), "--leader-elect=false", "--secure-port=0")
            stack.enter_context(running(folder, "kube-scheduler", *common))
            stack.enter_context(running(folder, "kube-controller-manager", *common, f"--controllers={CONTROLLERS}"))
        yield plane


def _answers(http):
    try:
        return http.get("/readyz").is_success
    except httpx.TransportError:
        return False
