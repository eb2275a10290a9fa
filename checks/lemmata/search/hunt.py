"""The state of one search: it takes batches from floats, through high precision, to the kernel."""

import zlib
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from lemmata.arithmetic.budget import Budget, check_clock
from lemmata.arithmetic.floats import Array, Care
from lemmata.arithmetic.landmarks import State
from lemmata.arithmetic.precise import MPMATH
from lemmata.claims.claim import Claim, Instance
from lemmata.claims.instances import as_text
from lemmata.kernel.findings import Finding, Holds, Outside, Refuted, Undefined, Unsettled
from lemmata.kernel.witness import examine
from lemmata.language.tree import EXTREMA
from lemmata.options import Options
from lemmata.search.batches import Batch, Row
from lemmata.search.coverage import Coverage
from lemmata.search.instances import exact_instance
from lemmata.search.plan import Plan
from lemmata.search.screening import Screen, screen
from lemmata.search.scrutiny import Hints, Seems, scrutinise
from lemmata.search.shrinking import Candidate, is_moderate, mouthful, shrink

_STEPS_FOR_A_FAILURE, _STEPS_FOR_A_DOUBT, _STEPS_TO_START = 1_500_000, 60_000, 60
_WORK_TO_SHRINK = 3_000_000
_MOST_UNSETTLED = {Seems.FALSE: 4, Seems.STRICT_TIE: 3, Seems.UNDEFINED: 3}
_MOST_FALSE_ALARMS = 40


@dataclass(frozen=True)
class Suspect:
    """An instance that mpmath finds false, beyond its error, and that the kernel cannot settle."""

    instance: Instance
    reason: str


@dataclass
class Searched:
    coverage: Coverage = field(default_factory=Coverage)
    refuted: Refuted | None = None
    undefined: Undefined | None = None
    suspect: Suspect | None = None
    examples: list[Instance] = field(default_factory=list)  # plain instances that seem to meet the assumptions
    failure: Candidate | None = None  # the first certified one, before shrinking


