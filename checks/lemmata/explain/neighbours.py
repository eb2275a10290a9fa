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

QUICK_TRIALS = 1000
_EXAMPLES_TO_TRY = 6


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


def hunted(
    claim: Claim, options: Options, trials: int, work_to_shrink: float, offered: Iterable[Instance] = ()
) -> Hunt:
    """`offered` are instances to try before any other."""
    generator = np.random.default_rng([options.seed, trials])
    hunt = Hunt(claim, replace(options, trials=trials), generator, work_to_shrink=work_to_shrink)
    _offer(hunt, offered)
    if not _has_failed(hunt):
        pursue(hunt)
    return hunt


def settle(claim: Claim, options: Options, trials: int, work_to_shrink: float) -> Outcome:
    """The cheapest way first: a quick search, then a proof, and only then a search of `trials` trials."""
    hunt = hunted(claim, options, QUICK_TRIALS, work_to_shrink)
    work, attempt = hunt.work, Attempt()
    if options.prove and not _has_failed(hunt):
        attempt = prove(claim)
    if attempt.proof or attempt.vacuity:
        found = hunt.summed_up()
        examples = (inside(claim, instance) for instance in (*found.examples, *attempt.examples)[:_EXAMPLES_TO_TRY])
        evidence = Evidence(proof=attempt.proof, example=next(filter(None, examples), None), vacuity=attempt.vacuity)
        if verdict := evidence.verdict():
            return Outcome(verdict, found, work)
    if not _has_failed(hunt):
        _offer(hunt, attempt.candidates if options.prove else suspicious_points(claim))
    if trials and not _has_failed(hunt) and not hunt.found.coverage.whole_domain and hunt.found.coverage.trials:
        hunt = hunted(claim, options, trials, work_to_shrink)
        work += hunt.work
    return Outcome(_searched_verdict(hunt.found), hunt.found, work)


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
