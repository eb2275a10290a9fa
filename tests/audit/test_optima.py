"""The best rules against a linear program over every monotone randomised rule, and against Fairlearn."""

import numpy as np
import pytest
from audit.samples import compas, counted
from scipy.linalg import block_diag
from scipy.optimize import linprog

from lemmata.audit.frontier import Frontier
from lemmata.audit.notions import NOTIONS
from lemmata.audit.optima import Objective, unconstrained
from lemmata.audit.rules import NoRule

OPTIMISERS = {notion.key: notion.optimise for notion in NOTIONS}
EQUAL = {
    "selection_rate": ["selection_rate"],
    "fpr": ["fpr"],
    "fnr": ["tpr"],
    "error_rates": ["fpr", "tpr"],
    "disincentive": ["disincentive"],
}


class Program:
    """One variable for each group and score: the probability of a flag."""

    def __init__(self, groups, objective):
        self.groups = groups
        self.true = block_diag(*(-np.diff(group.true) for group in groups))
        self.false = block_diag(*(-np.diff(group.false) for group in groups))
        positives, negatives = self.true.sum(axis=1, keepdims=True), self.false.sum(axis=1, keepdims=True)
        sizes = positives + negatives
        self.rates = {"tpr": self.true / positives, "fpr": self.false / negatives}
        self.rates["selection_rate"] = (self.true + self.false) / sizes
        self.rates["disincentive"] = self.rates["tpr"] - self.rates["fpr"]
        self.falls = block_diag(*(-np.diff(np.eye(len(group.scores)), axis=0) for group in groups))
        if objective == "accuracy":
            self.gain, self.start = (self.true - self.false).sum(axis=0) / sizes.sum(), negatives.sum() / sizes.sum()
        else:
            self.gain, self.start = (sizes * self.rates["disincentive"]).sum(axis=0) / sizes.sum(), 0

    def best(self, zero=None):
        rows = {} if zero is None else {"A_eq": zero, "b_eq": np.zeros(len(zero))}
        return self.start - linprog(-self.gain, self.falls, np.zeros(len(self.falls)), bounds=(0, 1), **rows).fun

    def apply(self, rule):
        """The probabilities that a person would get from reading the rule's steps."""
        return np.array(
            [
                next((step.probability for step in rule.groups[group.name].steps if score >= step.score), 0)
                for group in self.groups
                for score in group.scores
            ]
        )

    def check(self, rule, objective):
        flags = self.apply(rule)
        assert np.all(self.falls @ flags <= 0)
        assert np.all((flags >= 0) & (flags <= 1))
        assert getattr(rule, objective) == pytest.approx(self.start + self.gain @ flags, abs=1e-9)
        return flags


def random_groups(seed):
    """Small counts, so that ties, gaps, flat stretches and reversals all occur."""
    rng = np.random.default_rng(seed)
    slope = np.linspace(0.15, 1, rng.integers(2, 8)) ** rng.integers(0, 3)
    groups = []
    for name in "ABCD"[: rng.integers(2, 5)]:
        positives, negatives = (rng.poisson(rng.choice([2, 6, 20]) * side) for side in (slope, slope[::-1]))
        positives[-1] += 1
        negatives[0] += 1
        groups.append(counted(name, positives, negatives))
    return groups


CASES = {
    "compas": compas().sample.groups,
    "useless and backward scores": [counted("A", [5, 5], [3, 3]), counted("B", [4, 1], [1, 6])],
    "a perfect score and a single one": [counted("A", [0, 5], [7, 0]), counted("B", [4], [5])],
    "a weight lost to rounding": [counted("A", [1e-20, 2, 5], [0, 4, 1]), counted("B", [1, 2, 3], [3, 2, 2])],
    **{f"seed {seed}": random_groups(seed) for seed in range(12)},
}


@pytest.fixture(params=CASES.values(), ids=CASES)
def groups(request):
    return request.param


@pytest.mark.parametrize("objective", Objective)
def test_linear_notions_match_the_linear_program(groups, objective):
    program, frontiers = Program(groups, objective), [Frontier.of(group) for group in groups]
    assert getattr(unconstrained(frontiers, objective), objective) == pytest.approx(program.best(), abs=1e-8)
    for key, rates in EQUAL.items():
        rule = OPTIMISERS[key](frontiers, objective)
        differences = np.vstack([np.diff(program.rates[rate], axis=0) for rate in rates])
        assert differences @ program.check(rule, objective) == pytest.approx(0, abs=1e-9), key
        assert getattr(rule, objective) == pytest.approx(program.best(differences), abs=1e-8), key


