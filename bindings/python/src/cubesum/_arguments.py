"""Checking what goes to C: cffi would not name the place of a bad integer, and C would end text at a NUL."""

import operator
import os
import reprlib
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np

from ._errors import Invalid, at

T = TypeVar("T")
Bytes: TypeAlias = bytes | bytearray | memoryview


def wrong(wanted: str, given: object) -> Invalid:
    return Invalid(f"must be {wanted}, not {reprlib.repr(given)}")


def instance(given: object, kind: type[T]) -> T:
    if not isinstance(given, kind):
        raise wrong(f"a {kind.__name__}", given)
    return given


def integer(given: Any) -> int:
    if isinstance(given, bool | np.bool_):
        raise wrong("an integer", given)
    try:
        return operator.index(given)
    except TypeError:
        raise wrong("an integer", given) from None


def unsigned(given: object, bits: int) -> int:
    number = integer(given)
    if not 0 <= number < 1 << bits:
        raise Invalid(f"{number} is out of range")
    return number


def positive(given: object) -> int:
    if (number := unsigned(given, 64)) == 0:
        raise Invalid("must be at least 1")
    return number


def option(name: str, given: object, bits: int) -> int:
    """0 for None, which is how C leaves a number out."""
    with at(name):
        return 0 if given is None else unsigned(given, bits)


def text(given: object) -> bytes:
    if not isinstance(given, str) or "\0" in given:
        raise wrong("a string without NUL", given)
    try:
        return given.encode()
    except UnicodeEncodeError:
        raise wrong("valid Unicode", given) from None


def choice(given: object, names: Sequence[str]) -> int:
    if not isinstance(given, str) or given not in names:
        raise wrong(" or ".join(map(repr, names)), given)
    return names.index(given)


def is_list(given: object) -> bool:
    """Not an iterator, which a second call would find empty, nor a set, which has no order."""
    if isinstance(given, np.ndarray):
        return given.ndim > 0
    return isinstance(given, Sequence) and not isinstance(given, str | bytes | bytearray)


def listed(given: Any) -> list[Any]:
    if not is_list(given):
        raise wrong("a list", given)
    return list(given)


def named(given: object) -> list[tuple[Any, Any]]:
    if not isinstance(given, Mapping):
        raise wrong("a dict", given)
    return list(given.items())


def entries(key: str, given: object) -> list[tuple[str, Any, Any]]:
    """Those of a dict, each after its place."""
    with at(key):
        return [(f'{key} "{name}"', name, value) for name, value in named(given)]


def byte_string(given: Any) -> bytes:
    try:
        return bytes(memoryview(given))
    except TypeError:
        raise wrong("bytes", given) from None


def file_path(given: Any) -> bytes:
    if not isinstance(given, str | os.PathLike) or b"\0" in os.fsencode(given):
        raise wrong("a path", given)
    return os.fsencode(given)
