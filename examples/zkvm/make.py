#!/usr/bin/env python3
"""Runs a program on a small zkVM, and writes the statement that it gives these outputs for these inputs.

One key serves for all runs of a program, and a verifier needs only that and publics.json. assembler.py has
the instruction set, machine.py the interpreter, and circuit.py the constraints and lookups.
"""

import argparse
import csv
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from assembler import WORDS, BadProgram, Instruction, Opcode, assemble
from circuit import FLAGS, statement
from machine import Cell, Division, Fault, Machine, Step

FIELDS = ("babybear", "koalabear", "goldilocks")
PRIMES = Path(__file__).with_name("primes.asm")


class Forger(Machine):
    """Reads a wrong word in one step, and goes on from there. So every constraint holds."""

    def __init__(self, rom: Sequence[Instruction], inputs: Sequence[int], wrong_row: int) -> None:
        super().__init__(rom, inputs)
        self.wrong_row = wrong_row

    def read(self, address: int) -> Cell:
        word, time = super().read(address)
        return Cell(word ^ (len(self.steps) == self.wrong_row), time)


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[int]]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def write(folder: Path, field: str, machine: Machine) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    cpu = ([*(int(opcode == each) for each in Opcode), *step] for opcode, step in machine.steps)
    write_csv(folder / "rom.csv", Instruction._fields, machine.rom)
    write_csv(folder / "cpu.csv", [*FLAGS, *Step._fields], cpu)
    write_csv(folder / "memory.csv", Cell._fields, machine.memory)
    write_csv(folder / "divider.csv", Division._fields, machine.divisions)
    claimed = statement(field, machine.inputs, [word for _, word in sorted(machine.outputs.items())])
    for name, document in (("statement.json", claimed), ("publics.json", claimed["publics"])):
        (folder / name).write_text(json.dumps(document, indent=2) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out_dir", metavar="OUT_DIR", type=Path, help="gets the JSON files and the tables")
    parser.add_argument("inputs", metavar="INPUT", type=int, nargs="*", help="primes.asm takes one")
    parser.add_argument("--program", metavar="FILE", type=Path, default=PRIMES, help="default: primes.asm")
    parser.add_argument("--field", choices=FIELDS, default="koalabear", help="default: koalabear")
    parser.add_argument("--wrong-row", metavar="R", type=int, help="forge the read there, to see a diagnosis")
    options = parser.parse_intermixed_args()
    inputs, wrong_row = options.inputs, options.wrong_row
    if not all(0 <= word < WORDS for word in inputs):
        parser.error(f"an input must be from 0 to {WORDS - 1}")
    try:
        rom = assemble(options.program.read_text(encoding="utf-8-sig", errors="replace"))
        machine = Machine(rom, inputs) if wrong_row is None else Forger(rom, inputs, wrong_row)
        machine.run()
        if not 0 <= (wrong_row or 0) < len(machine.steps):
            parser.error(f"--wrong-row must be from 0 to {len(machine.steps) - 1}")
        write(options.out_dir, options.field, machine)
    except (BadProgram, Fault) as error:
        parser.error(f"{options.program}: {error}")
    except OSError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
