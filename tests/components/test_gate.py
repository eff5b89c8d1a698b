import json

import numpy as np
import pytest

from quantgate_components.data.sources import probes
from quantgate_components.gate import bounds
from quantgate_components.gate.results import Candidate, Score, Speed
from quantgate_components.gate.select import rank
from support.stages import Stages


@pytest.fixture
def stages(tiny_model, tiny_run, tmp_path):
    """A run whose reference and conversion are done, and may be tampered with."""
    fresh = Stages(tmp_path, tiny_model, recipes="onnx-int8,onnx-int8-rotated")
    for name in ("source", "reference", "conversions"):
        getattr(tiny_run, name).copy(getattr(fresh, name))
    return fresh


def disturb(stages, half):
    vectors = dict(np.load(stages.reference / "vectors.npz"))
    vectors[half] += np.random.default_rng(0).normal(0, 0.03, vectors[half].shape).astype(np.float32)
    np.savez(stages.reference / "vectors.npz", **vectors)


def test_the_fastest_wins_and_a_near_tie_goes_to_the_more_accurate():
    def candidate(recipe, cosine, size, speedup):
        score = Score(checks=[bounds.exact("mean_cosine", "Cosine", cosine, 0.99, 1)], worst=[])
        speed = Speed(inputs_per_second=1, speedup=speedup, tuning={})
        return Candidate(recipe=recipe, outcome="pass", size=size, selection=score, speed=speed)

    def order(rough, fine, objective="throughput"):
        return rank([candidate("rough", 0.996, 50, rough), candidate("fine", 0.999, 100, fine)], objective)

    assert order(rough=1, fine=2.0, objective="memory") == ["rough", "fine"]
    assert order(rough=2.2, fine=2.0) == ["rough", "fine"]
    assert order(rough=2.04, fine=2.0) == ["fine", "rough"]


def test_a_wrong_length_limit_is_blamed_on_the_conversion_and_nothing_is_quantized(stages):
    reference = json.loads((stages.reference / "reference.json").read_text())
    reference["settings"]["text"]["max_tokens"] -= 1
    (stages.reference / "reference.json").write_text(json.dumps(reference))
    stages.converted.move(stages.work / "discarded")

    report = stages.select()

    assert report.verdict == "fail"
    assert "before any quantization: the share of texts with the same token ids" in report.reason
    assert not list(stages.work.glob("onnx-*/model"))


def test_a_candidate_that_fails_emits_no_weights_and_is_still_timed(stages):
    disturb(stages, "selection")
    candidate = stages.candidate()
    assert candidate.outcome == "fail"
    assert candidate.speed.speedup > 0
    assert [path.name for path in (stages.work / "onnx-int8").iterdir()] == ["candidate.json"]


def test_passing_on_the_selection_rows_is_not_enough_and_each_candidate_gets_its_turn(stages):
    disturb(stages, "confirmation")

    outcome = stages.publish()

    report = json.loads((stages.selected / "report.json").read_text())
    assert (outcome.verdict, outcome.digest, outcome.changed) == ("fail", None, False)
    for candidate in report["candidates"]:
        assert candidate["selection"]["checks"][0]["outcome"] == "pass"
        assert candidate["confirmation"]["checks"][0]["outcome"] == "fail"


def test_a_crash_is_one_candidates_result_and_the_other_can_still_win(stages):
    ranges = (stages.converted / "ranges.npz").move(stages.work / "ranges.npz")
    crashed = stages.candidate("onnx-int8")
    ranges.move_into(stages.converted)

    report = stages.select()

    assert crashed.outcome == "error"
    assert "ranges.npz" in crashed.problem
    assert (report.verdict, report.recipe) == ("pass", "onnx-int8-rotated")


def test_a_run_that_only_crashed_is_recorded_and_not_reused(stages, tiny_model, tmp_path):
    (stages.converted / "ranges.npz").unlink()
    assert stages.publish().verdict == "error"
    again = Stages(tmp_path / "again", tiny_model, recipes=stages.plan.recipes, store=stages.plan.request.store)
    assert (again.plan.key, again.known) == (stages.plan.key, None)


def test_too_few_rows_are_inconclusive_and_the_users_text_stays_text_in_the_report(tiny_model, tmp_path):
    lines = [f"<script>alert({n})</script> {row.text[:40]!r}" for n, row in enumerate(probes()[:120])]
    (tmp_path / "<b>data.txt").write_text("\n".join(lines))
    stages = Stages(tmp_path, tiny_model, data=str(tmp_path / "<b>data.txt"))

    report = stages.select()

    page = (stages.selected / "report.html").read_text()
    assert report.verdict == "inconclusive"
    assert "more rows of data would settle it" in report.reason
    assert "&lt;script&gt;alert(" in page
    assert "<script" not in page
    assert "<b>data" not in page
