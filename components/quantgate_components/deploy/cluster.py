"""One namespace of a Kubernetes cluster, as plain JSON."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, Self

import urllib3
from kubernetes import client, config, stream

from quantgate_components.deploy.placement import Json
from quantgate_runtime.errors import InputError, QuantgateError

MANAGER = "quantgate"

_POD_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
_CONNECT_SECONDS, _READ_SECONDS = 5, 60
logging.getLogger("urllib3.connectionpool").setLevel(logging.ERROR)


@dataclass(frozen=True)
class Kind:
    api: str
    plural: str
    namespaced: bool = True

    @property
    def group(self) -> str:
        return self.api.rpartition("/")[0]

    @property
    def root(self) -> str:
        return f"/apis/{self.api}" if self.group else f"/api/{self.api}"


KINDS = {
    "ClusterServingRuntime": Kind("serving.kserve.io/v1alpha1", "clusterservingruntimes", namespaced=False),
    "ClusterStorageContainer": Kind("serving.kserve.io/v1alpha1", "clusterstoragecontainers", namespaced=False),
    "ConfigMap": Kind("v1", "configmaps"),
    "Deployment": Kind("apps/v1", "deployments"),
    "InferenceService": Kind("serving.kserve.io/v1beta1", "inferenceservices"),
    "KnativeService": Kind("serving.knative.dev/v1", "services"),
    "Lease": Kind("coordination.k8s.io/v1", "leases"),
    "Namespace": Kind("v1", "namespaces", namespaced=False),
    "Node": Kind("v1", "nodes", namespaced=False),
    "PersistentVolumeClaim": Kind("v1", "persistentvolumeclaims"),
    "Pod": Kind("v1", "pods"),
    "PodDisruptionBudget": Kind("policy/v1", "poddisruptionbudgets"),
    "ScaledObject": Kind("keda.sh/v1alpha1", "scaledobjects"),
    "SelfSubjectAccessReview": Kind("authorization.k8s.io/v1", "selfsubjectaccessreviews", namespaced=False),
    "ServiceAccount": Kind("v1", "serviceaccounts"),
    "ServingRuntime": Kind("serving.kserve.io/v1alpha1", "servingruntimes"),
}


class ApiError(QuantgateError):
    """The API server refused a request."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"The cluster refused a request ({message}).")
        self.status = status


def _kubeconfig() -> str | None:
    """The file that kubectl would use. Without one, a pod's own account applies."""
    default = Path("~/.kube/config").expanduser()
    return os.environ.get("KUBECONFIG") or (str(default) if default.exists() else None)


def default_namespace() -> str:
    """It does not reach the cluster."""
    if file := _kubeconfig():
        with suppress(config.ConfigException):
            return str(config.list_kube_config_contexts(file)[1]["context"].get("namespace", "default"))
    return _POD_NAMESPACE.read_text().strip() if _POD_NAMESPACE.exists() else "default"


