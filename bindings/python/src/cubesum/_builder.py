"""Making expressions in a cubesum_builder."""

from collections.abc import Callable

from ._arguments import entries, text
from ._columns import Block
from ._errors import at
from ._field import Field
from ._library import CData, call, core
from ._sources import canonical_words


class Builder:
    """It borrows `pointer`, and raises each error at once."""

    def __init__(self, pointer: CData) -> None:
        self._pointer = pointer

    def add(self, function: Callable[..., int], *arguments: object) -> int:
        expression = function(self._pointer, *arguments)
        call(core.cubesum_builder_status, self._pointer)
        return expression

    def parse(self, given: object) -> int:
        return self.add(core.cubesum_expr_parse, text(given))

    def declare(self, block: Block, field: Field) -> None:
        if block.period is None:
            for name in block.column_names:
                self.add(core.cubesum_expr_column, text(name), block.type)
            return
        for name, values in zip(block.column_names, canonical_words(block.period, field).T, strict=True):
            self.add(core.cubesum_expr_periodic, text(name), values.tolist(), len(values))

    def define(self, lets: object) -> None:
        """All are declared before any is parsed, as they may come in any order."""
        declared = []
        for place, name, value in entries("let", lets):
            with at(place):
                declared.append((place, self.add(core.cubesum_expr_let, text(name)), value))
        for place, let, value in declared:
            with at(place):
                self.add(core.cubesum_expr_define, let, self.parse(value))
