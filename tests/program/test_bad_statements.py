"""A bad statement is status 2, with one message that names the file, the place and the cause."""

from pathlib import Path

import pytest

from samples import GOLDILOCKS, KOALABEAR, generated, statement, table
from support import PROOF, STATEMENT, Json, prove, try_prove, verify, write

P = KOALABEAR.p
INLINE: Json = {"values": [[1, 2], [3, 4], [5, 6]], "columns": ["a", "b"]}
TABLE = table("t", INLINE, "a * b")


def at_top(**keys: object) -> Json:
    return {**statement(KOALABEAR, TABLE), **keys}


def in_table(**keys: object) -> Json:
    return at_top(tables=[{**TABLE, **keys}])


def in_source(start: Json = INLINE, **keys: object) -> Json:
    return in_table(data=[{**start, **keys}])


def in_sum(**keys: object) -> Json:
    return in_table(sums=[{"of": "a"}, {"of": "b", **keys}])


def in_lookup(**keys: object) -> Json:
    return in_table(lookups=[LOOKUP, {**LOOKUP, **keys}])


def beside(*lookups: Json, **keys: object) -> Json:
    return in_table(data=[INLINE, {"columns": ["k"], **keys}], lookups=list(lookups))


LOOKUP = {"bus": "b", "values": ["a"]}
LISTING = {**LOOKUP, "count": "-k"}
RANDOM = generated(3, "a", "b")
RAW = {"file": "t.bin", "columns": ["a", "b"]}

