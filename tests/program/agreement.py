"""Checks that put one question to both the program and the Python reference."""

from collections.abc import Sequence
from pathlib import Path

import pytest

from reference.proof import Proof, Rejected
from reference.prover import Prover, replay
from reference.statement import build
from reference.verifier import bound_sponge
from reference.verifier import verify as reference_verify
from support import CPU, PROOF, Json, prove, run, verify, write


def agree(document: Json) -> Proof:
    """Both provers give the same bytes, and both verifiers accept them."""
    data = prove(document)
    parsed = build(document, Path())
    proof = reference_verify(parsed, data)
    assert Prover(parsed).prove().encode() == data
    assert verify(document, data).status == 0
    return proof


def agree_on_rounds(document: Json, challenges: Sequence[object]) -> list[Json]:
    printed = run("rounds", write(document), "--challenges", write(challenges, "r.json"), *CPU).json()
    parsed = build(document, Path())
    values = [parsed.field.parse(challenge) for challenge in challenges]
    assert printed == {"sums": [replay(parsed, claim, values) for claim in parsed.sums]}
    return printed["sums"]


def assert_rejected(document: Json, proof: bytes, reason: str | None = None) -> None:
    """The reason shows that a cheat got as far as the check that it is meant to test."""
    with pytest.raises(Rejected, match=reason):
        reference_verify(build(document, Path()), proof)
    verify(document, proof).expect_failure(1, PROOF)


def assert_told_apart(documents: list[Json]) -> None:
    before, after = (reference_verify(build(document, Path()), prove(document)) for document in documents)
    assert bound_sponge(before).sample() != bound_sponge(after).sample()
    assert_rejected(documents[1], before.encode(), "another statement")
