"""Real servers on loopback: SeaweedFS for S3, Azurite for Azure, and Prometheus."""

import base64
import json
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from types import SimpleNamespace

import httpx
import trustme

from support import needs
from support.commands import wait_for

BUCKET = "models"


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def certificates(folder):
    """A private CA's certificate, and one for 127.0.0.1 with its key."""
    authority, paths = trustme.CA(key_type=trustme.KeyType.RSA), [folder / f"{n}.pem" for n in ("ca", "cert", "key")]
    issued = authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA)
    for blob, path in zip((authority.cert_pem, issued.cert_chain_pems[0], issued.private_key_pem), paths, strict=True):
        blob.write_to_path(path)
    return paths


@contextmanager
def running(folder, name, *arguments, ready=lambda: True):
    log = folder / f"{name}.log"

    def has_started():
        assert process.poll() is None, log.read_text()[-3000:]
        with suppress(httpx.TransportError):
            return ready()

    with log.open("w") as output:
        command = [needs.program(name), *map(str, arguments)]
        process = subprocess.Popen(command, stdout=output, stderr=output, cwd=folder)
    try:
        wait_for(has_started, 120, every=0.2)
        yield
    finally:
        process.kill()
        process.wait()


@contextmanager
def seaweedfs(folder):
    """It has a key that writes and one that only reads, and listens with and without TLS."""
    ca, certificate, key = certificates(folder)
    kinds = ("master", "volume", "filer", "s3")
    flags = [*(f"{kind}.port{suffix}" for kind in kinds for suffix in ("", ".grpc")), "s3.port.https"]
    ports = dict(zip(flags, free_ports(len(flags)), strict=True))
    rights = {"writer": ["Admin", "Read", "Write", "List"], "reader": ["Read", "List"]}
    identities = [
        {"name": name, "actions": actions, "credentials": [{"accessKey": name, "secretKey": f"{name}-secret"}]}
        for name, actions in rights.items()
    ]
    (folder / "s3.json").write_text(json.dumps({"identities": identities}))
    filer, url = (f"http://127.0.0.1:{ports[flag]}" for flag in ("filer.port", "s3.port"))
    with running(
        *(folder, "weed", "server", "-s3", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"),
        *("-master.telemetry=false", "-s3.port.iceberg=0", "-s3.config=s3.json", "-master.raftHashicorp"),
        *("-master.volumeSizeLimitMB=256", "-volume.max=64", f"-s3.cert.file={certificate}", f"-s3.key.file={key}"),
        *(f"-{flag}={port}" for flag, port in ports.items()),
        ready=lambda: httpx.get(url) and httpx.put(f"{filer}/buckets/{BUCKET}/first", content=b"1").is_success,
    ):
        environment = {
            "AWS_ACCESS_KEY_ID": "writer",
            "AWS_SECRET_ACCESS_KEY": "writer-secret",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_ENDPOINT_URL": url,
        }
        yield SimpleNamespace(url=url, tls=f"https://127.0.0.1:{ports['s3.port.https']}", ca=ca, env=environment)


@contextmanager
def azurite(folder, monkeypatch):
    [port], key = free_ports(1), base64.b64encode(b"a key for tests").decode()
    monkeypatch.setenv("AZURITE_ACCOUNTS", f"account:{key}")
    url = f"http://127.0.0.1:{port}/account"
    options = ("--disableTelemetry", "--skipApiVersionCheck", "--inMemoryPersistence", "--blobPort", port)
    with running(folder, "azurite-blob", *options, ready=lambda: httpx.get(url)):
        create = (
            "import sys; from azure.storage.blob import BlobServiceClient as Client;"
            "Client(sys.argv[1], {'account_name': 'account', 'account_key': sys.argv[2]}).create_container(sys.argv[3])"
        )
        subprocess.run([needs.storage_python(), "-c", create, url, key, BUCKET], check=True)
        monkeypatch.setenv("AZURE_STORAGE_ENDPOINT", url)
        monkeypatch.setenv("AZURE_STORAGE_ACCESS_KEY", key)
        yield f"https://account.blob.core.windows.net/{BUCKET}"


@contextmanager
def prometheus(folder, targets):
    """`targets` maps each address to the labels that the PodMonitor gives it. Yield a function that queries."""
    [port] = free_ports(1)
    static = [{"targets": [address], "labels": labels} for address, labels in targets.items()]
    job = {"job_name": "quantgate", "scrape_interval": "500ms", "static_configs": static}
    (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
    url = f"http://127.0.0.1:{port}"

    def query(expression):
        answer = httpx.post(f"{url}/api/v1/query", data={"query": expression}).json()
        assert answer["status"] == "success", answer
        return [float(series["value"][1]) for series in answer["data"]["result"]]

    listen = f"--web.listen-address=127.0.0.1:{port}"
    with running(folder, "prometheus", listen, ready=lambda: httpx.get(f"{url}/-/ready").is_success):
        yield query
