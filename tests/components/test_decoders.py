import asyncio
import json
import tomllib
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM

from quantgate_components import files, room
from quantgate_components.quantize.gguf import converter
from quantgate_components.quantize.gguf.weights import describe
from quantgate_components.quantize.recipes import RECIPES
from quantgate_components.tasks.generation.judge import GenerationJudge, divergence
from quantgate_components.tasks.generation.precision import load_in_fp32
from quantgate_runtime import models
from quantgate_runtime.artifact import Artifact
from quantgate_runtime.errors import InputError, QuantgateError
from quantgate_runtime.generation.options import GenerationOptions
from quantgate_runtime.generation.results import Delivery
from quantgate_runtime.generation.sampler import log_softmax
from quantgate_runtime.limits import Limits
from support import needs, tiny
from support.commands import quantgate
from support.stages import Stages


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize("architecture", tiny.DECODERS)
def test_an_architecture_converts_quantizes_and_reuses_prefixes_correctly(architecture, tmp_path):
    folder = tiny.save_decoder(tmp_path / "model", architecture)
    stages = Stages(tmp_path, folder, recipes="gguf-q4_0")
    conversion = stages.convert()
    assert conversion.outcome == "pass", conversion.checks
    source = load_in_fp32(folder, whole=True)
    chance = np.random.default_rng(0)
    shared = chance.integers(3, tiny.VOCABULARY, 200).tolist()
    options = GenerationOptions(max_tokens=50, temperature=0, ignore_eos=True)

    async def ask(model, wave):
        prompts = [shared[:keep] + chance.integers(3, tiny.VOCABULARY, 20).tolist() for keep in wave]
        answers = await model.complete(await model.prepare(prompts, options), options, Delivery(top_logprobs=0))
        for prompt, answer in zip(prompts, answers, strict=True):
            written = [entry.token for entry in answer.logprobs]
            expected = source(torch.tensor([prompt + written])).logits[0, len(prompt) - 1 : -1].log_softmax(-1)
            found = [entry.value for entry in answer.logprobs]
            np.testing.assert_allclose(found, expected[range(len(written)), written], atol=0.06)
        return [answer.cached for answer in answers]

    waves = ([200, 200, 200], [200], [120], [120], [120], [60, 200, 120, 0, 200], [40], [200])
    # The cache is so small that its cells are used again, and a window's early ones are overwritten.
    limits = Limits(slots=5, context=1024, cache=1280)
    with closing(models.load(stages.converted / "model", conversion.settings, {}, limits)) as model:
        cached = [asyncio.run(ask(model, wave)) for wave in waves]
    assert sorted(cached[0]) == [0, 200, 200]
    assert cached[4] == [120]
    if architecture == "experts":
        importance = np.load(stages.converted / "importance.npz")
        assert importance["blk.0.ffn_down_exps.weight"].reshape(4, 64).std(axis=0).all()
        assert stages.candidate("gguf-q4_0").selection


def test_every_recipe_gives_its_own_type_and_fewer_bits_diverge_more(tmp_path):
    """K-quants need a width of 256."""
    folder = tiny.save_decoder(tmp_path / "model", hidden_size=256, intermediate_size=256, initializer_range=0.05)
    stages = Stages(tmp_path, folder, recipes="gguf-q4_0")
    settings = stages.convert().settings
    judge, divergences = GenerationJudge(stages.reference), {}
    for name in (name for name in RECIPES if name.startswith("gguf")):
        built = tmp_path / name
        files.share(stages.reference / "tokenizer.json", built / "tokenizer.json")
        RECIPES[name].quantize(stages.converted, built)
        assert name.removeprefix("gguf-").removesuffix("_m").removesuffix("_s").upper() in describe(built).types
        with closing(models.load(built, settings, {}, judge.limits)) as model:
            compared = asyncio.run(judge.compare(model, "selection", range(20)))
        divergences[name] = np.mean([each.kl.mean() for each in compared])
    falling = [divergences[f"gguf-{kind}"] for kind in ("q8_0", "q6_k", "q5_k_m", "q4_k_m")]
    assert falling == sorted(falling)
    assert max(divergences.values()) < 0.1


def test_upcasting_a_layer_at_a_time_gives_the_same_logits_and_keeps_the_stored_type(tmp_path):
    folder, ids = tiny.save_decoder(tmp_path / "model", "hybrid"), torch.arange(3, 60)[None]
    layered = load_in_fp32(folder, whole=False)

    logits = layered(ids).logits

    torch.testing.assert_close(logits, AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)(ids).logits)
    assert {weight.dtype for weight in layered.model.layers.parameters()} == {torch.bfloat16}


