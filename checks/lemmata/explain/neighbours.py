"""Check claims next to the author's own, with no more work than the question needs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from lemmata.claims.claim import Claim, Instance
from lemmata.kernel.verdict import Evidence
from lemmata.kernel.witness import inside
from lemmata.options import Options
from lemmata.prove.attempt import Attempt, prove
from lemmata.prove.bounds import suspicious_points
from lemmata.search.coverage import LEAST_TRIALS
from lemmata.search.hunt import Hunt, Searched
from lemmata.search.proposals import consider
from lemmata.search.run import ADAPTIVE_TRIALS, pursue
from lemmata.search.sampling import sample
from lemmata.search.structures import Planner
from lemmata.search.template import has_structure

_QUICK_TRIALS, _FEWEST_INSTANCES, _EXAMPLES_TO_TRY = 1000, 16, 6
_WORK_FOR_A_PLAN, _WORK_TO_GLANCE, _WORK_TO_SCOUT, _STEPS_FOR_A_PLAN = 8000, 200_000, 500_000, 5000


@dataclass(frozen=True)
class Outcome:
    verdict: str
    found: Searched
    work: float  # of search, in the units of `Cost`

    @property
    def passes(self) -> bool:
        return self.verdict in ("proved", "supported")

    @property
    def counterexample(self) -> Instance | None:
        """Certified, or else a suspect."""
        failure = self.found.refuted or self.found.undefined or self.found.suspect
        return failure.instance if failure else None


def full_strength(options: Options) -> int:
    """The trials behind a `supported` repair: never fewer than by default, since a false repair misleads."""
    return min(max(options.trials, Options().trials), ADAPTIVE_TRIALS)


def _fresh_hunt(claim: Claim, options: Options, trials: int, work_to_shrink: float) -> Hunt:
    generator = np.random.default_rng([options.seed, trials])
    return Hunt(claim, replace(options, trials=trials), generator, work_to_shrink=work_to_shrink)


def hunted(claim: Claim, options: Options, trials: int, work_to_shrink: float) -> Hunt:
    hunt = _fresh_hunt(claim, options, trials, work_to_shrink)
    pursue(hunt)
    return hunt


def _scout(hunt: Hunt, planner: Planner, work: float) -> None:
    """A few instances each of many structures, which is where a missing shape shows."""
    coverage, limit = hunt.found.coverage, hunt.work + work
    while hunt.work < limit and not _has_failed(hunt):
        plan = planner.next() if coverage.structures else planner.plainest()
        coverage.structures += 1
        hunt.work += _WORK_FOR_A_PLAN
        if plan.cost.of(_FEWEST_INSTANCES) < work / 4 or coverage.structures == 1:
            size = int(np.clip(_WORK_FOR_A_PLAN / (plan.cost.each + 1e-3), _FEWEST_INSTANCES, 256))
            hunt.take(plan, sample(plan, size, hunt.generator), _STEPS_FOR_A_PLAN)


def settle(claim: Claim, options: Options, trials: int, work_to_shrink: float) -> Outcome:
    """The cheapest way first: a glance, then a proof, and only then a longer search.

    That is a whole search of `trials` trials. With none asked for, nothing is `supported`.
    """
    hunt = _fresh_hunt(claim, options, _QUICK_TRIALS, work_to_shrink)
    planner, attempt = Planner(claim, hunt.generator), Attempt()
    if has_structure(claim):
        _scout(hunt, planner, _WORK_TO_GLANCE)
    else:
        pursue(hunt)
    if options.prove and not _has_failed(hunt):
        attempt = prove(claim)
    if attempt.proof or attempt.vacuity:
        found = hunt.summed_up()
        examples = (inside(claim, instance) for instance in (*found.examples, *attempt.examples)[:_EXAMPLES_TO_TRY])
        evidence = Evidence(proof=attempt.proof, example=next(filter(None, examples), None), vacuity=attempt.vacuity)
        if verdict := evidence.verdict():
            return Outcome(verdict, found, hunt.work)
    if not _has_failed(hunt):
        _offer(hunt, attempt.candidates if options.prove else suspicious_points(claim))
    if has_structure(claim):
        _scout(hunt, planner, _WORK_TO_SCOUT)
    work, coverage = hunt.work, hunt.found.coverage
    if trials and coverage.trials and not (_has_failed(hunt) or coverage.whole_domain):
        hunt = hunted(claim, options, trials, work_to_shrink)
        work += hunt.work
    verdict = _searched_verdict(hunt.found)
    unearned = verdict == "supported" and not (trials or coverage.whole_domain)
    return Outcome("undecided" if unearned else verdict, hunt.found, work)


def _has_failed(hunt: Hunt) -> bool:
    return bool(hunt.found.refuted or hunt.found.undefined or hunt.found.suspect)


def _offer(hunt: Hunt, instances: Iterable[Instance]) -> None:
    for instance in instances:
        if not hunt.found.refuted:
            consider(hunt, instance)


def _searched_verdict(found: Searched) -> str:
    coverage = found.coverage
    enough = coverage.trials >= LEAST_TRIALS or (coverage.whole_domain and coverage.trials)
    certified = Evidence(found.refuted, found.undefined).verdict()
    return certified or ("supported" if enough and not found.suspect else "undecided")
