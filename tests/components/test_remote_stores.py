import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from quantgate_components.store.location import Location
from quantgate_components.store.publish import publish
from quantgate_components.store.store import LATEST, Store
from quantgate_pipelines import Client
from quantgate_runtime.errors import InputError, QuantgateError
from support.releases import release, selected_copy
from support.servers import azurite, free_ports


@pytest.fixture(params=["s3", "azure", "claim"])
def uri(request, s3, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    if request.param == "azure":
        with azurite(tmp_path, monkeypatch) as container:
            yield f"{container}/team"
    elif request.param == "claim":
        (tmp_path / "claims/shared").mkdir(parents=True)
        monkeypatch.setenv("QUANTGATE_CLAIMS", str(tmp_path / "claims"))
        yield "pvc://shared/team"
    else:
        yield s3


def test_of_many_publishers_one_releases_and_its_artifact_comes_back_whole(uri, tiny_run, tmp_path):
    folders = [selected_copy(tiny_run, tmp_path / f"selected-{variant}", uri, variant) for variant in range(8)]
    with ThreadPoolExecutor(8) as pool:
        attempts = [pool.submit(publish, folder) for folder in folders]

    [winner] = [attempt.result() for attempt in attempts if not attempt.exception()]
    assert sum("went live during this run" in str(attempt.exception()) for attempt in attempts) == 7
    assert [each.digest for each in Client(uri).history("model")] == [winner.digest]
    assert winner.artifact == f"{uri}/model/artifacts/{winner.digest}"
    Client(uri).artifact("model").verify_files()


def test_a_damaged_download_is_fetched_again(s3, tiny_run, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    release(tiny_run, s3)
    (Client(s3).artifact("model").folder / "tokenizer.json").write_text("{}")
    Client(s3).artifact("model").verify_files()


def test_a_private_ca_is_trusted_only_once_it_is_named(s3, s3_server, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", s3_server.tls)
    with pytest.raises(QuantgateError, match="QUANTGATE_CA_BUNDLE"):
        Store.create(s3, "model")
    monkeypatch.setenv("QUANTGATE_CA_BUNDLE", str(s3_server.ca))
    assert Store.create(s3, "model").head(LATEST) == 0


def test_each_failure_of_a_store_names_its_cause(s3, monkeypatch):
    with pytest.raises(InputError, match="has nothing named 'model'"):
        Store(s3, "model")
    with pytest.raises(QuantgateError, match="its bucket does not exist"):
        Store("s3://absent", "model")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(QuantgateError, match="refused the credentials"):
        Store.create(s3, "model")
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_ports(1)[0]}")
    with pytest.raises(QuantgateError, match="cannot be reached"):
        Store(s3, "model")


def test_a_gcs_write_is_conditional_and_a_server_that_ignores_that_is_refused(monkeypatch):
    seen = []

    class AcceptsEverything(BaseHTTPRequestHandler):
        def do_PUT(self):
            self.rfile.read(int(self.headers["content-length"]))
            seen.append((self.path.replace("%2F", "/").replace("%2E", "."), self.headers["x-goog-if-generation-match"]))
            self.send_response(200)
            self.send_header("etag", "1")
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), AcceptsEverything) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("GOOGLE_BASE_URL", f"http://127.0.0.1:{server.server_port}")
        key = '{"private_key": "", "private_key_id": "", "client_email": "", "disable_oauth": true}'
        monkeypatch.setenv("GOOGLE_SERVICE_ACCOUNT_KEY", key)
        with pytest.raises(InputError, match="ignores conditional writes"):
            Store.create("gs://bucket/team", "model")
        server.shutdown()
    assert set(seen) == {("/bucket/team/model/store.json", "0")}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("minio://bucket", "is not a store"),
        ("s3://", "is not a store"),
        ("https://example.com/models", "is not a store"),
        ("s3://key:hunter2@bucket", "has a login"),
        ("s3://bucket/my models", "could misread"),
        ("s3://bucket/../other", "could misread"),
    ],
)
def test_a_uri_that_kserve_could_not_read_is_refused(text, cause):
    with pytest.raises(InputError, match=cause) as raised:
        Location.parse(text)
    assert "hunter2" not in str(raised.value)
