"""examples/zkvm: one key proves its true runs, no forged run passes, and a wrong cell is found."""

import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NamedTuple

import pytest

from key_agreement import agree_with_key, assert_accepted, assert_stopped, prover_of
from keyed import KEY, keygen, verify_by_key
from opening_cheats import relabelled
from reference.binding import sha
from reference.keygen import read_key
from samples import KOALABEAR
from scripts import MODULI, change_cells, made, read_rows
from support import CPU, PROOF, ROOT, STATEMENT, Json, Result, prove, run, try_prove, write

sys.path.append(str(ROOT / "examples" / "zkvm"))

import make as zkvm
from assembler import WORDS, BadProgram, Opcode, assemble
from machine import Cell, Division, Fault, Machine

BUS = "the roots do not add up to 0"


def check(document: Json | None = None) -> Result:
    return run("check", write(document) if document else STATEMENT, *CPU)


def test_one_key_serves_runs_of_any_length() -> None:
    key = read_key(keygen(made("zkvm", ".", 0)))
    for n, outputs, rows in [(1, [0, 0], (9, 0)), (97, [25, 1], (2561, 0)), (360, [72, 6], (10425, 5))]:
        proof = prove(made("zkvm", ".", n), "--key", KEY)
        heights = verify_by_key({"input[1]": [n], "output[2]": outputs}, "--json").json()["tables"]
        assert tuple(each["rows"] for each in heights if each["name"] in ("cpu", "divider")) == rows
    assert_accepted(key, proof, json.loads(Path("publics.json").read_text()))
    verify_by_key({"input[1]": [360], "output[2]": [72, 5]}).expect_failure(1, PROOF, "output[1]")


@pytest.mark.parametrize("field", MODULI)
def test_the_edges_of_a_word(field: str) -> None:
    """The last address is left alone for over 2^12 steps. The file is as a Windows editor saves it."""
    lines = ["input #1", "store 4095", "input #0", "add 4095", "output #0", "sub 4095", "div #1", "output #1"]
    lines += [
        "loop: SUB #1 ; 3 steps each",
        "ifless #4095",
        "jump loop",
        "index 4095",
        "load 0, x",
        "output #2",
    ]
    Path("edges.asm").write_text("\ufeff" + "\r\n".join([*lines, "halt"]))
    document = made("zkvm", ".", "--program", "edges.asm", 1400, 4095, "--field", field)
    assert document["publics"]["output[3]"] == [1399, 1400, 4095]
    assert any(row["idle_high"] for row in read_rows("cpu.csv"))
    assert check().status == 0


def test_the_script_forges_a_read() -> None:
    made("zkvm", ".", 12, "--wrong-row", 9)
    check().expect_failure(1, 'bus "memory" is not balanced', '"cpu", row 9, lookup 1 "read"')


def written(machine: Machine) -> Json:
    zkvm.write(Path(), "koalabear", machine)
    return json.loads(Path(STATEMENT).read_text())


def machine_for(program: str, *inputs: int) -> Machine:
    return Machine(assemble(program.replace(" / ", "\n")), inputs)


def finished(machine: Machine, **changes: object) -> Machine:
    vars(machine).update(changes)
    machine.run()
    return machine


def with_step(machine: Machine, row: int, **changes: int) -> Machine:
    opcode, step = machine.steps[row]
    machine.steps[row] = opcode, step._replace(**changes)
    return machine


STORE_AND_LOAD = "input #0 / store 5 / add #1 / store 5 / load 5 / div #2 / output #0 / halt"


def honest() -> Machine:
    return finished(machine_for(STORE_AND_LOAD, 7))


def other_rom_word() -> Machine:
    machine = finished(machine_for(STORE_AND_LOAD.replace("add #1", "add #3"), 7))
    machine.rom = honest().rom
    return machine


def other_input() -> Machine:
    machine = finished(machine_for(STORE_AND_LOAD, 9))
    machine.inputs = [7]
    return machine


def other_output() -> Machine:
    machine = honest()
    machine.outputs[0] += 1
    return machine


def forged_read() -> Machine:
    return finished(zkvm.Forger(honest().rom, [7], wrong_row=4))


def stale_read() -> Machine:
    """The load gets the cell of the first store."""
    machine = machine_for(STORE_AND_LOAD, 7)
    return finished(machine, read=lambda at: Cell(7, 2) if len(machine.steps) == 4 else machine.memory[at])


