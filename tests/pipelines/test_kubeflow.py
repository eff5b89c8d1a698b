"""The SDK and the command line with a host: the real kfp.Client, and a server that runs what it is sent."""

import json
import runpy
from pathlib import Path

import pytest
import yaml
from kfp import compiler

from quantgate_components.store.store import Store
from quantgate_pipelines import Client
from quantgate_pipelines.events import Event
from quantgate_pipelines.schedules import kubeflow_cron
from quantgate_pipelines.webhook import message
from quantgate_runtime.errors import InputError, QuantgateError
from support import needs, tiny
from support.commands import quantgate, quantgate_json
from support.endpoints import endpoint
from support.kubeflow import TOKEN, kubeflow
from support.releases import release
from support.servers import free_ports


@pytest.fixture
def host(tmp_path, monkeypatch):
    monkeypatch.setenv("QUANTGATE_KFP_TOKEN", TOKEN)
    with kubeflow(tmp_path / "kubeflow", "search") as server:
        yield server


@pytest.fixture
def client(host, s3, tiny_run):
    release(tiny_run, s3)
    return Client(s3, host=host.url, profile="search")


def test_a_refused_run_ends_red_with_its_report_and_passes_with_reindex(client, host, tmp_path):
    other, steps = tiny.save_embedder(tmp_path / "other", seed=1), []
    (calibration := tmp_path / "my texts.txt").write_text("\n".join(f"text number {number}" for number in range(40)))
    options = {"name": "model", "recipes": ["onnx-int8"], "calibration": calibration}

    run = client.run(other, **options, wait=False, on_event=lambda event: steps.append(event.step))
    [(identifier, sent)] = host.runs.items()
    with pytest.raises(TimeoutError):
        run.wait(0.1)

    assert (run.verdict, run.changed, run.url) == ("fail", False, f"{host.url}/#/runs/details/{identifier}")
    assert "pass --reindex" in run.reason
    assert {"prepare", "reference", "onnx-int8", "publish"} < set(steps)
    assert str(tmp_path) not in json.dumps(sent) and TOKEN not in json.dumps(sent)
    assert host.state(identifier) == "FAILED"
    assert run.reason in (host.folder / identifier / "log").read_text().rpartition("Executing task")[2]
    shown = host.outputs(identifier, "publish")
    assert "A stored index must be rebuilt" in Path(shown["report"]["uri"]).read_text()
    assert shown["metrics"]["metadata"]["passed"] == 0 < 0.99 < shown["metrics"]["metadata"]["mean_cosine"]
    assert host.outputs(identifier, "download")["source"]["metadata"]["model"].startswith(client.store)

    where = ("--host", host.url, "--profile=search", "--store", client.store)
    outcome = quantgate_json("retrain", "model", "--model", other, "--calibration", calibration, "--reindex", *where)

    assert (outcome["changed"], outcome["reused"]) == (True, True)
    assert host.outputs([*host.runs][-1], "publish")["release"]["metadata"]["artifact"] == outcome["artifact"]
    assert [each.digest for each in client.history("model")][1:] == [outcome["digest"]]


def test_bad_input_in_a_step_reaches_the_caller_and_a_run_can_be_cancelled(client, tiny_model):
    with pytest.raises(InputError, match=r"absent\.txt is not a file"):
        client.run(tiny_model, name="model", data=f"{client.store}/absent.txt")

    run = client.run(tiny_model, name="model", wait=False)
    run.cancel()
    with pytest.raises(QuantgateError, match="was cancelled"):
        run.wait()


def test_a_schedule_reads_the_live_parameters_when_it_fires_and_tells_the_webhook(client, host, tiny_model):
    with pytest.raises(InputError, match=f"could not read {tiny_model}"):
        client.schedule("model", cron="0 3 * * *")
    assert not client.retrain("model").changed
    heard = []

    with endpoint(lambda request: (heard.append(request.body) or 200, {})) as webhook:
        client.schedule("model", cron="0 3 * * *", deploy=True)
        made = client.schedule("model", cron="30 4 * * 7", webhook=webhook)
        assert (client.schedules(), made.cron, made.deploys) == ([made], "0 30 4 * * 0", False)
        assert host.fire() == "SUCCEEDED"

        [source] = [
            each for each in client.report("model", heard[0]["run"]).plan.snapshot.files if "safetensors" in each
        ]
        objects = Store(client.store, "model").objects
        objects.delete(next(path for path in objects.sizes("inputs") if path.endswith(source)))
        assert host.fire() == "FAILED"

    assert [each["outcome"] for each in heard] == ["unchanged", "error"]
    assert "has no model.safetensors" in heard[1]["text"]
    assert len(client.history("model")) == 1


