"""The fields, their values with arithmetic, and those to and from C."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, SupportsIndex, TypeAlias, TypeGuard, final

import numpy as np
from numpy.typing import NDArray

from ._arguments import choice, integer, is_list, listed
from ._errors import Invalid, at
from ._library import CData, call, core, ffi, string

ValueLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | NDArray[Any]
Point: TypeAlias = Sequence[ValueLike] | NDArray[Any]
Operand: TypeAlias = "Value | SupportsIndex"


def _is_integer(given: object) -> TypeGuard[SupportsIndex]:
    return isinstance(given, int | np.integer)


class Value(tuple[int, ...]):
    """An element of a field's extension: the tuple of its coefficients, lowest first. `field(x)` makes one.

    It has + - * / and **, with integers and with values of its field. It equals its plain tuple, and an
    integer that stands for it, but has the hash of the tuple.
    """

    __slots__ = ()
    __array_priority__ = 1  # NumPy's integers then leave their operators to this class
    field: ClassVar["Field"]  # each field has a subclass

    def _apply(self, function: Callable[..., int], *operands: object) -> "Value":
        if not all(isinstance(operand, Value) or _is_integer(operand) for operand in operands):
            return NotImplemented  # type: ignore[no-any-return]
        result = ffi.new("cubesum_value *")
        call(function, self.field.number, result, *map(self.field.to_c, operands))
        return self.field.from_c(result)

    def __add__(self, other: Operand) -> "Value":  # type: ignore[override]
        if type(other) is tuple:  # a plain one is joined, as to any tuple
            return (*self, *other)  # type: ignore[return-value]
        return self._apply(core.cubesum_value_add, self, other)

    def __radd__(self, other: Operand) -> "Value":
        return self._apply(core.cubesum_value_add, other, self)

    def __sub__(self, other: Operand) -> "Value":
        return self._apply(core.cubesum_value_sub, self, other)

    def __rsub__(self, other: Operand) -> "Value":
        return self._apply(core.cubesum_value_sub, other, self)

    def __mul__(self, other: Operand) -> "Value":
        return self._apply(core.cubesum_value_mul, self, other)

    def __rmul__(self, other: Operand) -> "Value":
        return self._apply(core.cubesum_value_mul, other, self)

    def __truediv__(self, other: Operand) -> "Value":
        return self * self.field(other).inverse()

    def __rtruediv__(self, other: Operand) -> "Value":
        return self.field(other) * self.inverse()

    def __neg__(self) -> "Value":
        return 0 - self

    def __pow__(self, exponent: SupportsIndex) -> "Value":
        exponent = integer(exponent)
        base, result = self if exponent >= 0 else self.inverse(), self.field(1)
        for bit in f"{abs(exponent):b}":
            result = result * result * base if bit == "1" else result * result
        return result

    def inverse(self) -> "Value":
        """Raises Invalid for zero."""
        return self._apply(core.cubesum_value_invert, self)

    def __int__(self) -> int:
        """From 0 to p - 1. Raises Invalid outside the base field."""
        if any(self[1:]):
            raise Invalid(f"{self} is not in the base field")
        return self[0]

    def __bool__(self) -> bool:
        return any(self)

    def __eq__(self, other: object) -> Any:
        if not _is_integer(other):
            return tuple(self) == other
        return not any(self[1:]) and int(other) in (self[0], self[0] - self.field.modulus)

    def __ne__(self, other: object) -> Any:
        return not self == other if _is_integer(other) else tuple(self) != other

    __hash__ = tuple.__hash__

    def __reduce__(self) -> tuple["Field", tuple[tuple[int, ...]]]:
        return self.field, (tuple(self),)


@final
class Field:
    """`Field("koalabear")` has the field's parameters, and calling it makes a Value."""

    name: str
    modulus: int
    degree: int  # of the extension
    word_bytes: int
    number: int  # in C
    _value_type: type[Value]

    def __new__(cls, name: "str | Field") -> "Field":
        return name if isinstance(name, Field) else _FIELDS[choice(name, [field.name for field in _FIELDS])]

    def __call__(self, given: ValueLike) -> Value:
        """Of an integer, or of all coefficients."""
        return self._value_type(self.coefficients(given))

    def __repr__(self) -> str:
        return f"cubesum.Field({self.name!r})"

    def __reduce__(self) -> tuple[type["Field"], tuple[str]]:
        return Field, (self.name,)

    def element(self, given: object) -> int:
        number = integer(given)
        if abs(number) >= self.modulus:
            raise Invalid(f"{number} is out of range: its magnitude must be below p = {self.modulus}")
        return number % self.modulus

    def coefficients(self, given: object) -> list[int]:
        if isinstance(given, Value) and given.field is not self:
            raise Invalid(f"is a value of {given.field.name}, not of {self.name}")
        coefficients = listed(given) if is_list(given) else [given] + [0] * (self.degree - 1)
        if len(coefficients) != self.degree:
            raise Invalid(f"has {len(coefficients)} coefficients, and {self.name} has {self.degree}")
        return [self.element(coefficient) for coefficient in coefficients]

    def values(self, given: object) -> list[Value]:
        """Of a list, such as a point. A lone Value is none, though it would pass for one."""
        if isinstance(given, Value):
            raise Invalid("must be a list of values, not one value")
        return [self(value) for value in listed(given)]

    def to_c(self, given: object) -> CData:
        return self.array_to_c([given])

    def array_to_c(self, given: Sequence[object]) -> CData:
        return ffi.new("cubesum_value[]", [{"coefficients": self.coefficients(value)} for value in given])

    def from_c(self, value: CData) -> Value:
        return self._value_type(value.coefficients[0 : self.degree])

    def array_from_c(self, values: CData, count: int) -> tuple[Value, ...]:
        return tuple(self.from_c(values[index]) for index in range(count))


FieldLike: TypeAlias = Field | str


def _describe_all() -> list[Field]:
    fields: list[Field] = []
    while info := core.cubesum_field_describe(len(fields) + 1):
        fields.append(field := object.__new__(Field))
        field.number, field.name, field.modulus = len(fields), string(info.name), info.modulus
        field.degree, field.word_bytes = info.degree, info.word_bytes
        field._value_type = type(
            "Value", (Value,), {"field": field, "__slots__": (), "__module__": "cubesum"}
        )
    return fields


_FIELDS = _describe_all()


def field_given(given: FieldLike) -> Field:
    with at("field"):
        return Field(given)


def field_numbered(number: int) -> Field:
    return _FIELDS[number - 1]
