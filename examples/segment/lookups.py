"""Invents lookups like a zkVM's, together with counts that balance them.

Each table balances by itself, so that others can be cut or left out. It does so in two ways.

- Rows repeat with a period, and values read only such columns. The last column or two, m, hold counts
  instead: positive in one period, negated in the next, and 0 after the last whole pair of periods. So m,
  also times a flag, adds up to zero over the repeats of each row. A table of one column has none to spare:
  its rows are all the same, and its count is is_first - is_last.
- A few pairs of lookups hand on a state. One sends some columns of the next row with a count of 1, and the
  other receives those of its own row with -1. The last row's next is the first.

In a table of one row, only such pairs have counts other than 0. An interaction's weight, unless it is 0,
becomes the lookup's max_count. The counts keep to it, though no constraint enforces that.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from constraints import PERIOD, Air, Cells, Expression

MOST_USES = 1000
WIDTH_FOR_TWO_COUNTS = 16
LONGEST_STATE = 2

Lookup = dict[str, object]


@dataclass(frozen=True)
class Interaction:
    bus: int
    length: int
    weight: int  # a bound on the count, or 0 where a table lists what the others may use

    def lookup(self, values: list[str], count: str) -> Lookup:
        bound = {"max_count": self.weight} if self.weight else {}
        return {"bus": str(self.bus), "values": values, "count": count, **bound}


def count_width(width: int) -> int:
    """How many of a table's columns hold counts."""
    return min(width - 1, 2 if width >= WIDTH_FOR_TWO_COUNTS else 1)


def repeating_period(height: int, width: int) -> int:
    """It fits twice into any table of two rows or more."""
    return max(1, min(height // 2, PERIOD)) if count_width(width) else 1


class Lookups:
    """A lookup for each interaction, on the columns of `air` and `width` more, m[0] and m[1]."""

    def __init__(self, air: Air, width: int, interactions: Sequence[Interaction]) -> None:
        self.air, self.width, self.choices = air, width, air.choices
        self.entries: list[Lookup] = []
        while len(self.entries) < len(interactions):
            this, *following = interactions[len(self.entries) : len(self.entries) + 2]
            if following == [this] and self.hands_on_state(this):
                state = [column.text for column in self.adjacent_columns(this.length)]
                self.entries += [this.lookup([f"{name}'" for name in state], "1"), this.lookup(state, "-1")]
            else:
                values = [self.value(column).text for column in self.adjacent_columns(this.length)]
                self.entries.append(this.lookup(values, self.count()))

        # Like the flags of two opcodes, the columns are never on together, so their sum keeps to the bound.
        most = 1 if any(interaction.weight for interaction in interactions) else MOST_USES
        rows = list(zip(air.random_cells(below=most), air.random_cells(below=width or 1), strict=True))
        sent = [[uses + 1 if owner == column else 0 for uses, owner in rows] for column in range(width)]
        self.two_periods: list[Cells] = [on + [-count % air.modulus for count in on] for on in sent]

    def hands_on_state(self, interaction: Interaction) -> bool:
        if not interaction.weight:
            return False
        return self.air.height == 1 or (interaction.length <= LONGEST_STATE and self.choices.random() < 0.1)

    def adjacent_columns(self, length: int) -> list[Expression]:
        start = self.choices.randrange(self.air.width)
        return [self.air.columns[(start + i) % self.air.width] for i in range(length)]

    def value(self, column: Expression) -> Expression:
        kind = self.choices.random()
        if kind < 0.75:
            return column
        if kind < 0.85:
            return self.air.constant(self.choices.randrange(32))
        if kind < 0.97 or self.air.degree < 2:
            total = self.air.linear([column, *self.adjacent_columns(self.choices.randrange(4))])
            return total if total.is_sum else total + self.air.constant(self.choices.randint(1, 4))
        return column * self.choices.choice(self.air.flags or self.air.columns)

    def count(self) -> str:
        if not self.width:
            return "is_first - is_last"
        column, kind = f"m[{self.choices.randrange(self.width)}]", self.choices.random()
        if kind < 0.1 and self.air.flags:
            return f"{column} * {self.choices.choice(self.air.flags).text}"
        if kind < 0.3 and self.width == 2:
            return "m[0] + m[1]"
        return column if kind < 0.8 else f"-{column}"
