"""Looks for a way to close one goal with the solver."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from lemmata.arithmetic.operations import OPERATIONS, Trend
from lemmata.claims.claim import Claim, Instance
from lemmata.kernel.logic import smt
from lemmata.kernel.logic.encoding import Encoder
from lemmata.kernel.logic.normal import normal
from lemmata.kernel.logic.rules import Use
from lemmata.kernel.logic.solver import MOST_WORK, Setting, solve
from lemmata.kernel.logic.steps import Obligation
from lemmata.language import build
from lemmata.prove.growth import multiply_through, saturate, stages
from lemmata.prove.models import Model, instance_from
from lemmata.prove.pool import Pool

_SCHEDULE = (("core", 150_000, 0), ("cells", 300_000, 0), ("expanded", 300_000, 0), ("cells", 300_000, 1))
_MOST_LEMMAS, _REFINEMENTS = 1200, 4


@dataclass(frozen=True)
class Closing:
    given: tuple[int, ...]  # which hypotheses
    uses: tuple[Use, ...]
    setting: Setting


@dataclass
class Closer:
    claim: Claim
    obligation: Obligation
    encoder: Encoder
    effort: int
    patience: int = 8  # how many times the solver may give up
    instances: list[Instance] = field(default_factory=list)  # where the goal may fail, the best guess first
    model: Model | None = None

    def close(self, reach: int = 2) -> Closing | None:
        pool, size = Pool(self.claim, self.encoder, _MOST_LEMMAS * self.effort), -1
        for _ in self.problems(pool, reach):
            if len(pool.lemmas) > size:
                size = len(pool.lemmas)
                if (closing := self.decide(pool)) is not None:
                    return closing
            if self.patience <= 0:
                break
        return None

    def problems(self, pool: Pool, reach: int) -> Iterator[None]:
        for _ in stages(pool, self.obligation, reach):
            yield
            if self.model is None and not pool.lemmas:  # it is pure algebra, and too hard as it stands
                multiply_through(pool, self.obligation)
                yield
        for _ in range(_REFINEMENTS * self.effort):
            if self.model is None or not _pin_down(pool, self.model):
                return
            saturate(pool, [])
            yield

    def script(self, pool: Pool, given: Sequence[int], uses: Sequence[Use]) -> tuple[str, dict[str, smt.Smt]]:
        hypotheses = [self.encoder.true(self.obligation.context.hypotheses[index].expr) for index in given]
        failure = smt.negate(self.encoder.true(normal(self.obligation.goal)))
        return smt.script([*hypotheses, *(pool.lemmas[use] for use in uses), failure])

    def decide(self, pool: Pool) -> Closing | None:
        given, uses = tuple(range(len(self.obligation.context.hypotheses))), tuple(pool.lemmas)
        text, symbols = self.script(pool, given, uses)
        self.model = None
        for method, work, seed in _SCHEDULE:
            setting = Setting(method, min(work * self.effort, MOST_WORK), seed)
            # Tracking stops equations from being solved, which is what the other methods are for.
            answer = solve(text, setting, len(given) + len(uses) if method == "core" else 0, model=True)
            if answer.status == "sat":
                self.model = Model({symbols[name]: value for name, value in answer.model.items() if name in symbols})
                self.instances.insert(0, instance_from(pool, self.claim.variables, self.model))
                return None
            if answer.status == "unsat":
                core = answer.core if method == "core" else self.core_of(text, setting, len(given) + len(uses))
                chosen = tuple(uses[index - len(given)] for index in core if index >= len(given))
                for parts in ((tuple(index for index in core if index < len(given)), chosen), (given, uses)):
                    if (closing := self.confirmed(pool, *parts, setting)) is not None:
                        return closing
            self.patience -= 1
        return None

    def core_of(self, text: str, setting: Setting, count: int) -> Sequence[int]:
        answer = solve(text, setting, count)
        return answer.core if answer.status == "unsat" else range(count)

    def confirmed(self, pool: Pool, given: tuple[int, ...], uses: tuple[Use, ...], first: Setting) -> Closing | None:
        """The solver is fickle, so ask it just what the kernel will."""
        text, _ = self.script(pool, given, uses)
        for setting in dict.fromkeys([first, Setting("cells", first.work), Setting("expanded", first.work)]):
            if solve(text, setting).status == "unsat":
                return Closing(given, uses, setting)
        return None


def _pin_down(pool: Pool, model: Model) -> bool:
    """Brings in the true value of each monotone built-in function, about where the model takes it."""
    before = pool.changes
    for atom, quiet in list(pool.quiet.items()):
        if atom.op in OPERATIONS and len(atom.args) == 1 and atom.free and not quiet and atom.op != "sqrt":
            point = model(pool.encoder(atom.args[0]).plain)
            if point.denominator > 10**12:
                point = Fraction(round(point * 10**6), 10**6)
            if abs(point) < 10**6 and (OPERATIONS[atom.op].trend is not Trend.OTHER or point.denominator < 1000):
                pool.admit(build.call(atom.op, point))
    return pool.changes > before
