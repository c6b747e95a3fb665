"""How an array lies in memory, on the host or a GPU, and whether the library can read it there."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._field import Field


class Layout:
    """From __array_interface__ or __cuda_array_interface__, which have the same keys."""

    def __init__(self, interface: Mapping[str, Any], is_ext: bool) -> None:
        self.address: int = interface["data"][0]
        self.dtype = np.dtype(interface["typestr"])
        shape = interface["shape"]
        strides = interface.get("strides") or [
            self.dtype.itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape))
        ]
        # An axis of one entry may report any stride, so it has none here.
        steps = [stride if length > 1 else None for length, stride in zip(shape, strides, strict=True)]
        self.coefficient_stride: int | None = steps.pop() if is_ext else None
        self.row_stride: int | None = steps[0]
        self.column_stride: int | None = steps[1] if len(steps) > 1 else None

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
