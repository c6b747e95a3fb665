"""Seeded statements that the tests share."""

from dataclasses import replace

import numpy as np
from cubesum import Columns, Constraint, Counts, Lookup, Periodic, Shape, Statement, Sum, Table

MODULUS = {"babybear": 2**31 - 2**27 + 1, "koalabear": 2**31 - 2**24 + 1, "goldilocks": 2**64 - 2**32 + 1}
DEGREE = {"babybear": 4, "koalabear": 4, "goldilocks": 2}
FIELDS, ORDERS = tuple(MODULUS), ("low", "high")
KINDS = ("sums", "zero", "skip", "lookups", "all")
TALL = 2100  # enough rows for ranks to take turns in high order


def words(field, *shape, seed=1):
    dtype = np.uint64 if field == "goldilocks" else np.uint32
    return np.random.default_rng([seed, *shape]).integers(MODULUS[field], size=shape, dtype=dtype)


def sum_tables(field, height):
    degree, variables = DEGREE[field], (height - 1).bit_length()
    data = {"a": words(field, height), "c": words(field, height, 3)}
    data["e"] = Columns(words(field, height, degree), type="ext")
    data["f"] = Columns(words(field, height, 2, degree), type="ext")
    sums = ["a * c[2]' + k", Sum("twice * f[1] + r", eq=words(field, variables, degree).tolist())]
    return [
        Table("tall", data, let={"twice": "2 * once", "once": "e * c[0]"}, sums=sums, next="repeat"),
        Table("short", {"x": np.array([3, -5, 1])}, sums=[Sum("x", equals=-1), Sum("x^2", eq=[1, -2])]),
    ]


def counter_table(height):
    rows = np.arange(height)
    zero = ["is_first * n", "is_transition * (n' - n - 1)", "square - n^2"]
    return Table("counter", {"n": rows, "square": rows**2}, zero=zero)


def lookup_tables(height):
    digits = np.random.default_rng(2).integers(10, size=height)
    allowed = {"v": np.arange(10), "uses": np.bincount(digits, minlength=10)}
    return [
        Table("digits", {"d": digits}, lookups=[Lookup("range", ["d", "d + 1"], max_count=1)]),
        Table("allowed", allowed, lookups=[Lookup("range", ["v", "v + 1"], count="-uses")]),
    ]


def example(field="koalabear", order="low", kind="all", height=70):
    tables = sum_tables(field, height) if kind in ("sums", "all") else []
    tables += [counter_table(height)] if kind in ("zero", "skip", "all") else []
    tables += lookup_tables(height) if kind in ("lookups", "all") else []
    publics = {"k": -7, "r": words(field, DEGREE[field]).tolist()}
    skip = 3 if kind == "skip" else None
    return Statement(field, tables, order=order, publics=publics, skip=skip, lookup_pow_bits=4)


def circuit(digits=(2, 0, 9, 2), field="koalabear", pin=(4, 7), **options):
    """With counted and periodic columns, public lookups, names, and a table that may be empty."""
    data = {"even": Periodic([1, 0]), "d": Columns(digits, witness=True)}
    zero = [Constraint("even * (d - 1) * (d - 2) * (d - 9)", name="even rows")]
    uses = [Lookup("range", ["d"], name="a digit")]
    listing = [Lookup("range", ["row_index"], count="-uses")]
    tables = [
        Table("digits", data, min_rows=0, max_rows=2 * TALL, zero=zero, sums=["d * row_index"], lookups=uses),
        Table("allowed", {"uses": Counts(rows=10)}, lookups=listing),
    ]
    lookups = [Lookup("range", [f"pin[{index}]"]) for index in range(2)]
    return Statement(field, tables, publics={"pin[2]": pin}, lookups=lookups, lookup_pow_bits=4, **options)


def tall_digits():
    digits = np.random.default_rng(3).integers(10, size=TALL)
    digits[::2] = 9
    return digits


def single(array, field="koalabear", **claims):
    """One table "t" of one array "c"."""
    return Statement(field, [Table("t", {"c": array}, **(claims or {"sums": ["1"]}))])


def wrapped(entry):
    return entry if isinstance(entry, Columns) else Columns(entry)


def with_arrays(statement, change):
    """The statement with change(array) in place of each array."""

    def changed(table):
        data = {name: wrapped(entry) for name, entry in table.data.items()}
        return replace(table, data={name: replace(c, array=change(c.array)) for name, c in data.items()})

    return replace(statement, tables=[changed(table) for table in statement.tables])


def with_witness(statement, hide=False):
    """The statement with all but the arrays "a" and "v" as its witness; with `hide`, only as shapes."""

    def marked(name, entry):
        columns = replace(wrapped(entry), witness=name not in ("a", "v"))
        axes = columns.array.shape[1 : -1 if columns.type == "ext" else None]
        return replace(columns, array=Shape(*axes)) if hide and columns.witness else columns

    def changed(table):
        lookups = [replace(lookup, max_count=lookup.max_count or TALL) for lookup in table.lookups]
        return replace(table, data={n: marked(n, entry) for n, entry in table.data.items()}, lookups=lookups)

    return replace(statement, tables=[changed(table) for table in statement.tables], slabs=4)


def uploaded(statement, upload):
    """Negative numbers stay on the host, so an example has arrays of both kinds."""
    return with_arrays(statement, lambda array: array if (array < 0).any() else upload(array))


def own_share(statement, context, kind="rows"):
    """The statement with only this rank's rows, or its "slab_rows"."""
    options = [statement.order, statement.slabs] if kind == "slab_rows" else [statement.order]
    heights = [len(wrapped(next(iter(table.data.values()))).array) for table in statement.tables]
    own = with_arrays(statement, lambda array: array[getattr(context, kind)(len(array), *options)])
    return replace(own, tables=[replace(t, **{kind: h}) for t, h in zip(own.tables, heights, strict=True)])


def play(session, challenges):
    """All that a session gives."""
    sums, rounds = session.sums, []
    for challenge in challenges[: session.rounds]:
        rounds.append(session.polynomials())
        session.bind(challenge)
    return sums, rounds, session.evaluations()
