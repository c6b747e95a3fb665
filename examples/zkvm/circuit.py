"""The statement that the program in the ROM, given the public inputs, halts with the public outputs.

The prover chooses every cell but the ROM's, so each comment here says what it cannot get away with. The
registers and the memory hold only words, so no equation below comes near p: each holds among the integers.
"""

from collections.abc import Sequence

from assembler import WORDS, Instruction, Opcode
from machine import MAX_STEPS, Cell, Division, Step

Json = dict[str, object]

FLAGS = [f"is_{opcode.name.lower()}" for opcode in Opcode]


def witness(file: str, columns: Sequence[str]) -> Json:
    return {"file": file, "columns": columns, "witness": True}


def named(constraints: dict[str, str]) -> list[Json]:
    return [{"name": name, "of": expression} for name, expression in constraints.items()]


def lookup(name: str, bus: str, *values: str, **keys: object) -> Json:
    return {"name": name, "bus": bus, "values": values, **keys}


def range_table(bus: str, size: int) -> Json:
    """It lists the numbers below its height, which the key fixes."""
    return {
        "name": f"{bus}s",
        "data": [{"counts": True, "rows": size, "columns": ["uses"]}],
        "lookups": [lookup(f"every {bus}", bus, "row_index", count="-uses")],
    }


ROM: Json = {
    "name": "rom",
    "data": [{"file": "rom.csv", "columns": Instruction._fields}, {"counts": True, "columns": ["uses"]}],
    "lookups": [lookup("the program", "rom", "row_index", *Instruction._fields, count="-uses")],
}

# Offline memory checking. Each address gets one cell on the bus: a zero, at time 0. A step takes a cell of
# an earlier time off the bus, and puts one back with its own time. So the first access to an address can
# take only that zero, the second only what the first put back, and so on. An address that has no row here
# has no cell to begin with. This table holds what is left at the end.
MEMORY: Json = {
    "name": "memory",
    "data": [witness("memory.csv", Cell._fields)],
    "min_rows": WORDS,
    "max_rows": WORDS,
    "lookups": [
        lookup("the first cell", "memory", "row_index", "0", "0"),
        lookup("the last cell", "memory", "row_index", "word", "time", count="-1"),
    ],
}

CPU: Json = {
    "name": "cpu",
    "data": [witness("cpu.csv", [*FLAGS, *Step._fields])],
    "max_rows": MAX_STEPS,  # so that no time wraps around p
    "let": {
        "opcode": " + ".join(f"{number} * {flag}" for number, flag in enumerate(FLAGS)),
        "subtracts": "is_sub + is_ifless",
        "keeps_a": "is_store + is_index + is_jump + is_output + is_halt",
        "following": "pc + 1 + is_ifless * (1 - carry)",
    },
    "zero": named(
        {
            # The ROM vouches for the opcode, and so for the flags. It does so for the two modes too.
            **{f"{bit} is a bit": f"{bit} * ({bit} - 1)" for bit in [*FLAGS, "carry"]},
            "one opcode": " + ".join(FLAGS) + " - 1",
            # The run is whole.
            **{f"{register} starts at 0": f"is_first * {register}" for register in ("pc", "a", "x")},
            "the last step halts, and no other": "is_halt - is_last",
            # The access. This step's time is row_index + 1, so the old cell is an earlier one.
            "the address": "address - operand - indexed * x",
            "the old time": f"row_index - old_time - idle_low - {WORDS} * idle_high",
            "the new word": "new_word - old_word - is_store * (a - old_word)",
            "the argument": "argument - old_word - immediate * (operand - old_word)",
            # Either carry fits a sum or a difference, but only the true one makes the result a word.
            # The results of div and input come over their buses.
            "load": "is_load * (result - argument)",
            "add": f"is_add * (result + {WORDS} * carry - a - argument)",
            "subtract": f"subtracts * (result - {WORDS} * carry - a + argument)",
            "keep a": "keeps_a * (result - a)",
            "no other carry": "(1 - is_add - subtracts) * carry",
            # The next step.
            "the next pc": "is_transition * (pc' - following - is_jump * (argument - pc - 1))",
            "the next a": "is_transition * (a' - result - is_ifless * (a - result))",
            "the next x": "is_transition * (x' - x - is_index * (argument - x))",
        }
    ),
    "lookups": [
        lookup("fetch", "rom", "pc", *Instruction._fields),
        lookup("read", "memory", "address", "old_word", "old_time", count="-1"),
        lookup("write", "memory", "address", "new_word", "row_index + 1"),
        lookup("idle_low is a word", "word", "idle_low"),
        lookup("idle_high is a byte", "byte", "idle_high"),
        lookup("the result is a word", "word", "result"),
        lookup("div", "division", "a", "argument", "result", count="is_div", max_count=1),
        lookup("input", "input", "argument", "result", count="-is_input", max_count=1),
        lookup("output", "output", "argument", "a", count="-is_output", max_count=1),
    ],
}

# A row for each div, whose three numbers the CPU knows to be words. No remainder is below a divisor of 0.
DIVIDER: Json = {
    "name": "divider",
    "data": [witness("divider.csv", Division._fields)],
    "min_rows": 0,
    "max_rows": MAX_STEPS,
    "zero": named(
        {
            "the quotient": "quotient * divisor + remainder - dividend",
            "the remainder is below the divisor": "remainder + slack + 1 - divisor",
        }
    ),
    "lookups": [
        lookup("a division", "division", "dividend", "divisor", "quotient", count="-1"),
        lookup("the remainder is a word", "word", "remainder"),
        lookup("the slack is a word", "word", "slack"),
    ],
}


def statement(field: str, inputs: Sequence[int], outputs: Sequence[int]) -> Json:
    """Of a run, its key has only the ROM and the numbers of inputs and outputs."""
    arrays = {"input": inputs, "output": outputs}
    return {
        "version": 1,
        "field": field,
        "publics": {f"{name}[{len(words)}]": words for name, words in arrays.items() if words},
        "lookups": [
            lookup(f"{name} {i}", name, str(i), f"{name}[{i}]")
            for name, words in arrays.items()
            for i in range(len(words))
        ],
        "tables": [ROM, MEMORY, CPU, DIVIDER, range_table("word", WORDS), range_table("byte", 256)],
    }
