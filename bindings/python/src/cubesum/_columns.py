"""One entry of a table's data: its shape, its columns' names, and where it lies."""

from array import array as typed_array
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arguments import choice, instance, integer, is_list, positive, text, unsigned
from ._devices import device_of, is_on_device
from ._errors import Invalid, at
from ._field import Field
from ._library import FORMS, TYPES, core
from ._statement import Columns, Counts, Periodic, Random, Shape


@dataclass(frozen=True)
class Block:
    """Adjacent columns, which become one cubesum_source unless they are derived."""

    name: str
    given: Any  # without the Columns around it
    column_names: list[str]
    type: int
    form: int
    is_witness: bool
    array: Any = None  # of NumPy and perhaps masked, unless it has a device
    height: int | None = None  # of the whole table, if the entry has no array and says so
    period: "Block | None" = None  # the values that a periodic one repeats

    @property
    def place(self) -> str:
        return f'data "{self.name}"'

    @property
    def rows(self) -> int | None:
        return None if self.array is None else int(self.array.shape[0])

    @property
    def device(self) -> int | None:
        return device_of(self.array)

    @property
    def column_axis(self) -> tuple[int, ...]:
        """Its part of the array's shape, which one of shape (rows,) lacks."""
        return () if self.column_names == [self.name] else (len(self.column_names),)

    @property
    def is_counted(self) -> bool:
        return isinstance(self.given, Counts)

    @property
    def is_periodic(self) -> bool:
        return isinstance(self.given, Periodic)

    @property
    def is_derived(self) -> bool:
        """The library makes such columns itself."""
        return self.is_counted or self.is_periodic

    @property
    def is_ext(self) -> bool:
        return TYPES[self.type] == "ext"


def _masked_as_none(given: Any) -> Any:
    """NumPy drops the masks of the arrays in a list."""
    if isinstance(given, np.ndarray):
        return given.tolist() if np.ma.is_masked(given) else given
    return (
        [item if type(item) is int else _masked_as_none(item) for item in given] if is_list(given) else given
    )


def _located(given: Any) -> Any:
    if is_list(given) and not isinstance(given, np.ndarray | memoryview | typed_array):
        return np.array(_masked_as_none(given), dtype=object)  # NumPy would make floats of [1, 2**63]
    if hasattr(given, "isna"):  # pandas has several values for a gap
        return np.ma.array(np.asarray(given), mask=np.asarray(given.isna()))
    if not is_on_device(given):
        return np.asanyarray(given)
    if given.__cuda_array_interface__.get("mask") is not None:
        raise TypeError("a device array must have no mask")
    if not hasattr(given, "__dlpack__"):
        raise TypeError("a device array needs __dlpack__; wrap it with cupy.asarray")
    return given


def _array_and_count(given: object, is_ext: bool, field: Field) -> tuple[Any, int | None]:
    """The count is that of its columns, if it has an axis of them."""
    try:
        array = _located(given)
    except (KeyError, RuntimeError, TypeError, ValueError) as error:
        raise Invalid(f"cannot be read as an array: {error}") from error
    shape = axes = tuple(array.shape)
    wanted = "(rows,) or (rows, columns)"
    if is_ext:
        axes = shape[:-1] if shape[-1:] == (field.degree,) else ()
        wanted = f"(rows, {field.degree}) or (rows, columns, {field.degree})"
    if len(axes) not in (1, 2):
        raise Invalid(f"has the shape {shape}, not {wanted}")
    return array, axes[1] if len(axes) == 2 else None


def _column_names(name: str, count: int | None) -> list[str]:
    if count is None:
        return [name]
    if not 1 <= integer(count) <= core.CUBESUM_MAX_COLUMNS:
        raise Invalid(f"has {count} columns, not from 1 to {core.CUBESUM_MAX_COLUMNS}")
    return [f"{name}[{index}]" for index in range(count)]


def _height(given: object) -> int | None:
    with at("rows"):
        if isinstance(given, Random):
            return unsigned(given.rows, 64)
        if isinstance(given, Counts | Periodic) and given.rows is not None:
            return positive(given.rows)
    return None


def read_block(name: str, given: object, field: Field) -> Block:
    text(name)
    columns: Any = given if isinstance(given, Columns) else Columns(given)  # type: ignore[arg-type]
    with at("type"):
        kind = choice(columns.type, TYPES)
    with at("form"):
        form = choice(columns.form, FORMS)
    with at("witness"):
        is_witness = instance(columns.witness, bool)
    given, array, period = columns.array, None, None
    if isinstance(given, Shape | Random | Counts):
        count = given.columns
    elif isinstance(given, Periodic):
        if columns.type != "base" or is_witness:
            raise Invalid("a periodic column has base values, and is no witness")
        period = read_block(name, Columns(given.values, form=columns.form), field)
        count = period.column_axis[0] if period.column_axis else None
    else:
        array, count = _array_and_count(given, columns.type == "ext", field)
    if isinstance(given, Random):
        with at("seed"):
            unsigned(given.seed, 64)
    is_witness |= isinstance(given, Counts)
    return Block(
        name, given, _column_names(name, count), kind, form, is_witness, array, _height(given), period
    )
