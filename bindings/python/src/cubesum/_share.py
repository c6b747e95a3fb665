"""Which rows of a table a rank holds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _structs as c
from ._columns import Block
from ._errors import Invalid


def table_row(share: c.Rows, own_row: Any) -> Any:
    return share.first + own_row // share.run * share.stride + own_row % share.run


def row_numbers(share: c.Rows) -> NDArray[np.int64]:
    own_rows = np.arange(share.count, dtype=np.int64)
    return table_row(share, own_rows) if share.count else own_rows


def own_rows(block: Block, share: c.Rows, is_whole: bool) -> Any:
    """This rank's rows of the block's array: a view if they are contiguous."""
    if block.rows == share.count:
        return block.array
    if not is_whole:
        raise Invalid(f"has {block.rows} rows, and this rank holds {share.count}")
    if share.count <= share.run or share.run == share.stride:
        return block.array[share.first : share.first + share.count]
    if block.device is not None:
        raise Invalid(
            "this rank's rows are not contiguous in high order, and a device array is never copied; "
            "give only Context.rows of it, with Table(rows=height)"
        )
    return block.array[row_numbers(share)]
