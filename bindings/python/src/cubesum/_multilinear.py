"""Columns as multilinear polynomials, outside a session.

An `array` is an entry of a table's data. Coordinate i of a point belongs to bit i of the row index, and rows
beyond the height are zero. `rows` is as in a Table.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ._arguments import choice
from ._context import Context
from ._devices import device_of
from ._errors import Invalid, at
from ._field import FieldLike, Point, field_given
from ._job import check_device, context_for, engine_of
from ._library import ORDERS, core, ffi
from ._matrix import Matrix, Result
from ._statement import Entry, Order
from ._tables import check_point


@contextmanager
def _checking(
    cleanup: ExitStack,
    field: FieldLike,
    array: Entry,
    order: Order,
    rows: int | None,
    context: Context | None,
) -> Iterator[Matrix]:
    """Reads a collective call's array. The peers hear of a fault in that, or in the checks that follow."""
    with engine_of(context).telling_peers():
        yield Matrix(cleanup, field_given(field), {"array": array}, context, order=order, rows=rows)


def eq_table(
    field: FieldLike, point: Point, *, like: Any = None, order: Order = "low", context: Context | None = None
) -> Any:
    """The column of eq(point, x) over this rank's rows x, on the GPU of the array `like` or on the host."""
    field = field_given(field)
    with at("point"):
        if len(point := field.values(point)) > core.CUBESUM_MAX_VARIABLES:
            raise Invalid(f"has {len(point)} coordinates, and may have {core.CUBESUM_MAX_VARIABLES}")
    with at("order"):
        order_number = choice(order, ORDERS)
    with ExitStack() as cleanup:
        context = context_for(cleanup, context, [device_of(like)])
        with at("like"):
            check_device(device_of(like), context)
        engine = engine_of(context)
        result = Result(field, like, (engine.rows(order_number, 1 << len(point)).count,))
        coordinates = field.array_to_c(point)
        engine.call(core.cubesum_eq_table, result.target, field.number, order_number, coordinates, len(point))
        return result.as_entry()


def evaluate(
    field: FieldLike,
    array: Entry,
    point: Point,
    *,
    order: Order = "low",
    rows: int | None = None,
    context: Context | None = None,
) -> Any:
    """Collective. The Value of a column at the point, or a tuple of those for an array of several."""
    with ExitStack() as cleanup:
        with _checking(cleanup, field, array, order, rows, context) as matrix, at("point"):
            check_point(point := matrix.field.values(point), matrix.height)
        (block,) = matrix.blocks
        values = ffi.new("cubesum_value[]", len(block.column_names))
        matrix.engine.call(core.cubesum_evaluate, values, matrix.struct, matrix.field.array_to_c(point))
        found = matrix.field.array_from_c(values, len(values))
        return found if block.column_axis else found[0]


def fold(
    field: FieldLike,
    array: Entry,
    challenges: Point,
    *,
    order: Order = "low",
    rows: int | None = None,
    context: Context | None = None,
) -> Any:
    """Collective. Binds the first variables as a session does, into this rank's `Context.folded_rows`."""
    with ExitStack() as cleanup:
        with _checking(cleanup, field, array, order, rows, context) as matrix:
            with at("challenges"):
                challenges = matrix.field.values(challenges)
                if (count := len(challenges)) > matrix.variables:
                    raise Invalid(f"are {count}, and {matrix.height} rows have {matrix.variables} variables")
            shard = matrix.engine.folded_rows(matrix.order, matrix.height, count)
            result = matrix.result((shard.count, *matrix.blocks[0].column_axis))
        matrix.engine.call(
            core.cubesum_fold, result.target, matrix.struct, 1, matrix.field.array_to_c(challenges), count
        )
        return result.as_entry()


def combine(
    field: FieldLike,
    array: Entry,
    weights: Point,
    *,
    order: Order = "low",
    rows: int | None = None,
    context: Context | None = None,
) -> Any:
    """Collective. Adds up the columns, each times its weight, into one column of this rank's rows."""
    with ExitStack() as cleanup:
        with _checking(cleanup, field, array, order, rows, context) as matrix:
            with at("weights"):
                weights = matrix.field.values(weights)
                if len(weights) != (width := len(matrix.blocks[0].column_names)):
                    raise Invalid(f"are {len(weights)}, and the array has {width} columns")
            result = matrix.result((matrix.own_rows,))
        matrix.engine.call(
            core.cubesum_combine_columns, result.target, matrix.struct, matrix.field.array_to_c(weights)
        )
        return result.as_entry()
