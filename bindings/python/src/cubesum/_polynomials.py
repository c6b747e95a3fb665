"""What a verifier works out between rounds."""

import math

from ._errors import Invalid, at
from ._field import FieldLike, Point, Value, ValueLike, field_given


def evaluate_polynomial(field: FieldLike, coefficients: Point, x: ValueLike) -> Value:
    """At x. The lowest coefficient comes first, as in `Session.polynomials`."""
    field = field_given(field)
    with at("coefficients"):
        terms = field.values(coefficients)
    with at("x"):
        x = field(x)
    result = field(0)
    for term in reversed(terms):
        result = result * x + term
    return result


def eq(field: FieldLike, a: Point, b: Point) -> Value:
    """The multilinear polynomial that on bits is 1 if the two points are the same, and else 0."""
    field = field_given(field)
    with at("a"):
        a = field.values(a)
    with at("b"):
        if len(b := field.values(b)) != len(a):
            raise Invalid(f"has {len(b)} coordinates, and a has {len(a)}")
    return math.prod((x * y + (1 - x) * (1 - y) for x, y in zip(a, b, strict=True)), start=field(1))
