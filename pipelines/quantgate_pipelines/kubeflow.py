"""Submit pipelines to Kubeflow through its own client, with each failure turned into one sentence."""

import io
import json
import logging
import os
import tempfile
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import kfp
import urllib3
from kfp.client import KF_PIPELINES_SA_TOKEN_ENV, KF_PIPELINES_SA_TOKEN_PATH, ServiceAccountTokenVolumeCredentials
from kfp_server_api import ApiException

from quantgate_components.store.location import Location
from quantgate_pipelines.connection import Connection
from quantgate_pipelines.events import Event, result_of
from quantgate_pipelines.journal import Journal
from quantgate_pipelines.pipeline import PIPELINES
from quantgate_pipelines.pods import Pods
from quantgate_runtime.errors import InputError, QuantgateError

_EXPERIMENT, _ACCOUNT = "quantgate", "quantgate-pipeline"
_SECONDS = (10, 60)
_ENDED = ("SUCCEEDED", "FAILED", "CANCELED", "SKIPPED")
_POLL_SECONDS, _PATIENCE_SECONDS = 2, 300
logging.getLogger("urllib3.connectionpool").setLevel(logging.ERROR)


class _UnreachableError(QuantgateError):
    pass


class _NotKubeflowError(Exception):
    pass


class _Client(kfp.Client):
    """KFP's own has no time limits, tries a refused login for 25 seconds, and reads a login page as an empty answer."""

    def get_kfp_healthz(self, sleep_duration: int = 0) -> Any:
        api = self._healthz_api.api_client
        send = type(api).request

        def request(*arguments: Any, **options: Any) -> Any:
            response = send(api, *arguments, **options | {"_request_timeout": _SECONDS})
            if "json" not in response.getheader("content-type", ""):
                raise _NotKubeflowError
            return response

        api.request = request
        return self._healthz_api.healthz_service_get_healthz()