def test_schedules_are_listed_by_store_and_removed(client, host, tiny_run, tiny_model):
    elsewhere = Client(f"{client.store}/elsewhere", host=host.url, profile="search")
    release(tiny_run, elsewhere.store)
    for each in (elsewhere, client):
        each.schedule("model", cron="@daily", model="org/model")
    where = ("--host", host.url, "--profile=search", "--store", client.store)

    assert "0 0 * * *" in quantgate("schedule", "--list", *where).stdout
    assert quantgate_json("schedule", "model", "--remove", *where) == []
    assert len(elsewhere.schedules()) == len(host.recurring) == 1
    with pytest.raises(InputError, match="has no schedule"):
        client.unschedule("model")


def test_each_way_of_not_reaching_kubeflow_gets_its_own_sentence(client, host, tmp_path):
    def problem(store=client.store, name="model", **options):
        with pytest.raises(QuantgateError) as caught:
            Client(store, **{"host": host.url, "profile": "search"} | options).retrain(name)
        assert "\n" not in str(caught.value) and TOKEN not in str(caught.value)
        return str(caught.value)

    assert "cannot be reached" in problem(host=f"http://127.0.0.1:{free_ports(1)[0]}")
    assert "may have expired" in problem(token="old")
    assert "ends in /pipeline" in problem(host=host.url.removesuffix("/pipeline"))
    assert "name your namespace" in problem(profile="")
    assert "does not allow that (not authorized" in problem(profile="other")
    assert "nothing named 'absent'" in problem(name="absent")
    with pytest.raises(InputError, match="cannot reach the folder"):
        Client(tmp_path, host=host.url, profile="search").run("org/model")
    assert not host.runs


def test_the_example_pipeline_trains_and_then_gates_in_the_store_that_the_secret_names(host, s3, tiny_model, tmp_path):
    pipeline = runpy.run_path(needs.ROOT / "examples/own_pipeline.py")["train_and_gate"]
    compiler.Compiler().compile(pipeline, str(tmp_path / "own.yaml"))
    host.secrets["QUANTGATE_STORE"] = s3

    spec = {"pipeline_spec": next(yaml.safe_load_all((tmp_path / "own.yaml").read_text()))}
    run = host.start({"pipeline_spec": spec, "runtime_config": {"parameters": {"base": str(tiny_model)}}})

    assert host.wait(run["run_id"]) == "SUCCEEDED", (host.folder / run["run_id"] / "log").read_text()[-3000:]
    [released] = Client(s3).history("helpdesk")
    assert released.source.model.startswith(f"{s3}/helpdesk/inputs/")


@pytest.mark.parametrize(
    "cron", ["", "daily", "0 3 * *", "0 0 3 * * *", "61 * * * *", "0 0 30 2 *", "0 0 L * *", "0 0 * * 1,"]
)
def test_a_bad_cron_is_refused(cron):
    with pytest.raises(InputError, match="is not a cron schedule"):
        kubeflow_cron(cron)


def test_a_cron_gains_its_seconds():
    assert [kubeflow_cron(each) for each in ("*/15 8-18 * jan mon-fri", "0 0 * * 5-7")] == [
        "0 */15 8-18 * jan mon-fri",
        "0 0 0 * * 0,5,6",
    ]


def test_the_webhook_hears_of_releases_refusals_and_deaths_and_markup_stays_text():
    def outcome(*events):
        return message("model", "1", events)["outcome"]

    result = {"verdict": "pass", "changed": True, "deployed": None, "reason": "<!channel>"}
    published = Event("publish", "done", result=result, final=True)
    assert outcome(published) == "released"
    assert outcome(Event("publish", "done", result=result | {"verdict": "inconclusive"}, final=True)) == "refused"
    assert outcome(published, Event("deploy", "failed", status=3)) == "refused"
    assert outcome(Event("convert", "started")) == "error"
    assert "<" not in message("model", "1", [published])["text"]
