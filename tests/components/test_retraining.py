"""What a retrain takes over, adapters, and the comparison with the live release."""

import asyncio
import io
import json
from contextlib import closing, nullcontext
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers

from quantgate_components.data.rows import Row
from quantgate_components.data.sources import probes
from quantgate_components.deploy.settings import Destination
from quantgate_components.gate import mixing
from quantgate_components.gate.mixing import measure_mixing
from quantgate_components.hub.adapter import check_adapter, locate_adapter
from quantgate_components.hub.snapshot import locate
from quantgate_components.retrain import inherit, wants_deploy
from quantgate_components.store.publish import publish
from quantgate_components.store.records import Deployment
from quantgate_components.store.store import LATEST, Store
from quantgate_components.tasks.generation.labels import score_labels
from quantgate_pipelines import Client
from quantgate_runtime import models
from quantgate_runtime.artifact import Artifact
from quantgate_runtime.errors import InputError, RefusedError
from quantgate_runtime.limits import Limits
from support import tiny
from support.releases import release, selected_copy
from support.stages import Stages


@pytest.fixture
def store(tmp_path):
    return Store.create(str(tmp_path / "store"), "model")


def deployed(store, number, environment="production", **changes):
    """Record one of latest's releases as deployed."""
    where = Deployment(namespace="team", settings={})
    fields = {"number": store.head(environment) + 1, "environment": environment, "deployment": where} | changes
    assert store.append(store.release(LATEST, number).model_copy(update=fields))


@pytest.mark.parametrize(("revision", "inherited"), [("stable", "stable"), ("the commit", "")])
def test_a_retrain_follows_a_branch_leaves_a_commit_and_never_inherits_reindex(
    revision, inherited, store, tiny_run, tmp_path
):
    selected = selected_copy(tiny_run, tmp_path / "selected", store.root)
    report = json.loads((selected / "report.json").read_text())
    revision = revision.replace("the commit", tiny_run.plan.source.revision[:12])
    report["plan"]["request"] |= {"revision": revision, "reindex": True, "force": True, "adapter": "org/lora"}
    report["plan"]["request"]["placement"] = "prefer-amx"
    (selected / "report.json").write_text(json.dumps(report))
    publish(selected)

    parameters = inherit(store, {"data": "/new.csv", "model": ""})

    assert (parameters["revision"], parameters["data"], parameters["adapter"]) == (inherited, "/new.csv", "org/lora")
    assert (parameters["recipes"], parameters["retrains"]) == (["onnx-int8"], 1)
    assert (parameters["placement"], inherit(store, {"deploy": True})["placement"]) == ("prefer-amx", "")
    assert not parameters.keys() & {"reindex", "force", "deploy"}
    assert inherit(store, {"adapter": "none", "model": "org/next"}).items() > {"adapter": "", "revision": ""}.items()


def test_a_retrain_leaves_out_weights_that_were_rolled_back_and_a_run_does_not(store, tiny_run, tiny_model, tmp_path):
    release(tiny_run, store.root, 1)
    release(tiny_run, store.root)
    Client(str(store.root)).rollback("model")
    request = {"store": str(store.root), "quality": "balanced"}

    assert "rolled this model back" in Stages(tmp_path / "a", tiny_model, **request, retrains=3).plan.idle
    assert not Stages(tmp_path / "b", tiny_model, **request).plan.idle


def test_a_retrain_deploys_only_what_the_environment_has_not_had_or_withdrawn(store, tiny_run):
    digests = [release(tiny_run, store.root, variant) for variant in range(2)]
    request = tiny_run.plan.request.model_copy(update={"deploy": Destination(environment="production"), "retrains": 2})
    plan = tiny_run.plan.model_copy(update={"request": request})
    deployed(store, 1)
    assert wants_deploy(store, plan, digests[1], changed=False)
    deployed(store, 2)
    assert not wants_deploy(store, plan, digests[1], changed=False)
    deployed(store, 1, restores=1)
    assert not wants_deploy(store, plan, digests[1], changed=True)


def test_each_environment_guards_its_own_index(store, tiny_run):
    client = Client(str(store.root))
    release(tiny_run, store.root)
    release(tiny_run, store.root, 1, turned=1, reindex=True)
    deployed(store, 1)

    assert client.render("model", env="staging", namespace="team")
    with pytest.raises(RefusedError, match=r"release 1 in production .* pass --reindex"):
        client.render("model", env="production")
    assert client.render("model", env="production", reindex=True)
    with pytest.raises(RefusedError, match="A canary would mix"):
        client.render("model", env="production", reindex=True, mode="knative", canary=10)
    deployed(store, 2)
    with pytest.raises(RefusedError, match="release 2 in production"):
        client.render_rollback("model", "production")


def test_small_changes_that_add_up_need_a_reindex_too(store, tiny_run, monkeypatch):
    monkeypatch.setattr(mixing, "_LEAST_OVERLAP", 0)
    assert all(release(tiny_run, store.root, step, turned=0.15 * step) for step in range(2))
    assert not release(tiny_run, store.root, 2, turned=0.3)
    assert release(tiny_run, store.root, 2, turned=0.3, reindex=True)
    assert release(tiny_run, store.root, 3, turned=0.45)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda vectors, noise: vectors + 0.02 * noise, ""),
        (lambda vectors, noise: vectors + 0.3 * noise, "mean cosine of 0.9"),
        (lambda vectors, noise: vectors[:, :32], "32 dimensions in place of 64"),
        (lambda vectors, noise: 3 * vectors, "3.00 times as long"),
    ],
)
def test_vectors_can_be_mixed_only_if_they_are_close(change, problem):
    vectors, noise = np.random.default_rng(0).normal(size=(2, 256, 64))
    found = measure_mixing(sample(vectors), sample(change(vectors, noise))).problem
    assert problem in found and bool(found) == bool(problem)


