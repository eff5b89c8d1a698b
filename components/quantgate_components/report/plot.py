"""Lay out the plot of quality against speed. The template draws it."""

import math
from dataclasses import dataclass

from quantgate_components.report.report import Report, figure

WIDTH, HEIGHT = 860, 380
LEFT, RIGHT, TOP, BOTTOM = 80, 700, 24, 326
_LABEL_HEIGHT, _LABEL_WIDTH = 16, 160


@dataclass(frozen=True)
class Point:
    name: str
    outcome: str
    x: float
    y: float
    label_y: float


@dataclass(frozen=True)
class Plot:
    title: str
    points: list[Point]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    threshold_y: float
    threshold: str


def lay_out(report: Report) -> Plot | None:
    """The distance from a perfect score is on a log scale, since 0.999 and 0.99 are far apart."""
    measured = [
        (candidate, candidate.speed.speedup, headline, headline.value)
        for candidate in report.candidates
        if candidate.speed and candidate.selection and (headline := candidate.selection.checks[0]).value is not None
    ]
    if not measured:
        return None
    check = measured[0][2]

    def loss(value: float) -> float:
        return max(1 - value if check.higher_is_better else value, 1e-7)

    losses = [math.log10(loss(value)) for value in (check.threshold, *(entry[3] for entry in measured))]
    best, worst = math.floor(min(losses)), math.ceil(max(losses) + 1e-9)
    fastest = math.ceil(max(1, *(entry[1] for entry in measured)) + 0.2)

    def x_of(speedup: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * speedup / fastest, 1)

    def y_of(error: float) -> float:
        # The top is kept for the source, whose error is zero and has no place on a log scale.
        return round(TOP + 44 + (BOTTOM - TOP - 44) * (math.log10(error) - best) / (worst - best), 1)

    points = [Point(report.conversion.precision, "source", x_of(1), TOP + 8, TOP + 8)]
    for candidate, speedup, _, value in sorted(measured, key=lambda entry: loss(entry[3])):
        x, y = x_of(speedup), y_of(loss(value))
        taken = [point.label_y + _LABEL_HEIGHT for point in points if abs(point.x - x) < _LABEL_WIDTH]
        outcome = "winner" if candidate.recipe == report.recipe else candidate.outcome
        points.append(Point(candidate.recipe, outcome, x, y, max([y, *taken])))
    errors = [10.0**power for power in range(best, worst + 1)]
    return Plot(
        title=check.label,
        points=points,
        x_ticks=[(x_of(tick), f"{tick}×") for tick in range(0, fastest + 1, math.ceil(fastest / 8))],  # noqa: RUF001
        y_ticks=[
            (TOP + 8, "1" if check.higher_is_better else "0"),
            *((y_of(error), f"{1 - error if check.higher_is_better else error:.7g}") for error in errors),
        ],
        threshold_y=y_of(loss(check.threshold)),
        threshold=figure(check.threshold),
    )
