"""The shipped queries, against a real Prometheus that scrapes real servers."""

import json
import math
import re
import subprocess
import time

import pytest
import yaml

from quantgate_pipelines import Client
from support import needs
from support.commands import serving
from support.servers import prometheus

MONITORING = needs.ROOT / "manifests/monitoring"
RULES = yaml.safe_load((MONITORING / "rules.yaml").read_text())["spec"]


@pytest.fixture(scope="module")
def query(tiny_run, tiny_decoder_run, tmp_path_factory):
    """Two replicas of an embedding model and one of a language model, after three seconds of load."""
    with (
        serving(tiny_run.outcome.artifact, "--name=model") as first,
        serving(tiny_run.outcome.artifact, "--name=model") as second,
        serving(tiny_decoder_run.outcome.artifact, "--name=chat") as chat,
    ):
        servers = {"first": first, "second": second, "chat": chat}
        targets = {s.url.removeprefix("http://"): {"namespace": "team", "pod": pod} for pod, s in servers.items()}
        with prometheus(tmp_path_factory.mktemp("prometheus"), targets) as ask:
            deadline = time.monotonic() + 60
            while min(ask("count_over_time(quantgate_requests_total[1m])"), default=0) < 6:
                assert time.monotonic() < deadline
                first.embed("a text"), second.embed("a text")
                chat.http.post("/v1/completions", json={"prompt": "A text", "max_tokens": 4}).raise_for_status()
            yield ask


def test_each_of_kedas_queries_gives_one_series(query, tiny_run):
    _, scaler, _ = Client(tiny_run.plan.request.store).render("model", namespace="team", max_replicas=3)
    assert len(scaler["spec"]["triggers"]) == 2
    for trigger in scaler["spec"]["triggers"]:
        [value] = query(trigger["metadata"]["query"])
        assert value > 0


def test_every_dashboard_panel_has_data(query):
    panels = json.loads((MONITORING / "dashboard.json").read_text())["panels"]
    assert len(panels) > 10
    for panel in panels:
        for target in panel["targets"]:
            values = query(re.sub(r"\$(namespace|model)", ".*", target["expr"]).replace("$__rate_interval", "1m"))
            assert values and all(map(math.isfinite, values)), panel["title"]


def test_every_alert_reads_metrics_that_exist_and_a_healthy_service_fires_none(query):
    for rule in RULES["groups"][0]["rules"]:
        assert all(query(name) for name in re.findall(r"\b(?:quantgate|process)_\w+", rule["expr"])), rule["alert"]
        if rule["alert"] not in ("QuantgateNotOnAmx", "QuantgateThrottled"):
            assert not query(rule["expr"]), rule["alert"]


def test_promtool_passes_the_rules_and_sees_errors_fire_an_alert(tmp_path):
    series = 'quantgate_requests_total{{namespace="team",model="search",status="{}"}}'.format
    expected = {
        "exp_labels": {"severity": "critical", "namespace": "team", "model": "search"},
        "exp_annotations": {"summary": "search in team fails over 1% of requests."},
    }
    case = {
        "interval": "1m",
        "input_series": [{"series": series(200), "values": "0+90x20"}, {"series": series(500), "values": "0+10x20"}],
        "alert_rule_test": [{"eval_time": "15m", "alertname": "QuantgateErrors", "exp_alerts": [expected]}],
    }
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump(RULES))
    (tmp_path / "test.yaml").write_text(yaml.safe_dump({"rule_files": ["rules.yaml"], "tests": [case]}))

    for arguments in (("check", "rules", "--lint-fatal", "rules.yaml"), ("test", "rules", "test.yaml")):
        subprocess.run([needs.program("promtool"), *arguments], cwd=tmp_path, check=True)
