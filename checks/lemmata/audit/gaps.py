"""Verdicts. Every condition is put as a gap that is 0 when the condition holds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from lemmata.audit.intervals import Estimates


class Verdict(StrEnum):
    MET = "met"
    NOT_MET = "not met"
    OPEN = "open"


@dataclass(frozen=True)
class Gap:
    """The largest of some gaps in the sample, and bounds on the largest in the population."""

    value: float | None
    low: float
    high: float
    between: tuple[str, ...] = ()  # the pair with the strongest evidence of a gap, or else with the largest gap

    def verdict(self, tolerance: float) -> Verdict:
        if self.low > tolerance:
            return Verdict.NOT_MET
        return Verdict.MET if self.high <= tolerance else Verdict.OPEN


UNKNOWN = Gap(None, 0.0, 1.0)


def gap(value: float, low: float, high: float, between: tuple[str, ...]) -> Gap:
    """A shortfall below 0 is no gap at all. Rounding keeps float noise from passing for one."""
    value, low, high = (max(0.0, round(float(number), 12)) for number in (value, low, high))
    return Gap(value, low, min(high, max(value, 1.0)), between)


def widest(gaps: Sequence[Gap]) -> Gap:
    """The largest of several gaps whose bounds hold together."""
    known = [each for each in gaps if each.value is not None]
    if not known:
        return UNKNOWN
    clearest = max(known, key=lambda each: (each.low, each.value))
    return replace(clearest, value=max(each.value or 0.0 for each in known), high=max(each.high for each in gaps))


def pairwise_alpha(alpha: float, count: int) -> float:
    """Bonferroni's share of the risk for each pair among `count`."""
    return alpha / max(1, count * (count - 1) // 2)


def largest_excess(names: Sequence[str], left: Estimates, right: Estimates, *, later_only: bool = False) -> Gap:
    """The largest left[i] − right[j] over i ≠ j, or over i < j. Undefined estimates take no part."""
    gaps = []
    for i, name in enumerate(names):
        excess = left.row(i) - right
        compared = ~np.isnan(excess.value)
        compared[0 if later_only else i : i + 1] = False
        if compared.any():
            value, low, high = (np.where(compared, part, -np.inf) for part in (excess.value, excess.low, excess.high))
            j = int(np.argmax(low if low.max() > 0 else value))
            gaps.append(gap(value.max(), low.max(), high.max(), (name, names[j])))
    return widest(gaps)


def largest_difference(names: Sequence[str], rates: Estimates) -> Gap:
    """A group whose rate is undefined could have any rate, so it rules out a finding of equality."""
    found = largest_excess(names, rates, rates)
    return widest([found, UNKNOWN]) if np.isnan(rates.value).any() else found