# The statement, the place and the cause.
CASES: list[tuple[Json, str, str]] = [
    (at_top(version=2), "version", "version 1"),
    (at_top(field="m31"), "field", "m31"),
    ({"version": 1, "tables": [TABLE]}, "field", "missing"),
    (at_top(order="middle"), "order", "middle"),
    (at_top(colour=1), '"colour"', "unknown key"),
    (at_top(skip=7), "skip", "at most 6"),
    (at_top(skip=2**32), "skip", "at most 6"),
    (at_top(skip=-1), "skip", "negative"),
    (at_top(lookup_pow_bits=1.5), "lookup_pow_bits", "integer"),
    (at_top(lookup_pow_bits=-1), "lookup_pow_bits", "negative"),
    *((at_top(lookup_pow_bits=bits), "lookup_pow_bits", "30") for bits in (31, 32, 63, 64, 2**32 + 1)),
    (at_top(tables=[]), "tables", "at least one"),
    (at_top(tables={}), "tables", "array"),
    (at_top(tables=[TABLE, TABLE]), "tables[1]", 'named "t"'),
    (at_top(publics={"a": 1}), '"a"', "twice"),
    (at_top(publics={"1x": 1}), "publics", "not a name"),
    (at_top(publics={"k": P}), "publics.k", "out of range"),
    (at_top(publics={"k": [1, 2]}), "publics.k", "2 coefficients"),
    (at_top(publics={"k": 1.5}), "publics.k", "integer"),
    (at_top(field="goldilocks", publics={"k": 2**63}), "line 1", "string"),
    (at_top(publics={"k[2]": [1]}), "publics.k[2]", "as many values"),
    (at_top(publics={"k[2]": 1}), "publics.k[2]", "as many values"),
    (at_top(publics={"k[0]": []}), "publics", "1 or more"),
    (at_top(publics={"k[1]": [1], "k[2]": [1, 2]}), "publics", '"k[0]" is declared twice'),
    (at_top(lookups=[LOOKUP]), "lookups[0].values[0]", 'unknown name "a"'),
    (at_top(lookups=LOOKUP), "lookups", "array"),
    (beside(periodic=[[1], [2], [3]]), "data[1]", "power of two"),
    (beside(periodic=[]), "data[1]", "power of two"),
    (beside(periodic=[1, 0]), "data[1].periodic[0]", "array"),
    (beside(periodic=[[1]], witness=True), "data[1]", "no witness"),
    (beside(periodic=[[1]], rows=4), "data[1]", "4 rows"),
    (beside(periodic=[[1]], counts=True), "data[1]", "exactly one"),
    (beside(counts=False), "data[1].counts", "true"),
    (beside(counts=True, witness=False), "data[1]", "always a witness"),
    (beside(counts=True), 'table "t"', "one lookup whose count is -k, and has 0"),
    (beside(LISTING, LISTING, counts=True), 'table "t"', "and has 2"),
    (beside(LISTING, {**LOOKUP, "values": ["k"]}, counts=True), "lookup 1", "cannot be counted too"),
    (in_table(data=[{"counts": True, "columns": ["a", "b"]}]), "tables[0]", 'give its "rows"'),
    (
        in_table(data=[{"periodic": [[1, 2]], "columns": ["a", "b"], "rows": 9}], max_rows=8),
        "[0]",
        "max_rows",
    ),
    (in_table(zero="a"), "tables[0].zero", "array"),
    (in_table(zero={"of": "a"}), "tables[0].zero", "array"),
    (in_table(zero=["0", 0]), "tables[0].zero[1]", "string"),
    (in_table(zero=[{"name": "n"}]), "tables[0].zero[0].of", "missing"),
    (in_table(zero=[{"of": "0", "equals": 0}]), "tables[0].zero[0]", 'unknown key "equals"'),
    (in_table(zero=[{"of": "0", "name": 1}]), "tables[0].zero[0].name", "string"),
    (in_table(zero=[{"of": "0", "name": "n" * 256}]), "tables[0].zero[0]", "255 bytes"),
    (in_table(zero=["row_index'"]), "tables[0].zero[0]", "only a column"),
    (in_table(zero=["row_idx"]), "tables[0].zero[0]", '"row_index"'),
    (in_table(zero=["0", "a - z'"]), "tables[0].zero[1]", 'character 5: unknown name "z"'),
    (in_table(zero=[""]), "tables[0].zero[0]", "ends"),
    (in_table(zero=["u'"], let={"u": "a"}), "tables[0].zero[0]", "column"),
    (in_table(let={"u": "a", "v": "u'"}), "tables[0].let.v", "column"),
    ({**in_table(zero=["k'"]), "publics": {"k": 1}}, "tables[0].zero[0]", "column"),
    (in_table(sums=[], zero=[]), "sum", "claims nothing"),
    (in_table(let={"is_last": "1"}), "tables[0].let", "is_last"),
    (at_top(publics={"is_first": 1}), "publics", "is_first"),
    (in_source(columns=["a", "is_transition"]), "data[0].columns", "is_transition"),
    (in_table(sums=[], lookups=[]), "lookup", "claims nothing"),
    (in_table(lookups=LOOKUP), "tables[0].lookups", "array"),
    (in_table(lookups=["a"]), "tables[0].lookups[0]", "object"),
    (in_table(lookups=[{"values": []}]), "tables[0].lookups[0].bus", "missing"),
    (in_table(lookups=[{"bus": "b"}]), "tables[0].lookups[0].values", "missing"),
    (in_lookup(counts="1"), "tables[0].lookups[1]", 'unknown key "counts"'),
    (in_lookup(bus=1), "lookups[1].bus", "string"),
    (in_lookup(bus=""), "lookups[1]", "name"),
    (in_lookup(values="a"), "lookups[1].values", "array"),
    (in_lookup(values=["a", 1]), "lookups[1].values[1]", "string"),
    (in_lookup(values=["a", "a + z"]), "lookups[1].values[1]", 'character 5: unknown name "z"'),
    (in_lookup(count=1), "lookups[1].count", "string"),
    (in_lookup(count="a -"), "lookups[1].count", "ends"),
    (in_lookup(max_count=-1), "lookups[1].max_count", "negative"),
    (in_lookup(max_count=1.5), "lookups[1].max_count", "integer"),
    (in_lookup(max_count=str(2**64)), "lookups[1].max_count", "too large"),
    (in_lookup(count="3", max_count=2), "lookups[1]", "max_count"),
    (in_lookup(count="-3", max_count=2), "lookups[1]", "max_count"),
    (in_lookup(max_count=0), "lookups[1]", "max_count"),
    (in_table(sum=[]), "tables[0]", 'unknown key "sum"'),
    (in_table(next="stop"), "tables[0].next", "stop"),
    (in_table(name=3), "tables[0].name", "string"),
    (in_table(data=[]), "tables[0].data", "at least one"),
    (in_table(data=[INLINE, generated(4, "c")]), "tables[0].data[1]", "4 rows"),
    (in_table(data=[INLINE, generated(3, "b")]), "tables[0].data[1]", '"b" is declared twice'),
    (in_table(sums=[]), "sum", "claims nothing"),
    (in_table(sums=[{}]), "tables[0].sums[0].of", "missing"),
    (in_table(sums=["a"]), "tables[0].sums[0]", "object"),
    (in_table(let={"u": "v", "v": "u"}), 'table "t"', "depends on itself"),
    (in_table(let={"u": "u + 1"}), '"u"', "depends on itself"),
    (in_table(let={"a": "1"}), "tables[0].let", "twice"),
    (in_table(let={"u": "z"}), "tables[0].let.u", 'unknown name "z"'),
    (in_source(type="complex"), "data[0].type", "complex"),
    (in_source(columns=[]), "data[0].columns", "at least one"),
    (in_source(columns=["a", "a"]), "data[0].columns", "twice"),
    (in_source(columns=["a", "b c"]), "data[0].columns", "not a name"),
    (in_source(columns=["a", "b", "c[0]"]), "data[0].columns[2]", "1 or more"),
    (in_source(values=[]), "data[0]", "no rows"),
    (in_source(values=[[1, 2], [3]]), "values[1]", "2 columns"),
    (in_source(values=[[1, -P]]), "values[0][1]", "out of range"),
    (in_source(values=[[1, "two"]]), "values[0][1]", '"two"'),
    (in_source(values=[[1, True]]), "values[0][1]", "integer"),
    (in_source(values=[[1, [1, 0, 0, 0]]]), "values[0][1]", "base"),
    (in_source(file="t.bin"), "data[0]", "exactly one"),
    (in_source(layout="row-major"), "data[0]", 'unknown key "layout"'),
    (in_source(RAW, layout="diagonal"), "data[0].layout", "diagonal"),
    (in_source(RAW, form="plain"), "data[0].form", "plain"),
    (statement(GOLDILOCKS, table("t", {**RAW, "form": "montgomery"}, "a")), "data[0].form", "goldilocks"),
    (in_source(RANDOM, rows=0), "data[0]", "no rows"),
    (in_source(RANDOM, rows=-1), "data[0].rows", "negative"),
    (in_source(RANDOM, random=2**63), "line 1", "string"),
    (in_source(RANDOM, random=str(2**64)), "data[0].random", "too large"),
    (in_sum(eq=[1]), "sums[1].eq", "2 variables"),
    (in_sum(eq=[1, 2, 3]), "sums[1].eq", "2 variables"),
    (in_sum(eq=[1, P]), "sums[1].eq[1]", "out of range"),
    (in_sum(equals=[0, 0, 0, P]), "sums[1].equals", "out of range"),
    (in_sum(equal=12), "sums[1]", 'unknown key "equal"'),
    (in_sum(of=3), "sums[1].of", "string"),
]


