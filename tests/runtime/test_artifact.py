import asyncio
import json
import subprocess
import sys

import pytest

from quantgate_runtime import cpu
from quantgate_runtime.artifact import Artifact
from quantgate_runtime.encoder.embedding import EmbeddingOptions
from quantgate_runtime.errors import InputError, QuantgateError
from quantgate_runtime.limits import Limits
from quantgate_runtime.models import load_checked
from support.commands import quantgate, serving


def edited(artifact, change):
    path = artifact.folder / "quantgate.json"
    manifest = json.loads(path.read_text())
    change(manifest)
    path.write_text(json.dumps(manifest))
    return Artifact.open(artifact.folder)


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("model.onnx.data", lambda content: content[:-100], "should have"),
        ("model.onnx.data", lambda content: content[:-1] + bytes([content[-1] ^ 1]), "has changed"),
        ("quantgate.json", lambda content: content[:500], "is damaged"),
    ],
)
def test_a_damaged_artifact_never_turns_ready_and_the_log_names_the_file(name, damage, cause, artifact):
    path = artifact.folder / name
    path.write_bytes(damage(path.read_bytes()))
    log = quantgate("serve", artifact.folder, "--port=0", expect=2, timeout=60).stderr
    assert str(path) in log
    assert cause in log
    assert "is ready" not in log


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda m: m["settings"]["task"]["text"].update(max_tokens=64), "no passing verdict"),
        (lambda m: m["files"].pop("model.onnx.data"), "no passing verdict"),
        (lambda m: m["verdict"].update(outcome="inconclusive"), "no passing verdict"),
        (lambda m: m["files"].update({"../outside": m["files"]["model.onnx"]}), "is damaged"),
        (lambda m: m.update(format_version=99), "upgrade the runtime"),
    ],
)
def test_a_manifest_needs_a_passing_verdict_for_its_own_files_and_settings(change, cause, artifact):
    with pytest.raises(InputError, match=cause):
        edited(artifact, change)


def test_wrong_answers_stop_the_load(artifact):
    wrong = edited(artifact, lambda m: m["known_answers"][2].update(expected=m["known_answers"][0]["expected"]))
    with pytest.raises(QuantgateError, match="Known answer 3 is off"):
        asyncio.run(load_checked(wrong, Limits()))


@pytest.mark.parametrize(("tuned_on", "batches"), [(cpu.kernel_class(), 8), ("another", 1)])
def test_tuning_applies_only_on_the_kind_of_cpu_it_was_found_on(tuned_on, batches, artifact):
    tuned = edited(artifact, lambda m: m.update(tuning={"batch_tokens": 1}, tuned_on=tuned_on))
    model = asyncio.run(load_checked(tuned, Limits(threads=1)))
    before = model.engine.totals.batches
    asyncio.run(model.embed(["same"] * 8, EmbeddingOptions()))
    model.close()
    assert model.engine.totals.batches - before == batches


def test_a_wrong_folder_says_what_it_holds(artifact, tiny_model, tmp_path):
    (tmp_path / "empty").mkdir()
    for folder, advice in (
        (tmp_path / "empty", "it is empty"),
        (tmp_path, "such as artifact/ inside it"),
        (tiny_model, "`quantgate run` first"),
    ):
        with pytest.raises(InputError, match=advice):
            Artifact.open(folder)


def test_an_artifact_holds_no_path_from_the_machine_that_built_it(artifact, tiny_run):
    graph = (artifact.folder / "model.onnx").read_bytes()
    assert b"site-packages" not in graph
    assert str(tiny_run.work).encode() not in graph


def test_the_last_line_of_a_pods_log_has_the_fix_for_a_wrong_storage_uri(tiny_model, tiny_decoder_run, tmp_path):
    command = (sys.executable, "-m", "quantgate_runtime")
    bare = (tiny_decoder_run.selected / "artifact/model.gguf").copy(tmp_path / "bare.gguf")
    for mounted, fix in (
        (tiny_model, "`quantgate run` first"),
        (tiny_decoder_run.plan.request.store, f"such as model/artifacts/{tiny_decoder_run.outcome.digest}/"),
        (tmp_path, "pass --ungated"),
        (bare, "pass --ungated"),
    ):
        done = subprocess.run([*command, mounted, "--port=0"], capture_output=True, text=True, timeout=60)
        assert (done.returncode, fix in done.stderr.splitlines()[-1]) == (2, True), done.stderr

    with serving(tmp_path, "--ungated", "--name=bare", command=command) as server:
        assert server.http.get("/v1/models/bare").json()["digest"] == "ungated"