class Cluster:
    def __init__(self, configuration: client.Configuration, namespace: str) -> None:
        self.namespace = namespace
        self.address = str(configuration.host)
        self._configuration = configuration
        self._client = client.ApiClient(configuration)

    @classmethod
    def connect(cls, namespace: str) -> Self:
        configuration = client.Configuration()
        try:
            if file := _kubeconfig():
                config.load_kube_config(file, client_configuration=configuration, persist_config=False)
            else:
                config.load_incluster_config(configuration)
        except config.ConfigException as error:
            raise InputError(
                f"No cluster is configured ({str(error).rstrip('.')}): set KUBECONFIG, or pass --dry-run."
            ) from None
        # Each of our writes is safe to repeat.
        configuration.retries = urllib3.Retry(
            4, connect=2, backoff_factor=0.3, allowed_methods=None, status_forcelist=(429, 502, 503, 504)
        )
        return cls(configuration, namespace)

    def within(self, namespace: str) -> Cluster:
        return Cluster(self._configuration, namespace)

    @cached_property
    def namespace_uid(self) -> str:
        if not (found := self.get("Namespace", self.namespace)):
            raise InputError(f"The cluster at {self.address} has no namespace {self.namespace}: create it first.")
        return str(found["metadata"]["uid"])

    def serves(self, kind: str) -> bool:
        listed = self._unless_missing("GET", KINDS[kind].root) or {"resources": []}
        return any(resource["name"] == KINDS[kind].plural for resource in listed["resources"])

    def may(self, verb: str, kind: str, subresource: str = "") -> bool:
        asked = {"verb": verb, "group": KINDS[kind].group, "resource": KINDS[kind].plural, "subresource": subresource}
        spec = {"resourceAttributes": asked | {"namespace": self.namespace}}
        return bool(self.create({"kind": "SelfSubjectAccessReview", "spec": spec})["status"]["allowed"])

    def get(self, kind: str, name: str) -> Json | None:
        return self._unless_missing("GET", self._path(kind, name))

    def select(self, kind: str, labels: str = "") -> list[Json]:
        return list(self._call("GET", self._path(kind), labelSelector=labels)["items"])

    def create(self, resource: Json) -> Json:
        kind = resource["kind"]
        return self._call("POST", self._path(kind), {"apiVersion": KINDS[kind].api} | resource, fieldManager=MANAGER)

    def apply(self, resource: Json, *, trial: bool = False) -> Json:
        path = self._path(resource["kind"], resource["metadata"]["name"])
        query = {"fieldManager": MANAGER, "force": "true", "fieldValidation": "Strict", "dryRun": "All" * trial}
        return self._call("PATCH", path, resource, "application/apply-patch+yaml", **query)

    def patch(self, kind: str, name: str, operations: list[Json]) -> Json:
        path = self._path(kind, name)
        return self._call("PATCH", path, operations, "application/json-patch+json", fieldManager=MANAGER)

    def delete(self, kind: str, name: str, **preconditions: str) -> None:
        self._unless_missing("DELETE", self._path(kind, name), {"preconditions": preconditions})

    @contextmanager
    def forward(self, pod: str, port: int, timeout: float) -> Iterator[HTTPConnection]:
        """Through the kubelet, so that it works from outside the cluster, and past a mesh or a network policy."""
        # The stream library changes the client that it is given, so it gets one of its own.
        connect = client.CoreV1Api(client.ApiClient(self._configuration)).connect_get_namespaced_pod_portforward
        try:
            tunnel = stream.portforward(connect, pod, self.namespace, ports=str(port))
        except client.ApiException as error:
            raise ConnectionError(str(error.reason)[:200]) from None
        with closing(tunnel), closing(HTTPConnection(pod, port)) as connection:
            connection.sock = tunnel.socket(port)
            connection.sock.settimeout(timeout)
            # Otherwise a closed tunnel would be replaced by a connection to whatever host has the pod's name.
            connection.auto_open = 0
            yield connection

    def _path(self, kind: str, name: str = "") -> str:
        scope = f"namespaces/{self.namespace}" * KINDS[kind].namespaced
        return "/".join(filter(None, (KINDS[kind].root, scope, KINDS[kind].plural, name)))

    def _unless_missing(self, method: str, path: str, body: Json | None = None) -> Json | None:
        try:
            return self._call(method, path, body)
        except ApiError as error:
            if error.status != 404:
                raise
        return None

    def _call(self, method: str, path: str, body: Any = None, media: str = "application/json", /, **query: str) -> Json:
        try:
            response = self._client.call_api(
                path,
                method,
                query_params=[(key, value) for key, value in query.items() if value],
                header_params={"Accept": "application/json", "Content-Type": media},
                body=body,
                auth_settings=["BearerToken"],
                _preload_content=False,
                _return_http_data_only=True,
                _request_timeout=(_CONNECT_SECONDS, _READ_SECONDS),
            )
            return dict(json.loads(response.data))
        except client.ApiException as error:
            if error.status == 401:
                raise InputError(f"The cluster at {self.address} does not accept your login: sign in again.") from None
            message = error.reason
            with suppress(ValueError, KeyError, TypeError):
                message = json.loads(error.body)["message"]
            raise ApiError(error.status, message) from None
        except urllib3.exceptions.HTTPError as error:
            cause = str(getattr(error, "reason", error)).rpartition(": ")[2]
            raise QuantgateError(f"The cluster at {self.address} cannot be reached ({cause}).") from None
