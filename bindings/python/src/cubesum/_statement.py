"""A statement as plain data, with the keys of a statement file. The call that takes one checks it."""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Protocol, TypeAlias

from numpy.typing import ArrayLike, NDArray

from ._field import FieldLike, ValueLike
from ._library import core
from ._publics import Publics

Order: TypeAlias = Literal["low", "high"]


class DeviceArray(Protocol):
    @property
    def __cuda_array_interface__(self) -> Any: ...


class DataFrame(Protocol):
    @property
    def columns(self) -> Any: ...

    def __getitem__(self, name: Any, /) -> Any: ...


@dataclass(frozen=True)
class Shape:
    """Stands for an array that is not read: a witness in a key or a verifier, or any in `verify_opening`.

    `Shape()` is one of shape (rows,), and `Shape(k)` one of shape (rows, k), before any axis of coefficients.
    """

    columns: int | None = None


@dataclass(frozen=True)
class Random:
    """Stands for the array of a file's `random` source, which is made where it is used.

    `rows` is the table's height, on any ranks, and `columns` is as in a Shape.
    """

    seed: int
    rows: int
    columns: int | None = None


@dataclass(frozen=True, kw_only=True)
class Counts:
    """A witness column n that the prover fills, so that its table's lookup with the count -n balances.

    `rows` fixes the table's height, and `columns` is as in a Shape. `Columns(Counts(), type="ext")` counts
    weights in the extension.
    """

    rows: int | None = None
    columns: int | None = None


@dataclass(frozen=True, eq=False)
class Periodic:
    """Base values that repeat down the table. Their shape is (period,) or (period, k), with a period of 2^n.

    They are neither stored nor committed, and all ranks give them whole. `rows` fixes the table's height.
    """

    values: ArrayLike
    _: KW_ONLY
    rows: int | None = None


@dataclass(frozen=True, eq=False)
class Columns:
    """An array of another type or form. With `type="ext"` its last axis holds the coefficients.

    `witness` columns are the prover's own: proofs commit to them, and are verified without them.
    """

    array: ArrayLike | DeviceArray | DataFrame | Shape | Random | Counts
    _: KW_ONLY
    type: Literal["base", "ext"] = "base"
    form: Literal["canonical", "montgomery"] = "canonical"
    witness: bool = False


Entry: TypeAlias = ArrayLike | DeviceArray | Columns | Shape | Random | Counts | Periodic
Data: TypeAlias = Mapping[str, Entry] | DataFrame | Columns


@dataclass(frozen=True, eq=False)
class Sum:
    """The sum of `of` over the rows, each times eq(`eq`, row). Without `equals` the prover finds it."""

    of: str
    _: KW_ONLY
    eq: Sequence[ValueLike] | NDArray[Any] | None = None
    equals: ValueLike | None = None


@dataclass(frozen=True)
class Constraint:
    """An expression that is 0 on every row, with a `name` for messages. No key or proof depends on that."""

    of: str
    _: KW_ONLY
    name: str | None = None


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
    name: str | None = None  # for messages alone


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of one height, and the claims about them.

    In `data`, an array `a` of shape (rows,) is the column a, and `c` of shape (rows, k) is c[0] to c[k-1].
    A data frame can be the whole of `data`, also within `Columns(frame, witness=True)`.
    With `rows`, that is the table's height, and the arrays hold only this rank's `Context.rows`. A key, a
    committed proof and a commitment take its `Context.slab_rows`, and the height then goes in `slab_rows`.
    A key allows a table of witness columns alone any height from `min_rows` to `max_rows`, and a
    `min_rows` of 0 allows an empty table.
    """

    name: str
    data: Data
    _: KW_ONLY
    let: Mapping[str, str] = dataclasses.field(default_factory=dict)
    sums: Sequence[Sum | str] = ()
    zero: Sequence[Constraint | str] = ()
    lookups: Sequence[Lookup] = ()
    next: Literal["wrap", "repeat"] = "wrap"
    rows: int | None = None
    slab_rows: int | None = None
    min_rows: int | None = None
    max_rows: int | None = None


@dataclass(frozen=True)
class HeightBound:
    """The sum of the named tables' `weights` times their heights is less than `below`, also under a key."""

    weights: Mapping[str, int]
    below: int


@dataclass(frozen=True, eq=False)
class Statement:
    """Tables over "babybear", "koalabear" or "goldilocks". It refers to their arrays, and copies none.

    A list under "out[4]" in `publics` is out[0] to out[3]. `lookups` read only publics, and count once.
    """

    field: FieldLike
    tables: Sequence[Table]
    _: KW_ONLY
    order: Order = "low"
    publics: Publics = dataclasses.field(default_factory=dict)
    lookups: Sequence[Lookup] = ()
    height_bounds: Sequence[HeightBound] = ()
    skip: int | None = None  # None lets the prover choose
    lookup_pow_bits: int = 16
    hash: Literal["sha256", "poseidon2"] = "sha256"
    slabs: int = core.CUBESUM_DEFAULT_SLABS

    @staticmethod
    def load(path: str | os.PathLike[str], *, witness: bool = True) -> "Statement":
        """Reads a statement file and its tables as the program does, into arrays on the host.

        With `witness=False`, or if a witness source has no rows, each of the witness's arrays is a Shape.
        """
        from ._load import load  # which needs this module

        return load(path, witness)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Writes a statement file "x.json", and its tables beside it as "x.0.npy", "x.1.npy" and so on.

        Without `overwrite` it raises Invalid if one of those exists, and then writes nothing.
        """
        from ._save import save  # likewise

        save(self, path, overwrite)
