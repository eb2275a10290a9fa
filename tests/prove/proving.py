"""Short ways to write the claims of these tests."""

from pathlib import Path

from lemmata.claims.loading import claim_files, load_file, load_text

THEOREMS = Path(__file__).parents[2] / "theorems"


def claims_under(folder):
    return {claim.id: claim for file in claim_files([THEOREMS / folder]) for claim in load_file(file)}


def last_claim(text):
    return load_text(text)[-1]
