"""Expressions that carry their values on all rows, to build traces that satisfy them.

They share no arithmetic with the reference, and are fast enough for tall tables.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy

from reference.field import Field


@dataclass(frozen=True)
class Term:
    field: Field
    text: str
    degree: int
    ext: bool
    words: Any  # Python integers, in an array of shape (rows, the extension's degree)

    def named(self, name: str) -> Term:
        return Term(self.field, name, self.degree, self.ext, self.words)

    def join(self, sign: str, other: Term, degree: int, words: Any) -> Term:
        text = f"({self.text} {sign} {other.text})"
        return Term(self.field, text, degree, self.ext or other.ext, words % self.field.p)

    def __add__(self, other: Term) -> Term:
        return self.join("+", other, max(self.degree, other.degree), self.words + other.words)

    def __sub__(self, other: Term) -> Term:
        return self.join("-", other, max(self.degree, other.degree), self.words - other.words)

    def __mul__(self, other: Term) -> Term:
        words, shifted = 0, other.words
        for k in range(self.field.degree if self.ext else 1):
            words = words + self.words[:, k : k + 1] * shifted
            shifted = numpy.hstack([shifted[:, -1:] * self.field.nonresidue, shifted[:, :-1]])
        return self.join("*", other, self.degree + other.degree, words)

    def __neg__(self) -> Term:
        return Term(self.field, f"(-{self.text})", self.degree, self.ext, -self.words % self.field.p)

    def __pow__(self, exponent: int) -> Term:
        power = constant(self.field, "1", [1], len(self.words))
        for _ in range(exponent):
            power *= self
        return power.named(f"({self.text}^{exponent})")

    def next_row(self, rule: str) -> Term:
        after_the_last = self.words[-1:] if rule == "repeat" else self.words[:1]
        return Term(self.field, self.text + "'", 1, self.ext, numpy.vstack([self.words[1:], after_the_last]))


def column(field: Field, name: str, array: Any, degree: int = 1) -> Term:
    """The array has shape (rows), and a last axis of coefficients for ext."""
    given = array.reshape(len(array), -1).astype(object)
    words = numpy.zeros((len(array), field.degree), dtype=object)
    words[:, : given.shape[1]] = given
    return Term(field, name, degree, given.shape[1] > 1, words)


def constant(field: Field, text: str, words: list[int], rows: int) -> Term:
    return column(field, text, numpy.tile(numpy.array(words, dtype=object), (rows, 1)), degree=0)


def selectors(field: Field, rows: int) -> list[Term]:
    row = numpy.arange(rows)
    flags = {"is_first": row == 0, "is_last": row == rows - 1, "is_transition": row < rows - 1}
    return [column(field, name, flag.astype(int)) for name, flag in flags.items()]
