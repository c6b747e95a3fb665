"""Device arrays, through the library that each belongs to."""

import sys
from contextlib import nullcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

LEGACY_DEFAULT_STREAM = 1  # as DLPack numbers it


def is_on_device(array: object) -> bool:
    return hasattr(array, "__cuda_array_interface__")


def device_of(array: Any) -> int | None:
    return int(array.__dlpack_device__()[1]) if is_on_device(array) else None


def wait_for(array: Any) -> None:
    """Has the library's stream wait for the work on the current stream of the array's own library."""
    if is_on_device(array):
        array.__dlpack__(stream=LEGACY_DEFAULT_STREAM)


def empty_beside(like: Any, shape: tuple[int, ...], dtype: str) -> Any:
    """On the GPU of `like`, if that is an array of PyTorch or CuPy there, and else on the host."""
    if not is_on_device(like):
        return np.empty(shape, dtype)
    if hasattr(like, "new_empty"):
        return like.new_empty(shape, dtype=getattr(sys.modules["torch"], dtype))
    with like.device if hasattr(like, "get") else nullcontext():  # CuPy allocates on its current device
        return np.empty_like(like, dtype, "C", shape=shape)  # NumPy hands this call to CuPy


def downloaded(array: Any) -> NDArray[Any]:
    fetch = getattr(array, "cpu", None) or getattr(array, "get", None)  # PyTorch's and CuPy's
    return np.asarray(fetch() if fetch else array)
