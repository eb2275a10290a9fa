"""The budgets of a search of 10,000 trials. Work is in microseconds of a typical machine, high precision in steps."""

import numpy as np

from lemmata.search.hunt import Hunt
from lemmata.search.plan import Plan

WORK_FOR_A_BATCH, WORK_IN_ALL = 15_000, 14_000_000
STEPS_FOR_NEAR_TIES = 600_000
SMALLEST_BATCH, LARGEST_BATCH = 32, 4096
ADAPTIVE_TRIALS = 50_000  # past this many, trials come in independent lots: see `lots`
_SHARE_IF_PROVED = 0.12


def effort(hunt: Hunt) -> float:
    """The factor on those budgets."""
    return float(np.clip(hunt.options.trials / 10_000, 0.1, 3)) * (_SHARE_IF_PROVED if hunt.proved else 1)


def work_limit(hunt: Hunt) -> float:
    return WORK_IN_ALL * max(1, hunt.options.trials / 10_000) * (0.5 if hunt.proved else 1)


def batch_size(plan: Plan, wanted: float, work: float = WORK_FOR_A_BATCH) -> int:
    affordable = max(work, plan.cost.fixed / 2) / (plan.cost.each + 1e-3)
    return int(np.clip(min(wanted, affordable), SMALLEST_BATCH, LARGEST_BATCH))


def routine_looks(hunt: Hunt, most: int) -> int:
    """How many clear passes of the next batch to check at high precision."""
    return max(min(most, hunt.options.precise_trials - hunt.routine_trials), 0)
