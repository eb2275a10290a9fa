"""A whole run: refuse bad input, test what the user's families declare, and check the claims."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace

from lemmata.checking.cluster import ClusterWorkers
from lemmata.checking.result import Result, Witness
from lemmata.checking.schedule import Watcher, check_all
from lemmata.checking.workers import LocalWorkers, Workers, all_cores
from lemmata.claims.claim import Claim
from lemmata.claims.hypotheses import family_hypotheses
from lemmata.language.errors import InputError, located
from lemmata.options import Options
from lemmata.prove.attempt import check_steps

_TRIALS_FOR_A_DECLARATION = 300


def run_checks(
    claims: Sequence[Claim],
    options: Options,
    jobs: int | None = None,
    cluster: str | None = None,
    earlier: Mapping[str, Witness] | None = None,
    watcher: Watcher | None = None,
) -> list[Result]:
    """One result for each claim, in order. Raises InputError before any claim is checked, or not at all."""
    for claim in claims:
        with located(claim.origin.file):
            check_steps(claim)
    workers: Workers = ClusterWorkers(cluster) if cluster else LocalWorkers(jobs or all_cores())
    with closing(workers):
        _test_declarations(claims, options, workers)
        return check_all(claims, options, workers, earlier, watcher)


def _test_declarations(claims: Sequence[Claim], options: Options, workers: Workers) -> None:
    families = dict.fromkeys(family for claim in claims for family in claim.families)
    owners = {hypothesis: family for family in families for hypothesis in family_hypotheses(family)}
    quick = replace(options, trials=_TRIALS_FOR_A_DECLARATION, precise_trials=8, prove=False, explain=False)
    for (hypothesis, family), result in zip(owners.items(), check_all(list(owners), quick, workers), strict=True):
        if result.interrupted:
            raise KeyboardInterrupt
        if result.witness or result.suspect:
            values = ", ".join(f"{name} = {value}" for name, value in (result.witness or result.suspect).items())
            problem = f"its file implies that {hypothesis.title}, but `{hypothesis.conclusion.text}` fails at {values}"
            raise InputError(problem, file=f"the family {family.name}")
