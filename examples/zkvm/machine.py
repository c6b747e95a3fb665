"""The interpreter, which records the rows of the witness as it runs."""

from collections.abc import Sequence
from typing import NamedTuple

from assembler import WORDS, Instruction, Opcode

MAX_STEPS = 256 * WORDS  # a span of time is a word and a byte


class Cell(NamedTuple):
    """A word of the memory, with the time of its last access. Step i has the time i + 1."""

    word: int
    time: int


class Step(NamedTuple):
    """A row of the CPU, but for its flag for each opcode."""

    pc: int
    a: int
    x: int
    immediate: int
    indexed: int
    operand: int
    address: int
    old_word: int
    old_time: int
    new_word: int
    idle_low: int  # the steps since the last access to this address, as a word and a byte
    idle_high: int
    argument: int
    result: int
    carry: int


class Division(NamedTuple):
    dividend: int
    divisor: int
    quotient: int
    remainder: int
    slack: int  # by how much the remainder could be larger


class Fault(Exception):
    """The run cannot go on, and has no proof."""


class Machine:
    def __init__(self, rom: Sequence[Instruction], inputs: Sequence[int]) -> None:
        self.rom, self.inputs = rom, inputs
        self.pc = self.a = self.x = 0
        self.memory = [Cell(0, 0)] * WORDS
        self.unread = dict(enumerate(inputs))
        self.outputs: dict[int, int] = {}
        self.steps: list[tuple[Opcode, Step]] = []
        self.divisions: list[Division] = []

    def read(self, address: int) -> Cell:
        if address >= WORDS:
            raise Fault(f"there is no address {address}")
        return self.memory[address]

    def divide(self, divisor: int) -> int:
        if divisor == 0:
            raise Fault("a division by zero")
        quotient, remainder = divmod(self.a, divisor)
        self.divisions.append(Division(self.a, divisor, quotient, remainder, divisor - 1 - remainder))
        return quotient

    def compute(self, opcode: Opcode, argument: int) -> int:
        """The result, before it is cut to a word."""
        match opcode:
            case Opcode.LOAD:
                return argument
            case Opcode.ADD:
                return self.a + argument
            case Opcode.SUB | Opcode.IFLESS:
                return self.a - argument
            case Opcode.DIV:
                return self.divide(argument)
            case Opcode.INPUT:
                if argument not in self.unread:
                    raise Fault(f"input {argument} is missing, or is read twice")
                return self.unread.pop(argument)
            case Opcode.OUTPUT:
                if argument in self.outputs:
                    raise Fault(f"output {argument} is written twice")
                self.outputs[argument] = self.a
        return self.a

    def step(self) -> Opcode:
        if self.pc >= len(self.rom):
            raise Fault("the program ends without a halt")
        number, immediate, indexed, operand = self.rom[self.pc]
        opcode, row = Opcode(number), len(self.steps)

        # Every step reads a word and writes it back, also one that has no use for it.
        address = operand + indexed * self.x
        old = self.read(address)
        new_word = self.a if opcode == Opcode.STORE else old.word
        self.memory[address] = Cell(new_word, row + 1)
        idle_high, idle_low = divmod(row - old.time, WORDS)

        argument = operand if immediate else old.word
        overflow, result = divmod(self.compute(opcode, argument), WORDS)
        fetch = self.pc, self.a, self.x, immediate, indexed, operand
        access = address, old.word, old.time, new_word, idle_low, idle_high
        self.steps.append((opcode, Step(*fetch, *access, argument, result, carry=abs(overflow))))

        skips = opcode == Opcode.IFLESS and not overflow
        self.pc = argument if opcode == Opcode.JUMP else self.pc + 1 + skips
        self.a = self.a if opcode == Opcode.IFLESS else result
        self.x = argument if opcode == Opcode.INDEX else self.x
        return opcode

    def run(self) -> None:
        while self.step() != Opcode.HALT:
            if len(self.steps) == MAX_STEPS:
                raise Fault(f"the program does not halt within {MAX_STEPS} steps")
        if self.unread:
            raise Fault(f"input {min(self.unread)} is never read")
        if missing := set(range(len(self.outputs))) - self.outputs.keys():
            raise Fault(f"output {min(missing)} is never written")
