"""A Kubernetes Lease, so that one deploy at a time changes a service."""

import secrets
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Self

from quantgate_components.deploy.cluster import ApiError, Cluster
from quantgate_components.deploy.placement import Json
from quantgate_runtime.errors import QuantgateError

_SECONDS = 15


class LeaseLostError(QuantgateError):
    """Another deploy may own the service now, so nothing may be put back."""


class Lease:
    def __init__(self, cluster: Cluster, service: str, by: str, wait: float, say: Callable[[str], None]) -> None:
        self._cluster, self._wait, self._say = cluster, wait, say
        self._name = f"quantgate-{service}"
        self._holder = f"{by} {secrets.token_hex(4)}"
        self._done = threading.Event()
        self._renewing = threading.Thread(target=self._keep, daemon=True)

    def __enter__(self) -> Self:
        """A holder is dead once its lease has stood still by our own clock, since clocks differ between machines."""
        began = changed = time.monotonic()
        seen: Json = {}
        while not self._take(found := self._cluster.get("Lease", self._name), seen, time.monotonic() - changed):
            if found and found["spec"] != seen:
                if found["spec"].get("holderIdentity") != seen.get("holderIdentity"):
                    self._say(f"waiting for a deploy by {_person(found['spec'])}")
                seen, changed = found["spec"], time.monotonic()
            if time.monotonic() - began > self._wait:
                raise QuantgateError(f"A deploy by {_person(seen)} is still in progress: try again when it has ended.")
            time.sleep(0.5)
        self._renewing.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._renewing.join()
        with suppress(QuantgateError):  # Then it runs out by itself.
            self._cluster.delete("Lease", self._name, resourceVersion=self.renew())

    def renew(self) -> str:
        """Prove that it is still ours, and return its version."""
        renewal: list[Json] = [
            {"op": "test", "path": "/spec/holderIdentity", "value": self._holder},
            {"op": "replace", "path": "/spec", "value": self._spec()},
        ]
        try:
            return str(self._cluster.patch("Lease", self._name, renewal)["metadata"]["resourceVersion"])
        except ApiError as error:
            if error.status not in (404, 422):
                raise
        raise LeaseLostError("This deploy stalled, and another has taken the service over: see `quantgate history`.")

    def _take(self, found: Json | None, seen: Json, still_for: float) -> bool:
        try:
            if not found:
                self._cluster.create({"kind": "Lease", "metadata": {"name": self._name}, "spec": self._spec()})
            elif found["spec"] == seen and still_for > seen.get("leaseDurationSeconds", _SECONDS):
                test: Json = {"op": "test", "path": "/spec", "value": seen}
                self._cluster.patch("Lease", self._name, [test, {**test, "op": "replace", "value": self._spec()}])
            else:
                return bool(found["spec"].get("holderIdentity") == self._holder)
        except ApiError as error:
            if error.status not in (404, 409, 422):
                raise
            return False
        return True

    def _keep(self) -> None:
        while not self._done.wait(_SECONDS / 5):
            with suppress(QuantgateError):
                self.renew()

    def _spec(self) -> Json:
        now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
        return {"holderIdentity": self._holder, "leaseDurationSeconds": _SECONDS, "renewTime": now}


def _person(spec: Json) -> str:
    return str(spec.get("holderIdentity", "")).rpartition(" ")[0] or "someone else"
