import json
import os
import pickle
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import torch
from safetensors.torch import load_file

from quantgate_components.hub.client import parse_reference
from quantgate_components.hub.snapshot import locate
from quantgate_runtime.errors import InputError, QuantgateError
from support import needs
from support.commands import quantgate
from support.stages import Stages


@pytest.fixture
def model(tiny_model, tmp_path):
    return tiny_model.copy(tmp_path / "model")


def edit(path, change):
    path.write_text(json.dumps(change(json.loads(path.read_text()))))


@pytest.mark.parametrize(
    ("given", "parsed"),
    [
        ("org/model", ("org/model", "")),
        ("https://huggingface.co/org/model/", ("org/model", "")),
        ("https://hf.co/org/model/tree/v2?library=x", ("org/model", "v2")),
        ("https://huggingface.co/org/model/blob/refs%2Fpr%2F3/config.json", ("org/model", "refs/pr/3")),
        ("https://huggingface.co/gpt2/tree/main", ("gpt2", "main")),
        ("hf://org/model@abc", ("org/model", "abc")),
    ],
)
def test_ids_and_urls_name_a_repository_and_a_revision(given, parsed):
    assert parse_reference(given) == parsed


def test_a_hub_model_is_pinned_to_a_commit_and_only_one_copy_of_its_weights_is_taken():
    snapshot = locate(needs.hub("sentence-transformers/all-MiniLM-L6-v2"), "")
    assert len(snapshot.source.revision) == 40
    assert snapshot.source.license == "apache-2.0"
    assert [name for name, size in snapshot.files.items() if size > 2e6] == ["model.safetensors"]
    assert "1_Pooling/config.json" in snapshot.files


def test_a_folders_revision_follows_its_weights_and_nothing_else(model):
    before = locate(str(model), "").source.revision
    (model / "training.log").write_text("epoch 3")
    assert locate(str(model), "").source.revision == before
    with (model / "model.safetensors").open("ab") as weights:
        weights.write(b"x")
    assert locate(str(model), "").source.revision != before


def test_a_folder_that_changes_during_the_run_is_noticed(model, tmp_path):
    snapshot = locate(str(model), "")
    edit(model / "config.json", lambda config: config | {"hidden_act": "relu"})
    with pytest.raises(QuantgateError, match="changed while"):
        snapshot.download(tmp_path / "out")


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("config.json", lambda c: c | {"model_type": "homemade"}, "does not know .* 'homemade'"),
        ("config.json", lambda c: c | {"auto_map": {"AutoModel": "mine.JinaBertModel"}}, "its own code"),
        ("config.json", lambda c: c | {"quantization_config": {}}, "already quantized"),
        ("config.json", lambda c: [c], "config.json cannot be read"),
        ("modules.json", lambda m: [*m, m[1] | {"type": "sentence_transformers.models.CNN"}], "CNN is not"),
        ("modules.json", lambda m: [*m, m[1] | {"type": "mine.Dense"}], "mine.Dense is not"),
        ("modules.json", lambda m: [m[0], m[1] | {"path": "../other"}], "points outside"),
        ("config_sentence_transformers.json", lambda c: c | {"model_type": "SparseEncoder"}, "SparseEncoder"),
    ],
)
def test_an_unsupported_model_is_refused_by_the_first_step(name, change, cause, model, tmp_path):
    edit(model / name, change)
    with pytest.raises(InputError, match=cause):
        Stages(tmp_path, model)


def test_old_torch_weights_load_and_code_in_them_does_not_run(model, tmp_path):
    class Touch:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save(load_file(model / "model.safetensors"), model / "pytorch_model.bin")
    (model / "model.safetensors").unlink()
    Stages(tmp_path / "plain", model).write_reference()

    (model / "pytorch_model.bin").write_bytes(pickle.dumps(Touch(), protocol=2))
    with pytest.raises(InputError, match="cannot load"):
        Stages(tmp_path / "with-code", model).write_reference()
    assert not (tmp_path / "ran").exists()


def test_a_gated_model_says_what_to_do_and_the_token_goes_only_to_the_endpoint():
    tokens = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            tokens.append(self.headers["authorization"])
            self.send_response(403)
            self.send_header("X-Error-Code", "GatedRepo")
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        settings = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_TOKEN": "hf_made_up"}
        done = quantgate("run", "org/gated", expect=2, env=os.environ | settings)
        hub.shutdown()
    assert "org/gated is gated: accept its terms" in done.stderr
    assert "hf_made_up" not in done.stderr + done.stdout
    assert set(tokens) == {"Bearer hf_made_up"}