def test_kl_from_the_likeliest_tokens_is_close_to_the_whole():
    chance = np.random.default_rng(0)
    logits = chance.normal(0, 4, (50, 20000)).astype(np.float32)
    source, served = log_softmax(logits), log_softmax(logits + chance.normal(0, 0.2, logits.shape).astype(np.float32))
    top = np.argsort(-source)[:, :512]
    whole = (np.exp(source) * (source - served)).sum(axis=1).mean()
    kept = divergence(np.take_along_axis(source, top, 1), np.take_along_axis(served, top, 1)).mean()
    assert 0.9 * whole < kept <= whole


def test_the_default_gate_prefers_onnx_passes_q8_0_and_refuses_q4_0_at_either_quality(smollm):
    outcome = smollm.outcomes["onnx"]
    onnx, q8, q4 = json.loads(Path(outcome.report).with_suffix(".json").read_text())["candidates"]
    manifest = Artifact.open(Path(smollm.outcomes["gguf"].artifact)).manifest

    assert (outcome.recipe, q8["outcome"], q4["outcome"]) == ("onnx-int8", "pass", "fail")
    assert onnx["selection"]["checks"][0]["value"] < 1.2 * q8["selection"]["checks"][0]["value"]
    assert q4["selection"]["checks"][0]["low"] > 0.05
    assert (next(iter(manifest.tensor_types)), manifest.amx_share) == ("Q8_0", 1)
    assert {"Q4_0", "Q8_0"} <= q4["tensor_types"].keys()
    assert manifest.tuning.keys() == {"batch_tokens", "repack"}
    page, score = Path(outcome.report).read_text(), q8["selection"]
    assert score["figures"]["Perplexity"] == pytest.approx(score["figures"]["The source's perplexity"], rel=0.02)
    assert "Why is the sea salty?" in page
    assert all("salty" in score["answers"][0][side] for side in ("source", "served"))


def test_ready_made_files_are_gated_like_ours(tiny_decoder_run, tmp_path):
    model, good = tiny_decoder_run.plan.request.model, tiny_decoder_run.selected / "artifact/model.gguf"
    converter.convert(tiny.save_decoder(tmp_path / "other", seed=1), "other", wrong := tmp_path / "other.gguf")
    (cut := tmp_path / "cut.gguf").write_bytes(good.read_bytes()[:-999])
    stages = Stages(tmp_path, model, recipes="gguf-q4_0", gguf=list(map(str, (wrong, cut, good))))

    report = stages.select()

    assert [candidate.outcome for candidate in report.candidates] == ["fail", "fail", "fail", "pass"]
    assert report.candidates[2].problem.startswith(f"{cut} is not a GGUF model")
    assert report.recipe == "gguf-ready-made-3"
    assert "end of 2,000 tokens" in (stages.selected / "report.html").read_text()
    assert Artifact.open(stages.selected / "artifact").manifest.ready_made.model == str(good)


def test_the_importance_matrix_lowers_the_divergence(tiny_decoder_run, tmp_path):
    stages = Stages(tmp_path, tiny_decoder_run.plan.request.model, recipes="gguf-q4_0")
    weighted = stages.candidate("gguf-q4_0").selection.checks[0].value
    importance = dict(np.load(stages.converted / "importance.npz"))
    np.savez(
        stages.converted / "importance.npz", **{name: 1 / (means + 1e-6) ** 4 for name, means in importance.items()}
    )
    assert len(importance) == 7 * tiny.LAYERS + 1
    assert weighted < stages.candidate("gguf-q4_0").selection.checks[0].value


@pytest.mark.parametrize(
    ("change", "metric"),
    [
        (lambda settings, tokenizer: tokenizer["model"]["merges"].pop(0), "token_ids"),
        (lambda settings, tokenizer: tokenizer.update(post_processor=None), "token_ids"),
        (lambda settings, tokenizer: settings["chat_templates"].update(default="<s>" + tiny.CHAT_TEMPLATE), "prompts"),
    ],
    ids=["other merges", "no BOS", "two BOS"],
)
def test_a_tokenizer_or_template_that_differs_from_the_source_fails_the_conversion(
    change, metric, tiny_decoder_run, tmp_path
):
    folder = (tiny_decoder_run.converted / "model").copy(tmp_path / "model")
    judge = GenerationJudge(tiny_decoder_run.reference)
    settings, tokenizer = judge.settings.model_dump(), json.loads((folder / "tokenizer.json").read_text())
    change(settings, tokenizer)
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    changed = models.ModelSettings.model_validate({"format": "gguf", "task": settings})

    with closing(models.load(folder, changed, {}, judge.limits)) as model:
        checks = asyncio.run(judge.check_conversion(model))

    assert next(check.metric for check in checks if check.outcome == "fail") == metric


