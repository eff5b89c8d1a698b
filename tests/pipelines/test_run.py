import json
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from quantgate_components.files import cache_folder
from quantgate_pipelines import Client
from support import needs, tiny
from support.commands import QUANTGATE, quantgate, quantgate_json, serving, wait_for
from support.stages import Stages


def test_the_default_run_releases_one_of_our_recipes_and_refuses_the_stock_one(minilm):
    outcome = minilm.outcome
    report = json.loads(Path(outcome["report"]).with_suffix(".json").read_text())
    results = {candidate["recipe"]: candidate for candidate in report["candidates"]}
    stock = results["onnx-int8-dynamic"]["selection"]["checks"][0]

    assert (outcome["verdict"], outcome["changed"]) == ("pass", True)
    assert outcome["recipe"] in ("onnx-int8", "onnx-int8-rotated")
    assert stock["high"] < 0.99, "it must miss the balanced threshold too"
    assert all(candidate["speed"] for candidate in results.values())
    assert report["digest"] == minilm.digest == Path(outcome["artifact"]).name
    assert minilm.digest in Path(outcome["report"]).read_text()


def test_running_again_builds_nothing_and_adds_no_release(minilm):
    done = quantgate("run", f"https://huggingface.co/{minilm.model}", "--name=minilm", "--store", minilm.store)

    assert [line.split()[0] for line in done.stderr.splitlines()] == ["resolve", "publish"]
    assert "onnx-int8-rotated" in done.stdout
    assert minilm.outcome["report"] in done.stdout
    assert [r["digest"] for r in quantgate_json("history", "minilm", "--store", minilm.store)] == [minilm.digest]


def test_a_refusal_exits_3_with_a_reason_and_no_release_and_is_remembered(tiny_model, tmp_path):
    Stages(tmp_path, tiny_model, store=Client().store, thresholds={"mean_cosine": 1}).publish()

    arguments = ("--name=model", "--recipes=onnx-int8", "--threshold=mean_cosine=1")
    outcome = quantgate_json("run", tiny_model, *arguments, expect=3)

    assert (outcome["verdict"], outcome["artifact"], outcome["changed"]) == ("fail", None, False)
    assert "mean cosine to the source is 0.9" in outcome["reason"]
    assert outcome["reason"] in Path(outcome["report"]).read_text()
    assert quantgate_json("history", outcome["name"]) == []
    assert outcome["reused"]
    assert "no release" in quantgate("serve", outcome["name"], expect=2).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--recipes", "onnx-int4"], "no recipe 'onnx-int4': choose from onnx-int8"),
        (["--name", "My_Model"], "Kubernetes would reject"),
        (["--name", "a" * 49], "up to 48"),
        (["--quality", "best"], "'strict' or 'balanced'"),
        (["--threshold", "speed=1"], "no threshold 'speed'"),
        (["--threshold", "mean_cosine=99.5"], "at most 1"),
        (["--task", "poetry"], "no task 'poetry'"),
        (["--data", "empty.txt"], "empty.txt is empty"),
        (["--data", "absent.txt"], "absent.txt is not a file"),
        (["--revision", "v2"], "has no revisions"),
        (["--store", "empty.txt"], "cannot be written"),
    ],
)
def test_bad_input_exits_2_with_one_sentence_before_any_step(arguments, cause, tiny_model, tmp_path):
    (tmp_path / "empty.txt").touch()
    [line] = quantgate("run", tiny_model, *arguments, expect=2, cwd=tmp_path).stderr.splitlines()
    assert cause in line


def test_a_missing_or_unsuitable_model_exits_2(tmp_path):
    assert "not a folder" in quantgate("run", tmp_path / "absent", expect=2).stderr
    assert "no model.safetensors" in quantgate("run", tmp_path, expect=2).stderr
    assert "not an embedding model" in quantgate("run", needs.hub("openai/whisper-tiny"), expect=2).stderr


def test_a_killed_run_leaves_the_live_release_and_nothing_else_and_the_next_run_succeeds(tiny_run, tmp_path):
    store = Path(tiny_run.plan.request.store).copy(tmp_path / "store")
    # KFP's local runner would rewrite "python3" in a parameter.
    retrained = tiny.save_embedder(tmp_path / "my python3 model", seed=1)
    arguments = [retrained, "--name=model", "--recipes=onnx-int8", "--store", store]
    with subprocess.Popen([QUANTGATE, "run", *arguments], stderr=subprocess.PIPE, text=True) as run:
        next(line for line in run.stderr if line.startswith("download"))
        time.sleep(1)
        steps = psutil.Process(run.pid).children(recursive=True)
        abandoned = Path(steps[0].cmdline()[-1]).parent
        run.kill()

    wait_for(lambda: not any(step.is_running() and step.status() != "zombie" for step in steps), seconds=3)
    with serving("model", "--store", store) as server:
        assert server.http.get("/v1/models/model").json()["digest"] == tiny_run.outcome.digest

    client = Client(store)
    outcome = client.run(retrained, name="model", recipes=["onnx-int8"], reindex=True)

    assert [release.digest for release in client.history("model")] == [tiny_run.outcome.digest, outcome.digest]
    assert abandoned.parent == cache_folder() / "work"
    assert not abandoned.exists()


def test_doctor_reports_the_three_amx_conditions():
    found = quantgate_json("doctor")
    assert found["amx"].keys() == {"in_cpu", "in_onnxruntime", "kernel_permits"}
    assert found["amx"]["in_cpu"] == ("amx_int8" in found["features"])
    assert quantgate("doctor").stdout.count("AMX: ") == 3
