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
    cells: list[Value]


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


def read_csv(path: Path, names: list[str], depth: int) -> tuple[list[str], list[int]]:
    """The columns' names, and their words row by row."""
    lines = [line for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    rows = [[cell.strip() for cell in row] for row in csv.reader(lines, skipinitialspace=True)]
    header = [] if any(re.match(r"-?\d", cell) for cell in rows[0]) else rows.pop(0)
    if depth > 1 and len(header) == len(rows[0]):
        header = [re.sub(r"(\[0\]|_0)$", "", heading) for heading in header[::depth]]
    names = names or header
    places = [header.index(name) for name in names] if sorted(header) == sorted(names) else range(len(names))
    return names, [parse_integer(row[c * depth + k]) for row in rows for c in places for k in range(depth)]


def read_source(field: Field, folder: Path, source: dict[str, Any]) -> list[Column]:
    names = expand(source.get("columns", []))
    ext = source.get("type") == "ext"
    depth = field.degree if ext else 1
    path = folder / source.get("file", "")
    by_column = False

    if "values" in source:
        words = [word for row in source["values"] for cell in row for word in field.parse(cell).words[:depth]]
    elif "random" in source:
        seed = parse_integer(source["random"])
        words = [splitmix(seed, j) for j in range(len(names) * source["rows"] * depth)]
        by_column = True
    elif path.suffix == ".npy":
        words = numpy.load(path).reshape(-1).tolist()
    elif path.suffix == ".csv":
        names, words = read_csv(path, names, depth)
    else:
        scale = pow(2, -32, field.p) if source.get("form") == "montgomery" else 1
        words = [word * scale for word in field.decode(path.read_bytes())]
        by_column = source.get("layout") == "column-major"

    cells = [field(*words[at : at + depth]) for at in range(0, len(words), depth)]
    height = len(cells) // len(names)
    return [
        Column(name, ext, cells[c * height : (c + 1) * height] if by_column else cells[c :: len(names)])
        for c, name in enumerate(names)
    ]
