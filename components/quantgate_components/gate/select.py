"""The select step: time the candidates that passed, and confirm the fastest on rows it has not seen."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from quantgate_components import files
from quantgate_components.capacity.measure import measure
from quantgate_components.data.rows import LABELLED
from quantgate_components.gate import bounds
from quantgate_components.gate.mixing import write_sample
from quantgate_components.gate.results import CANDIDATE, MODEL, Candidate, Speed
from quantgate_components.gate.timing import NEAR_TIE, Contender, Shelf, Work, time_against
from quantgate_components.plan import PLAN, Plan
from quantgate_components.quantize.convert import load_conversions
from quantgate_components.quantize.formats import format_for
from quantgate_components.report.page import write_report
from quantgate_components.report.report import ARTIFACT, SAMPLE, Machine, Report, accuracy, conclude
from quantgate_components.request import Objective
from quantgate_components.resolve import library_versions
from quantgate_components.tasks.detect import TASKS
from quantgate_components.tasks.task import Judge
from quantgate_runtime import cpu, models
from quantgate_runtime.artifact import MANIFEST, Artifact, KnownAnswer, Manifest, Verdict, describe_files
from quantgate_runtime.encoder.embedding import Embedder
from quantgate_runtime.errors import QuantgateError

_TIMING_SECONDS = 6


def select(planned: Path, reference: Path, converted: Path, built: Sequence[Path], out: Path) -> Report:
    """Write the report to `out`, and the artifact too if a candidate passes."""
    plan = files.load(Plan, planned, PLAN)
    conversions, objective = load_conversions(plan, converted), plan.request.optimize
    loaded = [files.load(Candidate, folder, CANDIDATE) for folder in built]
    folders = {candidate.recipe: folder / MODEL for candidate, folder in zip(loaded, built, strict=True)}
    candidates = {candidate.recipe: candidate for candidate in loaded}
    judge = TASKS[plan.task].open_judge(reference)
    baseline = winner = digest = None
    passing = {
        name: Contender(folders[name], candidate.settings, {})
        for name, candidate in candidates.items()
        if candidate.outcome == "pass" and candidate.settings
    }
    with closing(Shelf(judge)) as shelf, asyncio.Runner() as runner:
        if passing:
            original = Contender.unquantized(converted, conversions[0])
            work = partial(judge.workload, alone=objective == "latency")
            baseline, speeds = runner.run(_time(original, passing, shelf, work))
            for name, speed in speeds.items():
                candidates[name] = candidates[name].model_copy(update={"speed": speed})
            for name in rank([candidates[name] for name in speeds], objective):
                model = shelf.get(folders[name], passing[name].settings, speeds[name].tuning)
                candidates[name] = runner.run(_confirm(candidates[name], model, judge, plan))
                if candidates[name].outcome == "pass":
                    known = runner.run(judge.known_answers(model))
                    winner, digest = name, _seal(plan, candidates[name], known, folders[name], out / ARTIFACT)
                    if isinstance(model, Embedder):
                        runner.run(write_sample(model, out / SAMPLE))
                    break
    ordered = [candidates[name] for name in plan.recipes]
    verdict, reason = conclude(conversions[0], ordered, winner, plan.request)
    report = Report(
        verdict=verdict,
        reason=reason,
        recipe=winner,
        digest=digest,
        sizing=measure(out / ARTIFACT, reference) if winner else None,
        plan=plan,
        conversions=conversions,
        baseline=baseline,
        candidates=ordered,
        machine=Machine(cpu=cpu.model_name(), kernels=cpu.kernel_class(), cores=cpu.usable_cores()),
        libraries=library_versions(plan),
        finished=datetime.now(UTC),
    )
    write_report(report, out)
    files.share(planned / LABELLED, out / LABELLED)
    return report


def rank(candidates: Sequence[Candidate], objective: Objective) -> list[str]:
    """Fastest or smallest first, except that a near-tie goes to the more accurate."""

    def merit(candidate: Candidate) -> float:
        assert candidate.size and candidate.speed
        return 1 / candidate.size if objective == "memory" else candidate.speed.speedup

    left, order = list(candidates), []
    while left:
        tied = [candidate for candidate in left if merit(candidate) >= NEAR_TIE * max(map(merit, left))]
        left.remove(best := max(tied, key=accuracy))
        order.append(best.recipe)
    return order


async def _time(
    original: Contender, passing: Mapping[str, Contender], shelf: Shelf, work: Work
) -> tuple[Speed, dict[str, Speed]]:
    """Return the baseline's speed, and each candidate's with its best tuning."""
    entries = [
        (name, replace(contender, tuning=tuning))
        for name, contender in passing.items()
        for tuning in (format_for(contender.settings).tunings if contender.settings.shares_batches else [{}])
    ]
    baseline, speeds = await time_against(original, [entry for _, entry in entries], shelf, work, _TIMING_SECONDS)
    best = {}
    for name in passing:
        own = [speed for (owner, _), speed in zip(entries, speeds, strict=True) if owner == name]
        best[name] = next(s for s in own if s.speedup >= NEAR_TIE * max(other.speedup for other in own))
    return baseline, best


async def _confirm(candidate: Candidate, model: models.Model, judge: Judge, plan: Plan) -> Candidate:
    try:
        score = await judge.score(model, "confirmation", plan.thresholds)
    except QuantgateError as error:
        return candidate.model_copy(update={"outcome": "fail", "problem": str(error)})
    return candidate.model_copy(update={"confirmation": score, "outcome": bounds.overall(score.checks)})


def _seal(plan: Plan, candidate: Candidate, known: list[KnownAnswer], folder: Path, out: Path) -> str:
    """Put the evidence beside the files, and return the digest."""
    assert candidate.settings and candidate.subject and candidate.confirmation and candidate.speed
    for path in folder.iterdir():
        files.share(path, out / path.name)
    manifest = Manifest(
        source=plan.source,
        recipe=candidate.recipe,
        settings=candidate.settings,
        tensor_types=candidate.tensor_types,
        amx_share=candidate.amx_share,
        ready_made=plan.ready_made[candidate.recipe].origin if candidate.recipe in plan.ready_made else None,
        files=describe_files(out),
        tuning=candidate.speed.tuning,
        tuned_on=cpu.kernel_class(),
        libraries=library_versions(plan),
        verdict=Verdict(
            outcome=bounds.overall(candidate.confirmation.checks),
            quality="custom" if plan.request.thresholds else plan.request.quality,
            subject=candidate.subject,
            checks=candidate.confirmation.checks,
        ),
        known_answers=known,
    )
    files.save(manifest, out, MANIFEST)
    return Artifact.open(out).digest