@dataclass
class Hunt:
    claim: Claim
    options: Options
    generator: np.random.Generator
    found: Searched = field(default_factory=Searched)
    seen: set[int] | None = field(default_factory=set)  # None where instances cannot repeat
    work: float = 0.0
    work_to_shrink: float = _WORK_TO_SHRINK
    routine_trials: int = 0
    setbacks: Counter[tuple[Seems, bool]] = field(default_factory=Counter)
    closest: tuple[float, Plan, Row] | None = None
    equalities: list[tuple[float, Plan, Row]] = field(default_factory=list)
    plainest: list[tuple[float, Plan, Row]] = field(default_factory=list)

    def take(self, plan: Plan, batch: Batch, steps: float, routine: int = 0, shortcut: bool = False) -> Screen:
        """Screen a batch, spend these steps of high precision on its near ties, and check `routine` passes too."""
        check_clock()
        coverage = self.found.coverage
        coverage.drawn += len(batch)
        self.work += (plan.shortcut_cost if shortcut else plan.cost).of(len(batch))
        batch = Batch(batch.values, batch.in_domain & self._is_new(plan, batch), batch.errors)
        result = screen(plan, batch, shortcut)
        passes, agrees, doubtful = result.passes, result.agrees, result.doubtful
        counted, budget = passes | agrees, Budget(steps)
        unchecked = {"doubtful": doubtful & (result.inside > State.MURKY), "agrees": agrees.copy()}

        def look(index: int, allowance: float, hints: Hints | None = None) -> None:
            own = Budget(allowance)
            seems = scrutinise(plan, batch.row(index), self.options.digits, own, hints)
            budget.steps -= allowance - own.steps + _STEPS_TO_START
            self.work += allowance - own.steps + _STEPS_TO_START
            if seems is Seems.UNCLEAR and counted[index]:
                return
            seems = self._settled(Candidate(plan, batch.row(index), seems))
            counted[index] = seems in (Seems.TRUE, Seems.EQUAL)
            unchecked["doubtful"][index] = unchecked["agrees"][index] = False
            coverage.precise_trials += int(counted[index])
            coverage.agreed += seems is Seems.EQUAL
            coverage.open_ties += seems is Seems.STRICT_TIE
            coverage.open_others += seems in (Seems.UNCLEAR, Seems.FALSE)
            self.routine_trials += bool(counted[index] and hints is not None)
            if seems is Seems.EQUAL and len(self.equalities) < 50:
                self.equalities.append((mouthful(plan, batch.row(index)), plan, batch.row(index)))

        for index in self._most_urgent(result, doubtful):
            failing = result.conclusion[index] == State.FALSE and result.inside[index] > State.MURKY
            if self.found.refuted or budget.steps <= (-_STEPS_FOR_A_FAILURE if failing else 0):
                break
            look(index, _STEPS_FOR_A_FAILURE if failing else _STEPS_FOR_A_DOUBT)
        budget.steps = max(budget.steps, steps / 4)
        for index in np.flatnonzero(agrees):
            if self.found.refuted or budget.steps <= 0:
                break
            look(index, _STEPS_FOR_A_DOUBT)
        chosen = np.flatnonzero(passes)[:routine] if passes.any() else np.flatnonzero(unchecked["agrees"])[:routine]
        budget.steps = 10_000 * routine
        for index, hints in zip(chosen, _hints(plan, batch, chosen), strict=True):
            if self.found.refuted or budget.steps <= 0:
                break
            look(index, _STEPS_FOR_A_DOUBT, hints)
        self._count(plan, batch, result, counted, unchecked["doubtful"], unchecked["agrees"])
        return result

    def _is_new(self, plan: Plan, batch: Batch) -> Array:
        if self.seen is None:
            return True
        structure = zlib.crc32(repr(sorted(plan.template.sketch.chosen.items())).encode())
        keys = np.full(len(batch), structure, np.uint64)
        for knob in (*plan.free_knobs, *(solved.knob for solved in plan.solved)):
            keys = (keys ^ np.ascontiguousarray(batch.values[knob.name]).view(np.uint64)) * np.uint64(
                0x9E3779B97F4A7C15
            )
            keys ^= keys >> np.uint64(29)
        new = np.zeros(len(batch), bool)
        for index, key in zip(np.flatnonzero(batch.in_domain).tolist(), keys[batch.in_domain].tolist(), strict=True):
            new[index] = key not in self.seen
            self.seen.add(key)
        return new

    def _most_urgent(self, result: Screen, doubtful: Array) -> Array:
        """Large failures first; among ties, those in simple numbers, which are likely to be exact."""
        index = np.flatnonzero(doubtful & ~(np.isnan(result.conclusion) & (self.found.undefined is not None)))
        size = np.where(result.conclusion[index] == State.FALSE, result.margin[index], index % 8 != 0)
        return index[np.lexsort((size, result.urgency()[index]))]

    def _count(self, plan: Plan, batch: Batch, result: Screen, counted: Array, doubtful: Array, agrees: Array) -> None:
        coverage, trials = self.found.coverage, int(np.count_nonzero(counted))
        coverage.trials += trials
        coverage.covers += Counter(dict.fromkeys(sorted(plan.template.sketch.covers), trials))
        coverage.agreed += int(np.count_nonzero(agrees))
        coverage.agreed_in_floats += int(np.count_nonzero(agrees))
        ties = int(np.count_nonzero(doubtful & (result.conclusion == State.TIED_FALSE)))
        coverage.open_ties += ties
        coverage.open_others += int(np.count_nonzero(doubtful)) - ties
        clear = np.flatnonzero(result.passes & counted & (result.margin > 0))
        if len(clear):
            margins = result.margin[clear]
            decades = np.bincount(np.clip(-np.floor(np.log10(margins)), 1, 17).astype(int))
            coverage.margins += Counter({-decade: int(count) for decade, count in enumerate(decades)})
            if self.closest is None or margins.min() < self.closest[0]:
                self.closest = (float(margins.min()), plan, batch.row(clear[np.argmin(margins)]))
        if self.seen is not None and len(self.plainest) < 200:
            index = np.flatnonzero(counted)
            rows = [batch.row(at) for at in (*index[index % 8 == 0][:8], *index[:1])]
            self.plainest += [(mouthful(plan, row) + 2 * len(plan.template.sketch.covers), plan, row) for row in rows]

    def _examined(self, candidate: Candidate, effort: int = 1) -> Finding:
        instance = exact_instance(candidate.plan, candidate.row)
        if instance is None:
            return Unsettled("its equations have no exact solution that search could write down")
        return self.offer(instance, effort)

    def offer(self, instance: Instance, effort: int = 1) -> Finding:
        finding = examine(self.claim, instance, effort, self.options.digits)
        if isinstance(finding, Refuted):
            self.found.refuted = finding
        elif isinstance(finding, Undefined):
            self.found.undefined = finding
        return finding

    def _settled(self, candidate: Candidate) -> Seems:
        """Ask the kernel about what seems to fail, and shrink it if it does."""
        seems = candidate.seems
        if seems not in _MOST_UNSETTLED or (seems is Seems.UNDEFINED and self.found.undefined):
            return seems
        if self.setbacks[seems, True] >= _MOST_UNSETTLED[seems] or self.setbacks[seems, False] >= _MOST_FALSE_ALARMS:
            return Seems.UNCLEAR if seems is Seems.UNDEFINED else seems
        if seems is Seems.STRICT_TIE and not is_moderate(candidate.row):
            return seems  # in large or tiny numbers, a tie is nearly always saturation
        plain = mouthful(candidate.plan, candidate.row) <= 1.5 * len(candidate.row) + 2
        finding = self._examined(candidate) if plain or seems is not Seems.STRICT_TIE else Unsettled("")
        if isinstance(finding, Holds | Outside):
            self.setbacks[seems, False] += 1
            return Seems.TRUE if isinstance(finding, Holds) else Seems.OUTSIDE
        if self.certify_smaller(candidate) or not isinstance(finding, Unsettled):
            self.found.failure = candidate
            return seems
        self.setbacks[seems, True] += 1
        if seems is Seems.FALSE:
            self._last_try(candidate)
        return Seems.UNCLEAR if seems is Seems.UNDEFINED else seems

    def certify_smaller(self, candidate: Candidate) -> bool:
        """Shrink, and keep the smallest result that the kernel certifies."""
        smaller = shrink(candidate, self.options.digits, self.generator, self.work_to_shrink)[::-1]
        attempts = [*smaller[:2], *smaller[2 :: len(smaller) // 3 + 1]]
        return any(isinstance(self._examined(attempt), Undefined | Refuted) for attempt in attempts)

    def _last_try(self, candidate: Candidate) -> None:
        if self.found.suspect is not None:
            return
        finding, instance = self._examined(candidate, effort=4), exact_instance(candidate.plan, candidate.row)
        if isinstance(finding, Unsettled) and instance is not None:
            budget = Budget(_STEPS_FOR_A_FAILURE)
            opinion = scrutinise(candidate.plan, candidate.row, self.options.digits, budget, numbers=MPMATH)
            if opinion in (Seems.FALSE, Seems.UNCLEAR):
                self.found.suspect = Suspect(instance, finding.reason)

    def summed_up(self) -> Searched:
        """Write down the instances worth showing."""
        coverage = self.found.coverage
        if self.closest is not None and (instance := exact_instance(*self.closest[1:])) is not None:
            coverage.closest_margin, coverage.closest = self.closest[0], as_text(instance)
        for _, plan, row in sorted(self.equalities, key=lambda entry: entry[0])[:1]:
            coverage.equality = as_text(exact_instance(plan, row) or {})
        plainest = sorted(self.plainest, key=lambda entry: entry[0])
        instances = [exact_instance(plan, row) for _, plan, row in (*plainest[:4], *plainest[4::12])]
        self.found.examples = [instance for instance in instances if instance is not None]
        return self.found


def _hints(plan: Plan, batch: Batch, chosen: Array) -> list[Hints]:
    """Where floats find the best point of each outermost optimisation, so that high precision can start there."""
    if not plan.has_binders or not len(chosen):
        return [{}] * len(chosen)
    frame = batch.only(chosen).frame(Care.QUICK)
    for term in (*plan.conditions, plan.conclusion):
        frame.reading(term)
    places = {b: np.broadcast_to(found.place, len(chosen)) for b, found in frame.found.items() if b.op in EXTREMA}
    return [
        {
            b: [Fraction(at[i] + k * 0.02 * (abs(at[i]) + 0.1)) for k in (-1, 0, 1)]
            for b, at in places.items()
            if np.isfinite(at[i])
        }
        for i in range(len(chosen))
    ]
