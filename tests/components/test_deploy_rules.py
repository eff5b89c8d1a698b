"""What a deploy decides without a cluster."""

from contextlib import closing
from http.client import HTTPConnection
from types import SimpleNamespace

import httpx
import pytest

from quantgate_components.capacity.sizing import Sizing
from quantgate_components.deploy.answers import ask_pods
from quantgate_components.deploy.settings import WarmHours
from quantgate_pipelines import Client
from quantgate_runtime.errors import InputError, QuantgateError
from support.commands import serving
from support.releases import release


@pytest.fixture
def client(tiny_run):
    return Client(tiny_run.plan.request.store)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"canary": 10}, "would ignore --canary"),
        ({"canary": 100, "mode": "knative"}, "from 1 to 99"),
        ({"min_replicas": 0, "max_replicas": 3}, "no request could wake"),
        ({"min_replicas": 4, "max_replicas": 3}, "above --max-replicas"),
        ({"warm_hours": "08:00-18:00 UTC"}, "needs Standard mode, and --max-replicas"),
        ({"warm_hours": "08:00-18:00 Mars/Olympus", "max_replicas": 3}, "not a time zone"),
        ({"warm_hours": "mornings", "max_replicas": 3}, "such as 'Mon-Fri"),
        ({"cpus": 0}, "cpus"),
        ({"cpu": 4}, "cpu: Extra inputs"),
        ({"placement": "gpu"}, "'amx' or 'prefer-amx'"),
        ({"image": "a\nkind: Secret"}, "not the name of an image"),
        ({"env": "latest"}, "where runs are released"),
        ({"from_env": "staging"}, "no release in 'staging'"),
    ],
)
def test_settings_that_would_not_work_are_refused(options, cause, client):
    with pytest.raises(InputError, match=cause):
        client.render("model", namespace="team", **options)


def test_warm_hours_become_cron_even_across_a_weekend():
    assert WarmHours.parse("Fri-Mon 8:30-18:00 UTC") == WarmHours(
        "30 8 * * FRI,SAT,SUN,MON", "0 18 * * FRI,SAT,SUN,MON", "UTC"
    )


def test_a_spot_pods_grace_period_outlasts_its_delay(client):
    service, budget = client.render("model", namespace="team", spot=True)
    predictor = service["spec"]["predictor"]
    assert predictor["terminationGracePeriodSeconds"] > predictor["model"]["lifecycle"]["preStop"]["sleep"]["seconds"]
    assert (predictor["minReplicas"], budget["spec"]["maxUnavailable"]) == (2, 1)


def test_memory_and_the_scaling_target_follow_the_cpus():
    sizing = Sizing(cores=2, peak_bytes=1 << 30, bytes_per_core=1 << 28, concurrency=4, slots=16, requests_per_second=1)
    assert [sizing.memory_mib(cpus) for cpus in (2, 8)] == [1792, 3584]
    assert [sizing.target_in_flight(cpus) for cpus in (2, 4, 64)] == [3, 6, 11]


def test_each_rollback_goes_one_further_back_and_skips_what_was_withdrawn(tiny_run, tmp_path):
    first, second, _ = (release(tiny_run, tmp_path, variant) for variant in range(3))
    client = Client(tmp_path)

    assert client.rollback("model").digest == second
    release(tiny_run, tmp_path, 3)
    assert [client.rollback("model").digest for _ in range(2)] == [second, first]
    with pytest.raises(InputError, match="no earlier release"):
        client.rollback("model")
    assert client.rollback("model", to=2).digest == second


def test_a_pod_with_the_right_digest_and_a_wrong_answer_is_wrong(artifact):
    known = artifact.manifest.known_answers
    swapped = [known[0], known[1].model_copy(update={"expected": known[2].expected})]

    with serving(artifact.folder, "--name=model") as server:
        connect = lambda *_: closing(HTTPConnection("127.0.0.1", httpx.URL(server.url).port))  # noqa: E731
        asking = (SimpleNamespace(forward=connect), ["pod"], "model", artifact.digest)
        assert ask_pods(*asking, artifact.manifest)
        with pytest.raises(QuantgateError, match=r"The service was wrong: .* on known answer 2"):
            ask_pods(*asking, artifact.manifest.model_copy(update={"known_answers": swapped}))
