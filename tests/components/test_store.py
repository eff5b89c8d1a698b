from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from quantgate_components.store.publish import publish, publish_known
from quantgate_components.store.store import LATEST, Store
from quantgate_runtime.errors import InputError, QuantgateError
from support.releases import selected_copy
from support.stages import Stages


@pytest.fixture
def store(tmp_path):
    return Store.create(str(tmp_path / "store"), "model")


@pytest.fixture
def selected(tiny_run, tmp_path):
    return lambda variant=0, head=0: selected_copy(
        tiny_run, tmp_path / f"selected-{variant}-{head}", tmp_path / "store", variant, head
    )


def test_publishing_twice_gives_one_release(store, selected):
    folder = selected()
    first, second = publish(folder), publish(folder)
    assert first == second
    assert first.changed
    assert [release.digest for release in store.releases(LATEST)] == [first.digest]
    store.open_artifact(first.digest).verify_files()


def test_a_run_does_not_replace_a_release_made_since_it_began(store, selected):
    newer = publish(selected(variant=1))
    with pytest.raises(QuantgateError, match="Release 1 of model went live during this run"):
        publish(selected(variant=2))
    assert store.live(LATEST).digest == newer.digest
    assert publish(selected(variant=2, head=1)).changed


def test_of_many_publishers_at_once_exactly_one_releases(store, selected):
    with ThreadPoolExecutor(8) as pool:
        attempts = [pool.submit(publish, folder) for folder in [selected(variant) for variant in range(8)]]
    [winner] = [attempt.result() for attempt in attempts if not attempt.exception()]
    assert [release.digest for release in store.releases(LATEST)] == [winner.digest]


def test_bytes_that_the_gate_did_not_measure_are_not_published(store, selected):
    folder = selected()
    with (folder / "artifact/model.onnx.data").open("r+b") as weights:
        weights.write(b"other")
    with pytest.raises(InputError, match=r"model\.onnx\.data has changed"):
        publish(folder)
    assert [path.name for path in Path(store.location("")).iterdir()] == ["store.json"]


def test_a_known_key_puts_its_artifact_back_without_building(store, selected, tiny_model, tmp_path):
    first = publish(selected())
    publish(selected(variant=1, head=1))

    outcome = publish_known(Stages(tmp_path, tiny_model).planned)

    assert (outcome.reused, outcome.changed, outcome.digest) == (True, True, first.digest)
    assert store.head(LATEST) == 3


def test_a_run_is_built_again_if_its_stored_artifact_was_damaged(selected, tiny_model, tmp_path):
    outcome = publish(selected())
    assert Stages(tmp_path, tiny_model).known
    Path(outcome.artifact, "tokenizer.json").write_text("{}")
    assert not Stages(tmp_path, tiny_model).known


@pytest.mark.parametrize(
    "change",
    [
        {"quality": "balanced"},
        {"recipes": "onnx-int8-rotated"},
        {"thresholds": {"mean_cosine": 0.9}},
        {"prompts": {"query": "q: "}},
        {"data": __file__},
        {"calibration": __file__},
    ],
)
def test_whatever_decides_the_outcome_changes_the_key(change, tiny_model, tiny_run, tmp_path):
    assert Stages(tmp_path, tiny_model, requested_by="another").plan.key == tiny_run.plan.key
    assert Stages(tmp_path, tiny_model, **change).plan.key != tiny_run.plan.key
