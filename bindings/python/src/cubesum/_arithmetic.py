"""Field arithmetic on whole columns."""

from contextlib import ExitStack, closing
from typing import Any, Literal

from ._arguments import choice, instance, text
from ._builder import Builder
from ._context import Context
from ._errors import Invalid, at
from ._field import FieldLike, field_given
from ._job import engine_of
from ._library import NEXT_RULES, Handle, call, core, sized
from ._matrix import Matrix
from ._publics import Publics, read_publics
from ._statement import Data, Entry, Order


def compute(
    field: FieldLike,
    expression: str,
    data: Data,
    *,
    publics: Publics | None = None,
    next: Literal["wrap", "repeat"] = "wrap",
    order: Order = "low",
    rows: int | None = None,
    context: Context | None = None,
) -> Any:
    """Collective. The column of an expression's values on this rank's rows. The arguments are as in a Table.

    It is a base column if all of `data` is base and each public an integer, and else one of the extension.
    """
    with ExitStack() as cleanup:
        with engine_of(context).telling_peers():
            field = field_given(field)
            matrix = Matrix(cleanup, field, data, context, order=order, rows=rows, has_program=True)
            given = read_publics({} if publics is None else publics, field)
            made, program = (cleanup.enter_context(closing(Handle(kind))) for kind in ("builder", "program"))
            call(core.cubesum_builder_create, made.out, field.number)
            builder = Builder(made.pointer)
            for public in given:
                with at(public.place):
                    builder.add(core.cubesum_expr_public, text(public.name))
            for block in matrix.blocks:
                with at(block.place):
                    builder.declare(block, field)
            with at("expression"):
                call(core.cubesum_program_compile, made.pointer, program.out, [builder.parse(expression)], 1)
            values = field.array_to_c([public.value for public in given])
            reduction = sized("cubesum_reduction", program=program.pointer, publics=values)
            with at("next"):
                reduction.next = choice(next, NEXT_RULES)
            result = matrix.result((matrix.own_rows,))
        matrix.engine.call(core.cubesum_reduce_each_row, result.target, matrix.struct, reduction)
        is_ext = any(block.is_ext for block in matrix.blocks) or any(public.is_ext for public in given)
        return result.as_entry() if is_ext else result.as_base()


def invert(
    field: FieldLike, array: Entry, *, keep_zeros: bool = False, context: Context | None = None
) -> Any:
    """Inverts each value, on this rank alone. A zero raises Invalid, or with `keep_zeros` stays zero."""
    field = field_given(field)
    with at("keep_zeros"):
        instance(keep_zeros, bool)
    with ExitStack() as cleanup:
        matrix = Matrix(cleanup, field, {"array": array}, context, is_local=True)
        (block,) = matrix.blocks
        result = matrix.result((matrix.height, *block.column_axis), block.is_ext)
        try:
            matrix.engine.call(
                core.cubesum_invert, result.target, field.number, matrix.structs, matrix.height
            )
        except Invalid as error:
            if not (keep_zeros and str(error).endswith("0 has no inverse")):  # the result is then complete
                raise
        return result.as_entry()
