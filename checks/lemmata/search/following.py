"""Where the optimisers are sent: after the smallest margins, and towards assumptions that no draw meets."""

from collections.abc import Iterator, Sequence

import numpy as np

from lemmata.search.batches import Batch, from_rows
from lemmata.search.effort import STEPS_FOR_NEAR_TIES, batch_size, effort
from lemmata.search.hunt import Hunt
from lemmata.search.leads import Lead
from lemmata.search.notable import simpler_than
from lemmata.search.optimising import descend, evolve, objective, shortfall
from lemmata.search.plan import Plan
from lemmata.search.sampling import sample
from lemmata.search.template import has_structure

_WORK_TO_OPTIMISE = 900_000


def climbed_inside(plan: Plan, generator: np.random.Generator) -> Batch | None:
    """Instances of which some meet the assumptions."""
    if not plan.free_knobs:
        return None
    measure, batch = shortfall(plan), sample(plan, batch_size(plan, 256), generator)
    for _ in range(6):
        heights = measure(batch)
        if heights.min() <= 0 or np.isinf(heights.min()):
            break
        batch = evolve(plan, batch.only(np.argsort(heights, kind="stable")[:12]), measure, 8, 10, generator)
    return batch if measure(batch).min() <= 0 else None


def follow_margins(hunt: Hunt, leads: Sequence[Lead]) -> Iterator[None]:
    work = _WORK_TO_OPTIMISE * effort(hunt)
    leads = [lead for lead in leads if lead.plan.free_knobs and lead.plan.cost.fixed < work / 30]
    if has_structure(hunt.claim):
        leads = sorted(leads, key=lambda lead: lead.margin)[:3]
    else:
        leads = sorted(leads, key=lambda lead: -len(lead.starts))[:1]
    for lead in leads:
        optimised = _optimised(lead.plan, lead.starts, work / len(leads), hunt.generator)
        while not hunt.proved and (ends := next(optimised, None)) is not None:
            hunt.take(lead.plan, ends, STEPS_FOR_NEAR_TIES / 20)
            yield


def _optimised(plan: Plan, starts: Batch, work: float, generator: np.random.Generator) -> Iterator[Batch]:
    cost, dimension = plan.cost, len(plan.free_knobs)
    rounds = int(np.clip(work / 6 / cost.of(96), 3, 30))
    yield evolve(plan, starts.only(np.arange(min(12, len(starts)))), objective(plan, True), rounds, 8, generator)
    rounds = int(min(20 + 8 * dimension, work / 10 / cost.fixed))
    work_for_a_start = 4 * max(rounds, 1) * ((dimension + 6) * cost.each + 0.01 * dimension**2)
    many = int(min(len(starts), 8 + 2 * dimension**2, work / work_for_a_start))
    if rounds < 5 or not many or not plan.is_continuous:
        return
    chosen = starts.only(np.unique(np.linspace(0, len(starts) - 1, many).astype(int)))
    for relative in (False, True):
        measure = objective(plan, relative)
        ends = descend(plan, chosen, measure, rounds, generator)
        yield ends
        yield _snapped(plan, ends.only(np.argsort(measure(ends), kind="stable")[: 24 // dimension + 1]), generator)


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
