"""Decide a check from a sample: pass only when the 95% bound clears the threshold."""

import math
from collections.abc import Iterable
from typing import Any, SupportsFloat

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, ndtri

from quantgate_runtime.artifact import Check, Outcome

ALPHA = 0.05
# On fewer rows a bootstrap's bounds are too narrow, because the sample has not met the rare bad row.
MIN_BOOTSTRAP_ROWS = 100
_RESAMPLES = 2000
_MOST_ROWS = 1_000_000


def exact(
    metric: str, label: str, value: SupportsFloat, threshold: float, rows: int, *, higher_is_better: bool = True
) -> Check:
    """A requirement on every row, which needs no interval."""
    point = float(value)
    return _check(metric, label, (point, point, point), threshold, rows, higher_is_better)


def rate(metric: str, label: str, hits: NDArray[np.bool], threshold: float) -> Check:
    """A share of rows, with exact binomial (Clopper-Pearson) bounds."""
    rows = len(hits)
    share = float(hits.mean()) if rows else math.nan
    check = _check(metric, label, (share, *_binomial_bounds(share, rows)), threshold, rows, True)
    if check.outcome != "inconclusive":
        return check
    needed = rows
    while needed < _MOST_ROWS:
        needed += max(1, needed // 50)
        low, high = _binomial_bounds(share, needed)
        if not low < threshold <= high:
            return check.model_copy(update={"more_rows": needed - rows})
    return check


def mean(
    metric: str, label: str, values: NDArray[np.floating[Any]], threshold: float, *, higher_is_better: bool = True
) -> Check:
    """A mean of one value for each document, with bootstrap bounds."""
    rows = len(values)
    if not rows or not np.isfinite(values).all():
        return exact(metric, label, math.nan, threshold, rows, higher_is_better=higher_is_better)
    sample = values.astype(np.float64)
    point = float(sample.mean())
    if rows < MIN_BOOTSTRAP_ROWS:
        check = exact(metric, label, point, threshold, rows, higher_is_better=higher_is_better)
        unsure = {"low": None, "high": None, "outcome": "inconclusive", "more_rows": MIN_BOOTSTRAP_ROWS - rows}
        return check.model_copy(update=unsure)
    check = _check(metric, label, (point, *_bootstrap_bounds(sample)), threshold, rows, higher_is_better)
    if check.outcome == "inconclusive" and point != threshold:
        needed = (ndtri(1 - ALPHA) * sample.std(ddof=1) / (point - threshold)) ** 2
        if needed < _MOST_ROWS:
            return check.model_copy(update={"more_rows": max(math.ceil(needed) - rows, rows // 10)})
    return check


def overall(checks: Iterable[Check]) -> Outcome:
    outcomes = {check.outcome for check in checks}
    if not outcomes or "fail" in outcomes:
        return "fail"
    return "inconclusive" if "inconclusive" in outcomes else "pass"


def _binomial_bounds(share: float, rows: int) -> tuple[float, float]:
    hits, misses = share * rows, (1 - share) * rows
    low = betaincinv(hits, misses + 1, ALPHA) if hits else 0
    high = betaincinv(hits + 1, misses, 1 - ALPHA) if misses else 1
    return float(low), float(high)


def _bootstrap_bounds(sample: NDArray[np.float64]) -> tuple[float, float]:
    """Studentized, because errors are skewed, and plain percentiles then pass a bad candidate too often."""
    if not np.ptp(sample):
        return float(sample[0]), float(sample[0])
    resampled = np.random.default_rng(0).choice(sample, (_RESAMPLES, len(sample)))
    spread = sample.std()
    # A resample that missed every unusual row has no spread of its own to divide by.
    pivots = (resampled.mean(axis=1) - sample.mean()) / np.maximum(resampled.std(axis=1), spread / 10)
    low, high = sample.mean() - np.quantile(pivots, [1 - ALPHA, ALPHA]) * spread
    return float(max(low, sample.min())), float(min(high, sample.max()))


def _check(
    metric: str, label: str, estimate: tuple[float, float, float], threshold: float, rows: int, higher: bool
) -> Check:
    finite = all(map(math.isfinite, estimate))
    value, low, high = estimate
    clears, misses = (low >= threshold, high < threshold) if higher else (high <= threshold, low > threshold)
    return Check(
        metric=metric,
        label=label,
        value=value if finite else None,
        low=low if finite else None,
        high=high if finite else None,
        threshold=threshold,
        higher_is_better=higher,
        rows=rows,
        outcome="fail" if misses or not finite else "pass" if clears else "inconclusive",
    )
