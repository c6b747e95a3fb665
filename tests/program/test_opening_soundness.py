"""Provers that cheat in a commitment or its opening are rejected by both verifiers, each by its own check."""

from collections.abc import Callable
from dataclasses import replace

import pytest

import opening_cheats as cheats
from cheats import MadeUpEvaluation
from key_agreement import assert_accepted, assert_stopped, prover_of
from keyed import witness
from reference.field import Field, Value
from reference.keygen import word_columns
from reference.opening_prover import OpeningProver
from reference.prover import Prover
from reference.statement import Statement
from reference.vectors import array
from samples import BABYBEAR, GOLDILOCKS, KOALABEAR, both_orders, every_field, generated, statement, table
from support import Json

LANES, WORK = "the lanes miss the claim", "the work is not done"
ANSWER, LAST_CLAIM = "an answer is not the last vector's", "the last vector misses the claim"
ROWS_0, ROWS_1 = (f"the rows of level {level} are not the root's" for level in (0, 1))

# The witness columns, of 64 cells each, that give a 31-bit field each kappa.
COLUMNS = {6: 4, 8: 33, 9: 65, 11: 400}


def sample(kappa: int, field: Field = KOALABEAR, **keys: object) -> Json:
    """The sum is linear in the first column, and reads none of c[2], c[3] and `idle`."""
    columns = COLUMNS[kappa] if field.word_bytes == 4 else (COLUMNS[kappa] + 1) // 2
    data = [witness(generated(3, f"c[{columns}]")), generated(3, "idle", "k", seed=2)]
    return statement(field, table("t", data, "c[0] * k + c[1]'"), **keys)


def false_sum(parsed: Statement) -> Prover:
    """It leaves the opening one false evaluation."""
    return MadeUpEvaluation(parsed, parsed.field(1))


def stop(document: Json, cheat: OpeningProver, check: str, sumcheck: Callable[..., Prover] = Prover) -> None:
    prover = prover_of(document, sumcheck)
    prover.witness = cheat
    assert_stopped(prover.key, prover.prove(), check)


@pytest.mark.parametrize(
    ("field", "hash_name"), [(BABYBEAR, "poseidon2"), (KOALABEAR, "sha256"), (GOLDILOCKS, "sha256")]
)
@pytest.mark.parametrize(
    ("kappa", "cheat", "check"),
    [
        (6, OpeningProver, LANES),
        (6, cheats.BentLane, LAST_CLAIM),
        (6, cheats.BentVectors, ANSWER),
        (9, cheats.BentFirstVector, LAST_CLAIM),
        (9, cheats.BentVectors, ANSWER),
        (9, cheats.BentRows, ROWS_1),
    ],
)
def test_false_evaluation(
    field: Field, hash_name: str, kappa: int, cheat: type[OpeningProver], check: str
) -> None:
    """Each prover passes one more check than that before it."""
    stop(sample(kappa, field, hash=hash_name), cheat(), check, false_sum)


def test_false_lane_value_under_a_true_level() -> None:
    stop(sample(9), cheats.BentLane(), LAST_CLAIM, false_sum)


def test_last_vector_that_fits_the_positions_of_the_true_one() -> None:
    stop(sample(8), cheats.VectorForThePositions(), ANSWER, false_sum)


@pytest.mark.parametrize(
    ("kappa", "cheat", "check"),
    [
        (6, cheats.HighDegree, ANSWER),
        (9, cheats.HighDegree, ANSWER),
        (6, cheats.LongVector, WORK),
        (9, cheats.LongVector, WORK),
        (6, cheats.ShortVector, WORK),
        (6, cheats.CancellingLanes, ANSWER),
        (9, cheats.CancellingLanes, LAST_CLAIM),
        (6, cheats.DeepTree, ROWS_0),
        (6, cheats.UnevenTree, ROWS_0),
        (6, cheats.ShallowTree, "the openings end early"),
        (6, cheats.OtherHalf, ROWS_0),
        (6, cheats.PositionFewer, "a word of p or more"),
        (6, cheats.PositionTwice, ROWS_0),
        (8, cheats.DistinctPositions, ROWS_0),
        (6, cheats.WorkAfterPositions, WORK),
        (8, cheats.NonceNotObserved, ROWS_0),
    ],
)
def test_one_false_step(kappa: int, cheat: type[OpeningProver], check: str) -> None:
    stop(sample(kappa), cheat(), check)


def test_the_word_p_minus_1_is_passed_over() -> None:
    """About one in 2^30 nonces is valid and draws that word. This one was found by trying them in turn."""
    document, nonce = (
        statement(KOALABEAR, table("t", witness(generated(1, "c[17]", seed=2)), "c[0]")),
        216539103,
    )
    stop(document, cheats.BiasedPositions(nonce), "a word of p or more")  # it sends a row too few
    prover = prover_of(document)
    prover.witness = cheats.LuckyNonce(nonce)
    assert_accepted(prover.key, prover.prove().encode())


