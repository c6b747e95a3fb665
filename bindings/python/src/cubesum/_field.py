"""The fields, and their values to and from C."""

from collections.abc import Sequence
from ctypes import Array
from dataclasses import dataclass
from typing import Any, SupportsIndex, TypeAlias

from numpy.typing import NDArray

from . import _structs as c
from ._arguments import choice, integer, is_list, listed
from ._errors import Invalid
from ._library import core

Value: TypeAlias = tuple[int, ...]
ValueLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | NDArray[Any]


@dataclass(frozen=True)
class Field:
    number: int
    name: str
    modulus: int
    degree: int
    word_bytes: int

    def element(self, given: object) -> int:
        number = integer(given)
        if abs(number) >= self.modulus:
            raise Invalid(f"{number} is out of range: its magnitude must be below p = {self.modulus}")
        return number % self.modulus

    def to_c(self, given: object) -> c.Value:
        coefficients = listed(given) if is_list(given) else [given] + [0] * (self.degree - 1)
        if len(coefficients) != self.degree:
            raise Invalid(f"has {len(coefficients)} coefficients, and {self.name} has {self.degree}")
        return c.Value(tuple(map(self.element, coefficients)))

    def array_to_c(self, given: Sequence[object]) -> Array[c.Value]:
        return (c.Value * len(given))(*map(self.to_c, given))

    def from_c(self, value: c.Value) -> Value:
        return tuple(value.coefficients[: self.degree])


def _describe_all() -> list[Field]:
    fields: list[Field] = []
    while found := core.cubesum_field_describe(len(fields) + 1):
        info = found.contents
        fields.append(Field(len(fields) + 1, info.name.decode(), info.modulus, info.degree, info.word_bytes))
    return fields


_FIELDS = _describe_all()


def field_named(name: object) -> Field:
    return _FIELDS[choice(name, [field.name for field in _FIELDS])]


def field_numbered(number: int) -> Field:
    return _FIELDS[number - 1]
