"""The values of publics, one by one."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from ._arguments import entries, is_list, listed, text
from ._errors import Invalid, at
from ._field import Field, Point, Value, ValueLike

Publics: TypeAlias = Mapping[str, ValueLike | Point]


@dataclass(frozen=True)
class Public:
    place: str
    name: str  # of an array's element, as in "out[0]"
    value: Value
    is_ext: bool  # it was given as coefficients, which may still be those of a base element


def _elements(name: str, given: object) -> list[tuple[str, object]]:
    """A Value is never an array, so `dict(zip(key.publics, proof.publics))` is read as it is meant."""
    array = re.fullmatch(r"(.*)\[([0-9]{1,18})\]", name)
    if not array or isinstance(given, Value):
        return [(name, given)]
    if (count := int(array[2])) == 0:
        raise Invalid("must declare 1 or more values")
    if len(values := listed(given)) != count:
        raise Invalid(f"has {len(values)} values, not {count}")
    return [(f"{array[1]}[{index}]", value) for index, value in enumerate(values)]


def read_publics(given: object, field: Field) -> list[Public]:
    publics = []
    for place, name, values in entries("publics", given):
        with at(place):
            text(name)
            elements = _elements(name, values)
        for element, value in elements:
            with at(f'publics "{element}"'):
                publics.append(Public(place, element, field(value), is_list(value)))  # type: ignore[arg-type]
    return publics
