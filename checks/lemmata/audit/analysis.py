"""The whole audit of a sample."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from lemmata.audit.bands import Bands, calibration_bands
from lemmata.audit.frontier import Frontier
from lemmata.audit.gaps import Gap, Verdict
from lemmata.audit.notions import NOTIONS, Notion
from lemmata.audit.optima import Objective, unconstrained
from lemmata.audit.premises import PAIRED_GROUPS, Premise, premises
from lemmata.audit.rates import Profile, profiles
from lemmata.audit.request import Request
from lemmata.audit.rules import NoRule, Rule, threshold_rule
from lemmata.audit.sample import Sample
from lemmata.audit.theorems import THEOREMS, Theorem
from lemmata.tables.errors import quoted

_SMALL = 30  # people with, or without, the outcome
_NAMED = 10


@dataclass(frozen=True)
class Parity:
    notion: Notion
    gap: Gap
    best: dict[Objective, Rule | NoRule]


@dataclass(frozen=True)
class Baselines:
    """What the parity rules are compared with."""

    today: Rule
    best: dict[Objective, Rule]

    def costs(self, rule: Rule) -> tuple[float, float]:
        """The accuracy and the disincentive given up, each against the most that a rule without parity reaches."""
        return (
            max(0.0, self.best[Objective.ACCURACY].accuracy - rule.accuracy),
            max(0.0, self.best[Objective.DISINCENTIVE].disincentive - rule.disincentive),
        )


@dataclass(frozen=True)
class Audit:
    request: Request
    sample: Sample
    bands: Bands
    profiles: tuple[Profile, ...]
    baselines: Baselines | None
    parities: tuple[Parity, ...]
    premises: tuple[Premise, ...]
    notes: tuple[str, ...]

    def verdict(self, gap: Gap) -> Verdict:
        return gap.verdict(self.request.tolerance)

    @property
    def theorems(self) -> list[tuple[Theorem, Verdict]]:
        found = {premise.key: self.verdict(premise.gap) for premise in self.premises}
        return [(theorem, theorem.verdict(found)) for theorem in THEOREMS]


def analyse(request: Request, sample: Sample) -> Audit:
    threshold, alpha = request.threshold, request.alpha
    groups = [group for group in sample.groups if group.size > 0]
    usable = [group for group in groups if group.has_both_outcomes]
    bands = calibration_bands(groups, threshold)
    frontiers = [Frontier.of(group) for group in usable]

    def best_rules(notion: Notion) -> dict[Objective, Rule | NoRule]:
        if len(usable) < 2:
            return dict.fromkeys(Objective, NoRule("Parity needs two groups that each have both outcomes."))
        return {objective: notion.optimise(frontiers, objective) for objective in Objective}

    baselines = None
    if usable:
        free = {objective: unconstrained(frontiers, objective) for objective in Objective}
        baselines = Baselines(threshold_rule(usable, threshold), free)
    return Audit(
        request,
        sample,
        bands,
        profiles(sample.groups, bands, threshold, alpha),
        baselines,
        tuple(Parity(each, each.measure(groups, bands, threshold, alpha), best_rules(each)) for each in NOTIONS),
        premises(usable, bands, threshold, alpha) if usable else (),
        tuple(_notes(request, sample)),
    )


def _notes(request: Request, sample: Sample) -> Iterator[str]:
    """What a reader should know about this table before trusting the figures."""
    groups, rows = sample.groups, sample.rows
    if rows.missing:
        lines = ", ".join(map(str, rows.first_missing_lines)) + (", ..." * (rows.missing > _NAMED))
        yield f"Rows left out for a missing cell: {rows.missing:,} (at line {lines})."
    if rows.other_groups:
        yield f"Rows left out by --only: {rows.other_groups:,}."
    if not sample.whole_weights:
        yield "Some weights are not whole. The intervals read weights as numbers of people, not as survey weights."

    spellings = defaultdict(list)
    for group in groups:
        spellings["".join(group.name.casefold().split()).rstrip(".")].append(group.name)
    if alike := [name for names in spellings.values() if len(names) > 1 for name in names]:
        yield f"These names differ only in case, spaces or a full stop, and count as separate groups: {_list(alike)}."

    if all(group.cut(request.threshold) == 0 for group in groups):
        yield "The threshold flags everyone. Is it on the same scale as the scores?"
    elif all(group.cut(request.threshold) == len(group.scores) for group in groups):
        yield "The threshold flags nobody. Is it on the same scale as the scores?"

    usable = [group for group in groups if group.has_both_outcomes]
    if lopsided := [group.name for group in groups if not group.has_both_outcomes]:
        yield f"Left out of the best rules and the premises, for want of both outcomes: {_list(lopsided)}."
    if small := [group.name for group in usable if min(group.positives, group.negatives) < _SMALL]:
        yield (
            f"Fewer than {_SMALL} people with, or without, the outcome: {_list(small)}. A group this small can keep "
            "a verdict open, and its chance pattern shapes the best rules. "
            "The option --only compares the groups you name."
        )
    if len(usable) > PAIRED_GROUPS:
        yield f"Condition (3) is examined among the {PAIRED_GROUPS} largest groups only."


def _list(names: list[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(map(quoted, names[:_NAMED])) + more
