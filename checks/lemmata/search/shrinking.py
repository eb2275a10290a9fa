"""Shrink a failing instance to the plainest structure and the shortest numbers that still seem to fail."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from lemmata.arithmetic.budget import Budget
from lemmata.arithmetic.floats import Array, Care, Frame
from lemmata.arithmetic.landmarks import State
from lemmata.search.batches import Batch, Room, Row, from_rows, realise
from lemmata.search.notable import float_length, simpler_than
from lemmata.search.plan import Plan, make_plan
from lemmata.search.sampling import Sampler, Style
from lemmata.search.screening import screen
from lemmata.search.scrutiny import Seems, scrutinise
from lemmata.search.sketch import Knob, fixed_chooser
from lemmata.search.template import draw_template

_STEPS_TO_CONFIRM = 300_000


@dataclass(frozen=True)
class Candidate:
    plan: Plan
    row: Row
    seems: Seems


def mouthful(plan: Plan, row: Row) -> float:
    """The digits that it takes to write the row. A parameter at its standard value is free."""
    standard = {
        knob.name: float(knob.standard.value)
        for knob in plan.knobs
        if knob.standard is not None and knob.standard.op == "number"
    }
    return sum(0 if standard.get(name) == value else 0.1 + float_length(value) for name, value in row.items())


def is_moderate(row: Row) -> bool:
    return all(value == 0 or 1 / 50 <= abs(value) <= 50 for value in row.values())


@dataclass
class Shrinker:
    """Every candidate passes one gate, `attempt`, so a poor idea for a smaller one costs only time."""

    best: Candidate
    digits: int
    generator: np.random.Generator
    work: float  # in the units of `Cost`
    history: list[Candidate] = field(default_factory=list)
    hidden_from_floats: bool = False

    def failing(self, plan: Plan, batch: Batch) -> list[int]:
        self.work -= 2 * plan.cost.of(len(batch))
        result = screen(plan, batch, most_care=Care.FULL)
        if self.best.seems is Seems.UNDEFINED:
            wanted = np.isnan(result.conclusion) | (result.conclusion == State.MURKY)
        else:
            wanted = (
                result.doubtful | result.agrees
                if self.hidden_from_floats
                else result.doubtful & ~np.isnan(result.conclusion)
            )
        return list(np.flatnonzero(wanted & (result.inside >= State.MURKY)))

    def attempt(self, plan: Plan, rows: list[Row], shorter_than: float) -> bool:
        ranked = sorted(((mouthful(plan, row), index) for index, row in enumerate(rows)))
        tries = 4 if plan.has_binders else 300
        for size, index in ranked[:tries]:
            if size >= shorter_than - 1e-9:
                break
            budget = Budget(_STEPS_TO_CONFIRM)
            seems = scrutinise(plan, rows[index], self.digits, budget)
            self.work -= _STEPS_TO_CONFIRM - budget.steps + 100
            fails = seems is Seems.FALSE or (seems is Seems.STRICT_TIE and is_moderate(rows[index]))
            if seems is Seems.UNDEFINED if self.best.seems is Seems.UNDEFINED else fails:
                self.history.append(self.best)
                self.best = Candidate(plan, rows[index], seems)
                return True
        return False

    def numbers(self) -> None:
        plan, helped = self.best.plan, {}
        if self.best.seems is Seems.FALSE:
            alone = from_rows(
                plan, {name: np.array([value]) for name, value in self.best.row.items()}, 1, self.generator
            )
            self.hidden_from_floats = screen(plan, alone).conclusion[0] != State.FALSE
        while self.work > 0:
            rows = list(self.neighbours(helped))
            if not rows:
                return
            columns = {name: np.array([row[name] for row in rows]) for name in self.best.row}
            batch = from_rows(plan, columns, len(rows), self.generator)
            failing, helped = self.failing(plan, batch), {}
            for index in reversed(failing):
                changed = {name: value for name, value in rows[index].items() if value != self.best.row[name]}
                helped.update(changed if len(changed) == 1 else {})
            if not self.attempt(plan, [batch.row(index) for index in failing], mouthful(plan, self.best.row)):
                return

    def neighbours(self, helped: Mapping[str, float]) -> Iterator[Row]:
        """One knob made simpler; all of them rounded or rescaled; and several changes that each worked alone."""
        plan, row, generator = self.best.plan, self.best.row, self.generator
        options = {knob.name: simpler_than(row[knob.name]) for knob in plan.knobs}
        for knob in plan.knobs:
            if knob.standard is not None and knob.standard.op == "number" and row[knob.name] != knob.standard.value:
                options[knob.name].insert(0, float(knob.standard.value))
        most = int(np.clip(60_000 / (plan.cost.each * len(row) + 1), 8, 60))
        for name, values in options.items():
            yield from ({**row, name: value} for value in values[:: 1 + len(values) // most])
            equal = [other for other in row if row[other] == row[name]]
            if len(equal) > 1 and equal[0] == name:
                yield from ({**row, **dict.fromkeys(equal, value)} for value in values[:12])
        if not any(options.values()):
            return
        largest = max(map(abs, row.values())) or 1.0
        for scale in (1, *(target / largest for target in (1, 2, 3, 4, 5, 10, 20, 50, 100))):
            for digits in range(7 if scale == 1 else 3):
                yield {name: float(f"{value * scale:.{digits}e}") for name, value in row.items()}
                yield {name: round(value * scale, digits) or 10.0 ** -(digits + 2) for name, value in row.items()}
        for share in np.linspace(1, 0.1, 24) if helped else ():
            yield {**row, **{name: value for name, value in helped.items() if generator.random() < share}}
        for share in np.linspace(1, 0.1, most):
            yield {
                name: values[int(len(values) * generator.random() ** 2)]
                if values and generator.random() < share
                else row[name]
                for name, values in options.items()
            }

    def with_choices(self, choices: Mapping[str, str]) -> bool:
        """Look for a failure with this structure, among simple numbers and the present ones."""
        claim, chooser, row = self.best.plan.claim, fixed_chooser(choices), self.best.row
        template = draw_template(claim, chooser)
        if template.unbuilt > self.best.plan.template.unbuilt:
            return False
        plan = make_plan(claim, template, chooser)
        size = int(np.clip(20_000 / plan.cost.each, 48, 1500)) if plan.cost.each else 48
        samplers = [Sampler(plan, self.generator, size, style) for style in (Style.SIMPLE, Style.VARIED)]
        keep = np.linspace(1.1, -0.5, size)

        def propose(knob: Knob, room: Room, frame: Frame) -> Array:
            fresh = np.where(np.arange(size) % 3 < 2, *(sampler(knob, room, frame) for sampler in samplers))
            old = np.float64(row.get(knob.name, np.nan))
            return np.where((self.generator.random(size) < keep) & room.admits(old), old, fresh)

        batch = realise(plan, size, propose, self.generator)
        return self.attempt(plan, [batch.row(index) for index in self.failing(plan, batch)], np.inf)

    def structure(self) -> None:
        sketch = self.best.plan.template.sketch
        if all(sketch.offered[label][0] == choice for label, choice in sketch.chosen.items()) or self.with_choices({}):
            return
        tried: set[str] = set()
        while self.work > 0:
            sketch = self.best.plan.template.sketch
            label = next((key for key in sketch.chosen if key not in tried), None)
            if label is None:
                return
            tried.add(label)
            for option in sketch.offered[label][: sketch.offered[label].index(sketch.chosen[label])][:8]:
                if self.work > 0 and self.with_choices({**sketch.chosen, label: option}):
                    break


def shrink(candidate: Candidate, digits: int, generator: np.random.Generator, work: float) -> list[Candidate]:
    """Ever smaller candidates, ending with the smallest."""
    shrinker = Shrinker(candidate, digits, generator, work / 2)
    shrinker.structure()
    shrinker.work = max(shrinker.work, 0) + work / 2
    shrinker.numbers()
    return [*shrinker.history, shrinker.best][1:]
