"""Explain one verdict."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lemmata.arithmetic.budget import OutOfTimeError, time_cap
from lemmata.claims.claim import Claim
from lemmata.explain.explanation import Explanation, Need
from lemmata.explain.needs import needs
from lemmata.explain.neighbours import hunted
from lemmata.explain.pool import Group, Pool
from lemmata.explain.repairs import repairs
from lemmata.explain.worst import worst_violation
from lemmata.kernel.findings import Refuted, Undefined
from lemmata.kernel.verdict import Evidence
from lemmata.language.tree import Sort
from lemmata.options import Options
from lemmata.search.scrutiny import Seems
from lemmata.search.shrinking import Candidate
from lemmata.search.structures import Planner
from lemmata.search.template import has_structure


def explain(claim: Claim, evidence: Evidence, options: Options, seconds: float) -> Explanation:
    """Repairs for a claim that fails, and the needs of any other.

    The clock or an interrupt only ends the work early, and then the explanation is not `complete`.
    """
    failure, known = evidence.failure, Explanation()
    if failure is None:
        known = Explanation({name: Need(formula.text, None) for name, formula in claim.assumptions.items()})
    try:
        with time_cap(seconds), np.errstate(all="ignore"):
            if failure is not None:
                for stage in _of_a_failure(claim, failure, options):
                    known = stage
            else:
                for name, need in needs(claim, evidence.proof, options):
                    known = Explanation({**known.assumptions, name: need})
    except (OutOfTimeError, KeyboardInterrupt):
        return replace(known, complete=False)
    return known


def _of_a_failure(claim: Claim, failure: Refuted | Undefined, options: Options) -> Iterator[Explanation]:
    if not claim.variables:
        return
    pool, worst = _pool_around(claim, failure, options), None
    if isinstance(failure, Refuted):
        worst = worst_violation(pool, failure, options.digits)
        yield Explanation(worst=worst)
    for found in repairs(pool, failure, options):
        yield Explanation(repairs=found, worst=worst)


def _pool_around(claim: Claim, failure: Refuted | Undefined, options: Options) -> Pool:
    pool = Pool(claim, np.random.default_rng(options.seed))
    pool.survey()
    seems = (
        Seems.UNDEFINED if isinstance(failure, Undefined) else Seems.STRICT_TIE if failure.exact_tie else Seems.FALSE
    )
    if not has_structure(claim):
        witness = Group.written_out(failure.instance)
        row = {v.name: float(witness.value(v.expr)[0]) for v in claim.variables if v.domain.sort is Sort.REAL}
        pool.add_neighbours(Candidate(Planner(claim, pool.generator).plainest(), row, seems))
    elif not pool.failing and (again := hunted(claim, options, options.trials, 0).found.failure) is not None:
        pool.add_neighbours(again)
    pool.add_witness(failure.instance)
    return pool