def test_a_high_cosine_is_not_enough_where_every_text_is_close_to_every_other():
    vectors, others = 10 + np.random.default_rng(0).normal(size=(2, 256, 64))
    found = measure_mixing(sample(vectors), sample(others))
    assert found.cosine > 0.98
    assert "a mixed index keeps" in found.problem
    assert "not an embedding model" in measure_mixing(sample(vectors), None).problem


def sample(vectors):
    np.savez(buffer := io.BytesIO(), ids=np.arange(len(vectors)), vectors=vectors)
    return buffer.getvalue()


def test_a_model_that_matches_its_source_and_is_worse_on_the_labels_is_refused(store, tiny_run, tiny_model, tmp_path):
    release(tiny_run, store.root)
    # Reading only the first tokens, it cannot find a passage by its end.
    short = tiny_model.copy(tmp_path / "short")
    config = json.loads((short / "tokenizer_config.json").read_text())
    (short / "tokenizer_config.json").write_text(json.dumps(config | {"model_max_length": 20}))
    texts = [row.text for row in probes() if row.kind in ("question", "review", "news")]
    pairs = [{"query": text[-60:], "passage": f"Archive entry follows, {text[-70:]}"} for text in texts]
    (data := tmp_path / "pairs.json").write_text(json.dumps(pairs))

    outcome = Stages(tmp_path / "work", short, store=str(store.root), data=str(data), reindex=True).publish()

    report = store.report(outcome.run)
    assert (outcome.verdict, report.winner.outcome, store.head(LATEST)) == ("fail", "pass", 1)
    assert "clearly worse than release 1 on your labels" in outcome.reason
    assert f"{report.comparison.labelled.live:.4f}" in Path(outcome.report).read_text()


def logprobs(model, tokens):
    with torch.no_grad():
        return model(torch.tensor([tokens])).logits[0, :-1].float().log_softmax(-1)[range(len(tokens) - 1), tokens[1:]]


def test_an_adapter_changes_a_language_model_as_it_changes_the_source(tmp_path):
    base = tiny.save_decoder(tmp_path / "base", dtype=torch.float32)
    source, text = transformers.AutoModelForCausalLM.from_pretrained(base), "The ferry left at dawn with forty people."
    tokens = tiny.trained_tokenizer().encode(text).ids
    before = logprobs(source, tokens)
    adapter = tiny.save_adapter(source, tmp_path / "adapter", ["q_proj", "down_proj"], strength=0.3)
    after = logprobs(source, tokens)

    outcome = Stages(tmp_path / "work", base, adapter=str(adapter), recipes="gguf-q8_0").publish()

    artifact = Artifact.open(Path(outcome.artifact))
    with closing(models.load(artifact.folder, artifact.manifest.settings, {}, Limits())) as model:
        served = torch.tensor(asyncio.run(model.logprobs(text)))
        [score] = asyncio.run(score_labels(model, [Row(text="Hello", reply=text)])).values
        prompt = model.vocabulary.tokenizer.encode("<s>user\nHello</s>\n<s>assistant\n", add_special_tokens=False)
    assert (served - after).abs().mean() < 0.1 * (before - after).abs().mean()
    assert artifact.manifest.source.adapter.model == str(adapter)
    expected = logprobs(source, prompt + tokens[1:-1])[len(prompt) - 1 :].sum() / len(text)
    assert score == pytest.approx(expected.exp().item(), rel=0.02)


def test_an_adapter_for_another_model_is_refused(tmp_path):
    base, twin = (tiny.save_decoder(tmp_path / f"model-{seed}", seed=seed) for seed in range(2))
    adapter = tiny.save_adapter(
        transformers.AutoModelForCausalLM.from_pretrained(base), tmp_path / "lora", ["q_proj"], 1
    )
    with pytest.raises(InputError, match=r"is an adapter for .*model-0, not for .*model-1"):
        Stages(tmp_path / "a", twin, adapter=str(adapter), recipes="gguf-q8_0")
    with pytest.raises(InputError, match="is an adapter: give its base model"):
        locate(str(adapter), "")

    # With its base gone, only its tensors can tell.
    base.rename(tmp_path / "gone")
    for name, shape in (("wider", {"hidden_size": 128}), ("shallower", {"num_hidden_layers": 1})):
        other = tiny.save_decoder(tmp_path / name, **shape)
        with pytest.raises(InputError, match=f"does not fit .*{name}"):
            Stages(tmp_path / f"{name}-work", other, adapter=str(adapter), recipes="gguf-q8_0").write_reference()


@pytest.mark.parametrize(
    ("base", "fits"),
    [
        ("org/Model-1B", True),
        ("mirror/model-1b-unsloth-bnb-4bit", True),
        ("/cache/models--org--Model-1B/snapshots/abc", True),
        ("/training/checkpoint", True),
        ("org/Model-1B-Instruct", False),
        ("/cache/models--org--Other/snapshots/abc", False),
    ],
)
def test_an_adapter_names_a_hub_model_in_several_ways(base, fits, tiny_run, tmp_path):
    (tmp_path / "adapter_model.safetensors").touch()
    (tmp_path / "adapter_config.json").write_text(json.dumps({"peft_type": "LORA", "base_model_name_or_path": base}))
    snapshot = tiny_run.plan.snapshot
    on_hub = snapshot.model_copy(update={"source": snapshot.source.model_copy(update={"model": "org/Model-1B"})})
    with nullcontext() if fits else pytest.raises(InputError, match="is an adapter for"):
        check_adapter(locate_adapter(str(tmp_path)), on_hub)