class Kubeflow:
    def __init__(self, connection: Connection) -> None:
        host = connection.host if "://" in connection.host else f"https://{connection.host}"
        self._host = host.rstrip("/")
        if "@" in host:
            raise InputError("The host has a login in it: give a token in QUANTGATE_KFP_TOKEN.")
        # A notebook's own token is for the cluster's API server, and goes to no other host.
        mounted = Path(os.environ.get(KF_PIPELINES_SA_TOKEN_ENV, KF_PIPELINES_SA_TOKEN_PATH)).exists()
        with self._explained():
            service, _, domain = str(urlsplit(host).hostname).partition(".")
            in_cluster = service == "ml-pipeline" and (
                domain.endswith((".svc", ".svc.cluster.local")) or domain in ("", "kubeflow")
            )
            self._client = _Client(
                host=host,
                existing_token=connection.token or None,
                cookies=connection.cookie or None,
                credentials=ServiceAccountTokenVolumeCredentials() if mounted and in_cluster else None,
                ssl_ca_cert=os.environ.get("QUANTGATE_CA_BUNDLE"),
            )
            multi_user = self._client.get_kfp_healthz().multi_user
        self._profile = (connection.profile or self._client.get_user_namespace()) if multi_user else None
        if multi_user and not self._profile:
            raise InputError(f"{self._host} is a multi-user Kubeflow: name your namespace there with --profile.")
        self._account, self._default_account = connection.service_account, None if multi_user else _ACCOUNT

    def submit(self, pipeline: str, parameters: Mapping[str, Any]) -> RemoteExecution:
        name = f"quantgate {parameters.get('verb', pipeline)} {parameters['name']}"
        with self._job(pipeline, parameters) as job:
            run = self._client.run_pipeline(job_name=name, **job)
        url = f"{os.environ.get('KF_PIPELINES_UI_ENDPOINT', self._host).rstrip('/')}/#/runs/details/{run.run_id}"
        return RemoteExecution(self, Journal(parameters["store"], parameters["name"], run.run_id), url)

    def create_recurring(self, name: str, cron: str, parameters: Mapping[str, Any]) -> Any:
        with self._job("retrain", parameters) as job:
            return self._client.create_recurring_run(
                job_name=name, cron_expression=cron, max_concurrency="1", no_catchup=True, **job
            )

    def recurring(self) -> list[Any]:
        found, token = list[Any](), ""
        with self._explained():
            while True:
                page = self._client.list_recurring_runs(page_token=token, page_size=100, namespace=self._profile)
                found += page.recurring_runs or ()
                if not (token := page.next_page_token):
                    return found

    def delete_recurring(self, identifier: str) -> None:
        with self._explained():
            self._client.delete_recurring_run(identifier)

    def get_run(self, identifier: str) -> Any:
        with self._explained():
            return self._client.get_run(identifier)

    def terminate(self, identifier: str) -> None:
        with self._explained():
            self._client.terminate_run(identifier)

    @contextmanager
    def _job(self, pipeline: str, parameters: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
        """`enable_caching` is left alone, since any value would override the steps' own."""
        pods = Pods(Location(parameters["store"]).claim or "")
        deploys = parameters.get("deploy") or pipeline == "release"
        with tempfile.TemporaryDirectory() as work, self._explained():
            kfp.compiler.Compiler().compile(PIPELINES[pipeline](pods), package := f"{work}/pipeline.yaml")
            yield {
                "experiment_id": self._client.create_experiment(_EXPERIMENT, namespace=self._profile).experiment_id,
                "pipeline_package_path": package,
                "params": dict(parameters),
                "service_account": self._account or (self._default_account if deploys else None),
            }

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """The client prints links and warnings of its own."""
        try:
            with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
                yield
        except ApiException as error:
            message = f"status {error.status}" if error.status else str(error.reason).rpartition("\n")[2]
            with suppress(ValueError, KeyError, TypeError):
                message = " ".join(json.loads(error.body)["message"].split())[:300]
            if error.status == 401:
                raise InputError(
                    f"{self._host} does not accept your token, which may have expired: set a new QUANTGATE_KFP_TOKEN."
                ) from None
            if error.status == 403:
                raise InputError(
                    f"{self._host} does not allow that ({message}): check --profile and the token."
                ) from None
            if message == "status 404":
                raise self._not_kubeflow() from None
            kind = _UnreachableError if (error.status or 500) >= 500 else QuantgateError
            raise kind(f"The request to {self._host} failed ({message}).") from None
        except _NotKubeflowError:
            raise self._not_kubeflow() from None
        except (urllib3.exceptions.HTTPError, ValueError) as error:
            cause = str(getattr(error, "reason", error)).rpartition(": ")[2]
            raise _UnreachableError(f"{self._host} cannot be reached ({cause}): check --host.") from None

    def _not_kubeflow(self) -> InputError:
        return InputError(
            f"{self._host} did not answer as Kubeflow Pipelines does: check that it ends in /pipeline behind "
            "Kubeflow's gateway, and that you have a token or cookie for it."
        )


class RemoteExecution:
    def __init__(self, kubeflow: Kubeflow, journal: Journal, url: str) -> None:
        self.url = url
        self._kubeflow, self._journal = kubeflow, journal
        self._state, self._answered = "", time.monotonic()
        self._events: list[Event] = []

    def has_ended(self, within: float) -> bool:
        """A long run may see the API server restart."""
        time.sleep(min(within, _POLL_SECONDS))
        try:
            self._state, self._answered = self._kubeflow.get_run(self._journal.job).state, time.monotonic()
        except _UnreachableError:
            if time.monotonic() - self._answered > _PATIENCE_SECONDS:
                raise
        return self._state in _ENDED

    def events(self) -> list[Event]:
        self._events = self._journal.events()
        return self._events

    def result(self) -> dict[str, Any]:
        if result := result_of(self._events):
            return result
        if self._state == "CANCELED":
            raise QuantgateError(f"The run was cancelled: see {self.url}")
        if not self._events:
            raise QuantgateError(f"The run left nothing in the store: check the Secret quantgate-store, at {self.url}")
        last = self._events[-1].step
        raise QuantgateError(f"The run died in or after its {last} step, perhaps for memory: see {self.url}")

    def cancel(self) -> None:
        self._kubeflow.terminate(self._journal.job)
