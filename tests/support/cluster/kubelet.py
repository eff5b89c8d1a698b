"""A stand-in for the kubelet. It runs a pod's containers as local processes, and forwards ports to them."""

import asyncio
import base64
import os
import re
import ssl
import subprocess
import sys
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime
from shutil import rmtree

import httpx
from aiohttp import web

from support import needs
from support.cluster.controller import SOURCE
from support.servers import free_ports

FETCH = "import sys; from kserve_storage import Storage; Storage.download(*sys.argv[1:])"
RUN_LABEL = "test/runs-pods"


class Kubelet:
    """Pods run only in namespaces that have RUN_LABEL. An image with `absent` in its name cannot be pulled."""

    def __init__(self, plane):
        self._plane = plane
        self.pods = {}
        self.detours = {}
        """For an image, another local port that forwarded connections go to."""
        [self.port] = free_ports(1)
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        asyncio.run_coroutine_threadsafe(self._listen(), self._loop).result()

    def reconcile(self):
        active = {each["metadata"]["name"] for each in self._plane.all("Namespace", labels=RUN_LABEL)}
        for pod in self._plane.all("Pod"):
            key = pod["metadata"]["namespace"], pod["metadata"]["name"]
            if pod["spec"].get("nodeName") and key[0] in active and key not in self.pods:
                self.pods[key] = RunningPod(self._plane, pod)
            if "deletionTimestamp" in pod["metadata"]:
                if key in self.pods:
                    self.pods[key].deleted.set()
                else:
                    self._plane.http.delete(self._plane.path("Pod", *key), params={"gracePeriodSeconds": 0})

    def serving(self, namespace):
        return [pod for (where, _), pod in self.pods.items() if where == namespace and pod.ready]

    def kill_all(self):
        for pod in list(self.pods.values()):
            pod.kill()

    async def _listen(self):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(*self._plane.tls[1:])
        app = web.Application()
        app.router.add_get("/portForward/{namespace}/{pod}", self._forward)
        await (runner := web.AppRunner(app)).setup()
        await web.TCPSite(runner, "127.0.0.1", self.port, ssl_context=context).start()

    async def _forward(self, request):
        """Channel 0 carries data and channel 1 errors. Each begins with the port's number."""
        pod, asked = self.pods[request.match_info["namespace"], request.match_info["pod"]], int(request.query["port"])
        await (socket := web.WebSocketResponse(protocols=["v4.channel.k8s.io"])).prepare(request)
        for channel in (b"\0", b"\1"):
            await socket.send_bytes(channel + asked.to_bytes(2, "little"))
        try:
            reader, writer = await asyncio.open_connection("127.0.0.1", self.detours.get(pod.image, pod.ports[asked]))
        except OSError:
            await socket.send_bytes(b"\1connection refused")
            return socket

        async def answer():
            while data := await reader.read(1 << 16):
                await socket.send_bytes(b"\0" + data)

        answering = asyncio.create_task(answer())
        async for message in socket:
            writer.write(message.data[1:])
        answering.cancel()
        writer.close()
        return socket