def test_any_valid_nonce_will_do() -> None:
    prover = prover_of(sample(6))
    prover.fixed, prover.witness = cheats.SecondNonce(), cheats.SecondNonce()
    assert_accepted(prover.key, prover.prove().encode())


@pytest.mark.parametrize(("kappa", "which"), [(9, 0), (9, 1), (11, 0)], ids=["level 0", "level 1", "mu"])
def test_work_that_lacks_a_bit(kappa: int, which: int) -> None:
    stop(sample(kappa), cheats.WeakNonce(which), WORK)


def test_word_moved_between_parts() -> None:
    tables = (
        table("split", witness(generated(64, "a", "b")), "a"),
        table("common", witness(generated(1, "c"))),
    )
    stop(statement(KOALABEAR, *tables, slabs=1), cheats.MovedBoundary(), ROWS_0)


def test_rows_with_a_zero_more() -> None:
    stop(sample(6, hash="poseidon2"), cheats.ZeroWordMore(), ROWS_0)


def test_openings_in_the_other_order() -> None:
    honest = prover_of(sample(6))
    assert_stopped(honest.key, cheats.WitnessFirst(honest.key, honest.sumcheck).prove(), LANES)


class ShiftedEvaluations(Prover):
    def __init__(self, parsed: Statement, errors: dict[int, Value]) -> None:
        super().__init__(parsed)
        self.errors = errors

    def send_evaluations(self, evaluations: list[Value]) -> list[Value]:
        return [value + self.errors.get(i, value.field(0)) for i, value in enumerate(evaluations)]


def honest_opening(document: Json) -> OpeningProver:
    prover = prover_of(document)
    prover.prove()
    return prover.witness


def test_evaluations_whose_errors_cancel_under_the_honest_lambda() -> None:
    errors = {2: -honest_opening(sample(6)).opening.factors[1], 3: KOALABEAR(1)}
    stop(sample(6), OpeningProver(), LANES, lambda parsed: ShiftedEvaluations(parsed, errors))


def test_lane_values_whose_errors_cancel_under_the_honest_mu() -> None:
    stop(sample(6), cheats.ShiftedLanes(honest_opening(sample(6)).opening.lane_factors), LAST_CLAIM)


def test_errors_that_cancel_between_the_commitments() -> None:
    """The first evaluation of each has the weight 1."""
    data = [generated(3, "idle"), witness(generated(3, "spare", "a", seed=2))]
    errors = {0: KOALABEAR(1), 1: KOALABEAR(-1)}
    document = statement(KOALABEAR, table("t", data, "a"))
    stop(document, OpeningProver(), LANES, lambda parsed: ShiftedEvaluations(parsed, errors))


def test_tables_of_one_shape_swapped() -> None:
    tables = [table(name, witness(generated(3, "a", seed=seed)), "a") for seed, name in enumerate("tu")]
    document = statement(KOALABEAR, *tables)
    cells = [word_columns(each, is_witness=True) for each in prover_of(document).statement.tables]
    stop(document, cheats.OtherCells(*cells[::-1]), LANES)


def column_of(cells: list[int], of: str, **keys: object) -> Json:
    data = witness({"values": [[cell] for cell in cells], "columns": ["a"]})
    return statement(KOALABEAR, table("t", data, of, zero=["a - a"]), **keys)


@both_orders
@pytest.mark.parametrize(("of", "skip"), [("a", 0), ("a'", 0), ("a", 1)])
def test_padding_that_would_add_to_a_sum(order: str, of: str, skip: int) -> None:
    """Three rows and a padding of 7 give the very messages that four rows do."""
    padded = array(KOALABEAR, [[[1], [2], [3], [7]]])
    prover = prover_of(column_of([1, 2, 3, 7], of, order=order, skip=skip))
    assert_stopped(prover.key, cheats.relabelled(prover, heights=[3]), LANES)

    prover = prover_of(column_of([1, 2, 3], of, order=order, skip=skip))
    prover.witness = cheats.OtherCells(padded)
    proof = prover.prove()
    assert proof.sums == [KOALABEAR(6)]
    assert_accepted(prover.key, proof.encode())


@every_field
def test_other_bytes_at_the_end(field: Field) -> None:
    prover = prover_of(sample(6, field))
    proof = prover.prove()
    assert_stopped(prover.key, replace(proof, openings=proof.openings + cheats.SPARE), "bytes are left over")
    assert_stopped(prover.key, replace(proof, openings=proof.openings[:-1]), "the openings end early")


def test_other_encodings_of_the_same_words() -> None:
    stop(sample(6), cheats.LongNonce(), "a word of p or more")
    stop(sample(6, hash="poseidon2"), cheats.LongDigest(), "a word of p or more")
