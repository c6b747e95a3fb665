"""How an array lies in memory, on the host or a GPU, and whether the library can read it there."""

import math
from typing import Any

import numpy as np

from ._devices import is_on_device
from ._field import Field
from ._library import ffi


class Layout:
    def __init__(self, array: Any, is_ext: bool) -> None:
        # The two interfaces have the same keys.
        interface = array.__cuda_array_interface__ if is_on_device(array) else array.__array_interface__
        self.address: int = interface["data"][0]
        self.dtype = np.dtype(interface["typestr"])
        shape = interface["shape"]
        strides = interface.get("strides") or [
            self.dtype.itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape))
        ]
        # An axis of one entry, and an array of no rows, may report any stride. So they have none here.
        steps = [
            stride if length > 1 and shape[0] else None for length, stride in zip(shape, strides, strict=True)
        ]
        self.coefficient_stride: int | None = steps.pop() if is_ext else None
        self.row_stride: int | None = steps[0]
        self.column_stride: int | None = steps[1] if len(steps) > 1 else None

    @property
    def members(self) -> dict[str, Any]:
        """Of a cubesum_source or a cubesum_target."""
        strides = {"row_stride": self.row_stride or 0, "column_stride": self.column_stride or 0}
        return {"data": ffi.cast("void *", self.address), **strides}

    def is_walkable(self, field: Field) -> bool:
        """Strides must be positive: they are unsigned in C, where 0 means adjacent and not broadcast."""
        strides = [stride for stride in (self.row_stride, self.column_stride) if stride is not None]
        value_bytes = field.word_bytes * (1 if self.coefficient_stride is None else field.degree)
        return (
            self.address % 4 == 0
            and all(stride > 0 and stride % 4 == 0 for stride in strides)
            and self.coefficient_stride in (None, field.word_bytes)
            and (self.row_stride or value_bytes) >= value_bytes
        )

    def holds_words(self, field: Field) -> bool:
        return self.dtype.kind in "iu" and self.dtype.isnative and self.dtype.itemsize == field.word_bytes
