"""Which rows of a table a rank holds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._columns import Block
from ._errors import Invalid
from ._library import CData, ffi
from ._statement import Random


def all_rows(height: int) -> CData:
    return ffi.new("cubesum_rows *", {"run": max(height, 1), "stride": max(height, 1), "count": height})


def table_row(shard: CData, own_row: Any) -> Any:
    return shard.first + own_row // shard.run * shard.stride + own_row % shard.run


def row_numbers(shard: CData) -> NDArray[np.int64]:
    own_rows = np.arange(shard.count, dtype=np.int64)
    return table_row(shard, own_rows) if shard.count else own_rows


def _is_contiguous(shard: CData) -> bool:
    return bool(shard.count <= shard.run or shard.run == shard.stride)


def are_same_rows(a: CData, b: CData) -> bool:
    first, second = (
        (shard.count, shard.count and shard.first, _is_contiguous(shard) or (shard.run, shard.stride))
        for shard in (a, b)
    )
    return first == second


def own_rows(block: Block, shard: CData, is_whole: bool, kind: str) -> Any:
    """This rank's rows of the block's array: a view if they are contiguous. `kind` names their method."""
    if isinstance(block.given, Random):
        return None
    if block.array is None:
        raise Invalid(f"is only a {type(block.given).__name__}, and this call reads its values")
    if block.rows == shard.count:
        return block.array
    if not is_whole:
        raise Invalid(f"has {block.rows} rows, and this rank holds {shard.count}")
    if _is_contiguous(shard):
        return block.array[shard.first : shard.first + shard.count]
    if block.device is not None:
        raise Invalid(
            "this rank's rows are not contiguous in high order, and a device array is never copied; "
            f"give only Context.{kind} of it, with Table({kind}=height)"
        )
    return block.array[row_numbers(shard)]
