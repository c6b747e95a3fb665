"""A statement as plain data, with the keys of a statement file. The call that takes one checks it."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Protocol, TypeAlias

from numpy.typing import ArrayLike, NDArray

from ._field import ValueLike
from ._library import core

Order: TypeAlias = Literal["low", "high"]


class DeviceArray(Protocol):
    @property
    def __cuda_array_interface__(self) -> Any: ...


@dataclass(frozen=True)
class Shape:
    """Stands for an array that is not read: a witness in a key or a verifier, or any in `verify_opening`.

    `Shape()` is one of shape (rows,), and `Shape(k)` one of shape (rows, k), before any axis of coefficients.
    """

    columns: int | None = None


@dataclass(frozen=True, eq=False)
class Columns:
    """An array of another type or form. With `type="ext"` its last axis holds the coefficients.

    `witness` columns are the prover's own: proofs commit to them, and are verified without them.
    """

    array: ArrayLike | DeviceArray | Shape
    _: KW_ONLY
    type: Literal["base", "ext"] = "base"
    form: Literal["canonical", "montgomery"] = "canonical"
    witness: bool = False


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
    With `rows`, that is the table's height, and the arrays hold only this rank's `Context.rows`. A key, a
    committed proof and a commitment take its `Context.slab_rows`, and the height then goes in `slab_rows`.
    A key allows a table of witness columns alone any height from `min_rows` to `max_rows`.
    """

    name: str
    data: Mapping[str, ArrayLike | DeviceArray | Columns | Shape]
    _: KW_ONLY
    let: Mapping[str, str] = dataclasses.field(default_factory=dict)
    sums: Sequence[Sum | str] = ()
    zero: Sequence[str] = ()
    lookups: Sequence[Lookup] = ()
    next: Literal["wrap", "repeat"] = "wrap"
    rows: int | None = None
    slab_rows: int | None = None
    min_rows: int | None = None
    max_rows: int | None = None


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
    hash: Literal["sha256", "poseidon2"] = "sha256"
    slabs: int = core.CUBESUM_DEFAULT_SLABS
