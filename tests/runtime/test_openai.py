from pathlib import Path

import numpy as np
import openai
import pytest
from sentence_transformers import SentenceTransformer

from quantgate_components.data.samples import long_text
from support import needs
from support.commands import serving
from support.graphs import product_types
from support.stages import cosines

TEXTS = ["The harbour froze in January.", "Wie spät ist es? 🕰️", ""]


@pytest.fixture(params=["/v1", "/openai/v1"])
def client(server, request):
    with openai.OpenAI(base_url=server.url + request.param, api_key="unused", max_retries=0) as made:
        yield made


def test_unseen_text_gets_the_sources_vectors_whoever_shares_its_batch(server, minilm, minilm_source):
    questions, passages = needs.xquad()
    texts = questions[::6] + passages[::4] + needs.xquad("de")[0][::60]

    together = server.embed(texts)

    assert cosines(together, minilm_source.encode(texts)).mean() >= 0.997
    assert cosines(together, [server.embed(text)[0] for text in texts]).min() >= 0.99999
    assert product_types(Path(minilm.outcome["artifact"])) == ["INT8"] * 6 * 6


def test_the_openai_client_gets_the_same_vectors_as_base64_and_as_floats(client, minilm_source):
    default = client.embeddings.create(model="minilm", input=TEXTS)
    floats = client.embeddings.create(model="minilm", input=TEXTS, encoding_format="float")

    vectors = np.float32([item.embedding for item in default.data])
    assert [item.index for item in default.data] == [0, 1, 2]
    assert (vectors == np.float32([item.embedding for item in floats.data])).all()
    assert cosines(vectors, minilm_source.encode(TEXTS)).min() > 0.995
    assert default.usage.prompt_tokens == minilm_source.preprocess(TEXTS)["attention_mask"].sum()


def test_the_model_is_listed_and_a_wrong_name_is_told_the_right_one(client, minilm):
    assert [model.id for model in client.models.list()] == ["minilm"]
    assert client.models.retrieve("minilm").digest == minilm.digest
    assert client.embeddings.create(model=minilm.model, input="by its Hub id").model == "minilm"
    with pytest.raises(openai.NotFoundError, match="ask for"):
        client.embeddings.create(model="text-embedding-3-small", input="hello")


def test_fewer_dimensions_are_the_first_ones_at_unit_length(server):
    [full], [short] = server.embed("hello"), server.embed("hello", dimensions=32)
    np.testing.assert_allclose(short, full[:32] / np.linalg.norm(full[:32]), atol=1e-6)


@pytest.mark.parametrize("filler", ["", " " * 50_000], ids=["plain", "after much white space"])
def test_a_huge_text_is_cut_where_the_source_cuts_it(filler, server, minilm_source):
    response = server.http.post("/v1/embeddings", json={"input": filler + long_text(1_000_000)}).json()
    assert response["usage"]["prompt_tokens"] == 256
    assert [response["data"][0]["embedding"]] == server.embed(long_text(300))
    assert cosines(server.embed(long_text(300)), minilm_source.encode([long_text(300)])) > 0.997


def test_prompts_are_chosen_by_name_or_by_role(artifact, tiny_model):
    source = SentenceTransformer(str(tiny_model), device="cpu")
    choices = {
        None: {},
        "query": {"input_type": "search_query"},
        "document": {"input_type": "passage"},
        "topic": {"prompt_name": "topic"},
    }
    expected = [source.encode("tides", prompt_name=name) for name in choices]
    with serving(artifact.folder) as server:
        served = [server.embed("tides", **fields)[0] for fields in choices.values()]
    assert (np.array(served) @ np.array(expected).T).argmax(axis=1).tolist() == [0, 1, 2, 3]
    assert cosines(served, expected).min() > 0.999


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 400, "Invalid JSON"),
        (b"[]", 400, "object"),
        (b"{}", 400, "input: Field required"),
        (b'{"input": []}', 400, "at least one"),
        (b'{"input": ["a", null]}', 400, "input.1"),
        (b'{"input": "\\ud83d"}', 400, "Invalid JSON"),
        (b'{"input": "\xff"}', 400, "Invalid JSON"),
        (b'{"input": ' + b"[" * 100_000, 400, "Invalid JSON"),
        (b'{"input": [9906, 1917]}', 400, "check_embedding_ctx_length=False"),
        (b'{"input": [[9906, 1917]]}', 400, "check_embedding_ctx_length=False"),
        (b'{"input": "a", "dimensions": 385}', 400, "this model has 384"),
        (b'{"input": "a", "dimensions": 0}', 400, "dimensions"),
        (b'{"input": "a", "encoding_format": "int8"}', 400, "encoding_format"),
        (b'{"input": "a", "prompt_name": "topic"}', 400, "no prompt 'topic'"),
        (b'{"input": "a", "input_type": "image"}', 400, "It has: document, query"),
        (b'{"input": [' + b'"a",' * 2048 + b'"a"]}', 413, "at most 2,048"),
        (b'{"input": "' + b" " * 2_000_000 + b'a"}', 413, "too few tokens"),
        (b" " * (17 << 20), 413, "over 16 MiB"),
    ],
    ids=lambda value: repr(value[:32]) if isinstance(value, bytes) else None,
)
def test_a_bad_request_gets_an_openai_error_that_names_the_cause(body, status, cause, server):
    response = server.http.post("/v1/embeddings", content=body)
    assert response.status_code == status
    assert response.json()["error"]["type"] == "invalid_request_error"
    assert cause in response.json()["error"]["message"]


def test_a_body_of_undeclared_length_is_limited_too(server):
    response = server.http.post("/v1/embeddings", content=(b" " * (1 << 20) for _ in range(17)))
    assert response.status_code == 413
