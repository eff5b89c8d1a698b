import numpy as np
import pytest
from sentence_transformers import SentenceTransformer

from quantgate_components import files
from quantgate_components.data.samples import long_text
from quantgate_components.data.sources import probes
from quantgate_components.quantize.recipes import RECIPES
from support import needs, tiny
from support.graphs import product_types
from support.stages import Stages, cosines, embed

# Lengths that straddle the sliding windows, and the point where attention goes block by block.
TEXTS = [long_text(words) for words in (*range(1, 40, 2), 70, 72, 130, 300)]


@pytest.fixture(scope="module")
def short_data(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "texts.txt"
    path.write_text("\n".join(row.text for row in probes() if row.kind == "question"))
    return str(path)


def quantized(stages, recipe):
    folder = stages.work / recipe
    files.share(stages.reference / "tokenizer.json", folder / "tokenizer.json")
    RECIPES[recipe].quantize(stages.converted, folder)
    return folder


@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_an_architecture_exports_exactly_and_quantizes_whole(architecture, short_data, tmp_path):
    model = tiny.save_embedder(tmp_path / "model", architecture)
    expected = SentenceTransformer(str(model), device="cpu").encode(TEXTS)
    stages = Stages(tmp_path, model, data=short_data)

    conversion = stages.convert()

    assert conversion.outcome == "pass", conversion.checks
    np.testing.assert_allclose(embed(stages.converted / "model", conversion.settings, TEXTS), expected, atol=1e-4)
    # MPNet adds a position bias to its scores, which the operator cannot do.
    assert (b"q_num_heads" in (stages.converted / "model/model.onnx").read_bytes()) == (architecture != "mpnet")
    products = len(product_types(stages.converted / "model"))
    assert products >= 4 * tiny.LAYERS
    for recipe in ("onnx-int8", "onnx-int8-rotated"):
        folder = quantized(stages, recipe)
        together = embed(folder, conversion.settings, TEXTS)
        assert product_types(folder) == ["INT8"] * products
        assert cosines(together, expected).min() > 0.99
        np.testing.assert_allclose(embed(folder, conversion.settings, TEXTS, alone=True), together, atol=2e-6)
    if architecture == "gemma3":  # It has every kind of node that Optimum might trip on.
        folder = quantized(stages, "onnx-int8-per-channel")
        assert cosines(embed(folder, conversion.settings, TEXTS, alone=True), expected).min() > 0.98


@pytest.mark.parametrize(
    "settings",
    [
        {"include_prompt": False, "default_prompt_name": "query", "truncate_dim": 24},
        {
            "architecture": "qwen3",
            "tokenizer": {"chat_template": "{% for m in messages %}<s>{{ m.role }}\n{{ m.content }}</s>\n{% endfor %}"},
        },
        {"tokenizer": {"truncation_side": "left"}},
    ],
    ids=["prompt left out of pooling", "chat template", "truncated on the left"],
)
def test_the_sources_way_of_reading_text_is_kept(settings, short_data, tmp_path):
    model = tiny.save_embedder(tmp_path / "model", prompts={"query": "Find a passage for: "}, **settings)
    source = SentenceTransformer(str(model), device="cpu")
    stages = Stages(tmp_path, model, data=short_data)
    texts = [*TEXTS, long_text(4000)]

    conversion = stages.convert()

    assert conversion.outcome == "pass", conversion.checks
    for options, encode in (
        ({}, source.encode),
        ({"input_type": "query"}, source.encode_query),
        ({"input_type": "document"}, source.encode_document),
    ):
        served = embed(stages.converted / "model", conversion.settings, texts, **options)
        np.testing.assert_allclose(served, encode(texts), atol=1e-4)


@pytest.mark.parametrize(
    ("model", "language", "prefix"),
    [
        ("intfloat/e5-small-v2", "en", "query: "),
        ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "zh", ""),
    ],
)
def test_a_hub_model_quantizes_whole_and_keeps_its_sources_vectors(model, language, prefix, short_data, tmp_path):
    questions, passages = needs.xquad(language)
    texts = questions[::40] + passages[::48]
    stages = Stages(tmp_path, needs.hub(model), data=short_data)

    conversion = stages.convert()
    folder = quantized(stages, "onnx-int8")

    assert conversion.outcome == "pass", conversion.checks
    assert product_types(folder) == ["INT8"] * 6 * 12
    expected = SentenceTransformer(str(stages.source), device="cpu").encode([prefix + text for text in texts])
    served = embed(folder, conversion.settings, texts, input_type="query")
    assert cosines(served, expected).mean() >= 0.997
    np.testing.assert_allclose(np.linalg.norm(served, axis=1), np.linalg.norm(expected, axis=1), rtol=0.02)