def memory_that_is_not_zero() -> Machine:
    return finished(
        machine_for("load 5 / output #0 / halt"), memory=[Cell(0, 0)] * 5 + [Cell(9, 0)] * (WORDS - 5)
    )


def address_beyond_the_memory() -> Machine:
    machine = machine_for("index #4095 / load 1,x / output #0 / halt")
    finished(machine, memory=[Cell(0, 0)] * (WORDS + 1), read=lambda address: machine.memory[address])
    machine.memory.pop()
    return machine


def read_from_the_future() -> Machine:
    """The load takes the cell of the later store, which takes the first one. So the bus balances."""
    machine = machine_for("load 5 / output #0 / load #7 / store 5 / halt")
    forged = {0: Cell(7, 4), 3: Cell(0, 0)}
    finished(machine, read=lambda address: forged.get(len(machine.steps), machine.memory[address]))
    machine.memory[5] = Cell(7, 1)
    return machine


def future_in_the_low_word() -> Machine:
    return with_step(read_from_the_future(), 0, idle_low=-4, idle_high=0)


def future_with_no_idle_time() -> Machine:
    return with_step(read_from_the_future(), 0, idle_low=0, idle_high=0)


def false_comparison() -> Machine:
    """It finds 3 below 2."""
    machine = machine_for("load #3 / ifless #2 / load #9 / output #0 / halt")
    compute = machine.compute
    finished(machine, compute=lambda op, argument: -1 if op == Opcode.IFLESS else compute(op, argument))
    return with_step(machine, 1, result=WORDS + 1)


def divided(quotient: int, divisor: int = 2) -> Machine:
    """7 by the divisor."""
    machine = machine_for(f"load #7 / div #{divisor} / output #0 / halt")
    remainder = 7 - quotient * divisor
    division = Division(7, divisor, quotient, remainder, divisor - 1 - remainder)
    return finished(machine, divide=lambda _: quotient, divisions=[division])


def division_that_no_row_checks() -> Machine:
    machine = divided(5)
    machine.divisions.clear()
    return machine


EARLY = "load #1 / output #0 / loop: jump loop"


def run_that_stops_early() -> Machine:
    machine = machine_for(EARLY)
    for _ in range(3):
        machine.step()
    return machine


def halt_that_the_rom_does_not_have() -> Machine:
    machine = finished(machine_for(EARLY.replace("jump loop", "halt")))
    machine.rom = machine_for(EARLY).rom
    return machine


def run_that_goes_on_after_a_halt() -> Machine:
    machine = machine_for("halt / output #0 / halt")
    machine.step()
    return finished(machine)


class Forgery(NamedTuple):
    make: Callable[[], Machine]
    caught_by: str  # a bus, or a constraint's name


FORGERIES = {
    "other ROM word": Forgery(other_rom_word, "rom"),
    "other input": Forgery(other_input, "input"),
    "other output": Forgery(other_output, "output"),
    "forged read": Forgery(forged_read, "memory"),
    "stale read": Forgery(stale_read, "memory"),
    "memory that is not zero": Forgery(memory_that_is_not_zero, "memory"),
    "address beyond the memory": Forgery(address_beyond_the_memory, "memory"),
    "read from the future": Forgery(read_from_the_future, "byte"),
    "future in the low word": Forgery(future_in_the_low_word, "word"),
    "future with no idle time": Forgery(future_with_no_idle_time, "the old time"),
    "false comparison": Forgery(false_comparison, "word"),
    "quotient too small": Forgery(lambda: divided(2), "word"),
    "quotient too large": Forgery(lambda: divided(4), "word"),
    "division by zero": Forgery(lambda: divided(4, divisor=0), "word"),
    "division that no row checks": Forgery(division_that_no_row_checks, "division"),
    "run that stops early": Forgery(run_that_stops_early, "the last step halts, and no other"),
    "run that goes on after a halt": Forgery(
        run_that_goes_on_after_a_halt, "the last step halts, and no other"
    ),
    "halt that the ROM does not have": Forgery(halt_that_the_rom_does_not_have, "rom"),
    **{
        f"other first {register}": Forgery(
            lambda register=register: finished(machine_for("output #0 / halt / halt"), **{register: 1}),
            f"{register} starts at 0",
        )
        for register in ("pc", "a", "x")
    },
}


