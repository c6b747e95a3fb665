#!/usr/bin/env python3
"""Writes a small R1CS with its witness z, and the statement that Az * Bz = Cz.

The matrices A, B and C are fixed, so they go into the key. A proof shows that there is a z that satisfies
them, begins with 1, and has the public values on its public wires. A verifier needs only the key and
publics.json.

Each matrix is a table of its nonzero entries. An entry looks up its wire's value in z, and puts its row's
number on a bus with the weight coefficient * value. That bus balances only if the table "constraints" takes
each row off with the sum of those weights, which is that row of the product. The prover counts it.
"""

import argparse
import csv
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

MODULI = {"babybear": 2**31 - 2**27 + 1, "koalabear": 2**31 - 2**24 + 1, "goldilocks": 2**64 - 2**32 + 1}
MATRICES = "ABC"
ENTRY = ("row", "wire", "coefficient")
ONE = 0  # the wire

Json = dict[str, object]
SparseRow = dict[int, int]  # a coefficient for each wire that it reads


@dataclass
class System:
    modulus: int
    z: list[int] = field(default_factory=lambda: [1])
    public_wires: list[int] = field(default_factory=list)
    constraints: list[tuple[SparseRow, SparseRow, SparseRow]] = field(default_factory=list)

    def new_wire(self, value: int) -> int:
        self.z.append(value % self.modulus)
        return len(self.z) - 1

    def dot(self, row: SparseRow) -> int:
        return sum(coefficient * self.z[wire] for wire, coefficient in row.items())

    def multiply(self, left: SparseRow, right: SparseRow) -> int:
        """Adds a constraint, and gives the new wire that holds the product."""
        product = self.new_wire(self.dot(left) * self.dot(right))
        self.constraints.append((left, right, {product: 1}))
        return product

    def entries(self, matrix: int) -> list[tuple[int, int, int]]:
        return [(row, *term) for row, sides in enumerate(self.constraints) for term in sides[matrix].items()]


def cube_chain(modulus: int, steps: int, start: int, shift: int) -> System:
    """Step i, from 1, takes x to (x + shift + i)^3. The first and the last x are public, and shift is not."""
    system = System(modulus)
    first = x = system.new_wire(start)
    shift_wire = system.new_wire(shift)
    for step in range(1, steps + 1):
        shifted = {x: 1, shift_wire: 1, ONE: step}
        square = system.multiply(shifted, shifted)
        x = system.multiply({square: 1}, shifted)
    system.public_wires = [first, x]
    return system


def matrix_table(name: str) -> Json:
    values = {"file": f"{name}_values.csv", "columns": ["value"], "witness": True}
    return {
        "name": name,
        "data": [{"file": f"{name}.csv", "columns": ENTRY}, values],
        "lookups": [
            {"name": "the wire's value", "bus": "z", "values": ["wire", "value"]},
            # These weights are meant to add up modulo p.
            {"bus": f"{name}z", "values": ["row"], "count": "coefficient * value", "free_count": True},
        ],
    }


def statement(field_name: str, system: System) -> Json:
    # A wire's number is its row's, so it has one value.
    wires = {
        "name": "z",
        "data": [
            {"file": "z.csv", "columns": ["value"], "witness": True},
            {"counts": True, "rows": len(system.z), "columns": ["uses"]},
        ],
        "lookups": [{"bus": "z", "values": ["row_index", "value"], "count": "-uses"}],
    }
    products = [f"{name}z" for name in MATRICES]
    constraints = {
        "name": "constraints",
        "data": [{"counts": True, "rows": len(system.constraints), "columns": products}],
        "zero": [{"name": "the rank-1 constraint", "of": "Az * Bz - Cz"}],
        "lookups": [
            {"bus": product, "values": ["row_index"], "count": f"-{product}"} for product in products
        ],
    }
    known = {ONE: "1"} | {wire: f"public[{i}]" for i, wire in enumerate(system.public_wires)}
    values = [str(system.z[wire]) for wire in system.public_wires]  # from 2^63 on, only as strings
    return {
        "version": 1,
        "field": field_name,
        "publics": {f"public[{len(values)}]": values},
        "lookups": [{"bus": "z", "values": [str(wire), value]} for wire, value in known.items()],
        "tables": [wires, *map(matrix_table, MATRICES), constraints],
    }


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[int]]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def write(folder: Path, field_name: str, system: System) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_csv(folder / "z.csv", ["value"], ([value] for value in system.z))
    for matrix, name in enumerate(MATRICES):
        entries = system.entries(matrix)
        write_csv(folder / f"{name}.csv", ENTRY, entries)
        write_csv(folder / f"{name}_values.csv", ["value"], ([system.z[wire]] for _, wire, _ in entries))
    claimed = statement(field_name, system)
    for name, document in (("statement.json", claimed), ("publics.json", claimed["publics"])):
        (folder / name).write_text(json.dumps(document, indent=2) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out_dir", metavar="OUT_DIR", type=Path, help="gets the JSON files and the tables")
    parser.add_argument("--field", choices=MODULI, default="goldilocks", help="default: goldilocks")
    parser.add_argument("--steps", metavar="N", type=int, default=300, help="of 2 rows each; default: 300")
    parser.add_argument("--start", metavar="X", type=int, default=3, help="the public input; default: 3")
    parser.add_argument("--shift", metavar="K", type=int, default=5, help="the prover's input; default: 5")
    parser.add_argument("--wrong-wire", metavar="W", type=int, help="add 1 to z[W], to see a diagnosis")
    options = parser.parse_args()
    if options.steps < 1:
        parser.error("--steps must be at least 1")
    system = cube_chain(MODULI[options.field], options.steps, options.start, options.shift)
    if (wire := options.wrong_wire) is not None:
        if not 0 <= wire < len(system.z):
            parser.error(f"--wrong-wire must be from 0 to {len(system.z) - 1}")
        system.z[wire] = (system.z[wire] + 1) % system.modulus
    try:
        write(options.out_dir, options.field, system)
    except OSError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
