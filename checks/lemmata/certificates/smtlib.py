"""The SMT steps of a proof as one SMT-LIB file, for any solver."""

from lemmata.kernel.logic import Proved, Vacuous

MARK = "; Written by Lemmata."


def smtlib(proof: Proved | Vacuous) -> str:
    """Nothing if the proof has no such step. A cited claim has its own file."""
    problems = [
        f"; step {step.line.label}\n(set-logic ALL)\n{text.strip()}\n(check-sat)\n"
        for step in proof.steps
        for text in step.problems
    ]
    heading = (
        f"{MARK} The SMT steps in the proof of {proof.claim!a}.\n"
        "; Each problem is a step's hypotheses, the facts that it uses and the denial of its goal: each must be unsat.\n"
    )
    return heading + "(reset)\n".join(problems) if problems else ""
