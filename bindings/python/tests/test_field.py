"""Values and the transcript, against the reference in Python."""

import copy
import dataclasses
import hashlib
import json
import operator
import pickle

import cubesum
import numpy as np
import pytest
from cases import DEGREE, FIELDS, MODULUS, single, words
from cubesum import Columns, Commitment, Evaluations, Field, Invalid, Rejected, Transcript

from reference.field import FIELDS as REFERENCE
from reference.sponge import Sponge

KOALA = Field("koalabear")


def samples(name):
    last = MODULUS[name] - 1
    return [*words(name, 3, DEGREE[name]).tolist(), [last] * DEGREE[name], [1] + [0] * (DEGREE[name] - 1)]


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.truediv])
@pytest.mark.parametrize("name", FIELDS)
def test_operators(name, operation):
    field, reference = Field(name), REFERENCE[name]
    for a, b in zip(samples(name), reversed(samples(name)), strict=True):
        assert operation(field(a), field(b)) == operation(reference(*a), reference(*b)).words
        for number in (-3, np.int64(-3)):
            assert operation(field(a), number) == operation(reference(*a), reference(-3)).words
            assert operation(number, field(a)) == operation(reference(-3), reference(*a)).words


@pytest.mark.parametrize("name", FIELDS)
def test_powers_and_negatives(name):
    field, a = Field(name), samples(name)[0]
    assert (field.name, field.modulus, field.degree) == (name, MODULUS[name], DEGREE[name])
    for exponent in (0, 1, 6, 2**70 + 1):
        assert field(a) ** exponent == (REFERENCE[name](*a) ** exponent).words
        assert field(a) ** -exponent * field(a) ** exponent == 1
    assert -field(a) + field(a) == 0


def test_a_value_is_still_its_tuple(cpu):
    (value,) = cubesum.prove(single([3, -5], KOALA, sums=["c"]), context=cpu).sums
    plain = (KOALA.modulus - 2, 0, 0, 0)
    assert value == plain and plain == value and not value != plain and value != (1, 0, 0, 0)  # noqa: SIM202
    assert {plain: "found"}[value] == "found"
    assert (repr(value), json.dumps(value)) == (repr(plain), json.dumps(plain))
    assert sum([value, value], ()) == value + plain == plain + plain
    assert (np.array(plain) == value).all()
    kept = dataclasses.asdict(cubesum.Sum("c", equals=value))["equals"]
    for twin in (pickle.loads(pickle.dumps(value)), copy.deepcopy(value), kept):
        assert twin + 2 == 0


def test_a_value_as_a_number():
    assert KOALA(-2) == -2 == KOALA(-2) and KOALA(-2) == KOALA.modulus - 2 and KOALA(2) != 3
    assert KOALA([2, 1, 0, 0]) != 2
    assert int(KOALA(-1)) == KOALA.modulus - 1
    assert KOALA([0, 0, 0, 1]) and not KOALA(0)


@pytest.mark.parametrize(
    ("mistake", "kind", "message"),
    [
        (lambda: Field("mersenne"), Invalid, "must be 'babybear' or"),
        (lambda: KOALA(1) / 0, Invalid, "inverse"),
        (lambda: KOALA(0) ** -1, Invalid, "inverse"),
        (lambda: KOALA(1) + KOALA.modulus, Invalid, "out of range"),
        (lambda: KOALA(1) * Field("babybear")(1), Invalid, "a value of babybear, not of koalabear"),
        (lambda: KOALA(1) * 0.5, TypeError, "float"),
        (lambda: KOALA(1) ** 0.5, Invalid, "must be an integer"),
        (lambda: np.arange(4) * KOALA(1), TypeError, None),
        (lambda: int(KOALA([1, 1, 0, 0])), Invalid, "not in the base field"),
        (lambda: cubesum.evaluate_polynomial(KOALA, KOALA(1), 2), Invalid, "^coefficients: .*not one value"),
        (lambda: cubesum.eq(KOALA, [1], [1, 0]), Invalid, "^b: has 2 coordinates"),
    ],
)
def test_mistakes(mistake, kind, message):
    with pytest.raises(kind, match=message):
        mistake()


