"""The fields, and their values to and from C."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, SupportsIndex, TypeAlias

from numpy.typing import NDArray

from ._arguments import choice, integer, is_list, listed
from ._errors import Invalid
from ._library import CData, core, ffi, string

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

    def coefficients(self, given: object) -> list[int]:
        coefficients = listed(given) if is_list(given) else [given] + [0] * (self.degree - 1)
        if len(coefficients) != self.degree:
            raise Invalid(f"has {len(coefficients)} coefficients, and {self.name} has {self.degree}")
        return [self.element(coefficient) for coefficient in coefficients]

    def to_c(self, given: object) -> CData:
        return self.array_to_c([given])

    def array_to_c(self, given: Sequence[object]) -> CData:
        return ffi.new("cubesum_value[]", [{"coefficients": self.coefficients(value)} for value in given])

    def from_c(self, value: CData) -> Value:
        return tuple(value.coefficients[0 : self.degree])

    def array_from_c(self, values: CData, count: int) -> tuple[Value, ...]:
        return tuple(self.from_c(values[index]) for index in range(count))


def _describe_all() -> list[Field]:
    fields: list[Field] = []
    while info := core.cubesum_field_describe(len(fields) + 1):
        fields.append(Field(len(fields) + 1, string(info.name), info.modulus, info.degree, info.word_bytes))
    return fields


_FIELDS = _describe_all()


def field_named(name: object) -> Field:
    return _FIELDS[choice(name, [field.name for field in _FIELDS])]


def field_numbered(number: int) -> Field:
    return _FIELDS[number - 1]
