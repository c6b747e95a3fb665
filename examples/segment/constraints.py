"""Invents constraints like a zkVM's, together with rows that satisfy them.

Columns are made from left to right. Most constraints define a new column from those just before it, so they
hold by construction, and none is the zero polynomial.
"""

from __future__ import annotations

import operator
import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

Cells = list[int]

# A tall table's rows repeat after so many. It is prime, so that no index bit or rank sees another's rows.
PERIOD = 1021
NEARBY = 16
MOST_NEW_INPUTS = 11


@dataclass(frozen=True)
class Expression:
    """Its text, its degree as written, and its value on each row of a period."""

    text: str
    degree: int
    cells: Cells
    modulus: int
    is_sum: bool = False

    @property
    def factor(self) -> str:
        return f"({self.text})" if self.is_sum else self.text

    def __add__(self, other: Expression) -> Expression:
        return self._sum(f"{self.text} + {other.text}", other.degree, other.cells)

    def __sub__(self, other: Expression) -> Expression:
        return self._sum(f"{self.text} - {other.factor}", other.degree, [-x for x in other.cells])

    def __mul__(self, other: Expression) -> Expression:
        cells = [x * y % self.modulus for x, y in zip(self.cells, other.cells, strict=True)]
        return Expression(f"{self.factor} * {other.factor}", self.degree + other.degree, cells, self.modulus)

    def _sum(self, text: str, degree: int, added: Cells) -> Expression:
        cells = [(x + y) % self.modulus for x, y in zip(self.cells, added, strict=True)]
        return Expression(text, max(self.degree, degree), cells, self.modulus, is_sum=True)


