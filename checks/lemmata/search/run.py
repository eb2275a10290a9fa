"""The order of a search: sample, visit the edges, follow the smallest margins, and make up the number of trials."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from lemmata.arithmetic.floats import Array
from lemmata.claims.claim import Claim
from lemmata.options import Options
from lemmata.search.batches import Batch, from_rows
from lemmata.search.coverage import LEAST_TRIALS
from lemmata.search.enumeration import every_point
from lemmata.search.hunt import Hunt, Searched
from lemmata.search.notable import simpler_than
from lemmata.search.optimising import descend, evolve, objective
from lemmata.search.plan import Plan
from lemmata.search.sampling import sample
from lemmata.search.structures import Planner, edges
from lemmata.search.template import has_structure

# Work is counted in the units of `Cost`, and high precision in steps. All are for a search of 10,000 trials.
_STRUCTURES = 48
_WORK_FOR_A_BATCH, _WORK_TO_OPTIMISE, _WORK_IN_ALL = 40_000, 900_000, 25_000_000
_STEPS_FOR_NEAR_TIES = 900_000
_LARGEST_BATCH, _LARGEST_FINITE_DOMAIN = 4096, 1_000_000
ADAPTIVE_TRIALS = 50_000  # past this many, trials come in independent lots: see `lots`


def search(claim: Claim, options: Options) -> Searched:
    hunt = Hunt(claim, options, np.random.default_rng(options.seed))
    pursue(hunt)
    return hunt.summed_up()


def pursue(hunt: Hunt) -> None:
    """The hunt keeps what was found, even if this is interrupted."""
    with np.errstate(all="ignore"):
        for _ in _Search(hunt).batches():
            if hunt.found.refuted:
                return


@dataclass
class _Lead:
    """A plan, how well it yields trials, and its instances with the smallest margins."""

    plan: Plan
    starts: Batch
    margin: float
    share: float


@dataclass
class _Search:
    hunt: Hunt
    leads: list[_Lead] = field(default_factory=list)

    @property
    def effort(self) -> float:
        return float(np.clip(self.hunt.options.trials / 10_000, 0.1, 3))

    @property
    def missing(self) -> int:
        limit = (
            ADAPTIVE_TRIALS if any(not k.domain.integer for lead in self.leads for k in lead.plan.free_knobs) else 10**7
        )
        return min(self.hunt.options.trials, limit) - self.hunt.found.coverage.trials

    def batches(self) -> Iterator[None]:
        hunt = self.hunt
        planner = Planner(hunt.claim, hunt.generator)
        plainest = planner.plainest()
        points = every_point(plainest, max(_LARGEST_FINITE_DOMAIN, hunt.options.trials))
        if points is not None:
            yield from self.whole_domain(plainest, *points)
            return
        yield from (
            self.many_structures(planner, plainest)
            if has_structure(hunt.claim)
            else self.one_structure(planner, plainest)
        )
        yield from self.follow_margins()
        yield from self.make_up_the_number()

    def whole_domain(self, plan: Plan, columns: dict[str, Array], size: int) -> Iterator[None]:
        step = int(np.clip(_WORK_FOR_A_BATCH * 5 / (plan.cost.each + 1e-3), 16, _LARGEST_BATCH))
        for start in range(0, size, step):
            part = {name: values[start : start + step] for name, values in columns.items()}
            batch = from_rows(plan, part, min(step, size - start), self.hunt.generator)
            self.hunt.take(plan, batch, 20 * _STEPS_FOR_NEAR_TIES * len(batch) / size + 1e5, self.routine(LEAST_TRIALS))
            yield
        coverage = self.hunt.found.coverage
        coverage.whole_domain = not (coverage.open_ties or coverage.open_others)

    def routine(self, most: int) -> int:
        return max(min(most, LEAST_TRIALS - self.hunt.routine_trials), 0)

    def try_out(self, plan: Plan, size: int, steps: float, routine: int) -> None:
        hunt = self.hunt
        batch, before = sample(plan, size, hunt.generator), hunt.found.coverage.trials
        result = hunt.take(plan, batch, steps * self.effort, routine)
        index = np.flatnonzero(result.passes | result.agrees)
        if len(index):
            # Ties are often trivial ones, such as x == y, and lead nowhere.
            ranked = index[
                np.argsort(
                    np.where(result.passes[index] & (result.margin[index] > 0), result.margin[index], 2), kind="stable"
                )
            ]
            starts = np.concatenate([ranked[:24], index[(index % 8 >= 2) & (index % 8 <= 4)][:400]])
            share = (hunt.found.coverage.trials - before) / size
            self.leads.append(_Lead(plan, batch.only(starts), float(result.margin[ranked[0]]), share))

    def size_for(self, plan: Plan, wanted: float, work: float = _WORK_FOR_A_BATCH) -> int:
        affordable = max(work, plan.cost.fixed / 2) / (plan.cost.each + 1e-3)
        return int(np.clip(min(wanted, affordable), 16, _LARGEST_BATCH))

    def one_structure(self, planner: Planner, plainest: Plan) -> Iterator[None]:
        for share in (0.03, 0.3, 0.3):
            plan = planner.next() if plainest.solved and self.leads else plainest
            size = self.size_for(plan, share * 10_000 * self.effort, 10 * _WORK_FOR_A_BATCH)
            self.try_out(plan, size, share * _STEPS_FOR_NEAR_TIES, self.routine(40))
            yield
        for edge in edges(self.hunt.claim):
            for _ in range(min(len(edge.free), 2)):
                plan = planner.next(edge)
                self.try_out(plan, self.size_for(plan, 64), _STEPS_FOR_NEAR_TIES / 100, 0)
                yield

    def many_structures(self, planner: Planner, plainest: Plan) -> Iterator[None]:
        hunt, count, rims = self.hunt, round(_STRUCTURES * self.effort), edges(self.hunt.claim)
        for number in range(4 * count):
            if number >= count and (len(self.leads) >= count / 2 or hunt.work > _WORK_IN_ALL / 4):
                return
            edge = rims[number // 6 % len(rims)] if rims and number % 6 == 5 else None
            plan = planner.next(edge) if number else plainest
            if plan.cost.fixed > _WORK_IN_ALL / 20 - hunt.work / 8 and len(self.leads) > 3:
                continue  # too slow for what is left of the budget
            hunt.found.coverage.structures += 1
            size = self.size_for(plan, 1.5 * min(hunt.options.trials, ADAPTIVE_TRIALS) / count)
            self.try_out(plan, size, _STEPS_FOR_NEAR_TIES / 2 / count, self.routine(3))
            yield

    def follow_margins(self) -> Iterator[None]:
        hunt, work = self.hunt, _WORK_TO_OPTIMISE * self.effort
        leads = [lead for lead in self.leads if lead.plan.free_knobs and lead.plan.cost.fixed < work / 30]
        if has_structure(hunt.claim):
            leads = sorted(leads, key=lambda lead: lead.margin if lead.margin > 0 else 2)[:3]
        else:
            leads = sorted(leads, key=lambda lead: -len(lead.starts))[:1]
        for lead in leads:
            for ends in self.optimised(lead.plan, lead.starts, work / len(leads)):
                hunt.take(lead.plan, ends, _STEPS_FOR_NEAR_TIES / 20)
                yield

    def optimised(self, plan: Plan, starts: Batch, work: float) -> Iterator[Batch]:
        generator, cost, dimension = self.hunt.generator, plan.cost, len(plan.free_knobs)
        rounds = int(np.clip(work / 6 / cost.of(96), 3, 30))
        yield evolve(plan, starts.only(np.arange(min(12, len(starts)))), objective(plan, True), rounds, 8, generator)
        rounds = int(min(20 + 8 * dimension, work / 10 / cost.fixed))
        count = int(
            min(
                len(starts),
                8 + 2 * dimension**2,
                work / 4 / max(rounds, 1) / ((dimension + 6) * cost.each + 0.01 * dimension**2),
            )
        )
        if rounds >= 5 and count and any(not knob.domain.integer for knob in plan.free_knobs):
            chosen = starts.only(np.unique(np.linspace(0, len(starts) - 1, count).astype(int)))
            for relative in (False, True):
                measure = objective(plan, relative)
                ends = descend(plan, chosen, measure, rounds, generator)
                yield ends
                yield _snapped(
                    plan, ends.only(np.argsort(measure(ends), kind="stable")[: 24 // dimension + 1]), generator
                )

    def make_up_the_number(self) -> Iterator[None]:
        hunt, idle = self.hunt, 0
        yields = sorted(self.leads, key=lambda lead: lead.plan.cost.of(1000) / (lead.share + 1e-6))
        best = [lead for lead in yields if lead.share > 0][: len(yields) // 3 + 1]
        for number in range(10**5):
            routine = self.routine(LEAST_TRIALS if len(best) == 1 else 25)
            if not best or idle > 5 + len(best) or hunt.work > _WORK_IN_ALL * max(1, hunt.options.trials / 10_000):
                return
            if self.missing <= 0 and not routine:
                return
            lead, before = best[number % len(best)], (hunt.found.coverage.trials, hunt.routine_trials)
            size = self.size_for(lead.plan, 1.1 * max(self.missing, routine) / lead.share, 5 * _WORK_FOR_A_BATCH)
            hunt.take(lead.plan, sample(lead.plan, size, hunt.generator), _STEPS_FOR_NEAR_TIES * size / 40_000, routine)
            gained = hunt.routine_trials > before[1] or (self.missing > 0 and hunt.found.coverage.trials > before[0])
            idle = 0 if gained else idle + 1
            yield


def _snapped(plan: Plan, ends: Batch, generator: np.random.Generator) -> Batch:
    """Short numbers beside the optimiser's results: where two sides only touch, it is at such a point."""
    rows = []
    for row in map(ends.row, range(len(ends))):
        options = {name: simpler_than(value) if np.isfinite(value) else [] for name, value in row.items()}
        for tolerance in (1e-2, 1e-4, 1e-6):
            rows.append({
                name: next((near for near in options[name] if abs(near - value) <= tolerance * (abs(value) + 0.1)), value)
                for name, value in row.items()
            })  # fmt: skip
    return from_rows(plan, {name: np.array([row[name] for row in rows]) for name in ends.values}, len(rows), generator)
