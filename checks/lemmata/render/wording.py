"""The sentences that every form of report shares. They are plain text: each format escapes them."""

from collections.abc import Mapping

from lemmata.certificates.statement import data_used
from lemmata.checking.result import Result, StuckStep
from lemmata.claims.claim import Claim
from lemmata.explain.explanation import Need, Repair
from lemmata.kernel.logic import Step
from lemmata.search.coverage import Coverage


def assignments(values: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def basis(result: Result) -> str:
    """A few words on what the verdict rests on."""
    evidence, coverage = result.evidence, result.coverage
    if evidence.failure is not None:
        tie = ", an exact tie" if evidence.failure.exact_tie else ""
        return f"certified counterexample{tie}" if evidence.refuted else "no value at a certified instance"
    if evidence.vacuity is not None:
        names = evidence.vacuity.assumptions
        return f"no instance meets {' and '.join(names)}" if names else "the domain is empty"
    searched = (
        f"the whole domain, {counted(coverage.trials, 'instance')}"
        if coverage.whole_domain
        else counted(coverage.trials, "trial")
    )
    if result.verdict == "proved" and evidence.proof is not None:
        return f"proof in {counted(len(evidence.proof.steps), 'step')}; {searched}"
    return searched


def effort(coverage: Coverage, digits: int) -> list[str]:
    """How hard search looked."""
    lines = [
        f"{counted(coverage.trials, 'trial')} passed, {coverage.precise_trials:,} of them at {digits} digits or more."
    ]
    if coverage.agreed:
        in_floats = f" ({coverage.agreed_in_floats:,} of them in float64 only)" if coverage.agreed_in_floats else ""
        lines.append(f"In {coverage.agreed:,}, two sides agreed to the working precision{in_floats}.")
    if coverage.open_ties or coverage.open_others:
        ties, others = counted(coverage.open_ties, "tie"), counted(coverage.open_others, "other instance")
        lines.append(f"Left open, and not counted: {ties} in a strict comparison, and {others}.")
    if coverage.closest_margin is not None and coverage.closest:
        lines.append(
            f"Closest call: a relative margin of {coverage.closest_margin:.1e}, at {assignments(coverage.closest)}."
        )
    if coverage.equality:
        lines.append(f"The sides agree at {assignments(coverage.equality)}.")
    return lines


def caveats(claim: Claim, result: Result) -> list[str]:
    """What a reader must know beside the verdict."""
    lines = []
    if claim.need_density:
        lines.append(f"Since a density is used, only laws that have one are meant for {', '.join(claim.need_density)}.")
    if result.replayed:
        lines.append(f"The earlier witness {result.replayed}.")
    if result.timed_out:
        lines.append("The time cap cut this check short, so another run may differ.")
    if result.interrupted:
        lines.append("Interrupted: this is what was known so far.")
    return lines


def stuck_step(step: StuckStep) -> str:
    heading = f"Step {step.label} of the proof, `{step.text}`,"
    if step.verdict in ("refuted", "undefined"):
        where = f" at {assignments(step.witness)}" if step.witness else ""
        return f"{heading} {'is false' if step.verdict == 'refuted' else 'has no value'}{where}."
    if step.verdict == "supported":
        return f"{heading} looks true, but needs more detail."
    return f"{heading} could not be shown, and search could not tell whether it is true."


def need(entry: Need) -> str:
    if entry.needed:
        failure = "is undefined" if entry.verdict == "undefined" else "fails"
        return f"needed: without it the claim {failure} at {assignments(entry.witness)}"
    if entry.needed is None:
        return f"unknown: no counterexample without it in {counted(entry.trials, 'trial')}, and no proof"
    return "not needed: the claim is proved without it"


def repair(entry: Repair) -> str:
    changes = [f"assume {entry.assume}"] * bool(entry.assume) + [f"show {entry.that}"] * bool(entry.that)
    return " and ".join(changes)


RESTS_ON = "The verdict rests on these declarations of the author's own families, which are searched and not proved:"
VERDICT_MEANINGS = {
    "proved": "a machine-checked proof for the whole domain, and a certified instance that meets the assumptions",
    "supported": "no proof, and no counterexample in the trials counted",
    "refuted": "an exact instance at which rigorous arithmetic shows the assumptions true and the conclusion false",
    "undefined": "an exact instance that meets the assumptions, at which the conclusion has no value",
    "vacuous": "a proof that the assumptions contradict each other",
    "undecided": "none of the others",
}


def verdict(result: Result) -> str:
    if result.expect == "holds":
        return result.verdict
    return f"{result.verdict}, as expected" if result.as_expected else f"{result.verdict}, but expected {result.expect}"


def failure(result: Result) -> str:
    """Leads to the witness."""
    fault = "is false" if result.verdict == "refuted" else "has no value"
    tie = (
        " Two sides that decide it are exactly equal."
        if result.evidence.failure and result.evidence.failure.exact_tie
        else ""
    )
    return f"The conclusion {fault}{' at this instance, which meets every assumption' * bool(result.witness)}.{tie}"


def remarks(claim: Claim, result: Result) -> list[str]:
    """The caveats, why there is no proof, and the data used."""
    lines = [f"{'Undecided' if result.verdict == 'undecided' else 'Not proved'}: {result.reason}."] * bool(
        result.reason
    )
    lines += [f"The suspect instance: {assignments(result.suspect)}."] * bool(result.suspect)
    lines += [stuck_step(result.stuck)] if result.stuck else []
    if result.explanation is not None and not result.explanation.complete:
        lines.append("The time cap cut the explanation short.")
    data = [f"Data: {name} is {about}." for name, about in data_used(claim).items()]
    return [*lines, *caveats(claim, result), *data]


def covered(coverage: Coverage) -> str:
    """Trials by family and kind of function, most first."""
    counts = sorted(coverage.covers.items(), key=lambda pair: (-pair[1], pair[0]))
    return ", ".join(f"{name} ({count:,})" for name, count in counts if count)


def needs(assumptions: Mapping[str, Need]) -> str:
    findings = {True: "needed", False: "not needed", None: "unknown"}
    names = {key: [name for name, entry in assumptions.items() if entry.needed is key] for key in findings}
    return "; ".join(f"{', '.join(names[key])} {finding}" for key, finding in findings.items() if names[key])


def method(step: Step) -> str:
    return "; ".join(["SMT"] * ("smt" in step.method) + list(dict.fromkeys(step.details)))


def reasons(step: Step) -> str:
    used = [*step.assumptions, *step.claims, *step.facts]
    return f"[{'; '.join(filter(None, [', '.join(used), method(step)]))}]" if step.method else ""
