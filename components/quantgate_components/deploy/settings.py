"""How an environment serves its model. Each release records these, and the next deploy starts from them."""

import re
import zoneinfo
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, ValidationError, field_validator, model_validator

from quantgate_components.names import check_environment
from quantgate_runtime.errors import InputError, first_problem
from quantgate_runtime.settings import Frozen

type Placement = Literal["amx", "prefer-amx"]
type ObjectName = Annotated[str, Field(pattern=r"^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?)?$")]

TIMEOUT = 900
"""Seconds to wait for a rollout."""

_DAY = "(?:mon|tue|wed|thu|fri|sat|sun)"
_TIME = r"([01]?\d|2[0-3]):([0-5]\d)"
_HOURS = re.compile(rf"(?:({_DAY}(?:[-,]{_DAY})*) +)?{_TIME}-{_TIME} +(\S+)", re.IGNORECASE)
_WEEK = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")


@dataclass(frozen=True)
class WarmHours:
    start: str
    """In cron's syntax, as is `end`."""
    end: str
    timezone: str

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (found := _HOURS.fullmatch(text.strip())):
            raise ValueError("write the days if any, the hours and a zone, such as 'Mon-Fri 08:00-18:00 Europe/Berlin'")
        days, *clock, zone = found.groups()
        start, end = (int(clock[0]), int(clock[1])), (int(clock[2]), int(clock[3]))
        if start == end or (days and end < start):
            raise ValueError("the hours must end after they start, and on the same day if days are named")
        if zone not in zoneinfo.available_timezones():
            raise ValueError(f"{zone} is not a time zone: give one such as Europe/Berlin or UTC")
        weekdays = ",".join(day for span in days.upper().split(",") for day in _days(span)) if days else "*"
        return cls(f"{start[1]} {start[0]} * * {weekdays}", f"{end[1]} {end[0]} * * {weekdays}", zone)


def _days(span: str) -> list[str]:
    """Spelt out, because cron refuses a range that passes Saturday."""
    first, last = _WEEK.index(span[:3]), _WEEK.index(span[-3:])
    return [_WEEK[(first + step) % 7] for step in range((last - first) % 7 + 1)]


class DeploySettings(Frozen):
    placement: Placement = "amx"
    mode: Literal["standard", "knative"] = "standard"
    cpus: int = Field(4, ge=1, le=1024)
    memory_mib: int = Field(0, ge=0)
    """A floor. The measured need applies if it is higher."""
    min_replicas: int | None = Field(None, ge=0, le=1000)
    max_replicas: int = Field(0, ge=0, le=1000)
    """0 means a fixed number."""
    target: int = Field(0, ge=0)
    """Requests in flight for each replica. 0 means the measured figure."""
    cooldown: int = Field(300, ge=0, le=3600)
    warm_hours: str = ""
    warm_replicas: int = Field(2, ge=1)
    prometheus: str = Field("http://prometheus-operated.monitoring.svc:9090", pattern=r"^https?://[^\s@]+$")
    spot: bool = False
    scale_from_zero: bool = False
    pvc: ObjectName = ""
    service_account: ObjectName = "quantgate-model"
    storage_container: ObjectName = "quantgate"

    @property
    def fewest(self) -> int:
        if self.min_replicas is not None:
            return self.min_replicas
        # One spot replica is an outage at each preemption.
        return min(2, self.max_replicas or 2) if self.spot else 1

    @property
    def most(self) -> int:
        return self.max_replicas or max(1, self.fewest)

    @property
    def uses_keda(self) -> bool:
        return self.mode == "standard" and self.most > self.fewest

    def changed(self, changes: Mapping[str, object]) -> Self:
        try:
            return self.model_validate(self.model_dump() | dict(changes))
        except ValidationError as error:
            raise InputError(f"{first_problem(error)}.") from None

    @field_validator("warm_hours")
    @classmethod
    def _readable_hours(cls, text: str) -> str:
        if text:
            WarmHours.parse(text)
        return text

    @model_validator(mode="after")
    def _can_work(self) -> Self:
        if self.fewest > self.most:
            raise ValueError(f"--min-replicas is {self.fewest}, above --max-replicas at {self.most}")
        if self.fewest == 0 and self.mode == "standard":
            raise ValueError("In Standard mode no request could wake zero replicas: keep one, or use --mode knative")
        if self.warm_hours and not (self.uses_keda and self.warm_replicas <= self.most):
            raise ValueError(
                "--warm-hours needs Standard mode, and --max-replicas above the minimum and at least --warm-replicas"
            )
        return self


class Destination(Frozen):
    """Where to deploy, and what to change there. An empty name asks for the default."""

    namespace: str = ""
    environment: str = ""
    changes: dict[str, JsonValue] = {}
    head: int | None = None
    """The release that must still be live there. By default, the one that is live now."""

    @field_validator("namespace", "environment")
    @classmethod
    def _valid(cls, name: str) -> str:
        return name and check_environment(name)
