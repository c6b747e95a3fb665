"""examples/r1cs: its key admits the z that satisfy the system, and no other."""

import pytest

from key_agreement import agree_with_key, assert_stopped, prover_of
from keyed import KEY, keygen, verify_by_key
from reference.committed_prover import CommittedProver
from reference.field import Value
from samples import KOALABEAR
from scripts import MODULI, change_cells, made
from support import PROOF, Json, diagnosis, prove

BUS, CONSTRAINT = "the roots do not add up to 0", "round 0 does not add up"


@pytest.mark.parametrize("field", MODULI)
def test_one_key_serves_any_inputs(field: str) -> None:
    keygen(made("r1cs", ".", "--field", field, "--steps", 20))
    document = made("r1cs", ".", "--field", field, "--steps", 20, "--start", 8, "--shift", -2)
    prove(document, "--key", KEY)
    x = 8
    for step in range(1, 21):
        x = (x - 2 + step) ** 3 % MODULI[field]
    assert verify_by_key({"public[2]": [8, str(x)]}).status == 0
    verify_by_key({"public[2]": [9, str(x)]}).expect_failure(1, PROOF, "public[0]")


def one_step(*options: object) -> Json:
    """z is 1, 3, 5, 81, 729. The reference proves it too, which would take it long with the default work."""
    return made("r1cs", ".", "--field", "koalabear", "--steps", 1, *options) | {"lookup_pow_bits": 0}


def cells(prover: CommittedProver, table: str, column: int) -> list[Value]:
    return next(each for each in prover.statement.tables if each.name == table).columns[column].cells


def expect_rejection(document: Json, check: str, *words: str) -> None:
    """The program will not prove it, and a prover that goes on is caught."""
    message = diagnosis(document)
    assert [word for word in words if word not in message] == []
    prover = prover_of(document)
    assert_stopped(prover.key, prover.prove(), check, document["publics"])


def test_the_prover_counts_the_products() -> None:
    prover = agree_with_key(one_step())
    products = [[cell.words[0] for cell in cells(prover, "constraints", column)] for column in range(3)]
    assert products == [[9, 81], [9, 9], [81, 729]]


@pytest.mark.parametrize("wire", [2, 4])
def test_false_z(wire: int) -> None:
    expect_rejection(one_step("--wrong-wire", wire), CONSTRAINT, '"constraints"', "the rank-1 constraint")


def test_z_that_does_not_begin_with_1() -> None:
    """The shift makes up for it, so every product is as before."""
    document = one_step()
    change_cells("z.csv", {(0, "value"): 2, (2, "value"): 4})
    change_cells("A_values.csv", {(1, "value"): 4, (2, "value"): 2})
    change_cells("B_values.csv", {(row, "value"): value for row, value in ((1, 4), (2, 2), (4, 4), (5, 2))})
    expect_rejection(document, BUS, "(0, 1) is not listed")


def test_entries_that_read_other_values_than_z_has() -> None:
    document = one_step()
    change_cells("A_values.csv", {(0, "value"): 5, (1, "value"): 3})
    expect_rejection(document, BUS, '(1, 5) is not listed in table "z"; table "A", row 0')


def test_false_products_that_satisfy_the_constraint() -> None:
    document = one_step()
    prover = prover_of(document)
    cells(prover, "constraints", 0)[0], cells(prover, "constraints", 1)[0] = KOALABEAR(3), KOALABEAR(27)
    assert_stopped(prover.key, prover.prove(), BUS, document["publics"])


@pytest.mark.parametrize(("publics", "unlisted"), [([4, 729], "(1, 4)"), ([3, 730], "(4, 730)")])
def test_false_public(publics: list[int], unlisted: str) -> None:
    expect_rejection(one_step() | {"publics": {"public[2]": publics}}, BUS, f"{unlisted} is not listed")


def test_another_matrix_has_another_key() -> None:
    key = keygen(document := one_step())
    change_cells("C.csv", {(0, "coefficient"): 2})
    assert keygen(document) != key
