"""Long searches go on in lots. Each depends only on the seed and its number, so any worker can do any of them."""

from functools import lru_cache

import numpy as np

from lemmata.claims.claim import Claim
from lemmata.options import Options
from lemmata.search.hunt import Hunt, Searched
from lemmata.search.plan import Plan
from lemmata.search.sampling import Style, sample
from lemmata.search.structures import Planner
from lemmata.search.template import has_structure

_WORK_FOR_A_LOT, _STEPS_FOR_A_LOT = 300_000, 60_000
_BATCH, _MOST_IN_A_LOT = 8192, 2**19  # the arrays of one batch stay in the processor's cache


def can_go_on(claim: Claim) -> bool:
    """Lots remember no instances, so they need a real number whose draws all differ."""
    with np.errstate(all="ignore"):
        return has_structure(claim) or _only_plan(claim).is_continuous


@lru_cache(maxsize=8)
def _only_plan(claim: Claim) -> Plan:
    return Planner(claim, np.random.default_rng(0)).plainest()


def search_lot(claim: Claim, options: Options, number: int) -> Searched:
    generator = np.random.default_rng([options.seed, 1 + number])
    hunt = Hunt(claim, options, generator, seen=None)
    with np.errstate(all="ignore"):
        plan = Planner(claim, generator).next() if has_structure(claim) else _only_plan(claim)
        each = plan.shortcut_cost.each + 0.02 * len(plan.knobs)
        size = int(np.clip(min(_WORK_FOR_A_LOT / each, options.trials / 4), 16, _MOST_IN_A_LOT))
        step = int(np.clip(8000 / each, 64, _BATCH))
        for start in range(0, size if plan.is_continuous else 0, step):
            batch = sample(plan, min(step, size - start), generator, Style.CONTINUOUS)
            hunt.take(plan, batch, _STEPS_FOR_A_LOT * len(batch) / size, shortcut=True)
            if hunt.found.refuted:
                break
        return hunt.summed_up()
