"""The best rule under each notion of fairness.

Both objectives are linear in each group's TPR and FPR. So once the common value of a rate is fixed, each group
goes to a known point of its frontier, and what is left is a search over that one value.
"""

from collections.abc import Callable, Sequence
from enum import StrEnum

import numpy as np

from lemmata.audit.frontier import Frontier
from lemmata.audit.group import Floats, Group
from lemmata.audit.rules import NoRule, Rule, combine, corners_around, lottery

Frontiers = Sequence[Frontier]
Placement = Callable[[Frontier, Floats], Floats]  # the point of a frontier for each common value

_TIE_BREAK = 1e-9
_GRID = 65
_ZOOMS = 6


class Objective(StrEnum):
    ACCURACY = "accuracy"
    DISINCENTIVE = "disincentive"

    def prices(self, group: Group) -> tuple[float, float]:
        """What a unit of TPR gains and a unit of FPR loses. The other objective breaks ties."""
        accuracy, disincentive = (1, _TIE_BREAK) if self is Objective.ACCURACY else (_TIE_BREAK, 1)
        shared = disincentive * group.size
        return accuracy * group.positives + shared, accuracy * group.negatives + shared

    def worth(self, frontier: Frontier, selection: Floats) -> Floats:
        gain, loss = self.prices(frontier.group)
        fpr, tpr = frontier.rates(selection)
        return gain * tpr - loss * fpr


def unconstrained(frontiers: Frontiers, objective: Objective) -> Rule:
    cuts = [int(each.cuts[np.argmax(objective.worth(each, each.selection))]) for each in frontiers]
    return combine([(each.group, lottery(each.group, [(cut, 1.0)])) for each, cut in zip(frontiers, cuts, strict=True)])


def equal_selection(frontiers: Frontiers, objective: Objective) -> Rule:
    return _best(frontiers, objective, lambda _, rate: rate, _union([each.selection for each in frontiers]))


def equal_fpr(frontiers: Frontiers, objective: Objective) -> Rule:
    return _best(frontiers, objective, Frontier.at_fpr, _union([each.fpr for each in frontiers]))


def equal_fnr(frontiers: Frontiers, objective: Objective) -> Rule:
    return _best(frontiers, objective, Frontier.at_fnr, _union([1 - each.tpr for each in frontiers]))


def equal_disincentive(frontiers: Frontiers, objective: Objective) -> Rule:
    def place(frontier: Frontier, disincentive: Floats) -> Floats:
        return frontier.at_disincentive(disincentive, flag_more=frontier.base_rate > 0.5)

    values = _union([each.disincentive for each in frontiers])
    return _best(frontiers, objective, place, values[values <= min(each.disincentive.max() for each in frontiers)])


def equal_posterior(frontiers: Frontiers, objective: Objective) -> Rule:
    def place(frontier: Frontier, posterior: Floats) -> Floats:
        few, many = (frontier.at_posterior(posterior, flag_ties=ties) for ties in (False, True))
        return np.where(objective.worth(frontier, many) > objective.worth(frontier, few), many, few)

    # One half comes first, so that it is the value reported when a range of them gives the same rule.
    return _best(frontiers, objective, place, np.append(0.5, _union([each.posterior for each in frontiers])))


def equal_ppv(frontiers: Frontiers, objective: Objective) -> Rule | NoRule:
    riskiest = max(frontiers, key=lambda each: each.base_rate)
    vaguest = min(frontiers, key=lambda each: each.ppv[0])
    lowest, highest = riskiest.ppv[-1], vaguest.ppv[0]
    ceiling = f"In {vaguest.group.name} no rule has a PPV above {highest:.1%}"
    if lowest > highest:
        return NoRule(
            f"{ceiling}. In {riskiest.group.name} flagging everyone gives {lowest:.1%}, "
            "and only a rule that is worse than chance gives less."
        )
    if objective is Objective.ACCURACY and highest < 0.5:
        return NoRule(
            f"{ceiling}, so at equal PPV most flags are wrong. Flagging fewer people is then always more accurate, "
            "and flagging nobody leaves PPV undefined."
        )
    # The objective curves between corners, so its peak need not be at one.
    corners = _union([np.clip(each.ppv, lowest, highest) for each in frontiers])
    values = np.unique(np.append(np.linspace(corners[:-1], corners[1:], _GRID), corners))
    for _ in range(_ZOOMS):
        peak = _peak(frontiers, objective, Frontier.at_ppv, values)
        around = np.linspace(values[max(peak - 1, 0)], values[min(peak + 1, len(values) - 1)], _GRID)
        values = np.union1d(around, values[peak])
    return _best(frontiers, objective, Frontier.at_ppv, values)


def equal_error_rates(frontiers: Frontiers, objective: Objective) -> Rule:
    """The best point under every hull. A group that could do better dilutes its rule with a coin (Hardt et al.)."""
    fprs, tprs = _lowest_hull(frontiers)
    gain, loss = np.sum([objective.prices(each.group) for each in frontiers], axis=0)
    peak = int(np.argmax(gain * tprs - loss * fprs))
    fpr, tpr = fprs[peak], tprs[peak]
    parts = []
    for each in frontiers:
        reach = np.interp(fpr, each.fpr, each.tpr)
        trust = np.clip((tpr - fpr) / (reach - fpr), 0, 1) if reach > tpr else 1.0
        informed = [(cut, trust * chance) for cut, chance in corners_around(each, float(each.at_fpr(fpr)))]
        coin = [(0, (1 - trust) * fpr), (len(each.group.scores), (1 - trust) * (1 - fpr))]
        parts.append((each.group, lottery(each.group, informed + coin)))
    return combine(parts)


def _lowest_hull(frontiers: Frontiers) -> tuple[Floats, Floats]:
    """The corners of the pointwise minimum of the hulls: theirs, and the points where two cross."""
    fprs, tprs = np.array([0.0, 1.0]), np.array([1.0, 1.0])
    for each in frontiers:
        shared = np.union1d(fprs, each.fpr)
        lead = np.interp(shared, fprs, tprs) - np.interp(shared, each.fpr, each.tpr)
        at = np.flatnonzero(lead[:-1] * lead[1:] < 0)
        shared = np.union1d(shared, shared[at] + np.diff(shared)[at] * lead[at] / (lead[at] - lead[at + 1]))
        fprs, tprs = shared, np.minimum(np.interp(shared, fprs, tprs), np.interp(shared, each.fpr, each.tpr))
    return fprs, tprs


def _best(frontiers: Frontiers, objective: Objective, place: Placement, values: Floats) -> Rule:
    best = values[[_peak(frontiers, objective, place, values)]]
    parts = [(each.group, lottery(each.group, corners_around(each, place(each, best)[0]))) for each in frontiers]
    return combine(parts, float(best[0]))


def _peak(frontiers: Frontiers, objective: Objective, place: Placement, values: Floats) -> int:
    return int(np.argmax(sum(objective.worth(each, place(each, values)) for each in frontiers)))


def _union(arrays: Sequence[Floats]) -> Floats:
    return np.unique(np.concatenate(arrays))
