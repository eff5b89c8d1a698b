"""Compare an artifact that matches its own source with the one that is live."""

import asyncio
import statistics
from contextlib import closing

from scipy.special import stdtrit

from quantgate_components.data.rows import Row
from quantgate_components.gate.bounds import ALPHA
from quantgate_components.gate.mixing import mixing_with
from quantgate_components.gate.results import Comparison, LabelledChange, Standing
from quantgate_components.report.report import Report
from quantgate_components.store.records import Release
from quantgate_components.store.store import Store
from quantgate_components.tasks.detect import TASKS
from quantgate_components.tasks.task import LabelScores
from quantgate_runtime import models
from quantgate_runtime.artifact import Artifact
from quantgate_runtime.errors import InputError
from quantgate_runtime.limits import Limits


def compare(
    store: Store, live: Release, report: Report, artifact: Artifact, sample: bytes | None, rows: list[Row]
) -> Comparison:
    champion, plan = store.report(live.run), report.plan
    labelled, unscored, refusal = None, "", ""
    if rows and champion.plan.task != plan.task:
        unscored = "The live release is for another task."
    elif rows:
        try:
            labelled = _change(_score(store.open_artifact(live.digest), rows), _score(artifact, rows))
            unscored = "" if labelled else "Fewer than two rows can be scored."
        except InputError as error:  # A live artifact that is damaged must not stand in the way of its replacement.
            unscored = str(error)
    mixing, other = mixing_with(store, store.releases(live.environment)[: live.number], sample) or (None, live)
    if labelled and labelled.high < 0 and labelled.live - labelled.new > plan.thresholds["live_drop"]:
        refusal = (
            f"It matches its source, but is clearly worse than release {live.number} on your labels: its score "
            f"({labelled.name}) is {labelled.new:.3f}, against {labelled.live:.3f}."
        )
    elif mixing and mixing.problem and not plan.request.reindex:
        refusal = mixing.refusal(other.number, other.environment)
    return Comparison(
        release=live.number,
        live=_standing(champion),
        new=_standing(report),
        labelled=labelled,
        unscored=unscored,
        mixing=mixing,
        refusal=refusal,
    )


def _score(artifact: Artifact, rows: list[Row]) -> LabelScores:
    async def score() -> LabelScores:
        with closing(await models.load_checked(artifact, Limits(slots=8, cache=4096))) as model:
            return await TASKS[artifact.manifest.settings.task.name].score_labels(model, rows)

    return asyncio.run(score())


def _change(live: LabelScores, new: LabelScores) -> LabelledChange | None:
    """Student's interval, since a bootstrap would need 100 rows before it could refuse even a ruined model."""
    changes = [after - before for before, after in zip(live.values, new.values, strict=True)]
    if (rows := len(changes)) < 2:
        return None
    mean, reach = statistics.fmean(changes), stdtrit(rows - 1, 1 - ALPHA) * statistics.stdev(changes) / rows**0.5
    before, after = statistics.fmean(live.values), statistics.fmean(new.values)
    return LabelledChange(name=new.name, rows=rows, live=before, new=after, low=mean - reach, high=mean + reach)


def _standing(report: Report) -> Standing:
    winner = report.winner
    assert winner and winner.confirmation
    return Standing(
        source=report.plan.source,
        recipe=winner.recipe,
        size=winner.size,
        headline=winner.confirmation.checks[0],
        requests_per_second=report.sizing.requests_per_second if report.sizing else None,
        kernels=f"{report.machine.cores} cores, {report.machine.kernels}",
    )
