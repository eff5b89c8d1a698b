"""The publish step: compare with the live release, record the run, and release what passed. It is safe to repeat."""

import tempfile
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path

from quantgate_components import files
from quantgate_components.data.rows import LABELLED, Rows
from quantgate_components.deploy.outcome import DeployOutcome
from quantgate_components.gate.results import Result
from quantgate_components.plan import PLAN, Plan
from quantgate_components.report.report import ARTIFACT, REPORT_HTML, REPORT_JSON, SAMPLE, Report, conclude
from quantgate_components.store.records import RECORD, Release, RunRecord
from quantgate_components.store.registry import register
from quantgate_components.store.store import LATEST, Store
from quantgate_runtime.artifact import Artifact
from quantgate_runtime.errors import QuantgateError
from quantgate_runtime.settings import Frozen


class RunOutcome(Frozen):
    name: str
    verdict: Result
    reason: str
    recipe: str | None
    digest: str | None
    artifact: str | None
    report: str
    changed: bool
    """Whether a release was added."""
    reused: bool
    run: str
    deployed: DeployOutcome | None = None
    warnings: list[str] = []


def publish(selected: Path) -> RunOutcome:
    report = files.load(Report, selected, REPORT_JSON)
    plan = report.plan
    store = Store.create(plan.request.store, plan.name)
    artifact = Artifact.open(selected / ARTIFACT) if report.verdict == "pass" else None
    if artifact:
        artifact.verify_files()
    with store.holding(artifact.digest) if artifact else nullcontext():
        if artifact:
            store.put_artifact(artifact)
        sample = (selected / SAMPLE).read_bytes() if (selected / SAMPLE).exists() else None
        return _conclude(store, plan, _record(store, report, artifact, sample, selected), reused=False)


def publish_known(planned: Path) -> RunOutcome:
    """Conclude a run from the earlier one that had its key."""
    plan, record = files.load(Plan, planned, PLAN), files.load(RunRecord, planned, RECORD)
    store = Store(plan.request.store, plan.name)
    if not record.digest or record.inputs != plan.inputs or _still_stands(record, plan, _champion(store, plan)):
        return _conclude(store, plan, record, reused=True)
    earlier = store.report(record.run)
    verdict, reason = conclude(earlier.conversion, earlier.candidates, earlier.recipe, plan.request)
    plan = plan.model_copy(update={"recipes": earlier.plan.recipes, "left_out": earlier.plan.left_out})
    fresh = {"plan": plan, "verdict": verdict, "reason": reason, "comparison": None, "finished": datetime.now(UTC)}
    with store.holding(record.digest):
        store.check_artifact(record.digest)
        artifact, sample = store.open_artifact(record.digest), store.sample(record.run)
        record = _record(store, earlier.model_copy(update=fresh), artifact, sample, planned)
        return _conclude(store, plan, record, reused=True)


def _champion(store: Store, plan: Plan) -> Release | None:
    return store.release(LATEST, plan.head) if plan.head else None


def _still_stands(record: RunRecord, plan: Plan, live: Release | None) -> bool:
    """Whether another record would say nothing new: the artifact is live, or was refused against what still is."""
    if not live or record.request.repeatable() != plan.request.repeatable():
        return False
    if record.verdict == "pass":
        return live.digest == record.digest
    return live.digest == record.against and record.request.reindex == plan.request.reindex


def _record(store: Store, report: Report, artifact: Artifact | None, sample: bytes | None, folder: Path) -> RunRecord:
    from quantgate_components.report.page import write_report

    plan, live, against = report.plan, _champion(store, report.plan), None
    if artifact and live and live.digest != artifact.digest:
        from quantgate_components.gate.champion import compare

        comparison = compare(store, live, report, artifact, sample, files.load(Rows, folder, LABELLED).rows)
        refused = {"verdict": "fail", "reason": comparison.refusal} if comparison.refusal else {}
        report, against = report.model_copy(update={"comparison": comparison, **refused}), live.digest
    record = RunRecord(
        run=f"{plan.key}/{plan.run_id}",
        request=plan.request,
        source=plan.source,
        verdict=report.verdict,
        reason=report.reason,
        recipe=report.recipe,
        digest=artifact.digest if artifact else None,
        inputs=plan.inputs,
        against=against,
        sizing=report.sizing,
        settled=bool(artifact) or all(candidate.outcome != "error" for candidate in report.candidates),
        started=plan.started,
        finished=report.finished,
    )
    with tempfile.TemporaryDirectory() as work:
        write_report(report, Path(work))
        if sample:
            Path(work, SAMPLE).write_bytes(sample)
        store.put_run(record, Path(work))
    return record


def _conclude(store: Store, plan: Plan, record: RunRecord, *, reused: bool) -> RunOutcome:
    digest = record.digest if record.verdict == "pass" else None
    return RunOutcome(
        name=plan.name,
        verdict=record.verdict,
        reason=plan.idle or record.reason,
        recipe=digest and record.recipe,
        digest=digest,
        artifact=digest and store.artifact_location(digest),
        report=store.location(f"runs/{record.run}/{REPORT_HTML}"),
        changed=bool(digest) and not plan.idle and _release(store, plan, record),
        reused=reused,
        run=record.run,
        warnings=register(store, LATEST),
    )


def _release(store: Store, plan: Plan, record: RunRecord) -> bool:
    assert record.digest and record.recipe
    release = Release(
        number=plan.head + 1,
        environment=LATEST,
        digest=record.digest,
        recipe=record.recipe,
        source=record.source,
        run=record.run,
        by=plan.request.requested_by,
        at=datetime.now(UTC),
        reindex=plan.request.reindex,
    )
    before = _champion(store, plan)
    if not (before and before.digest == record.digest) and store.append(release):
        return True
    live = store.live(LATEST)
    if live.digest != record.digest:
        raise QuantgateError(
            f"Release {live.number} of {plan.name} went live during this run, and was left in place: "
            "run again to replace it, which needs no rebuild."
        )
    # This step is being repeated if the live release is this very run's.
    return live.run == f"{plan.key}/{plan.run_id}"
