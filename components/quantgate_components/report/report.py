"""A run's findings, and the sentence that sums them up."""

from collections.abc import Sequence
from datetime import datetime

from quantgate_components.capacity.sizing import Sizing
from quantgate_components.gate.results import Candidate, Comparison, Conversion, Result, Speed
from quantgate_components.plan import Plan
from quantgate_components.request import Request
from quantgate_runtime.artifact import Check
from quantgate_runtime.settings import Frozen

REPORT_JSON, REPORT_HTML = "report.json", "report.html"
SAMPLE = "sample.npz"
ARTIFACT = "artifact"
"""The subfolder of the select step's output that holds the winner."""


_BEST = {
    "throughput": "fastest candidate",
    "latency": "quickest candidate for one client",
    "memory": "smallest candidate",
}


class Machine(Frozen):
    cpu: str
    kernels: str
    cores: int


class Report(Frozen):
    verdict: Result
    reason: str
    recipe: str | None
    digest: str | None
    sizing: Sizing | None = None
    plan: Plan
    conversions: list[Conversion]
    baseline: Speed | None
    candidates: list[Candidate]
    machine: Machine
    libraries: dict[str, str]
    finished: datetime
    comparison: Comparison | None = None

    @property
    def conversion(self) -> Conversion:
        """The baseline for every speed."""
        return self.conversions[0]

    @property
    def winner(self) -> Candidate | None:
        return next((candidate for candidate in self.candidates if candidate.recipe == self.recipe), None)

    def metrics(self) -> dict[str, float]:
        """The figures of the winner, or else of the candidate that came closest."""
        best, comparison = self.winner or max(self.candidates, key=accuracy), self.comparison
        found = {check.metric: check.value for check in _last_checks(best)}
        found |= {"speedup": best.speed.speedup if best.speed else None, "size_mb": best.size and best.size / 1e6}
        if comparison and comparison.labelled:
            found |= {"score": comparison.labelled.new, "live_score": comparison.labelled.live}
        if comparison and comparison.mixing:
            found["cosine_to_live"] = comparison.mixing.cosine
        passed = {"passed": float(self.verdict == "pass")}
        return passed | {name: value for name, value in found.items() if isinstance(value, float)}


def conclude(
    conversion: Conversion, candidates: Sequence[Candidate], winner: str | None, request: Request
) -> tuple[Result, str]:
    quality = request.quality
    if conversion.outcome != "pass":
        problem = _shortfall(next(check for check in conversion.checks if check.outcome != "pass"))
        return "fail", f"The conversion differs from the source before any quantization: {problem}."
    for candidate in candidates:
        if candidate.recipe == winner and candidate.speed and candidate.confirmation:
            headline = candidate.confirmation.checks[0]
            return "pass", (
                f"{winner} is the {_BEST[request.optimize]} that passes the {quality} gate: it runs at "
                f"{candidate.speed.speedup:.1f} times the speed of {conversion.precision}, and its "
                f"{_lower(headline.label)} is {figure(headline.value)}."
            )
    if unsure := [candidate for candidate in candidates if candidate.outcome == "inconclusive"]:
        closest = min(unsure, key=lambda candidate: _more_rows(candidate) or float("inf"))
        more = _more_rows(closest)
        remedy = f"about {more:,} more rows of data would settle it" if more else "more rows are unlikely to help"
        return ("inconclusive", f"{closest.recipe} may be good enough, but {_shortfall(_blocker(closest))}: {remedy}.")
    if scored := [candidate for candidate in candidates if candidate.selection and not candidate.problem]:
        closest = max(scored, key=accuracy)
        which = f"the closest, {closest.recipe}" if len(candidates) > 1 else closest.recipe
        return ("fail", f"No candidate passes the {quality} gate: for {which}, {_shortfall(_blocker(closest))}.")
    broken = all(candidate.outcome == "error" for candidate in candidates)
    return (
        "error" if broken else "fail",
        f"No candidate could be scored. {candidates[0].recipe}: {candidates[0].problem}",
    )


def accuracy(candidate: Candidate) -> float:
    """The headline metric on the selection rows, signed so that more is better."""
    headline = candidate.selection.checks[0] if candidate.selection else None
    if headline is None or headline.value is None:
        return float("-inf")
    return headline.value if headline.higher_is_better else -headline.value


def figure(value: float | None) -> str:
    """Five digits, since a threshold such as 0.99999 needs them."""
    return "not a number" if value is None else f"{value:.5g}"


def _last_checks(candidate: Candidate) -> list[Check]:
    score = candidate.confirmation or candidate.selection
    return score.checks if score else []


def _blocker(candidate: Candidate) -> Check:
    return next(check for check in _last_checks(candidate) if check.outcome == candidate.outcome)


def _more_rows(candidate: Candidate) -> int | None:
    """Rows to add to the data, which is halved."""
    needs = [check.more_rows for check in _last_checks(candidate) if check.outcome == "inconclusive"]
    return None if None in needs else 2 * max(filter(None, needs), default=0)


def _shortfall(check: Check) -> str:
    bar = f"{'at least' if check.higher_is_better else 'at most'} {figure(check.threshold)}"
    if check.outcome == "inconclusive":
        return f"{check.rows:,} rows cannot show that its {_lower(check.label)}, {figure(check.value)}, is {bar}"
    return f"the {_lower(check.label)} is {figure(check.value)} and must be {bar}"


def _lower(label: str) -> str:
    return label[0].lower() + label[1:]
