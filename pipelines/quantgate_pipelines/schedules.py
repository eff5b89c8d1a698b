"""One recurring Kubeflow run for each model, which retrains it when its source or its data has changed."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, Self

from cronsim import CronSim, CronSimError

from quantgate_runtime.errors import InputError
from quantgate_runtime.settings import Frozen

if TYPE_CHECKING:
    from quantgate_pipelines.kubeflow import Kubeflow

_PREFIX = "quantgate-retrain-"
_SHORT = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}
_VALUE = r"(\d+|[a-z]{3})"
_FIELD = re.compile(rf"((\*|{_VALUE}(-{_VALUE})?)(/\d+)?(,(?!$)|$))+", re.IGNORECASE | re.ASCII)


class Schedule(Frozen):
    name: str
    id: str
    cron: str
    """As Kubeflow has it, with the second first."""
    enabled: bool
    deploys: bool
    webhook: bool

    @classmethod
    def of(cls, recurring: Any) -> Self:
        parameters = recurring.runtime_config.parameters
        return cls(
            name=parameters["name"],
            id=recurring.recurring_run_id,
            cron=recurring.trigger.cron_schedule.cron if recurring.trigger.cron_schedule else "",
            enabled=recurring.status != "DISABLED",
            deploys=bool(parameters.get("deploy")),
            webhook=bool(parameters.get("webhook")),
        )


def kubeflow_cron(cron: str) -> str:
    """Kubeflow would take five fields too, but read the first as the second, and fire sixty times too often."""
    fields = _SHORT.get(cron.strip(), cron).split()
    try:
        if len(fields) != 5 or not all(map(_FIELD.fullmatch, fields)):
            raise CronSimError("it needs a minute, an hour, a day, a month and a weekday")
        parsed = CronSim(" ".join(fields), datetime.now(UTC))
    except CronSimError as error:
        raise InputError(
            f"{cron!r} is not a cron schedule ({str(error).lower()}): give one such as '0 3 * * 1'."
        ) from None
    if "7" in fields[4]:  # Its week ends at 6.
        fields[4] = ",".join(map(str, sorted({day % 7 for day in parsed.weekdays if isinstance(day, int)})))
    return " ".join(["0", *fields])


def list_schedules(kubeflow: Kubeflow, store: str, name: str = "") -> list[Schedule]:
    ours = [
        Schedule.of(each)
        for each in kubeflow.recurring()
        if each.display_name.startswith(_PREFIX) and each.runtime_config.parameters.get("store") == store
    ]
    return sorted((each for each in ours if name in ("", each.name)), key=lambda each: each.name)


def put_schedule(kubeflow: Kubeflow, cron: str, parameters: Mapping[str, Any]) -> Schedule:
    """Kubeflow cannot change a recurring run. The old one goes last, so that a failure never leaves none."""
    earlier = list_schedules(kubeflow, parameters["store"], parameters["name"])
    made = Schedule.of(kubeflow.create_recurring(_PREFIX + parameters["name"], cron, parameters))
    for each in earlier:
        kubeflow.delete_recurring(each.id)
    return made
