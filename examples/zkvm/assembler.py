"""The instruction set, and the assembler.

The machine has words of 12 bits, the registers a and x, and a memory that starts as zeros. An instruction's
argument is written as one of these, in which a name may stand for the number:

    #7      the number 7
    7       the word at address 7
    7,x     the word at address 7 + x

A line may begin with `label:`, and `name = 7` defines a name. Comments begin with a semicolon.
"""

import re
from enum import IntEnum
from typing import NamedTuple

WORDS = 2**12  # the values of a word, and so the addresses too


class Opcode(IntEnum):
    LOAD = 0  # a = argument
    STORE = 1  # the word at the address = a
    INDEX = 2  # x = argument
    ADD = 3  # a = a + argument, modulo 2^12
    SUB = 4  # a = a - argument, modulo 2^12
    DIV = 5  # a = a / argument, rounded down
    IFLESS = 6  # skips the next instruction unless a < argument
    JUMP = 7  # goes to the label
    INPUT = 8  # a = input[argument]; a run reads each input once
    OUTPUT = 9  # output[argument] = a; a run writes each output once
    HALT = 10


class Instruction(NamedTuple):
    """A row of the ROM."""

    opcode: int
    immediate: int
    indexed: int
    operand: int


class BadProgram(Exception):
    pass


def encode(text: str, names: dict[str, int]) -> Instruction:
    parts = re.fullmatch(r"(\w+)\s+(#?)(\w+)(\s*,\s*x)?", "halt #0" if text == "halt" else text, re.ASCII)
    if not parts or parts[1].upper() not in Opcode.__members__:
        raise BadProgram(f"{text!r} is no instruction")
    opcode, operand = Opcode[parts[1].upper()], int(parts[3]) if parts[3].isdigit() else names.get(parts[3])
    immediate, indexed = bool(parts[2]) or opcode == Opcode.JUMP, bool(parts[4])
    if operand is None or operand >= WORDS:
        raise BadProgram(f"{parts[3]!r} is not a number below {WORDS}, nor the name of one")
    if immediate and (indexed or opcode == Opcode.STORE):
        raise BadProgram(f"{text!r} needs an address")
    return Instruction(int(opcode), int(immediate), int(indexed), operand)


def assemble(source: str) -> list[Instruction]:
    names: dict[str, int] = {}
    texts: list[str] = []
    for line in source.splitlines():
        text = line.partition(";")[0].strip()
        if definition := re.match(r"(\w+)\s*(?::\s*|=\s*(\d+)$)", text):
            if definition[1] in names:
                raise BadProgram(f"{definition[1]!r} is defined twice")
            names[definition[1]] = int(definition[2] or len(texts))
            text = text[definition.end() :]
        if text:
            texts.append(text)
    return [encode(text, names) for text in texts]