class Air:
    """`width` columns c[0], c[1], ... and `count` constraints, of which the highest degree is `degree`."""

    def __init__(
        self, modulus: int, height: int, period: int, width: int, count: int, degree: int, seed: str
    ) -> None:
        self.modulus, self.height, self.width, self.count, self.degree = modulus, height, width, count, degree
        self.period = period
        self.choices = random.Random(seed)
        self.data = random.Random(self.choices.getrandbits(64))
        self.columns: list[Expression] = []
        self.flags: list[Expression] = []
        self.operands: list[Expression] = []  # the columns and lets
        self.lets: dict[str, str] = {}
        self.constraints: list[Expression] = []
        self.texts: set[str] = set()

        if width > 1:
            self.add_column(self.random_cells())
        while len(self.constraints) < count:
            self.add_constraint()
        while len(self.columns) < width:
            self.add_column(self.random_cells())
        while self.constraints and max(constraint.degree for constraint in self.constraints) < degree:
            self.constraints[-1] *= self.choices.choice(self.columns[-NEARBY:])

    def random_cells(self, below: int | None = None) -> Cells:
        return [self.data.randrange(below or self.modulus) for _ in range(self.period)]

    def leaf(self, text: str, cells: Cells, degree: int = 1) -> Expression:
        return Expression(text, degree, cells, self.modulus)

    def constant(self, value: int) -> Expression:
        return self.leaf(str(value), [value] * self.period, degree=0)

    def selector(self, name: str) -> Expression:
        """It has no period. Its cells are those of a row that it selects."""
        return self.leaf(name, self.constant(1).cells)

    def add_column(self, cells: Cells) -> Expression:
        column = self.leaf(f"c[{len(self.columns)}]", cells)
        self.columns.append(column)
        self.operands.append(column)
        return column

    def require(self, constraint: Expression) -> None:
        if constraint.text not in self.texts:
            self.texts.add(constraint.text)
            self.constraints.append(constraint)

    def nearby(self, count: int) -> list[Expression]:
        pool = self.operands if self.choices.random() < 0.03 else self.operands[-NEARBY:]
        return self.choices.sample(pool, min(count, len(pool)))

    def coefficient(self) -> Expression:
        if self.choices.random() < 0.2:
            return self.constant(self.choices.randrange(2, self.modulus - 1))
        return self.constant(1 << self.choices.randint(1, 16))

    def linear(self, terms: Sequence[Expression]) -> Expression:
        total = terms[0] if terms else self.coefficient()
        for term in terms[1:]:
            scaled = self.coefficient() * term if self.choices.random() < 3 / (len(terms) + 1) else term
            total = total + scaled if self.choices.random() < 0.6 else total - scaled
        return total

    def product(self, terms: Sequence[Expression], degree: int) -> Expression:
        """The first `degree` terms multiplied, one of them as a difference, plus the rest."""
        factors = list(terms[:degree])
        if len(terms) > degree + 1:
            factors[-1] -= terms[degree]
            return reduce(operator.mul, factors) + self.linear(terms[degree + 1 :])
        return reduce(operator.mul, factors, self.coefficient()) + self.linear(terms[degree:])

    def add_constraint(self) -> None:
        columns_left, constraints_left = self.width - len(self.columns), self.count - len(self.constraints)
        columns_each = columns_left / constraints_left
        is_nonlinear = self.degree > 1
        if is_nonlinear and self.columns and columns_each < 3 and self.choices.random() < 0.04:
            self.add_boundary()
        elif self.constraints and self.choices.random() >= columns_each * 1.2:
            self.add_consequence()
        elif is_nonlinear and columns_each < 4 and (not self.flags or self.choices.random() < 0.2):
            self.add_bit()
        else:
            share = int(columns_each + self.choices.random())
            self.add_definition(min(max(share - 1, 0), MOST_NEW_INPUTS), is_crowded=columns_each < 1)

    def add_boundary(self) -> None:
        name, row = self.choices.choice([("is_first", 0), ("is_last", (self.height - 1) % self.period)])
        column = self.choices.choice(self.columns[-NEARBY:])
        self.require(self.selector(name) * (column - self.constant(column.cells[row])))

    def add_bit(self) -> None:
        bit = self.add_column(self.random_cells(below=2))
        self.flags.append(bit)
        self.require(bit * (bit - self.constant(1)))

    def add_consequence(self) -> None:
        """A constraint that needs no column of its own, for tables with more constraints than columns."""
        recent = self.constraints[-NEARBY:]
        lower = [constraint for constraint in recent if constraint.degree < self.degree]
        known = min(self.choices.choices(lower or self.constraints, k=4), key=lambda known: len(known.text))
        if known.degree < self.degree:
            self.require(known * (self.linear(self.nearby(4)) + self.coefficient()))
        else:
            self.require(self.coefficient() * known + self.choices.choice(recent))

    def add_definition(self, new_inputs: int, is_crowded: bool) -> None:
        if len(self.columns) > 3 and self.choices.random() < 0.05:
            name, value = f"t{len(self.lets)}", self.linear(self.choices.sample(self.columns[-NEARBY:], 4))
            self.lets[name] = value.text
            self.operands.append(self.leaf(name, value.cells))
        terms = self.nearby(self.choices.randint(6, 10) - min(new_inputs, 5))
        terms += [self.add_column(self.random_cells()) for _ in range(new_inputs)]
        terms = terms[-MOST_NEW_INPUTS:]
        shape = self.choices.random() if self.degree > 1 and terms else 1
        if shape < 0.1:
            self.define_next_row(terms)
        elif shape < 0.45 and self.flags:
            self.define_under_flag(terms, both_ways=is_crowded)
        elif shape < 0.8:
            self.define(self.product(terms, self.choices.randint(2, self.degree)))
        else:
            self.define(self.limbs(terms))

    def limbs(self, terms: Sequence[Expression]) -> Expression:
        """Words of four bytes, added up."""
        limbs = [self.constant(256 ** (i % 4)) * term if i % 4 else term for i, term in enumerate(terms)]
        return reduce(operator.add, limbs or [self.coefficient()])

    def define(self, value: Expression) -> None:
        self.require(value - self.add_column(value.cells))

    def define_next_row(self, terms: Sequence[Expression]) -> None:
        value = self.product(terms, self.choices.randint(1, self.degree - 1))
        column = self.add_column(value.cells[-1:] + value.cells[:-1])
        self.require(self.selector("is_transition") * (self.leaf(f"{column.text}'", value.cells) - value))

    def define_under_flag(self, terms: Sequence[Expression], both_ways: bool) -> None:
        flag = self.choices.choice(self.flags[-4:])
        value, otherwise = self.linear(terms), self.linear(self.nearby(5)) if both_ways else None
        other_cells = otherwise.cells if otherwise else self.random_cells()
        rows = zip(flag.cells, value.cells, other_cells, strict=True)
        column = self.add_column([cell if is_on else other for is_on, cell, other in rows])
        self.require(flag * (value - column))
        if otherwise and len(self.constraints) < self.count:
            self.require((self.constant(1) - flag) * (otherwise - column))
