"""Scores gathered into bands that all groups share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lemmata.audit.group import Floats, Group

_FEW_SCORES = 25
_MOST_CALIBRATION_BANDS = 40
_SKETCH_POINTS = 4000


@dataclass(frozen=True)
class Bands:
    """Band k runs from `edges[k]` up to, but not including, the next edge. The last has no end."""

    edges: Floats
    exact: bool  # each band is a single score

    def flagged(self, group: Group) -> tuple[Floats, Floats]:
        """People with and without the outcome at or above each edge, and then nobody."""
        cuts = np.append(np.searchsorted(group.scores, self.edges), len(group.scores))
        return group.true[cuts], group.false[cuts]

    def counts(self, group: Group) -> tuple[Floats, Floats]:
        """People with and without the outcome in each band."""
        true, false = self.flagged(group)
        return true[:-1] - true[1:], false[:-1] - false[1:]


def even_bands(groups: Sequence[Group], threshold: float, count: int, exact_up_to: int = 0) -> Bands:
    """A band for each score if they are few, or else about `count` equally full ones. None straddles the threshold."""
    scores, masses = map(np.concatenate, zip(*map(_sketch, groups), strict=True))
    distinct, level = np.unique(scores, return_inverse=True)
    if max(len(distinct), *(len(group.scores) for group in groups)) <= max(count, exact_up_to):
        return Bands(distinct, exact=True)
    below = np.bincount(level, masses).cumsum()
    edges = distinct[np.searchsorted(below, np.arange(count) / count * below[-1])]
    flagged = [group.scores[cut] for group in groups if (cut := group.cut(threshold)) < len(group.scores)]
    return Bands(np.union1d(edges, sorted(flagged)[:1]), exact=False)


def calibration_bands(groups: Sequence[Group], threshold: float) -> Bands:
    count = min(round(sum(group.size for group in groups) ** (1 / 3)), _MOST_CALIBRATION_BANDS)
    return even_bands(groups, threshold, max(count, 4), exact_up_to=_FEW_SCORES)


def _sketch(group: Group) -> tuple[Floats, Floats]:
    """A few thousand of the group's scores, and the people from each up to the next."""
    cuts = np.arange(len(group.scores))
    if len(cuts) > _SKETCH_POINTS:
        below = group.size - (group.true + group.false)[:-1]
        cuts = np.unique(np.searchsorted(below, np.linspace(0, below[-1], _SKETCH_POINTS)))
    return group.scores[cuts], -np.diff(group.true[cuts] + group.false[cuts], append=0.0)
