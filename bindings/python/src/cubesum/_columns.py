"""One entry of a table's data: its shape, its columns' names, and where it lies."""

from array import array as typed_array
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arguments import choice, instance, integer, is_list, text
from ._errors import Invalid, at
from ._field import Field
from ._library import FORMS, TYPES, core
from ._statement import Columns, Shape


@dataclass(frozen=True)
class Block:
    """Adjacent columns, which become one cubesum_source."""

    name: str
    array: Any  # of NumPy and perhaps masked, unless it has a device; None for a Shape
    device: int | None
    rows: int | None
    column_names: list[str]
    type: int
    form: int
    is_witness: bool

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


def _located(given: Any) -> tuple[Any, int | None]:
    if is_list(given) and not isinstance(given, np.ndarray | memoryview | typed_array):
        return np.array(_masked_as_none(given), dtype=object), None  # NumPy would make floats of [1, 2**63]
    if not hasattr(given, "__cuda_array_interface__"):
        return np.asanyarray(given), None
    if given.__cuda_array_interface__.get("mask") is not None:
        raise TypeError("a device array must have no mask")
    if not hasattr(given, "__dlpack__"):
        raise TypeError("a device array needs __dlpack__; wrap it with cupy.asarray")
    return given, int(given.__dlpack_device__()[1])


def _column_names(name: str, count: int | None) -> list[str]:
    if count is None:
        return [name]
    if not 1 <= integer(count) <= core.CUBESUM_MAX_COLUMNS:
        raise Invalid(f"has {count} columns, not from 1 to {core.CUBESUM_MAX_COLUMNS}")
    return [f"{name}[{index}]" for index in range(count)]


def read_block(name: str, given: object, field: Field) -> Block:
    text(name)
    columns: Any = given if isinstance(given, Columns) else Columns(given)  # type: ignore[arg-type]
    with at("type"):
        kind = choice(columns.type, TYPES)
    with at("form"):
        form = choice(columns.form, FORMS)
    with at("witness"):
        is_witness = instance(columns.witness, bool)
    if isinstance(columns.array, Shape):
        return Block(
            name, None, None, None, _column_names(name, columns.array.columns), kind, form, is_witness
        )
    try:
        array, device = _located(columns.array)
    except (KeyError, RuntimeError, TypeError, ValueError) as error:
        raise Invalid(f"cannot be read as an array: {error}") from error
    shape = axes = tuple(array.shape)
    wanted = "(rows,) or (rows, columns)"
    if columns.type == "ext":
        axes = shape[:-1] if shape[-1:] == (field.degree,) else ()
        wanted = f"(rows, {field.degree}) or (rows, columns, {field.degree})"
    if len(axes) not in (1, 2):
        raise Invalid(f"has the shape {shape}, not {wanted}")
    names = _column_names(name, axes[1] if len(axes) == 2 else None)
    return Block(name, array, device, axes[0], names, kind, form, is_witness)
