"""Explain a small claim in this process."""

from lemmata import Claim
from lemmata.checking.pipeline import check_claim
from lemmata.explain.run import explain
from lemmata.options import Options


def explained(that, for_all, assume=(), seconds=600, prove=True, **further):
    claim = Claim(that, for_all=for_all, assume=assume, **further).parsed
    options = Options(trials=300, time=600, prove=prove)
    return explain(claim, check_claim(claim, options).evidence, options, seconds)
