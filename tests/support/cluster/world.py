"""The whole cluster, as tests use it."""

import itertools
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit

from quantgate_components.deploy.placement import CPU_LABEL
from support.cluster.controller import POD_LABEL, Controller
from support.cluster.kubelet import RUN_LABEL, Kubelet
from support.cluster.plane import control_plane

CPUS = {
    "amx": ("AMXTILE", "AMXINT8", "AVX512VNNI", "AVXVNNI", "AVX2"),
    "vnni": ("AVX512VNNI", "AVX2"),
    "avx2": ("AVX2",),
    "unlabelled": (),
}


class World:
    def __init__(self, plane, s3):
        self.plane, self.kubelet, self._s3 = plane, Kubelet(plane), s3
        self.errors, self._numbers = [], itertools.count(1)
        plane.add_namespace("kubeflow")
        # Kubeflow's own, which the pipeline's account is bound to.
        plane.kubectl("create", "role", "pipeline-runner", "-n", "kubeflow", "--verb=get", "--resource=configmaps")
        plane.install("pipeline", "kubeflow")

    def set_nodes(self, *kinds, cpus=64):
        """Each is a key of CPUS, with `-spot` after it for a tainted spot node."""
        self.plane.http.delete(self.plane.path("Node")).raise_for_status()
        for name in kinds:
            spot = {"cloud.google.com/gke-spot": "true"} if name.endswith("-spot") else {}
            labels = {CPU_LABEL + flag: "true" for flag in CPUS[name.removesuffix("-spot")]} | spot
            room = {"cpu": str(cpus), "memory": "128Gi", "pods": "110"}
            node = {
                "metadata": {"name": name, "labels": labels | {"kubernetes.io/hostname": name}},
                "spec": {"taints": [{"key": key, "value": "true", "effect": "NoSchedule"} for key in spot]},
                "status": {
                    "capacity": room,
                    "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
                    "daemonEndpoints": {"kubeletEndpoint": {"Port": self.kubelet.port}},
                },
            }
            self.plane.http.post(self.plane.path("Node"), json=node).raise_for_status()

    def namespace(self, overlay="overlays/s3", *, runs_pods=True):
        """A `restricted` one, set up as the docs say."""
        name = f"team-{next(self._numbers)}"
        self.plane.add_namespace(name)
        if runs_pods:
            self.plane.merge(self.plane.path("Namespace", name=name), {"metadata": {"labels": {RUN_LABEL: "yes"}}})
        self.plane.install(overlay, name)
        self.set_key(name, "reader-secret")
        return name

    def set_key(self, namespace, secret):
        settings = {
            "serving.kserve.io/s3-endpoint": urlsplit(self._s3.url).netloc,
            "serving.kserve.io/s3-usehttps": "0",
        }
        keys = {"AWS_ACCESS_KEY_ID": "reader", "AWS_SECRET_ACCESS_KEY": secret}
        path = self.plane.path("Secret", namespace, "quantgate-store-read")
        self.plane.merge(path, {"metadata": {"annotations": settings}, "stringData": keys})

    def pods(self, namespace, name="model"):
        found = self.plane.all("Pod", namespace, f"{POD_LABEL}={name}")
        return [pod for pod in found if "deletionTimestamp" not in pod["metadata"]]

    def clear(self):
        for service in self.plane.all("InferenceService"):
            self.plane.http.delete(self.plane.path("InferenceService", service["metadata"]["namespace"]))
        for deployment in self.plane.all("Deployment"):
            self.plane.http.delete(self.plane.path("Deployment", deployment["metadata"]["namespace"]))
        self.kubelet.kill_all()
        self.kubelet.detours.clear()


@contextmanager
def world(folder, s3):
    with control_plane(folder) as plane:
        made, controller, done = World(plane, s3), Controller(plane), threading.Event()

        def reconcile():
            while not done.wait(0.2):
                try:
                    controller.reconcile()
                    made.kubelet.reconcile()
                except Exception as error:
                    made.errors.append(error)

        (thread := threading.Thread(target=reconcile)).start()
        try:
            yield made
        finally:
            done.set()
            thread.join()
            made.kubelet.kill_all()
