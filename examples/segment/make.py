#!/usr/bin/env python3
"""Turns the table shapes of one zkVM segment into a statement with generated constraints and a valid trace.

SHAPES has a segment on each line, as in the profiles that the OpenVM authors publish with stark-backend
(https://github.com/openvm-org/stark-backend, MIT licence). Each table keeps its height, its total width, and
the number and highest degree of its constraints. Interactions are left out.
"""

import argparse
import json
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from constraints import Air

MODULI = {"babybear": 2**31 - 2**27 + 1, "koalabear": 2**31 - 2**24 + 1, "goldilocks": 2**64 - 2**32 + 1}
MAX_NAME_BYTES = 255
MAX_DEGREE = 32


class BadInput(Exception):
    pass


@dataclass(frozen=True)
class Shape:
    position: int
    name: str
    height: int
    width: int
    constraints: int
    degree: int


def whole_number(value: object, name: str, least: int, most: int = 2**40) -> int:
    if type(value) is not int or not least <= value <= most:
        raise BadInput(f"{name} is {json.dumps(value)}, not a whole number from {least} to {most}")
    return value


def parse_shape(position: int, air: Any) -> Shape:
    parts = air["width"]
    widths = [parts["preprocessed"] or 0, *parts["cached_mains"], parts["common_main"]]
    width = sum(whole_number(part, "a width", 0) for part in widths + parts["after_challenge"])
    constraints = whole_number(air["num_constraints"], "num_constraints", 0)
    return Shape(
        position,
        f"{position} {air['air_name']}".encode()[:MAX_NAME_BYTES].decode(errors="ignore"),  # names repeat
        whole_number(air["height"], "height", 1),
        whole_number(width, "the total width", 1),
        constraints,
        whole_number(air["max_constraint_degree"], "max_constraint_degree", min(constraints, 1), MAX_DEGREE),
    )


def read_segment(path: Path, wanted: int) -> list[Shape]:
    seen = []
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if line.isspace():
                continue
            try:
                segment = json.loads(line)
                seen.append(whole_number(segment["segment_idx"], "segment_idx", 0))
                if seen[-1] == wanted:
                    return [parse_shape(position, air) for position, air in enumerate(segment["airs"])]
            except KeyError as key:
                raise BadInput(f"{path}, line {number}: the key {key} is missing") from None
            except (TypeError, ValueError) as cause:
                raise BadInput(f"{path}, line {number}: not a segment's shapes: {cause}") from None
            except BadInput as cause:
                raise BadInput(f"{path}, line {number}: {cause}") from None
    others = f"its segments run from {min(seen)} to {max(seen)}" if seen else "it is empty"
    raise BadInput(f"{path} has no segment {wanted}: {others}")


def write_trace(path: Path, air: Air) -> None:
    """Column by column, so that no whole table is ever in memory."""
    word = "<u4" if air.modulus < 2**32 else "<u8"
    with path.open("wb") as file:
        header = {"descr": word, "fortran_order": True, "shape": (air.height, air.width)}
        np.lib.format.write_array_header_1_0(file, header)
        for column in air.columns:
            file.write(np.tile(column.cells.astype(word), air.height // air.period + 1)[: air.height].data)


def make_table(shape: Shape, field: str, seed: int, folder: Path) -> dict[str, object]:
    own_seed = f"{seed} {shape.position}"  # a table is the same whichever others are left out
    air = Air(MODULI[field], shape.height, shape.width, shape.constraints, shape.degree, own_seed)
    file = f"table{shape.position}.npy"
    write_trace(folder / file, air)
    table = {
        "name": shape.name,
        "data": [{"file": file, "columns": [f"c[{shape.width}]"]}],
        "let": air.lets,
        "zero": [constraint.text for constraint in air.constraints],
    }
    return {key: value for key, value in table.items() if value}


def make(options: argparse.Namespace) -> None:
    shapes = [
        replace(shape, height=min(shape.height, options.max_rows or shape.height))
        for shape in read_segment(options.shapes, options.segment)
        if shape.height >= options.min_rows
    ]
    constraints = sum(shape.constraints for shape in shapes)
    if constraints == 0:
        raise BadInput(f"segment {options.segment} has no constraints on {options.min_rows} rows or more")
    options.out_dir.mkdir(parents=True, exist_ok=True)
    tables = [make_table(shape, options.field, options.seed, options.out_dir) for shape in shapes]
    path = options.out_dir / "statement.json"
    path.write_text(json.dumps({"version": 1, "field": options.field, "tables": tables}, indent=1) + "\n")
    cells = sum(shape.height * shape.width for shape in shapes)
    print(f"{path}: {len(tables)} tables, {cells} cells, {constraints} constraints")


def rows(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a positive whole number")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", metavar="SHAPES", type=Path, help="a .jsonl file")
    parser.add_argument("segment", metavar="SEGMENT", type=int, help="the segment_idx of one of its lines")
    parser.add_argument("out_dir", metavar="OUT_DIR", type=Path, help="gets statement.json and the traces")
    parser.add_argument("--field", choices=MODULI, default="babybear", help="default: babybear")
    parser.add_argument("--min-rows", metavar="H", type=rows, default=1, help="leave out shorter tables")
    parser.add_argument("--max-rows", metavar="H", type=rows, help="then cut taller tables to this height")
    parser.add_argument("--seed", metavar="S", type=int, default=0, help="default: 0")
    try:
        make(parser.parse_args())
    except (BadInput, OSError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
