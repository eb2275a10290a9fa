"""One group's people, counted by score and outcome."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Group:
    """Cut k flags `scores[k:]`, and so `true[k]` people with the outcome and `false[k]` without.

    The scores are distinct and rise. There is one more cut than there are scores: the last flags nobody.
    """

    name: str
    scores: Floats
    true: Floats
    false: Floats

    @classmethod
    def from_rows(cls, name: str, scores: Floats, outcomes: NDArray[np.bool_], weights: Floats) -> Self:
        distinct, level = np.unique(scores, return_inverse=True)
        true, false = (
            np.append(np.bincount(level, weights * side)[::-1].cumsum()[::-1], 0.0) for side in (outcomes, ~outcomes)
        )
        return cls(name, distinct, true, false)

    @property
    def positives(self) -> float:
        return float(self.true[0])

    @property
    def negatives(self) -> float:
        return float(self.false[0])

    @property
    def size(self) -> float:
        return self.positives + self.negatives

    @property
    def has_both_outcomes(self) -> bool:
        return self.positives > 0 and self.negatives > 0

    def cut(self, threshold: float) -> int:
        return int(np.searchsorted(self.scores, threshold))

    def disincentives(self, cuts: Indices | slice) -> Floats:
        """TPR − FPR, over a common denominator so that equal values tie exactly."""
        return (self.true[cuts] * self.negatives - self.false[cuts] * self.positives) / (
            self.positives * self.negatives
        )
