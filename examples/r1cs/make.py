#!/usr/bin/env python3
"""Writes Az, Bz and Cz for a small R1CS with witness z, and the statement that Az * Bz = Cz on every row.

This is Spartan's first sumcheck: that the three columns come from the matrices is not part of the claim.
"""

import argparse
import json
from dataclasses import dataclass, field
from pathlib import Path

MODULI = {"babybear": 2**31 - 2**27 + 1, "koalabear": 2**31 - 2**24 + 1, "goldilocks": 2**64 - 2**32 + 1}
ONE, INPUT = 0, 1  # the first two wires

SparseRow = dict[int, int]  # a coefficient for each wire that it reads


@dataclass
class System:
    modulus: int
    witness: list[int]
    matrices: dict[str, list[SparseRow]] = field(default_factory=lambda: {"a": [], "b": [], "c": []})

    def dot(self, row: SparseRow) -> int:
        return sum(coefficient * self.witness[wire] for wire, coefficient in row.items()) % self.modulus

    def multiply(self, left: SparseRow, right: SparseRow) -> int:
        """Adds a constraint, and gives the new wire that holds the product."""
        wire = len(self.witness)
        self.witness.append(self.dot(left) * self.dot(right) % self.modulus)
        for matrix, row in zip(self.matrices.values(), (left, right, {wire: 1}), strict=True):
            matrix.append(row)
        return wire


def cube_chain(modulus: int, steps: int) -> System:
    """From x = 3, step i takes x to (x + i)^3, with two constraints."""
    system, x = System(modulus, witness=[1, 3]), INPUT
    for step in range(steps):
        shifted = {x: 1, ONE: step}
        square = system.multiply(shifted, shifted)
        x = system.multiply({square: 1}, shifted)
    return system


def write(folder: Path, field_name: str, system: System) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    sources = []
    for column, matrix in system.matrices.items():
        file = f"{column.upper()}z.csv"
        (folder / file).write_text("".join(f"{system.dot(row)}\n" for row in matrix))
        sources.append({"file": file, "columns": [column]})
    table = {"name": "r1cs", "data": sources, "zero": ["a * b - c"]}
    statement = {"version": 1, "field": field_name, "tables": [table]}
    (folder / "statement.json").write_text(json.dumps(statement, indent=2) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out_dir", metavar="OUT_DIR", type=Path, help="gets statement.json and the columns")
    parser.add_argument("--field", choices=MODULI, default="goldilocks", help="default: goldilocks")
    parser.add_argument("--steps", metavar="N", type=int, default=300, help="of 2 rows each; default: 300")
    parser.add_argument("--wrong-wire", metavar="W", type=int, help="add 1 to z[W], to see a diagnosis")
    options = parser.parse_args()
    if options.steps < 1:
        parser.error("--steps must be at least 1")
    system = cube_chain(MODULI[options.field], options.steps)
    if options.wrong_wire is not None:
        if not INPUT <= options.wrong_wire < len(system.witness):
            parser.error(f"--wrong-wire must be from {INPUT} to {len(system.witness) - 1}")
        system.witness[options.wrong_wire] += 1
    try:
        write(options.out_dir, options.field, system)
    except OSError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
