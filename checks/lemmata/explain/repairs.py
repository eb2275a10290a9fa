"""Check the ideas for repairs, mildest first. Each that fails adds a counterexample, which rules out others."""

from collections.abc import Iterator
from dataclasses import replace

from lemmata.claims.claim import Claim
from lemmata.explain.explanation import Repair
from lemmata.explain.ideas import CONSTANT, DEAREST, Idea, Ideas
from lemmata.explain.neighbours import Outcome, full_strength, settle
from lemmata.explain.pool import Pool
from lemmata.explain.strengthenings import GUARD, SHAPE, strengthenings
from lemmata.kernel.findings import Refuted, Undefined
from lemmata.language.tree import Expr, Sort
from lemmata.options import Options

_MOST_REPAIRS, _MOST_CHECKS = 4, 16
_WORK_IN_ALL, _WORK_FOR_A_CHECK = 12_000_000, 250_000  # the latter for the kernel and the prover, which count their own
_WORK_TO_SHRINK = 50_000  # these witnesses are never shown, but a tie is certified only in short numbers
_TIERS = (CONSTANT - 0.1, SHAPE, 2.8, DEAREST)


def repairs(pool: Pool, failure: Refuted | Undefined, options: Options) -> Iterator[tuple[Repair, ...]]:
    """The repairs so far, each time that there is another."""
    claim, undefined = pool.claim, isinstance(failure, Undefined)
    ideas = Ideas(pool, strengthenings(claim, failure.instance, undefined))
    accepted: dict[Idea, Repair] = {}
    tried: set[frozenset[Expr]] = set()
    work = 0.0
    for dearest in _TIERS:
        # Dear combinations are for claims that nothing else repairs, and each repair makes the next worth less.
        while (
            len(tried) < _MOST_CHECKS
            and len(accepted) < (1 if dearest == DEAREST else _MOST_REPAIRS)
            and work < _WORK_IN_ALL / max(1, 2 * len(accepted) - 1)
        ):
            fresh = (idea for idea in ideas.up_to(dearest) if idea.key not in tried and not ideas.is_worthless(idea))
            idea = next((idea for idea in fresh if not any(ideas.asks_more(idea, known) for known in accepted)), None)
            if idea is None:
                break
            tried.add(idea.key)
            ideas.fits.update(idea.sources)
            assume, provable_only = " and ".join(part.formula.text for part in idea.assume), _needs_proof(idea, pool)
            trials = 0 if provable_only else full_strength(options)
            outcome = settle(repaired(claim, idea, assume), options, trials, _WORK_TO_SHRINK)
            work += outcome.work + _WORK_FOR_A_CHECK
            if outcome.passes:
                ideas.fits.update(dict.fromkeys(idea.sources, _MOST_CHECKS))
                accepted = {known: entry for known, entry in accepted.items() if not ideas.asks_more(known, idea)}
                that = idea.that.text if idea.that else ""
                accepted[idea] = Repair(outcome.verdict, assume, that, outcome.found.coverage.trials)
                yield tuple(accepted[known] for known in sorted(accepted, key=lambda known: known.cost))
            else:
                _learn(pool, idea, outcome)


def repaired(claim: Claim, idea: Idea, assume: str) -> Claim:
    name = next(
        name
        for name in ("repair" + "'" * n for n in range(len(claim.assumptions) + 1))
        if name not in claim.assumptions
    )
    varied = claim.varied(
        {**claim.assumptions, **({name: claim.read(assume, Sort.TRUTH)} if assume else {})}, idea.that
    )
    for other in claim.citable.values():
        # The author may have proved the repaired claim already.
        if other.conclusion.expr is varied.conclusion.expr and all(
            v.name in claim.scope.values for v in other.variables
        ):
            return replace(varied, proof=({"by": other.id},))
    return varied


def _needs_proof(idea: Idea, pool: Pool) -> bool:
    """Search easily misses failures that are rare, so it cannot vouch for a cut that was made to fit those it met."""
    cuts = [part for part in idea.assume if not part.is_shape and part.cost != GUARD]
    reals = [variable for variable in pool.claim.variables if variable.domain.sort is Sort.REAL]
    return (
        bool(cuts)
        and (len(reals) > 1 or len(pool.claim.variables) > 1)
        and (not pool.fails_widely or any(part.expr.op == "ne" for part in cuts))
    )


def _learn(pool: Pool, idea: Idea, outcome: Outcome) -> None:
    meets = frozenset(part.expr for part in idea.assume)
    if outcome.found.failure is not None:
        pool.add_neighbours(outcome.found.failure, meets)
    if outcome.counterexample is not None:
        pool.add_witness(outcome.counterexample, meets)
