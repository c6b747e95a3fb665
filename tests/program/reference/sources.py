"""A table's sources, read into columns."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy

from .field import Field, Value, parse_integer


@dataclass
class Column:
    name: str
    ext: bool
    cells: list[Value]  # none where only a key is known; one period of a periodic column
    witness: bool = False
    counted: bool = False


def expand(declared: list[str]) -> list[str]:
    names = []
    for name in declared:
        array = re.fullmatch(r"(\w+)\[(\d+)\]", name)
        names += [f"{array[1]}[{i}]" for i in range(int(array[2]))] if array else [name]
    return names


def splitmix(seed: int, index: int) -> int:
    z = (seed + (index + 1) * 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def read_csv(
    path: Path, names: list[str], depth: int, has_header: bool | None
) -> tuple[list[str], list[int]]:
    """The columns' names, and their words row by row. The file has commas, and no titles or comments."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [[cell.strip() for cell in row] for row in csv.reader(file, skipinitialspace=True)]
    rows = [row for row in rows if any(row)]
    if not any(re.match(r"[A-Za-z_]", cell) for cell in rows[0]):
        width = len(names) * depth
        return names, [parse_integer(cell) for row in rows[bool(has_header) :] for cell in row[-width:]]
    places: dict[tuple[str, int], int] = {}
    for heading in rows[0]:
        coefficient = re.fullmatch(r"(.+)(?:\[(\d)\]|_(\d))", heading) if depth > 1 else None
        if coefficient and heading not in names:
            places[coefficient[1], int(coefficient[2] or coefficient[3])] = len(places)
        elif heading in names or (heading and not names):
            places |= {(heading, k): len(places) + k for k in range(depth)}
        elif heading or depth == 1 or not places:
            places["", len(places)] = len(places)
    names = names or list(dict.fromkeys(name for name, _ in places if name))
    return names, [
        parse_integer(row[places[name, k]]) for row in rows[1:] for name in names for k in range(depth)
    ]


def read_source(field: Field, folder: Path, source: dict[str, Any]) -> list[Column]:
    names = expand(source.get("columns", []))
    ext = source.get("type") == "ext"
    witness = source.get("witness", False)
    depth = field.degree if ext else 1
    path = folder / source.get("file", "")
    by_column = False

    if source.get("counts"):
        return [Column(name, ext, [], witness=True, counted=True) for name in names]
    if (rows := source.get("values", source.get("periodic"))) is not None:
        words = [word for row in rows for cell in row for word in field.parse(cell).words[:depth]]
    elif "random" in source:
        seed = parse_integer(source["random"])
        words = [splitmix(seed, j) for j in range(len(names) * source["rows"] * depth)]
        by_column = True
    elif path.suffix == ".npy":
        words = numpy.load(path).reshape(-1).tolist()
    elif path.suffix == ".csv":
        names, words = read_csv(path, names, depth, source.get("header"))
    else:
        scale = pow(2, -32, field.p) if source.get("form") == "montgomery" else 1
        words = [word * scale for word in field.decode(path.read_bytes())]
        by_column = source.get("layout") == "column-major"

    cells = [field(*words[at : at + depth]) for at in range(0, len(words), depth)]
    height = len(cells) // len(names)
    return [
        Column(
            name, ext, cells[c * height : (c + 1) * height] if by_column else cells[c :: len(names)], witness
        )
        for c, name in enumerate(names)
    ]
