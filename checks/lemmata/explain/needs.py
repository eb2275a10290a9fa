"""Which assumptions a passing claim needs."""

from collections.abc import Iterator
from dataclasses import replace

from lemmata.claims.claim import Claim
from lemmata.claims.instances import as_text
from lemmata.explain.explanation import Need
from lemmata.explain.neighbours import settle
from lemmata.explain.phrases import conjuncts_written, formula_of
from lemmata.kernel.logic import Proved
from lemmata.kernel.sides import written
from lemmata.language.syntax import Syntax
from lemmata.options import Options
from lemmata.search.template import has_structure

_TRIALS, _WORK_TO_SHRINK = 10_000, 200_000


def needs(claim: Claim, proof: Proved | None, options: Options) -> Iterator[tuple[str, Need]]:
    """Each assumption's name with what is known of it, again whenever more is known."""
    for name, formula in claim.assumptions.items():
        phrases = conjuncts_written(claim, formula.syntax)
        parts = [Need(written(phrase), None) for phrase in phrases] if len(phrases) > 1 else []
        rest = _keeping(claim, name, [])
        # Without the assumption's use of a density the laws range more widely, and the proof does not cover that.
        if proof is not None and name not in proof.assumptions and rest.need_density == claim.need_density:
            unused = tuple(replace(part, needed=False, verdict="proved") for part in parts)
            yield name, Need(formula.text, False, verdict="proved", parts=unused)
            continue
        whole = Need(formula.text, None)
        for index, part in enumerate(parts):
            parts[index] = _need(part.text, _keeping(claim, name, [*phrases[:index], *phrases[index + 1 :]]), options)
            if parts[index].needed and whole.verdict != "refuted":  # its witness meets all the other assumptions
                whole = replace(parts[index], text=formula.text)
            yield name, replace(whole, parts=tuple(parts))
        if not whole.needed:
            whole = _need(formula.text, rest, options)
        if whole.needed is False:
            parts = [replace(part, needed=False, verdict="proved") for part in parts]
        yield name, replace(whole, parts=tuple(parts))


def _keeping(claim: Claim, name: str, phrases: list[Syntax]) -> Claim:
    """With only these conjuncts of the named assumption."""
    assumptions = dict(claim.assumptions)
    if phrases:
        assumptions[name] = formula_of(
            claim, Syntax("and", 0, "", tuple(phrases), ("and",) * (len(phrases) - 1)) if phrases[1:] else phrases[0]
        )
    else:
        del assumptions[name]
    return claim.varied(assumptions)


def _need(text: str, without: Claim, options: Options) -> Need:
    outcome = settle(without, options, 0 if has_structure(without) else _TRIALS, _WORK_TO_SHRINK)
    failure, trials = outcome.found.refuted or outcome.found.undefined, outcome.found.coverage.trials
    if failure is not None:
        return Need(text, True, as_text(failure.instance), outcome.verdict, trials)
    return Need(text, False if outcome.verdict == "proved" else None, {}, outcome.verdict, trials)