def refuse(document: Json, *words: str) -> None:
    write(document)
    try_prove().expect_failure(2, STATEMENT, *words)
    assert not Path(PROOF).exists()


@pytest.mark.parametrize(("document", "place", "cause"), CASES, ids=[f"{c[1]} {c[2]}" for c in CASES])
def test_keys_and_values(document: Json, place: str, cause: str) -> None:
    Path("t.bin").write_bytes(bytes(16))
    refuse(document, place, cause)


@pytest.mark.parametrize(
    ("expression", "character", "cause"),
    [
        ("", 1, "ends"),
        ("a +", 4, "ends"),
        ("(a", 3, "')'"),
        ("a)", 2, "')'"),
        ("a b", 3, "operator"),
        ("a / b", 3, "'/'"),
        ("a + A", 5, 'unknown name "A"'),
        ("a[0]", 1, 'unknown name "a[0]"'),
        (f"a + {P}", 5, "below p"),
        ("a^b", 3, "constant exponent"),
        ("a^-1", 3, "constant exponent"),
        (f"2^{2**64}", 3, "too large"),
        ("2^2^64", 3, "too large"),
        ("a''", 3, "operator"),
        ("(a)'", 4, "operator"),
        ("1'", 2, "operator"),
        ("is_first'", 1, "column"),
        ("is_second", 1, 'unknown name "is_second"'),
    ],
)
def test_expressions(expression: str, character: int, cause: str) -> None:
    refuse(in_sum(of=expression), "tables[0].sums[1].of", f"character {character}:", cause)


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        (b"", "line 1", "JSON"),
        (b'{"version": 1,\n"field"}', "line 2", "JSON"),
        (b'{"version": 1} {}', "line 1", "JSON"),
        (b'{"field": "\xff"}', "line 1", "JSON"),
        (b'{"version": 1,\n\n"version": 1}', "line 3", '"version" is repeated'),
        (b"[]", "", "object"),
    ],
)
def test_malformed_json(text: bytes, place: str, cause: str) -> None:
    Path(STATEMENT).write_bytes(text)
    try_prove().expect_failure(2, STATEMENT, place, cause)


def test_verify_tells_a_bad_statement_from_a_bad_proof() -> None:
    verify(in_sum(of="z"), prove(at_top())).expect_failure(2, STATEMENT, '"z"')