def test_polynomials():
    x = KOALA([1, 2, 3, 4])
    assert (
        cubesum.evaluate_polynomial("koalabear", [5, (0, 1, 0, 0), -1], x)
        == 5 + KOALA([0, 1, 0, 0]) * x - x * x
    )
    assert cubesum.evaluate_polynomial(KOALA, [], x) == 0
    assert cubesum.eq(KOALA, [x, x + 1], [1, 0]) == x * -x
    assert cubesum.eq(KOALA, [], []) == 1


@pytest.mark.parametrize("name", FIELDS)
def test_transcript(name):
    field, ours, theirs = Field(name), Transcript(name), Sponge(REFERENCE[name])
    digest, value, cells = hashlib.sha256().digest(), samples(name)[0], words(name, 5, 3)
    ours.observe(7, -1, digest, field(value), cells.T, [field(2), [3]], Columns([value], type="ext"))
    for word in (7, MODULUS[name] - 1):
        theirs.observe_word(word)
    theirs.observe_digest(digest)
    for word in (*value, *cells.T.ravel().tolist(), *field(2), 3, *value):
        theirs.observe_word(word)
    assert ours.sample() == theirs.sample().words
    assert ours.sample_point(2) == [theirs.sample().words, theirs.sample().words]
    assert ours.sample_base() == theirs.sample_word()
    assert ours.sample_bits(9) == theirs.sample_word() % 2**9


def test_the_legacy_sponge_ignores_a_length():
    def after(count, **options):
        return Transcript(KOALA, **options).observe([0] * count).sample()

    assert after(1, sponge="legacy") == after(2, sponge="legacy") and after(1) != after(2)


@pytest.mark.parametrize("name", FIELDS)
def test_a_transcript_goes_on_from_anothers_state(name):
    first, second = Transcript(name).observe(5, 6), Transcript(name).observe(7)
    assert (first.state.words[:3], first.state.pending) == ((5, 6, 0), 2)
    assert len(first.state.words) == (8 if name == "goldilocks" else 16)
    for _ in range(2):  # with inputs pending, and then with outputs left
        second.observe(8).state = pickle.loads(pickle.dumps(first.state))
        assert second.sample() == first.sample() and second.state == first.state


@pytest.mark.parametrize(
    ("changes", "phrase"),
    [
        ({"words": [0] * 15}, "words: are 15, and the sponge has 16"),
        ({"words": [-1] * 16}, "words: -1 is out of range"),
        ({"words": [MODULUS["koalabear"]] * 16}, "not below p"),
        ({"pending": 8}, "8 inputs pending"),
        ({"available": None}, "available: must be an integer"),
    ],
)
def test_a_bad_state_leaves_the_transcript_as_it_was(changes, phrase):
    transcript = Transcript(KOALA).observe(1)
    with pytest.raises(Invalid, match=f"state: .*{phrase}"):
        transcript.state = dataclasses.replace(Transcript(KOALA).state, **changes)
    assert transcript.state == Transcript(KOALA).observe(1).state


def test_proof_of_work():
    prover, verifier = Transcript(KOALA).observe(1), Transcript(KOALA).observe(1)
    nonce = prover.grind(8)
    verifier.check_nonce(8, nonce)
    assert prover.sample() == verifier.sample()
    with pytest.raises(Rejected):
        Transcript(KOALA).observe(1).check_nonce(8, nonce - 1)  # the least one passes


@pytest.mark.parametrize(
    "bad", [KOALA.modulus, 1.5, "text", b"short", np.array([0.5]), Field("babybear")(1), None]
)
def test_a_bad_item_leaves_the_transcript_as_it_was(bad):
    transcript = Transcript(KOALA)
    with pytest.raises(Invalid):
        transcript.observe(1, bad)
    assert transcript.sample() == Transcript(KOALA).sample()


def test_an_opening_continues_a_transcript(cpu):
    statement, claims = single([1, 2]), {"t": Evaluations([3], {"c": 4})}
    prover, verifier = Transcript(KOALA).observe(1), Transcript(KOALA).observe(1)
    with Commitment(statement, context=cpu) as commitment:
        opening = commitment.open(claims, transcript=prover)
    cubesum.verify_opening(statement, commitment.root, claims, opening, transcript=verifier)
    assert prover.sample() == verifier.sample() != Transcript(KOALA).observe(1).sample()
    with pytest.raises(Rejected):
        cubesum.verify_opening(statement, commitment.root, claims, opening, transcript=Transcript(KOALA))