def test_wrong_log_probabilities_stop_the_load(tiny_decoder_run, tmp_path):
    folder = (tiny_decoder_run.selected / "artifact").copy(tmp_path / "artifact")
    known = json.loads((folder / "quantgate.json").read_text())["known_answers"]
    known[1]["expected"].reverse()
    edit(folder / "quantgate.json", known_answers=known)
    with pytest.raises(QuantgateError, match="Known answer 2 is off"):
        asyncio.run(models.load_checked(Artifact.open(folder), Limits()))


def test_the_templates_end_of_turn_is_an_end_token_even_if_undeclared(tmp_path):
    folder = tiny.save_decoder(tmp_path / "model", template=tiny.CHAT_TEMPLATE.replace("</s>", "<pad>"))
    edit(folder / "generation_config.json", eos_token_id=[2, 7], temperature=0.6, do_sample=True)
    stages = Stages(tmp_path, folder, recipes="gguf-q8_0")
    stages.write_reference()
    settings = GenerationJudge(stages.reference).settings
    assert (settings.end_tokens, settings.sampling.temperature) == ([2, 7, 1], 0.6)


def test_a_broken_template_is_named(tmp_path):
    stages = Stages(tmp_path, tiny.save_decoder(tmp_path / "model", template="{% for %}"), recipes="gguf-q8_0")
    with pytest.raises(InputError, match="chat template is broken"):
        stages.write_reference()


@pytest.mark.parametrize(
    ("config", "request_", "cause"),
    [
        ({"architectures": ["CTRLLMHeadModel"], "model_type": "ctrl"}, {}, "cannot convert .* CTRLLMHeadModel"),
        ({"auto_map": {"AutoModelForCausalLM": "own.OwnForCausalLM"}}, {}, "needs its own code"),
        ({}, {"recipes": "onnx-int8-dynamic"}, "does not suit a model for generation: choose from onnx-int8, gguf"),
        ({}, {"gguf": ["/absent.gguf"]}, "is not a file"),
        ({}, {"gguf": [__file__]}, "is not a GGUF file"),
        ({}, {"gguf": ["a/b:m-00001-of-00002.gguf"]}, "split file"),
    ],
)
def test_what_cannot_work_is_refused_at_the_first_step(config, request_, cause, tiny_decoder_run, tmp_path):
    folder = tiny_decoder_run.source.copy(tmp_path / "model")
    edit(folder / "config.json", **config)
    with pytest.raises(InputError, match=cause):
        Stages(tmp_path, folder, **{"recipes": ""} | request_)


def test_a_model_too_big_for_the_memory_or_disk_is_refused_before_its_weights_are_fetched(monkeypatch, tmp_path):
    model = needs.hub("HuggingFaceTB/SmolLM2-1.7B-Instruct")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    with monkeypatch.context() as small, pytest.raises(InputError, match=r"5\.5 GB of memory .* 4\.0 GB is at hand"):
        small.setattr(room.memory, "limit", lambda: 4_000_000_000)
        Stages(tmp_path, model, recipes="")
    usage = room.shutil.disk_usage(tmp_path)._replace(free=9_000_000_000)
    monkeypatch.setattr(room.shutil, "disk_usage", lambda _: usage)
    with pytest.raises(InputError, match=r"GB of disk .* 9\.0 GB is free"):
        Stages(tmp_path, model, recipes="")
    assert [path.name for path in (tmp_path / "hub").glob("*/snapshots/*/*")] == ["config.json"]


def test_a_hub_gguf_that_is_not_there_exits_2(tiny_decoder_run):
    repo = needs.hub("HuggingFaceTB/SmolLM2-135M-Instruct")
    assert "has no GGUF file" in quantgate("run", tiny_decoder_run.source, f"--gguf={repo}:a.gguf", expect=2).stderr


def test_the_converter_is_the_installed_librarys_and_its_hash_is_checked(monkeypatch, tmp_path):
    project = tomllib.loads((needs.ROOT / "pyproject.toml").read_text())["project"]
    assert f"llama-cpp-python=={converter.VERSION}" in project["dependencies"]
    monkeypatch.setattr(converter, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(converter, "SHA256", "0" * 64)
    with pytest.raises(QuantgateError, match="DO NOT MATCH THE HASHES"):
        converter.converter_folder()
    assert not list(tmp_path.glob("*.tar.gz"))
