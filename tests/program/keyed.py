"""Statements with witness sources, and the commands that take their keys."""

from pathlib import Path
from random import Random

from reference.field import Field
from samples import cells, generated, point, source, statement, table
from support import CPU, PROOF, Json, Result, run, write

KEY, PUBLICS = "out.key", "publics.json"


def witness(data: Json) -> Json:
    return {**data, "witness": True}


def try_keygen(document: Json, *options: object, ranks: int | None = None) -> Result:
    return run("keygen", write(document), "-o", KEY, *CPU, *options, ranks=ranks)


def keygen(document: Json, *options: object, ranks: int | None = None) -> bytes:
    result = try_keygen(document, *options, ranks=ranks)
    assert result.status == 0, result.stderr
    return Path(KEY).read_bytes()


def verify_by_key(publics: object, *options: object, ranks: int | None = None) -> Result:
    return run("verify", "--key", KEY, PROOF, "--publics", write(publics, PUBLICS), *options, ranks=ranks)


def ragged_statement(rng: Random, field: Field, order: str, tall: int = 4097, **keys: object) -> Json:
    """With 16 slabs, 1024 rows are the fewest that are split. Each kind of reader meets a split table."""
    steps = [[row, row % 2, row % 8] for row in range(1025)]
    digits = [[digit, sum(bit for _, bit, used in steps if used == digit)] for digit in range(8)]
    whole = witness(source("npy", cells(rng, field, 1023, 2), "a", "b", stem="whole"))
    split = [
        source("csv", cells(rng, field, 1024, 1), "f", stem="fixed"),
        witness(source("column-major", cells(rng, field, 1024, 2, ext=True), "e[2]", stem="ext")),
        witness(source("csv", cells(rng, field, 1024, 1), "c", stem="text")),
    ]
    tables = [
        table("whole", whole, {"of": "a * b' + k", "eq": point(rng, field, 1023)}, next="repeat"),
        table("split", split, "f * e[0] + e[1]' * c"),
        table("tall", [witness(generated(tall, "w[3]")), generated(tall, "g", seed=2)], "w[0] * w[2] * g'"),
        table(
            "steps",
            witness({"values": steps, "columns": ["clock", "bit", "digit"]}),
            zero=["is_transition * (clock' - clock - 1)", "is_last * (clock - last)"],
            lookups=[{"bus": "digit", "values": ["digit"], "count": "bit", "max_count": 1}],
        ),
        table(
            "digits",
            [
                {"values": [row[:1] for row in digits], "columns": ["v"]},
                witness({"values": [row[1:] for row in digits], "columns": ["uses"]}),
            ],
            lookups=[{"bus": "digit", "values": ["v"], "count": "-uses", "max_count": 200}],
        ),
    ]
    return statement(field, *tables, order=order, publics={"last": 1024, "k": -5}, lookup_pow_bits=4, **keys)
