#!/usr/bin/env python3
"""Runs a tiny 8-bit machine, and writes the statement that it leads from public bytes to public bytes.

The machine has the registers a and b and a carry, and runs this loop, one instruction to a row:

    add     a, carry = a + b + carry
    xor     b = a ^ b
    swap    a, b = b, a

Neither "this is a byte" nor XOR is a polynomial of low degree, so the CPU looks them up in two other tables.

The verifier must vouch for the publics (the starting ones are bytes) and for xor.csv, the list of all
(x, y, x ^ y), which no constraint checks. That file is fixed, so it goes into the key. The others are the
witness: whatever they hold, a proof shows the true result.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

FIELDS = ("babybear", "koalabear", "goldilocks")
START = (3, 7)
ADD, XOR, SWAP = range(3)


class Row(NamedTuple):
    """The state before an instruction, and what it computes. The last row's outcome goes nowhere."""

    clock: int
    add: int
    xor: int
    swap: int
    a: int
    b: int
    carry: int
    out: int
    overflow: int


CPU = {
    "name": "cpu",
    "data": [{"file": "cpu.csv", "columns": Row._fields, "witness": True}],
    "zero": [
        # Exactly one instruction is on.
        *(f"{bit} * ({bit} - 1)" for bit in ("add", "xor", "swap", "overflow")),
        "add + xor + swap - 1",
        # The loop, and the clock.
        "is_first * (add - 1)",
        "is_transition * (xor' - add)",
        "is_transition * (swap' - xor)",
        "is_first * clock",
        "is_transition * (clock' - clock - 1)",
        "is_last * (clock - steps)",
        # Either overflow fits this equation, but only the true one makes out a byte.
        "add * (a + b + carry - out - 256 * overflow)",
        # What each instruction does to the registers.
        "is_transition * (a' - (add * out + xor * a + swap * b))",
        "is_transition * (b' - (add * b + xor * out + swap * a))",
        "is_transition * (carry' - (add * overflow + (1 - add) * carry))",
        # Where the run begins and ends.
        "is_first * (a - first_a)",
        "is_first * (b - first_b)",
        "is_first * carry",
        "is_last * (a - last_a)",
        "is_last * (b - last_b)",
    ],
    "lookups": [
        {"bus": "byte", "values": ["out"], "count": "add", "max_count": 1},
        {"bus": "xor", "values": ["a", "b", "out"], "count": "xor", "max_count": 1},
    ],
}
# The CPU's counts are bounded and of one sign, so those of the tables that list the tuples need no bound.
BYTES = {
    "name": "bytes",
    "data": [{"file": "bytes.csv", "columns": ["value", "uses"], "witness": True}],
    "min_rows": 256,
    "max_rows": 256,
    "zero": ["is_first * value", "is_transition * (value' - value - 1)", "is_last * (value - 255)"],
    "lookups": [{"bus": "byte", "values": ["value"], "count": "-uses", "free_count": True}],
}
XORS = {
    "name": "xors",
    "data": [{"file": "xor.csv"}, {"file": "xor_uses.csv", "columns": ["uses"], "witness": True}],
    "lookups": [{"bus": "xor", "values": ["x", "y", "z"], "count": "-uses", "free_count": True}],
}


def execute(rows: int, wrong_row: int | None) -> Iterator[Row]:
    (a, b), carry = START, 0
    for clock in range(rows):
        if clock % 3 == ADD:
            overflow, out = divmod(a + b + carry, 256)
            yield Row(clock, 1, 0, 0, a, b, carry, out, overflow)
            a, carry = out, overflow
        elif clock % 3 == XOR:
            out = a ^ b ^ (clock == wrong_row)  # the run goes on from a wrong bit, so every constraint holds
            yield Row(clock, 0, 1, 0, a, b, carry, out, 0)
            b = out
        else:
            yield Row(clock, 0, 0, 1, a, b, carry, 0, 0)
            a, b = b, a


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[int]]) -> None:
    with path.open("w") as file:
        file.write(",".join(header) + "\n")
        file.writelines(",".join(map(str, row)) + "\n" for row in rows)


def write(folder: Path, field: str, trace: list[Row]) -> None:
    byte_uses = Counter(row.out for row in trace if row.add)
    xor_uses = Counter((row.a, row.b, row.out) for row in trace if row.xor)
    xors = [(x, y, x ^ y) for x, y in product(range(256), repeat=2)]
    folder.mkdir(parents=True, exist_ok=True)
    write_csv(folder / "cpu.csv", Row._fields, trace)
    write_csv(folder / "bytes.csv", ["value", "uses"], ((value, byte_uses[value]) for value in range(256)))
    write_csv(folder / "xor.csv", ["x", "y", "z"], xors)
    write_csv(folder / "xor_uses.csv", ["uses"], ([xor_uses[entry]] for entry in xors))

    end = trace[-1]
    publics = {"first_a": START[0], "first_b": START[1], "steps": end.clock, "last_a": end.a, "last_b": end.b}
    statement = {"version": 1, "field": field, "publics": publics, "tables": [CPU, BYTES, XORS]}
    (folder / "statement.json").write_text(json.dumps(statement, indent=2) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out_dir", metavar="OUT_DIR", type=Path, help="gets statement.json and the tables")
    parser.add_argument("--field", choices=FIELDS, default="koalabear", help="default: koalabear")
    parser.add_argument("--rows", metavar="H", type=int, default=1000, help="of the CPU; default: 1000")
    parser.add_argument("--wrong-row", metavar="R", type=int, help="spoil the xor there, to see a diagnosis")
    options = parser.parse_args()
    if options.rows < 1:
        parser.error("--rows must be at least 1")
    if options.wrong_row is not None and options.wrong_row not in range(XOR, options.rows, 3):
        parser.error(f"--wrong-row must have an xor: one of 1, 4, 7, ..., and below {options.rows}")
    try:
        write(options.out_dir, options.field, list(execute(options.rows, options.wrong_row)))
    except OSError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
