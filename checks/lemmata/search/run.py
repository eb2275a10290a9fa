"""The order of a search: sample, visit the edges, follow the smallest margins, and make up the number of trials."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, takewhile

import numpy as np

from lemmata.arithmetic.budget import METER, OutOfWorkError
from lemmata.arithmetic.floats import Array
from lemmata.claims.claim import Claim
from lemmata.options import Options
from lemmata.search.batches import Batch, from_rows
from lemmata.search.cost import Cost
from lemmata.search.coverage import LEAST_TRIALS
from lemmata.search.enumeration import every_point
from lemmata.search.hunt import Hunt, Searched
from lemmata.search.notable import simpler_than
from lemmata.search.optimising import descend, evolve, objective, shortfall
from lemmata.search.plan import Plan
from lemmata.search.sampling import sample, sample_beside
from lemmata.search.scrutiny import NANOSECONDS_FOR_A_STEP
from lemmata.search.structures import Planner, edges
from lemmata.search.template import has_structure

# Work is in microseconds of a typical machine, and high precision in steps. All are for a search of 10,000 trials.
_STRUCTURES, _FEWEST_STRUCTURES, _TRIES_TO_GET_INSIDE = 48, 6, 10
_WORK_FOR_A_BATCH, _WORK_FOR_A_STRUCTURE, _WORK_TO_EXPLORE = 15_000, 500_000, 4_500_000
_WORK_TO_OPTIMISE, _WORK_IN_ALL = 900_000, 18_000_000
_STEPS_FOR_NEAR_TIES = 600_000
_SHARE_IF_PROVED = 0.12  # of the effort to explore
_RARE = 0.2  # where fewer draws than this share are trials, further ones are looked for beside those found
_LARGEST_BATCH, _LARGEST_FINITE_DOMAIN = 4096, 1_000_000
ADAPTIVE_TRIALS = 50_000  # past this many, trials come in independent lots: see `lots`


def search(claim: Claim, options: Options) -> Searched:
    hunt = Hunt(claim, options, np.random.default_rng(options.seed))
    pursue(hunt)
    return hunt.summed_up()


def pursue(hunt: Hunt) -> None:
    """The hunt keeps what was found, even if this is interrupted."""
    Pursuit(hunt).go_on()


class Pursuit:
    """A search that can stop for a while, so that a proof can be tried."""

    def __init__(self, hunt: Hunt) -> None:
        self.hunt, self.batches = hunt, _Search(hunt).batches()

    def go_on(self, until_work: float = np.inf) -> None:
        self.hunt.metered = METER.total
        with np.errstate(all="ignore"):
            while not self.hunt.found.refuted and self.hunt.work < until_work and next(self.batches, False) is None:
                pass


@dataclass
class _Lead:
    """A plan, how well it yields trials, and its instances with the smallest margins."""

    plan: Plan
    starts: Batch
    margin: float
    share: float
    cost: Cost
    steps_for_a_look: float
    wanders: bool = False
    stride: float = 0.1  # of its random walk

    @property
    def price(self) -> float:
        """Of a thousand trials, and of ten looks at high precision."""
        share = self.share if self.wanders else max(self.share, _RARE + self.share / 2)
        return self.cost.of(1000) / share + NANOSECONDS_FOR_A_STEP / 100 * self.steps_for_a_look


@dataclass
class _Search:
    hunt: Hunt
    leads: list[_Lead] = field(default_factory=list)

    @property
    def effort(self) -> float:
        return float(np.clip(self.hunt.options.trials / 10_000, 0.1, 3)) * (_SHARE_IF_PROVED if self.hunt.proved else 1)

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
        yield from takewhile(lambda _: not hunt.proved, () if hunt.proved else self.follow_margins())
        yield from self.make_up_the_number()

    def whole_domain(self, plan: Plan, columns: dict[str, Array], size: int) -> Iterator[None]:
        step = int(np.clip(_WORK_FOR_A_BATCH * 12 / (plan.cost.each + 1e-3), 16, _LARGEST_BATCH))
        for start in range(0, size, step):
            part = {name: values[start : start + step] for name, values in columns.items()}
            batch = from_rows(plan, part, min(step, size - start), self.hunt.generator)
            self.hunt.take(plan, batch, 20 * _STEPS_FOR_NEAR_TIES * len(batch) / size + 1e5, self.routine(LEAST_TRIALS))
            yield
        coverage = self.hunt.found.coverage
        coverage.whole_domain = not (coverage.open_ties or coverage.open_others)

    def routine(self, most: int) -> int:
        return max(min(most, self.hunt.options.precise_trials - self.hunt.routine_trials), 0)

    def try_out(self, plan: Plan, instances: Batch | int, steps: float, routine: int) -> None:
        hunt = self.hunt
        overhead, arithmetic, trials = METER.overhead, METER.arithmetic, hunt.found.coverage.trials
        looks, looks_steps = hunt.routine_trials, hunt.routine_steps
        batch = instances if isinstance(instances, Batch) else sample(plan, instances, hunt.generator)
        result, size = hunt.take(plan, batch, steps * self.effort, routine), len(batch)
        fixed, growing = (METER.overhead - overhead) / 1000, (METER.arithmetic - arithmetic) / 1000
        cost = Cost(min(fixed, plan.cost.fixed), growing / size)
        look = (hunt.routine_steps - looks_steps) / max(hunt.routine_trials - looks, 0.2)
        index = np.flatnonzero(result.passes | result.agrees)
        if len(index):
            # Ties are often trivial ones, such as x == y, and lead nowhere.
            ranked = index[
                np.argsort(
                    np.where(result.passes[index] & (result.margin[index] > 0), result.margin[index], 2), kind="stable"
                )
            ]
            starts = np.concatenate([ranked[:24], index[(index % 8 >= 2) & (index % 8 <= 4)][:400]])
            share = (hunt.found.coverage.trials - trials) / size
            self.leads.append(_Lead(plan, batch.only(starts), float(result.margin[ranked[0]]), share, cost, look))

    def size_for(self, plan: Plan, wanted: float, work: float = _WORK_FOR_A_BATCH) -> int:
        affordable = max(work, plan.cost.fixed / 2) / (plan.cost.each + 1e-3)
        return int(np.clip(min(wanted, affordable), 32, _LARGEST_BATCH))

    def one_structure(self, planner: Planner, plainest: Plan) -> Iterator[None]:
        for share in (0.03, 0.3, 0.3):
            plan = planner.next() if plainest.solved and self.hunt.found.coverage.drawn else plainest
            size = self.size_for(plan, share * 10_000 * self.effort, 25 * _WORK_FOR_A_BATCH)
            self.try_out(plan, size, share * _STEPS_FOR_NEAR_TIES, self.routine(40))
            yield
        for number in range(_TRIES_TO_GET_INSIDE):
            if self.leads or self.hunt.work > _WORK_TO_EXPLORE * self.effort:
                break
            self.get_inside(planner.next() if number else plainest)
            yield
        for edge in edges(self.hunt.claim):
            for _ in range(min(len(edge.free), 2)):
                plan = planner.next(edge)
                self.try_out(plan, self.size_for(plan, 64), _STEPS_FOR_NEAR_TIES / 100, 0)
                yield

    def get_inside(self, plan: Plan) -> None:
        """Where no draw meets the assumptions, climb towards them."""
        if not plan.free_knobs:
            return
        generator, measure = self.hunt.generator, shortfall(plan)
        batch = sample(plan, self.size_for(plan, 256), generator)
        for _ in range(6):
            heights = measure(batch)
            if heights.min() <= 0 or np.isinf(heights.min()):
                break
            batch = evolve(plan, batch.only(np.argsort(heights, kind="stable")[:12]), measure, 8, 10, generator)
        if measure(batch).min() <= 0:
            self.try_out(plan, batch, _STEPS_FOR_NEAR_TIES / 10, self.routine(10))

    def structures(self, planner: Planner, plainest: Plan) -> Iterator[Plan]:
        rims = edges(self.hunt.claim)
        if any(equation.nesting for equation in plainest.equations):
            yield planner.twinned()
        yield plainest
        for number in count(1):
            rim = rims[number // 6 % len(rims)] if rims and number % 6 == 5 else None
            yield planner.next(rim, usual=number % 4 != 0 if number < 10 else number % 4 == 1)

    def has_explored(self, tried: int) -> bool:
        """Where few structures meet the assumptions, it takes more of them."""
        wanted = _STRUCTURES * (min(self.hunt.options.trials / 10_000, 1) if self.hunt.proved else self.effort)
        wanted = max(wanted, _STRUCTURES / 4)
        spent = self.hunt.work / _WORK_TO_EXPLORE / self.effort
        progress = max(tried / wanted, min(spent, max(tried / _FEWEST_STRUCTURES, spent / 4)))
        enough = sum(lead.share > 0.1 for lead in self.leads) >= min(wanted, tried) / 3
        return (progress >= 1 and enough) or (progress >= 2 and bool(self.leads)) or tried > 4 * _STRUCTURES

    def many_structures(self, planner: Planner, plainest: Plan) -> Iterator[None]:
        hunt = self.hunt
        for tried, plan in enumerate(self.structures(planner, plainest), 1):
            allowance = _WORK_FOR_A_STRUCTURE * max(self.effort, 0.3) * (1 if self.leads else 2 * tried)
            if plan.cost.of(32) < allowance:
                with suppress(OutOfWorkError), METER.capped(2 * allowance):
                    size = self.size_for(plan, 1.5 * min(hunt.options.trials, ADAPTIVE_TRIALS) / _STRUCTURES)
                    self.try_out(plan, size, _STEPS_FOR_NEAR_TIES / 2 / _STRUCTURES, self.routine(2))
                    hunt.found.coverage.structures += 1
                    if not self.leads and tried > _STRUCTURES / 2:
                        self.get_inside(plan)
                yield
            if self.has_explored(tried) or hunt.work > _WORK_IN_ALL:
                return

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
        many = int(
            min(
                len(starts),
                8 + 2 * dimension**2,
                work / 4 / max(rounds, 1) / ((dimension + 6) * cost.each + 0.01 * dimension**2),
            )
        )
        if rounds >= 5 and many and any(not knob.domain.integer for knob in plan.free_knobs):
            chosen = starts.only(np.unique(np.linspace(0, len(starts) - 1, many).astype(int)))
            for relative in (False, True):
                measure = objective(plan, relative)
                ends = descend(plan, chosen, measure, rounds, generator)
                yield ends
                yield _snapped(
                    plan, ends.only(np.argsort(measure(ends), kind="stable")[: 24 // dimension + 1]), generator
                )

    def make_up_the_number(self) -> Iterator[None]:
        hunt, idle = self.hunt, 0
        ranked = sorted((lead for lead in self.leads if lead.share > 0), key=lambda lead: lead.price)
        limit = _WORK_IN_ALL * max(1, hunt.options.trials / 10_000)
        for number in count():
            best = [lead for lead in ranked[: len(ranked) // 2 + 1] if lead.price < 3 * ranked[0].price + 20_000]
            routine = self.routine(LEAST_TRIALS // len(best) + 1) if best else 0
            if not best or idle > 5 + len(best) or hunt.work > limit or (self.missing <= 0 and not routine):
                return
            before = hunt.found.coverage.trials, hunt.routine_trials
            self.more_of(best[number % len(best)], max(self.missing / max(len(best) - number, 1), routine), routine)
            gained = hunt.routine_trials > before[1] or (self.missing > 0 and hunt.found.coverage.trials > before[0])
            idle = 0 if gained else idle + 1
            ranked.sort(key=lambda lead: lead.price if number >= len(best) else 0)
            yield

    def more_of(self, lead: _Lead, wanted: float, routine: int) -> None:
        hunt, trials = self.hunt, self.hunt.found.coverage.trials
        lead.wanders |= lead.share < _RARE and any(not knob.domain.integer for knob in lead.plan.free_knobs)
        affordable = 20 * _WORK_FOR_A_BATCH / (lead.cost.each + 1e-3)
        size = int(np.clip(min(1.1 * wanted / lead.share, affordable), 32, _LARGEST_BATCH))
        size = min(size, 64 + 30 * len(lead.starts)) if lead.wanders else size
        if lead.wanders:
            batch = sample_beside(lead.plan, lead.starts, size, lead.stride, hunt.generator)
        else:
            batch = sample(lead.plan, size, hunt.generator)
        steps = _STEPS_FOR_NEAR_TIES * min(self.effort, 1) * size / 40_000
        result = hunt.take(lead.plan, batch, steps, routine, shortcut=True)
        lead.share = max((hunt.found.coverage.trials - trials) / size, 1e-6)
        if lead.wanders:
            lead.stride = min(lead.stride * float(np.clip(lead.share / 0.4, 0.1, 2)), 0.3)
            kept = np.flatnonzero(result.passes | result.agrees)
            lead.starts = batch.only(kept) if len(kept) else lead.starts


def _snapped(plan: Plan, ends: Batch, generator: np.random.Generator) -> Batch:
    """Short numbers beside the optimiser's results: where two sides only touch, it is at such a point."""
    rows = [
        {name: _short_number_near(value, tolerance) for name, value in row.items()}
        for row in map(ends.row, range(len(ends)))
        for tolerance in (1e-2, 1e-4, 1e-6)
    ]
    return from_rows(plan, {name: np.array([row[name] for row in rows]) for name in ends.values}, len(rows), generator)


def _short_number_near(value: float, tolerance: float) -> float:
    options = simpler_than(value) if np.isfinite(value) else []
    return next((near for near in options if abs(near - value) <= tolerance * (abs(value) + 0.1)), value)
