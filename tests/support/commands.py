"""Run the installed command, and its server, as a user would."""

import json
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families

QUANTGATE = str(Path(sys.executable).with_name("quantgate"))


def quantgate(*arguments, expect=0, **options):
    done = subprocess.run([QUANTGATE, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == expect, done.stdout + done.stderr
    return done


def quantgate_json(*arguments, **options):
    return json.loads(quantgate(*arguments, "--json", **options).stdout)


def wait_for(condition, seconds=60, every=0.01):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(every)
    return result


@dataclass
class Server:
    process: subprocess.Popen
    log: Path
    url: str
    grpc: str
    http: httpx.Client

    def embed(self, texts, **fields):
        response = self.http.post("/v1/embeddings", json={"input": texts, **fields})
        assert response.status_code == 200, response.text
        return [item["embedding"] for item in response.json()["data"]]

    def samples(self):
        families = text_string_to_metric_families(self.http.get("/metrics").text)
        return [sample for family in families for sample in family.samples]

    def metric(self, name, **labels):
        return sum(s.value for s in self.samples() if s.name == name and labels.items() <= s.labels.items())


@contextmanager
def serving(*arguments, command=(QUANTGATE, "serve"), **options):
    with tempfile.NamedTemporaryFile() as output:
        log = Path(output.name)
        process = subprocess.Popen([*command, *map(str, arguments), "--port=0"], stderr=output, **options)
        try:
            pattern = re.compile(r"ready at http://\S+:(\d+) \(gRPC port (\d+)\)")
            wait_for(lambda: pattern.search(log.read_text()) or process.poll() is not None)
            ports = pattern.search(log.read_text())
            assert ports, log.read_text()
            url = f"http://127.0.0.1:{ports[1]}"
            with httpx.Client(base_url=url, timeout=120) as http:
                yield Server(process, log, url, f"127.0.0.1:{ports[2]}", http)
        finally:
            process.kill()
            process.wait()
