"""The best that a group's score allows: the upper convex hull of its ROC curve.

A rule here never flags a lower score more often than a higher one, so it is a lottery among thresholds.
A point of the hull is named by its selection rate, which rises strictly along it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import isotonic_regression

from lemmata.audit.group import Floats, Group, Indices


@dataclass(frozen=True)
class Frontier:
    """The hull's corners, from flagging nobody to flagging everyone."""

    group: Group
    cuts: Indices
    selection: Floats
    fpr: Floats
    tpr: Floats
    disincentive: Floats
    ppv: Floats  # from the second corner on
    posterior: Floats  # the outcome rate among the people between one corner and the next; it falls

    @classmethod
    def of(cls, group: Group) -> Self:
        # Pooling neighbouring scores until the outcome rate rises is the same as taking the hull.
        people = -np.diff(group.true + group.false)
        levels = np.flatnonzero(people)  # a weight can be too small to change a running total
        blocks = isotonic_regression(-np.diff(group.true)[levels] / people[levels], weights=people[levels]).blocks
        cuts = np.append(len(people), levels[blocks[-2::-1]])
        true, false = group.true[cuts], group.false[cuts]
        flagged = true + false
        return cls(
            group,
            cuts,
            selection=flagged / group.size,
            fpr=false / group.negatives,
            tpr=true / group.positives,
            disincentive=group.disincentives(cuts),
            ppv=true[1:] / flagged[1:],
            posterior=np.diff(true) / np.diff(flagged),
        )

    @property
    def base_rate(self) -> float:
        return self.group.positives / self.group.size

    def rates(self, selection: Floats) -> tuple[Floats, Floats]:
        """FPR and TPR at these points."""
        return np.interp(selection, self.selection, self.fpr), np.interp(selection, self.selection, self.tpr)

    def at_fpr(self, fpr: Floats) -> Floats:
        # Where corners share an FPR, np.interp takes the last, which has the highest TPR.
        return np.interp(fpr, self.fpr, self.selection)

    def at_fnr(self, fnr: Floats) -> Floats:
        return np.interp(fnr, 1 - self.tpr[::-1], self.selection[::-1])

    def at_disincentive(self, disincentive: Floats, *, flag_more: bool) -> Floats:
        """Each disincentive below the best is reached twice: once by flagging few, and once by flagging many."""
        side = slice(None, None, -1 if flag_more else 1)
        values, selection = self.disincentive[side], self.selection[side]
        rising = int(np.argmax(values)) + 1
        return np.interp(disincentive, values[:rising], selection[:rising])

    def at_ppv(self, ppv: Floats) -> Floats:
        """The point that flags most, for a PPV from the base rate up to the highest."""
        corner = np.searchsorted(-self.ppv, -ppv, side="right")
        reached = self.selection[corner]
        # Past that corner, people with a lower outcome rate use up what its PPV has to spare.
        dilution = ppv - np.append(self.posterior, -np.inf)[corner]
        return np.asarray(reached + reached * (self.ppv[corner - 1] - ppv) / dilution)

    def at_posterior(self, posterior: Floats, *, flag_ties: bool) -> Floats:
        return self.selection[np.searchsorted(-self.posterior, -posterior, side="right" if flag_ties else "left")]
