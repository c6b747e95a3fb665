"""A statement as plain data, with the keys of a statement file. The call that takes one checks it."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Protocol, TypeAlias

from numpy.typing import ArrayLike, NDArray

from ._field import ValueLike

Order: TypeAlias = Literal["low", "high"]


class DeviceArray(Protocol):
    @property
    def __cuda_array_interface__(self) -> Any: ...


@dataclass(frozen=True, eq=False)
class Columns:
    """An array of another type or form. With `type="ext"` its last axis holds the coefficients."""

    array: ArrayLike | DeviceArray
    _: KW_ONLY
    type: Literal["base", "ext"] = "base"
    form: Literal["canonical", "montgomery"] = "canonical"


@dataclass(frozen=True, eq=False)
class Sum:
    """The sum of `of` over the rows, each times eq(`eq`, row). Without `equals` the prover finds it."""

    of: str
    _: KW_ONLY
    eq: Sequence[ValueLike] | NDArray[Any] | None = None
    equals: ValueLike | None = None


@dataclass(frozen=True, eq=False)
class Lookup:
    """Each row puts `values` on the bus `count` times. The counts of each tuple must add up to zero.

    They do so as signed integers, unless `free_count` says that this one is a field weight.
    """

    bus: str
    values: Sequence[str]
    _: KW_ONLY
    count: str = "1"
    max_count: int | None = None
    free_count: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of one height, and the claims about them.

    In `data`, an array `a` of shape (rows,) is the column a, and `c` of shape (rows, k) is c[0] to c[k-1].
    With `rows`, that is the table's height, and the arrays hold only this rank's `Context.rows`.
    """

    name: str
    data: Mapping[str, ArrayLike | DeviceArray | Columns]
    _: KW_ONLY
    let: Mapping[str, str] = dataclasses.field(default_factory=dict)
    sums: Sequence[Sum | str] = ()
    zero: Sequence[str] = ()
    lookups: Sequence[Lookup] = ()
    next: Literal["wrap", "repeat"] = "wrap"
    rows: int | None = None


@dataclass(frozen=True, eq=False)
class Statement:
    """Tables over "babybear", "koalabear" or "goldilocks". It refers to their arrays, and copies none."""

    field: str
    tables: Sequence[Table]
    _: KW_ONLY
    order: Order = "low"
    publics: Mapping[str, ValueLike] = dataclasses.field(default_factory=dict)
    skip: int | None = None  # None lets the prover choose
    lookup_pow_bits: int = 16
