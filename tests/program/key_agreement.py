"""Checks that put one committed proof to both the program and the Python reference."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pytest

import keyed
from keyed import KEY, verify_by_key
from opening_cheats import relabelled
from reference.binding import sha
from reference.committed_prover import CommittedProver
from reference.committed_verifier import verify_with_key
from reference.key import BadKey, Key
from reference.keygen import keygen, read_key
from reference.proof import Proof, Rejected
from reference.prover import Prover
from reference.statement import Statement, read_publics
from support import PROOF, Json, Result, prove

# Each check of the reference verifier, with a pattern for the program's message.
CHECKS = {
    "a malformed section": "section [46] ",
    "not a committed proof": "is not committed",
    "another field or order": "for another key",
    "another key": "for another key",
    "a height is out of bounds": "rows in the proof, and the key allows",
    "the heights break a joint bound": r"height bound \d+: .* is not below",
    "other publics": "another value of the public",
    "a root without columns": "root is malformed",
    "a count is too large": "the count's magnitude is",
    "a bus could wrap": "could wrap",
    "too many cells": r"at most 2\^40 cells",
    "other sizes": "the proof does not have the|section 5 is empty",
    "a second sumcheck": "the proof does not have the (skip|sums)",
    "the witness is not valid": "work before the lookups",
    "an empty table has a sum": "of a table without rows",
    "the roots do not add up to 0": "not balanced",
    "round 0 does not add up": "round 0 does not add up",
    "round 1 does not add up": "round 1 does not add up",
    "the last check fails": "last round (after the skip )?does not match",
    "the lanes miss the claim": "lanes' values do not match",
    "the work is not done": "work in the opening",
    "the rows of level 0 are not the root's": "rows of level 0 are not",
    "the rows of level 1 are not the root's": "rows of level 1 are not",
    "an answer is not the last vector's": "final vector does not match the rows",
    "the last vector misses the claim": "final vector does not match the claim",
    "a word of p or more": "is not below p",
    "the openings end early": "opening is cut off",
    "bytes are left over": "goes on after its end",
}


def prover_of(document: Json, sumcheck: Callable[[Statement], Prover] = Prover) -> CommittedProver:
    key, parsed = keygen(document)
    return CommittedProver(key, sumcheck(parsed))


def under_the_key_of(document: Json, other: Json, **header: object) -> tuple[Key, Proof]:
    """The other's proof, made with the document's key digest."""
    key = keygen(document)[0]
    return key, relabelled(prover_of(other), digest=sha(key.encode()), **header)


def with_table(key: Key, number: int, **changes: object) -> Key:
    return replace(
        key, tables=[replace(t, **changes) if i == number else t for i, t in enumerate(key.tables)]
    )


def program_verify(key: bytes, proof: bytes, publics: Json, *options: object) -> Result:
    Path(KEY).write_bytes(key)
    Path(PROOF).write_bytes(proof)
    return verify_by_key(publics, *options)


def reference_verify(key: Key, proof: bytes, publics: Json) -> float:
    return verify_with_key(key.encode(), proof, read_publics(key.field, publics))


def assert_accepted(key: Key, proof: bytes, publics: Json | None = None) -> None:
    """And with the same soundness."""
    report = program_verify(key.encode(), proof, publics or {}, "--json").json()
    assert report["soundness_bits"] == reference_verify(key, proof, publics or {})


def assert_stopped(key: Key, proof: Proof | bytes, check: str, publics: Json | None = None) -> None:
    """Both verifiers reject it by this check, so the cheat got past all earlier ones."""
    data = proof if isinstance(proof, bytes) else proof.encode()
    with pytest.raises(Rejected, match=check):
        reference_verify(key, data, publics or {})
    result = program_verify(key.encode(), data, publics or {})
    result.expect_failure(1, PROOF)
    assert re.search(CHECKS[check], result.messages[0])


def assert_malformed(key: Key | bytes, proof: Proof, publics: Json | None = None) -> None:
    data = key if isinstance(key, bytes) else key.encode()
    with pytest.raises(BadKey):
        read_key(data)
    program_verify(data, proof.encode(), publics or {}).expect_failure(2, KEY)


def agree_with_key(document: Json) -> CommittedProver:
    """Both give the same key and the same proof, and both accept it."""
    prover = prover_of(document)
    assert keyed.keygen(document) == prover.key.encode()
    proof = prove(document, "--key", KEY)
    assert_accepted(prover.key, proof, document.get("publics"))
    assert prover.prove().encode() == proof
    return prover
