"""The decoder graph and its backend, against transformers."""

import json
import math
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch

from quantgate_components.quantize.onnx.calibrate import calibrate, run_decoder
from quantgate_components.quantize.onnx.decoder import export_decoder
from quantgate_components.quantize.onnx.decoder_support import unsupported
from quantgate_components.quantize.recipes import RECIPES
from quantgate_components.tasks.generation.precision import load_as
from quantgate_runtime.errors import InputError
from quantgate_runtime.generation.backend import Chunk
from quantgate_runtime.generation.onnx.backend import OnnxBackend
from quantgate_runtime.generation.onnx.cache import Cache, Geometry
from quantgate_runtime.limits import Limits
from support import tiny
from support.graphs import product_types
from support.stages import Stages

TOKENS = np.random.default_rng(0).integers(3, tiny.VOCABULARY, (4, 700)).tolist()


def errors(folder, expected):
    """Prompts in several chunks, answers beside them, a copied prefix and a cut, each as the source's error."""
    lengths, found = [0] * 4, []

    def run(**counts):
        slots = {int(name[1]): count for name, count in counts.items()}
        chunks = [Chunk(s, lengths[s], TOKENS[texts[s]][lengths[s] :][:n], min(n, 5)) for s, n in slots.items()]
        rows = iter(backend.run(chunks))
        for chunk in chunks:
            lengths[chunk.slot] += len(chunk.tokens)
            for wanted in expected[texts[chunk.slot], : lengths[chunk.slot]][-chunk.outputs :]:
                found.append(np.linalg.norm(next(rows) - wanted) / np.linalg.norm(wanted))

    texts = [0, 1, 2, 0]
    with closing(OnnxBackend(folder, 1024, Limits(slots=4))) as backend:
        run(s0=40)
        run(s2=1)
        run(s0=1, s2=600, s1=3)
        backend.copy(0, 3)
        backend.truncate(2, 100)
        lengths[2:] = 100, lengths[0]
        run(s1=30, s0=1, s3=70, s2=6)
        for _ in range(3):
            run(s0=1, s1=1, s3=1)
        run(s2=1)
    return found


@pytest.mark.parametrize("architecture", tiny.ONNX_DECODERS)
def test_an_architecture_matches_transformers_in_prefill_and_decode_and_quantizes_whole(architecture, tmp_path):
    folder, converted = tiny.save_decoder(tmp_path / "source", architecture), tmp_path / "converted"
    expected = load_as(folder, torch.float32)(torch.tensor(TOKENS)).logits.numpy()
    assert not unsupported(json.loads((folder / "config.json").read_text()))
    (converted / "model").mkdir(parents=True)

    export_decoder(load_as(folder, "auto"), 1024, converted / "model/model.onnx")
    assert max(errors(converted / "model", expected)) < 1e-4

    calibrate(converted, TOKENS[3:], run_decoder)
    RECIPES["onnx-int8"].quantize(converted, tmp_path)
    assert set(product_types(tmp_path)) == {"INT8"}
    assert max(errors(tmp_path, expected)) < 0.08


@pytest.mark.parametrize(
    ("architecture", "config", "reason"),
    [
        ("hybrid", {}, "the architecture lfm2"),
        ("llama", {"hidden_act": "gelu"}, "the activation gelu"),
        ("llama", {"head_dim": 24}, "heads of width 24"),
    ],
)
def test_a_feature_that_the_graph_lacks_leaves_only_gguf_candidates(architecture, config, reason, tmp_path):
    folder = tiny.save_decoder(tmp_path / "model", architecture, **config)
    plan = Stages(tmp_path / "default", folder, recipes="").plan
    assert plan.formats == ["gguf"] and reason in plan.left_out["onnx"]
    with pytest.raises(InputError, match=f"does not implement {reason}"):
        Stages(tmp_path / "asked", folder, recipes="onnx-int8")


def test_the_report_says_why_there_is_no_onnx_candidate(tmp_path):
    folder = tiny.save_decoder(tmp_path / "model", head_dim=24)
    outcome = Stages(tmp_path, folder, recipes="onnx-int8,gguf-q8_0", optimize="latency").publish()
    assert "gguf-q8_0 is the quickest candidate for one client" in outcome.reason
    assert "There is no ONNX candidate: the ONNX graph does not implement heads" in Path(outcome.report).read_text()


def test_the_cache_takes_memory_only_for_what_it_holds():
    def resident():
        return psutil.Process().memory_info().rss - before

    before, geometry = psutil.Process().memory_info().rss, Geometry(tensors=48, heads=32, width=64)
    cache = Cache(geometry, slots=16, context=8192)
    cache.values[:, 3, :, :500], cache.lengths[3] = 1, 500
    cache.copy(3, 4)
    assert math.isclose(resident(), 1000 * geometry.bytes_per_token, rel_tol=0.1)

    cache.truncate(3, 0)
    cache.truncate(4, 250)

    assert math.isclose(resident(), 250 * geometry.bytes_per_token, rel_tol=0.2)
    assert cache.values[:, 4, :, :250].all()
