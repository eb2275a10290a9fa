"""The notions of fairness: how far today's rule is from each, and how to find the best rule that meets it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lemmata.audit import optima
from lemmata.audit.bands import Bands
from lemmata.audit.gaps import Gap, largest_difference, largest_excess, pairwise_alpha, widest
from lemmata.audit.group import Group
from lemmata.audit.intervals import proportions
from lemmata.audit.rates import rates_today
from lemmata.audit.rules import NoRule, Rule

Measure = Callable[[Sequence[Group], Bands, float, float], Gap]  # from groups, bands, the threshold and alpha


@dataclass(frozen=True)
class Notion:
    key: str
    title: str
    measure: Measure
    optimise: Callable[[optima.Frontiers, optima.Objective], Rule | NoRule]


def _rate_gap(*keys: str) -> Measure:
    def measure(groups: Sequence[Group], _: Bands, threshold: float, alpha: float) -> Gap:
        rates = rates_today(groups, threshold, pairwise_alpha(alpha / len(keys), len(groups)))
        return widest([largest_difference([group.name for group in groups], rates[key]) for key in keys])

    return measure


def _posterior_gap(groups: Sequence[Group], bands: Bands, threshold: float, alpha: float) -> Gap:
    """How far the outcome rate just below the cut in one group exceeds the rate just above it in another."""
    margins = np.zeros((2, 2, len(groups)))  # side of the cut, outcome, group
    flagged = bands.edges >= threshold
    for index, group in enumerate(groups):
        counts = np.array(bands.counts(group))
        occupied = counts.sum(axis=0) > 0
        nearest = np.flatnonzero(occupied & ~flagged)[-1:], np.flatnonzero(occupied & flagged)[:1]
        margins[:, :, index] = [counts[:, band].sum(axis=1) for band in nearest]
    below, above = (proportions(hits, misses, pairwise_alpha(alpha, len(groups))) for hits, misses in margins)
    names = [group.name for group in groups]
    found = largest_excess(names, below, above)
    if bands.exact:
        return found
    # The rate at the cut lies somewhere between those of the bands beside it, so wide bands can hide a gap.
    return replace(found, high=max(found.high, largest_excess(names, above, below).high))


NOTIONS = (
    Notion("selection_rate", "Equal selection rate", _rate_gap("selection_rate"), optima.equal_selection),
    Notion("fpr", "Equal FPR", _rate_gap("fpr"), optima.equal_fpr),
    Notion("fnr", "Equal FNR", _rate_gap("fnr"), optima.equal_fnr),
    Notion("error_rates", "Equal FPR and FNR", _rate_gap("fpr", "fnr"), optima.equal_error_rates),
    Notion("ppv", "Equal PPV", _rate_gap("ppv"), optima.equal_ppv),
    Notion("disincentive", "Equal disincentive", _rate_gap("disincentive"), optima.equal_disincentive),
    Notion("posterior_threshold", "Equal posterior threshold", _posterior_gap, optima.equal_posterior),
)