@pytest.mark.parametrize("objective", Objective)
def test_equal_ppv_beats_the_linear_program_at_every_common_value(groups, objective):
    program = Program(groups, objective)
    rule = OPTIMISERS["ppv"]([Frontier.of(group) for group in groups], objective)
    lowest = max(group.positives / group.size for group in groups)
    highest = min(np.max(group.true[:-1] / (group.true + group.false)[:-1]) for group in groups)
    if lowest > highest or (objective == "accuracy" and highest < 0.5):
        assert f"{highest:.1%}" in rule.reason
        return

    def best_at(ppv):
        return program.best((1 - ppv) * program.true - ppv * program.false)

    flags = program.check(rule, objective)
    assert (program.true @ flags) / ((program.true + program.false) @ flags) == pytest.approx(rule.common_value)
    assert getattr(rule, objective) == pytest.approx(best_at(rule.common_value), abs=1e-7)
    nearby = np.clip(rule.common_value + np.array([-1e-3, 1e-3]), lowest, highest)
    assert getattr(rule, objective) >= max(map(best_at, [*np.linspace(lowest, highest, 12), *nearby])) - 1e-7


def test_equal_ppv_has_no_rule_when_the_ranges_do_not_meet():
    frontiers = [Frontier.of(counted("A", [8, 9], [2, 1])), Frontier.of(counted("B", [1, 6], [9, 4]))]
    assert OPTIMISERS["ppv"](frontiers, Objective.DISINCENTIVE) == NoRule(
        "In B no rule has a PPV above 60.0%. In A flagging everyone gives 85.0%, "
        "and only a rule that is worse than chance gives less."
    )


@pytest.mark.parametrize("objective", Objective)
def test_equal_posterior_is_the_best_rule_that_some_common_cutoff_explains(groups, objective):
    """A rule cuts a group's posterior at c exactly when it maximises (1 − c)·true flags − c·false flags."""

    def best_at(cutoff):
        total = 0
        for group in groups:
            payoff = (1 - cutoff) * group.true - cutoff * group.false
            worth = {
                "accuracy": group.true + group.negatives - group.false,
                "disincentive": group.size * (group.true / group.positives - group.false / group.negatives),
            }
            total += worth[objective][payoff >= payoff.max() - 1e-9].max()
        return total / sum(group.size for group in groups)

    cutoffs = {
        (group.true[i] - group.true[j]) / (group.true[i] - group.true[j] + group.false[i] - group.false[j])
        for group in groups
        for j in range(len(group.true))
        for i in range(j)
        if group.true[i] + group.false[i] > group.true[j] + group.false[j]
    }
    rule = OPTIMISERS["posterior_threshold"]([Frontier.of(group) for group in groups], objective)
    Program(groups, objective).check(rule, objective)
    assert getattr(rule, objective) == pytest.approx(max(map(best_at, cutoffs)))
    assert getattr(rule, objective) == pytest.approx(best_at(rule.common_value))


@pytest.mark.parametrize(
    ("key", "constraint"),
    [
        ("selection_rate", "demographic_parity"),
        ("fpr", "false_positive_rate_parity"),
        ("fnr", "false_negative_rate_parity"),
        ("error_rates", "equalized_odds"),
    ],
)
def test_compas_rules_match_fairlearn(key, constraint):
    from fairlearn.postprocessing import ThresholdOptimizer
    from sklearn.base import BaseEstimator

    class Score(BaseEstimator):
        def fit(self, scores, outcomes):
            self.fitted_ = True
            return self

        def predict(self, scores):
            return scores[:, 0]

    groups = CASES["compas"][:3]
    people = [
        (group.name, [score], outcome)
        for group in groups
        for outcome, flagged in enumerate([group.false, group.true])
        for score in np.repeat(group.scores, -np.diff(flagged).astype(int))
    ]
    names, scores, outcomes = map(np.array, zip(*people, strict=True))
    theirs = ThresholdOptimizer(estimator=Score(), constraints=constraint, predict_method="predict", grid_size=10_000)
    theirs.fit(scores, outcomes, sensitive_features=names)
    chances = theirs._pmf_predict(scores, sensitive_features=names)[:, 1]  # `predict` would add random noise
    accuracy = np.mean(np.where(outcomes == 1, chances, 1 - chances))

    ours = OPTIMISERS[key]([Frontier.of(group) for group in groups], Objective.ACCURACY)
    assert -1e-9 <= ours.accuracy - accuracy <= 2e-5  # Fairlearn searches a grid, so it can fall just short
