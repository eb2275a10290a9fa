"""Figures and findings as text, the same in the terminal and on the page."""

from lemmata.audit.analysis import Audit
from lemmata.audit.gaps import Gap, Verdict
from lemmata.audit.intervals import Estimate
from lemmata.audit.optima import Objective
from lemmata.audit.rules import GroupRule

BADGES = {Verdict.MET: "PASS", Verdict.NOT_MET: "FAIL", Verdict.OPEN: "OPEN"}
GOALS = {Objective.ACCURACY: "most accurate", Objective.DISINCENTIVE: "most deterrent"}
RATES = {
    "base_rate": "Base rate",
    "selection_rate": "Flagged",
    "fpr": "FPR",
    "fnr": "FNR",
    "ppv": "PPV",
    "disincentive": "Disincentive",
}
NOTHING = "–"


def number(value: float | None) -> str:
    """A score with all its digits: a rounded threshold would flag different people."""
    return NOTHING if value is None else repr(float(value)).removesuffix(".0")


def people(count: float) -> str:
    return f"{count:,.2f}".removesuffix(".00")


def points(share: float | None, digits: int = 1) -> str:
    """A share in percentage points."""
    return NOTHING if share is None else f"{100 * share:z.{digits}f}"


def percent(share: float | None, digits: int = 1) -> str:
    return NOTHING if share is None else points(share, digits) + "%"


def span(estimate: Estimate | Gap) -> str:
    return (" to " if estimate.low < 0 else "–").join([points(estimate.low), points(estimate.high)])


def steps(rule: GroupRule) -> str:
    """For example: all from 7; 35% from 6."""
    shares = ((percent(step.probability).replace("100.0%", "all"), step.score) for step in rule.steps)
    return "; ".join(f"{share} from {number(score)}" for share, score in shares if share != "0.0%") or "nobody"


def reading(audit: Audit, gap: Gap) -> str:
    """Why a gap has its verdict."""
    verdict, where = audit.verdict(gap), f"Clearest for {' and '.join(gap.between)}."
    if gap.value is None:
        return "There is nothing to compare."
    if verdict is Verdict.NOT_MET:
        return f"Beyond the tolerance. {where}"
    if verdict is Verdict.MET:
        return f"A real gap, but within the tolerance. {where}" if gap.low > 0 else "Within the tolerance."
    if gap.low > 0:
        return f"A real gap, perhaps within the tolerance. {where}"
    return "Could be sampling error." if gap.value > 0 else "Holds in the sample; too few people to be sure."


def summary(audit: Audit) -> str:
    request, groups, rows = audit.request, audit.sample.groups, audit.sample.rows
    return (
        f"{people(sum(group.size for group in groups))} people in {len(groups):,} group{'s' * (len(groups) != 1)}, "
        f"from {rows.used:,} rows. Rows with a missing cell: {rows.missing:,}. "
        f"Today's rule flags {request.score} of {number(request.threshold)} or more. "
        f"Intervals have {100 * request.confidence:.10g}% confidence."
    )


def verdict_key(audit: Audit) -> str:
    return (
        f"PASS: the gap's whole interval is within the tolerance of {100 * audit.request.tolerance:.10g} percentage "
        "points. FAIL: all of it is beyond. OPEN: the data cannot say."
    )


RATE_KEY = (
    "FPR is the share flagged among people without the outcome, and FNR the share not flagged among those with it. "
    "PPV is the share of the flagged who have it. The disincentive is TPR − FPR, where TPR is 1 − FNR."
)
THEOREM_KEY = (
    "A badge is for the premises in these data. FAIL means that the theorem is silent here, not that it is false."
)
RULE_KEY = (
    '"All from 7; 35% from 6" flags every score of 7 or more, and a random 35% of those from 6 up to 7. '
    "A cost is in percentage points, against the most accuracy, or the most disincentive, that a rule reaches "
    "without parity."
)