def without(document: Json, name: str) -> Json:
    """Without this bus or constraint, nor a table that only lists that bus."""

    def pruned(entry: Json) -> Json:
        return entry | {"lookups": [each for each in entry["lookups"] if each["bus"] != name]}

    tables = [
        pruned(entry) | {"zero": [each for each in entry.get("zero", []) if each["name"] != name]}
        for entry in document["tables"]
    ]
    return pruned(document) | {"tables": [entry for entry in tables if entry["lookups"]]}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_a_forged_run_fails_the_one_check_that_is_there_for_it(forgery: str) -> None:
    make_machine, caught_by = FORGERIES[forgery]
    document = written(make_machine())
    check().expect_failure(1, f'"{caught_by}"')
    assert check(without(document, caught_by)).status == 0


def shrunk(machine: Machine) -> Json:
    """With 16 addresses and numbers, and no work, so that the reference proves it in good time."""
    del machine.memory[16:]
    document = written(machine)
    _, memory, _, _, *ranges = document["tables"]
    memory |= {"min_rows": 16, "max_rows": 16}
    for entry in ranges:
        entry["data"][0]["rows"] = 16
    return document | {"lookup_pow_bits": 0}


def test_the_reference_makes_the_same_proof() -> None:
    assert agree_with_key(shrunk(honest())).statement.publics["output[0]"] == KOALABEAR(4)


@pytest.mark.parametrize("forgery", ["other ROM word", "other output", "forged read"])
def test_a_prover_that_goes_on_is_rejected_under_the_key(forgery: str) -> None:
    key = keygen(shrunk(honest()))
    document = shrunk(FORGERIES[forgery].make())
    prover = prover_of(document)
    assert prover.key.encode() == key
    assert_stopped(prover.key, prover.prove(), BUS, document["publics"])


def test_a_true_run_of_a_changed_rom_is_rejected_under_the_key() -> None:
    key = prover_of(shrunk(honest())).key
    document = shrunk(finished(machine_for(STORE_AND_LOAD.replace("add #1", "add #3"), 7)))
    write(document)
    Path(KEY).write_bytes(key.encode())
    try_prove("--key", KEY).expect_failure(2, "key")
    proof = relabelled(prover_of(document), digest=sha(key.encode()))
    assert_stopped(key, proof, "the rows of level 0 are not the root's", document["publics"])


def reported_place(table: str, row: int, column: str, cell: int) -> tuple[str, int]:
    """The first that the message names, when this cell is wrong."""
    path = Path(f"{table}.csv")
    before = path.read_bytes()
    change_cells(path.name, {(row, column): cell})
    result = check()
    path.write_bytes(before)
    result.expect_failure(1)
    place = re.search(r'table "(\w+)", row (\d+)', result.messages[0])
    return place[1], int(place[2])


@pytest.mark.parametrize("table", ["cpu", "memory", "divider"])
def test_a_wrong_cell_is_reported_at_its_row_or_the_one_before(rng: Random, table: str) -> None:
    """Each column has a bit flipped in a row where it is not 0, and any value in any row."""
    made("zkvm", ".", 12)
    rows = read_rows(f"{table}.csv")
    for column in rows[0]:
        used = rng.choice([i for i, row in enumerate(rows) if row[column]] or [0])
        for row, cell in ((used, rows[used][column] ^ 1), (rng.randrange(len(rows)), rng.randrange(2**30))):
            assert reported_place(table, row, column, cell) in [(table, row), (table, row - 1)], column


@pytest.mark.parametrize(
    ("program", "error", "words"),
    [
        ("lod #1", BadProgram, "'lod #1' is no instruction"),
        ("load", BadProgram, "no instruction"),
        ("load #4096", BadProgram, "below 4096"),
        ("jump nowhere", BadProgram, "'nowhere'"),
        ("store #1", BadProgram, "needs an address"),
        ("a = 1 / a: halt", BadProgram, "defined twice"),
        ("input #0", Fault, "without a halt"),
        ("halt", Fault, "input 0 is never read"),
        ("input #0 / input #0", Fault, "read twice"),
        ("output #0 / output #0", Fault, "written twice"),
        ("input #0 / output #1 / halt", Fault, "output 0 is never written"),
        ("div 0", Fault, "division by zero"),
        ("index #1 / load 4095,x", Fault, "no address 4096"),
    ],
)
def test_bad_programs(program: str, error: type[Exception], words: str) -> None:
    with pytest.raises(error, match=words):
        machine_for(program, 1).run()
