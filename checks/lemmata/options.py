"""How hard to check."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    seed: int = 0
    trials: int = 10_000
    time: float = 30.0  # seconds, for each claim
    digits: int = 50
    prove: bool = True
    explain: bool = False
    precise_trials: int = 100  # at `digits`, beside the near ties
