"""The publish step: record the run, and release its artifact if it passed. It is safe to repeat."""

from datetime import UTC, datetime
from pathlib import Path

from quantgate_components import files
from quantgate_components.deploy.outcome import DeployOutcome
from quantgate_components.gate.results import Result
from quantgate_components.plan import PLAN, Plan
from quantgate_components.report.report import ARTIFACT, REPORT_HTML, REPORT_JSON, Report
from quantgate_components.store.records import RECORD, Release, RunRecord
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


def publish(selected: Path) -> RunOutcome:
    report = files.load(Report, selected, REPORT_JSON)
    plan = report.plan
    store = Store.create(plan.request.store, plan.name)
    digest = None
    if report.verdict == "pass":
        artifact = Artifact.open(selected / ARTIFACT)
        store.put_artifact(artifact)
        digest = artifact.digest
    record = RunRecord(
        run=f"{plan.key}/{plan.run_id}",
        request=plan.request,
        source=plan.snapshot.source,
        verdict=report.verdict,
        reason=report.reason,
        recipe=report.recipe,
        digest=digest,
        sizing=report.sizing,
        settled=report.verdict == "pass" or all(c.outcome != "error" for c in report.candidates),
        started=plan.started,
        finished=report.finished,
    )
    store.put_run(record, selected)
    return _conclude(store, plan, record, reused=False)


def publish_known(planned: Path) -> RunOutcome:
    """Conclude a run from the earlier one that had its key."""
    plan = files.load(Plan, planned, PLAN)
    return _conclude(Store(plan.request.store, plan.name), plan, files.load(RunRecord, planned, RECORD), reused=True)


def _conclude(store: Store, plan: Plan, record: RunRecord, *, reused: bool) -> RunOutcome:
    return RunOutcome(
        name=plan.name,
        verdict=record.verdict,
        reason=record.reason,
        recipe=record.recipe,
        digest=record.digest,
        artifact=record.digest and store.artifact_location(record.digest),
        report=store.location(f"runs/{record.run}/{REPORT_HTML}"),
        changed=_release(store, plan, record),
        reused=reused,
        run=record.run,
    )


def _release(store: Store, plan: Plan, record: RunRecord) -> bool:
    if not (record.digest and record.recipe):
        return False
    release = Release(
        number=plan.head + 1,
        environment=LATEST,
        digest=record.digest,
        recipe=record.recipe,
        source=record.source,
        run=record.run,
        by=plan.request.requested_by,
        at=datetime.now(UTC),
    )
    was_live = plan.head > 0 and store.release(LATEST, plan.head).digest == record.digest
    if not was_live and store.append(release):
        return True
    live = store.live(LATEST)
    if live.digest != record.digest:
        raise QuantgateError(
            f"Release {live.number} of {plan.name} went live during this run, and was left in place: "
            "run again to replace it, which needs no rebuild."
        )
    # This step is being repeated if the live release is this very run's.
    return live.run == f"{plan.key}/{plan.run_id}"