class RunningPod:
    def __init__(self, plane, pod):
        self._plane, self._pod = plane, pod
        [self._container] = pod["spec"]["containers"]
        self._namespace, self.name = pod["metadata"]["namespace"], pod["metadata"]["name"]
        self._path = plane.path("Pod", self._namespace, self.name)
        self._folder = plane.folder / "pods" / pod["metadata"]["uid"]
        self._folder.mkdir(parents=True)
        self.image, self.ports, self.ready = self._container["image"], {}, False
        self.process, self.deleted, self._killed = None, threading.Event(), False
        threading.Thread(target=self._live, daemon=True).start()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.ports[8080]}"

    def kill(self):
        self._killed = True
        self.deleted.set()
        if self.process:
            self.process.kill()

    def _live(self):
        with suppress(httpx.TransportError, RuntimeError):  # The control plane has stopped.
            if "absent" in self.image:
                self._report("containerStatuses", {"waiting": {"reason": "ImagePullBackOff"}}, 0)
            elif models := self._fetch():
                self._keep_running("containerStatuses", lambda: self._serve(models))
            self.deleted.wait()
            self._plane.http.delete(self._path, params={"gracePeriodSeconds": 0})
        rmtree(self._folder, ignore_errors=True)

    def _keep_running(self, field, run):
        """Return whether it succeeded. After a second failure it stays in CrashLoopBackOff."""
        for restarts in range(2):
            if self.deleted.is_set():
                return False
            if not (status := run()):
                return True
            ended = {"exitCode": status, "reason": "Error", "message": (self._folder / "log").read_text()[-2048:]}
            self._report(field, {"waiting": {"reason": "CrashLoopBackOff"}}, restarts, {"terminated": ended})
        return False

    def _fetch(self):
        source = self._pod["metadata"]["annotations"][SOURCE]
        if source.startswith("pvc://"):
            return self._plane.folder / "claims" / source.removeprefix("pvc://")
        account = self._plane.get("ServiceAccount", self._namespace, self._pod["spec"]["serviceAccountName"])
        [secret] = [self._plane.get("Secret", self._namespace, each["name"]) for each in account["secrets"]]
        settings = {k.removeprefix("serving.kserve.io/s3-"): v for k, v in secret["metadata"]["annotations"].items()}
        environment = {key: base64.b64decode(value).decode() for key, value in secret["data"].items()} | {
            "AWS_ENDPOINT_URL": f"http{'s' * int(settings['usehttps'])}://{settings['endpoint']}",
            "AWS_DEFAULT_REGION": settings["region"],
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        command = [needs.storage_python(), "-c", FETCH, source, self._folder / "models"]
        fetched = self._keep_running("initContainerStatuses", lambda: self._start(command, environment).wait())
        return fetched and self._folder / "models"

    def _serve(self, models):
        """The manifest's own command. Only the mount and the addresses differ, since there is no container."""
        arguments = [str(models) if each == "/mnt/models" else each for each in self._container["args"]]
        assert self._container["command"][0] == "python"
        command = [sys.executable, *self._container["command"][1:], *arguments]
        process = self._start([*command, "--host=127.0.0.1", "--port=0", "--grpc-port=0"], {"PATH": os.environ["PATH"]})
        probe = self._container["readinessProbe"]["httpGet"]
        while process.poll() is None and not self.deleted.wait(0.1):
            if not self.ready and (found := re.search(r"ready at \S+:(\d+)", (self._folder / "log").read_text())):
                self.ports = {8080: int(found[1])}
                self.ready = httpx.get(f"http://127.0.0.1:{self.ports[probe['port']]}{probe['path']}").is_success
                self._report("containerStatuses", {"running": {}}, 0)
        self.ready = False
        if process.poll() is None and not self._killed:
            deadline = time.monotonic() + self._pod["spec"]["terminationGracePeriodSeconds"]
            time.sleep(self._container.get("lifecycle", {}).get("preStop", {}).get("sleep", {}).get("seconds", 0))
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(deadline - time.monotonic())
        process.kill()
        return process.wait()

    def _start(self, command, environment):
        with (self._folder / "log").open("w") as log:
            self.process = subprocess.Popen(command, env=environment, stdout=log, stderr=log, cwd=self._folder)
        return self.process

    def _report(self, field, state, restarts, last=None):
        name = self._container["name"] if field == "containerStatuses" else "storage-initializer"
        container = {"name": name, "image": self.image, "imageID": "", "ready": self.ready, "restartCount": restarts}
        ready = {"type": "Ready", "status": str(self.ready), "lastTransitionTime": f"{datetime.now(UTC):%FT%TZ}"}
        status = {"phase": "Running", "conditions": [ready], field: [container | {"state": state, "lastState": last}]}
        self._plane.merge(f"{self._path}/status", {"status": status}, "strategic-merge")
