"""A stand-in for Kubeflow Pipelines' API server. It holds requests to the upstream spec, and runs pipelines."""

import json
import os
import re
import signal
import subprocess
import sys
import uuid
from contextlib import contextmanager

import jsonschema

from support import needs
from support.commands import wait_for
from support.endpoints import endpoint

TOKEN = "a-made-up-token"
API = "/pipeline/apis/v2beta1/"
EXECUTE = """
import json, sys
from pathlib import Path
from google.protobuf import json_format
from kfp.local import pipeline_orchestrator
from kfp.pipeline_spec import pipeline_spec_pb2
from quantgate_pipelines.runner import init_local

spec, parameters = json.loads(Path("job.json").read_text())
init_local(Path.cwd())
pipeline_orchestrator.run_local_pipeline(json_format.ParseDict(spec, pipeline_spec_pb2.PipelineSpec()), parameters)
"""


class Kubeflow:
    def __init__(self, folder, profile):
        self.folder, self.profile, self.url = folder, profile, ""
        self.experiments, self.runs, self.recurring, self.processes = {}, {}, {}, {}
        self.secrets = {}
        """What the steps find in their environment."""
        self._spec = json.loads(needs.shared("crds/kfp_api_single_file.swagger.json").read_bytes())
        for definition in self._spec["definitions"].values():
            if "properties" in definition:
                definition.setdefault("additionalProperties", False)

    def answer(self, request):
        if not request.path.startswith(API):
            return 200, "<h1>Sign in</h1>"
        if self.profile and request.headers["authorization"] != f"Bearer {TOKEN}":
            return 401, {"message": "Unauthenticated"}
        operation = self._check(request)
        kind, _, rest = request.path.removeprefix(API).partition("/")
        if request.method == "GET" and not rest and kind != "healthz":
            namespace = request.query.get("namespace")
        else:
            namespace = request.body.get("namespace") if kind == "experiments" else self.profile
        if (namespace or None) != self.profile:
            return 403, {"message": f"not authorized in the namespace {namespace}"}
        value = self._do(request.method, kind, rest, request)
        self._validate(value, operation["responses"]["200"]["schema"])
        return 200, value

    def fire(self):
        """Run the one recurring run to its end, as its controller would."""
        [recurring] = self.recurring.values()
        run = self.start({key: recurring[key] for key in ("pipeline_spec", "runtime_config")})
        return self.wait(run["run_id"])

    def wait(self, run):
        wait_for(lambda: self.state(run) != "RUNNING", 600, every=0.1)
        return self.state(run)

    def state(self, run):
        return {None: "RUNNING", 0: "SUCCEEDED", -signal.SIGKILL: "CANCELED"}.get(self.processes[run].poll(), "FAILED")

    def outputs(self, run, task):
        """The artifacts that a step left for the run's page."""
        [path] = (self.folder / run).glob(f"outputs/**/{task}*/executor_output.json")
        return {name: each["artifacts"][0] for name, each in json.loads(path.read_text())["artifacts"].items()}

    def start(self, run):
        run = run | {"run_id": str(uuid.uuid4())}
        spec, parameters = run["pipeline_spec"]["pipeline_spec"], run["runtime_config"]["parameters"]
        # As the driver does. No pod is lost here, and those are the only failures that the steps retry.
        spec = json.loads(json.dumps(spec).replace('"{{$.pipeline_job_uuid}}"', f'"{run["run_id"]}"'))
        for dag in (spec["root"], *spec["components"].values()):
            for task in dag.get("dag", {}).get("tasks", {}).values():
                assert task.pop("retryPolicy", {"policy": "POLICY_ON_ERROR"})["policy"] == "POLICY_ON_ERROR"
        (folder := self.folder / run["run_id"]).mkdir(parents=True)
        (folder / "job.json").write_text(json.dumps([spec, parameters]))
        with (folder / "log").open("w") as log:
            options = {"stdout": log, "stderr": log, "env": os.environ | self.secrets, "start_new_session": True}
            self.processes[run["run_id"]] = subprocess.Popen([sys.executable, "-c", EXECUTE], cwd=folder, **options)
        self.runs[run["run_id"]] = run
        return run

    def stop(self, run):
        if self.state(run) == "RUNNING":
            os.killpg(self.processes[run].pid, signal.SIGKILL)

    def _do(self, method, kind, rest, request):
        body = request.body
        if method == "POST" and kind in ("runs", "recurringruns") and not rest:
            assert body["experiment_id"] in self.experiments
            declared = body["pipeline_spec"]["pipeline_spec"]["root"]["inputDefinitions"]["parameters"]
            required = {name for name, each in declared.items() if not each.get("isOptional")}
            assert required <= body["runtime_config"]["parameters"].keys() <= declared.keys()
        match method, kind, rest.partition(":"):
            case "GET", "healthz", _:
                return {"multi_user": bool(self.profile)}
            case "GET", "experiments", ("", _, _):
                [wanted] = json.loads(request.query["filter"])["predicates"]
                return {
                    "experiments": [e for e in self.experiments.values() if e[wanted["key"]] == wanted["stringValue"]]
                }
            case "POST", "experiments", ("", _, _):
                return self.experiments.setdefault(made := str(uuid.uuid4()), body | {"experiment_id": made})
            case "POST", "runs", ("", _, _):
                return self.start(body)
            case "GET", "runs", (run, "", _):
                return self.runs[run] | {"state": self.state(run)}
            case "POST", "runs", (run, _, "terminate"):
                return self.stop(run) or {}
            case "POST", "recurringruns", ("", _, _):
                assert len(body["trigger"]["cron_schedule"]["cron"].split()) == 6
                return self.recurring.setdefault(made := str(uuid.uuid4()), body | {"recurring_run_id": made})
            case "GET", "recurringruns", ("", _, _):
                # One to a page, so that a client must follow the tokens.
                place, every = int(request.query.get("page_token", 0)), list(self.recurring.values())
                return {
                    "recurringRuns": every[place:][:1],
                    "next_page_token": str(place + 1) * (place + 1 < len(every)),
                }
            case "DELETE", "recurringruns", (recurring, _, _):
                del self.recurring[recurring]
                return {}
        raise AssertionError(f"{method} {request.path} has no stand-in")

    def _check(self, request):
        [operation] = [
            methods[request.method.lower()]
            for path, methods in self._spec["paths"].items()
            if request.method.lower() in methods
            and re.fullmatch(re.sub(r"{.+?}", "[^/:]+", path), request.path.removeprefix("/pipeline"))
        ]
        parameters = operation.get("parameters", ())
        assert request.query.keys() <= {each["name"] for each in parameters if each["in"] == "query"}
        for each in parameters:
            if each["in"] == "body":
                self._validate(request.body, each["schema"])
        return operation

    def _validate(self, value, schema):
        jsonschema.Draft4Validator({"allOf": [schema], "definitions": self._spec["definitions"]}).validate(value)


@contextmanager
def kubeflow(folder, profile=None):
    """With a profile it is multi-user, and wants TOKEN."""
    server = Kubeflow(folder, profile)
    with endpoint(server.answer) as url:
        server.url = f"{url}/pipeline"
        try:
            yield server
        finally:
            for run in server.processes:
                server.stop(run)
